"""The temporary folder that holds one run's staged bots and scratch folders."""

import os
import shutil
import subprocess
import tempfile
from contextlib import AbstractContextManager, ExitStack
from pathlib import Path

from botbout.support.temporary import locked_folder


def open_workspace() -> AbstractContextManager[Path]:
    return locked_folder("botbout-workspace-", remove_tree)


def new_scratch(workspace: str, owner: int | None, stack: ExitStack, given: str = "") -> str:
    """A folder that is `given` is used in place of a new one, and is not removed."""
    scratch = given or tempfile.mkdtemp(dir=workspace)
    if not given:
        stack.callback(remove_tree, Path(scratch))
    if owner is not None:
        os.chown(scratch, owner, owner)
    return scratch


def remove_tree(folder: Path) -> None:
    try:
        shutil.rmtree(folder)
    except (OSError, RecursionError):
        # A bot can make folders that are closed to their owner, or too deep for rmtree.
        for command in (["chmod", "-R", "u+rwx"], ["rm", "-rf"]):
            subprocess.run([*command, folder], stderr=subprocess.DEVNULL, check=False)
