"""The temporary folder that holds one run's staged bots and scratch folders."""

import fcntl
import os
import shutil
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

_PREFIX = "botbout-workspace-"
_LOCKED = "locked"


@contextmanager
def open_workspace() -> Iterator[Path]:
    """A new workspace. It first removes those that killed runs left behind."""
    for old in Path(tempfile.gettempdir()).glob(f"{_PREFIX}*"):
        with suppress(OSError), ExitStack() as stack:
            # Without its mark, a workspace may be so new that its owner has not locked it yet.
            if not old.is_symlink() and old.stat().st_uid == os.geteuid():
                (old / _LOCKED).stat()
                _lock(old, stack)
                remove_tree(old)
    folder = Path(tempfile.mkdtemp(prefix=_PREFIX)).resolve()
    with ExitStack() as stack:
        _lock(folder, stack, wait=True)
        stack.callback(remove_tree, folder)
        (folder / _LOCKED).touch()
        yield folder


def new_scratch(workspace: str, owner: int | None, stack: ExitStack) -> str:
    scratch = tempfile.mkdtemp(dir=workspace)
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


def _lock(folder: Path, stack: ExitStack, *, wait: bool = False) -> None:
    descriptor = os.open(folder, os.O_RDONLY)
    stack.callback(os.close, descriptor)
    fcntl.flock(descriptor, fcntl.LOCK_EX | (0 if wait else fcntl.LOCK_NB))
