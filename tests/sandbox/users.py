"""Runs botbout as root or as an ordinary user, with bait that only that run can touch."""

import os
import shlex
import sys
import tempfile
from contextlib import ExitStack, contextmanager
from pathlib import Path

import pytest

from botbout.errors import HostError
from botbout.sandbox import cgroups
from botbout.sandbox.visible import closed_to_others
from botbout.sandbox.workspace import remove_tree
from tests.helpers import write
from tests.programs import missing, need

ORDINARY_UID = 55_999
CHECKOUT = Path(__file__).parents[2]


class User:
    def __init__(self, home, become, join_cgroup):
        self.home, self.become, self.prefix = home, become, [*join_cgroup, *become]
        self.uid = ORDINARY_UID if become else os.geteuid()
        self.env = os.environ | {"HOME": str(home), "XDG_CACHE_HOME": str(home / "cache")}

    def own_everything(self):
        for path in (self.home, *self.home.rglob("*")):
            os.chown(path, self.uid, -1)


@contextmanager
def user_for(name, level):
    if level in ("full", "namespaces"):
        need("bwrap")
    if name == "root" and os.geteuid() != 0:
        missing("the tests are not run as root")
    with ExitStack() as stack:
        home = Path(tempfile.mkdtemp(prefix="botbout-test-"))
        stack.callback(remove_tree, home)
        home.chmod(0o755)
        become, join_cgroup = [], []
        parents = cgroup_home() if level == "full" else None
        if name == "ordinary" and os.geteuid() == 0:
            become = _drop_root()
            join_cgroup = _delegate(parents, home.name, stack) if parents else []
        yield User(home, become, join_cgroup)


def bwrap_without_capabilities(folder):
    """The variables that put first a bwrap which, as a setuid one, can't keep a sandbox."""
    script = f"""
        #!/bin/sh
        for word; do
            [ "$word" != CAP_SYS_ADMIN ] || {{ : >"$0.refused"; echo no capability >&2; exit 1; }}
        done
        exec {need("bwrap")} "$@"
    """
    write(folder / "bwrap", script).chmod(0o755)
    return {"PATH": f"{folder}:{os.environ['PATH']}"}


def cgroup_home():
    try:
        return cgroups.find_home()
    except HostError as error:
        return missing(str(error))


def _delegate(parents, name, stack):
    """Does what systemd's Delegate=yes does: starts the user in cgroups of its own."""
    script = ""
    for parent in set(parents.folders.values()):
        folder = Path(parent, name)
        folder.mkdir()
        stack.callback(remove_cgroup, folder)
        for path in (folder, *folder.iterdir()):
            os.chown(path, ORDINARY_UID, -1)
        script += f"echo $$ >{shlex.quote(str(folder))}/cgroup.procs && "
    return ["sh", "-c", script + 'exec "$@"', "sh"]


def remove_cgroup(folder):
    for child in folder.iterdir():
        if child.is_dir():
            remove_cgroup(child)
    cgroups._remove(str(folder))


def _drop_root():
    """Python and the checkout may lie in root's home, so a private view of the files shows them."""
    needed = sorted({Path(sys.base_prefix), Path(sys.prefix), CHECKOUT})
    hidden = [path for path in needed if closed_to_others(path)]
    view = []
    for folder in {closed_to_others(path) for path in hidden}:
        if folder in needed:
            pytest.fail(f"{folder} is closed to other users; chmod o+rx it")
        view += ["--tmpfs", str(folder)]
    for path in hidden:
        view += ["--dir", str(path.parent), "--ro-bind", str(path), str(path)]
    if view:
        view = [need("bwrap"), "--dev-bind", "/", "/", "--cap-add", "ALL", *view]
    ids = [f"--reuid={ORDINARY_UID}", f"--regid={ORDINARY_UID}", "--clear-groups"]
    return [*view, "setpriv", *ids, "--inh-caps=-all"]
