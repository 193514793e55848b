"""Starts botbout's processes as forks of one that has done the imports, which are most of the cost.

Not multiprocessing's fork server, since each of its children starts another server for its own.
"""

import atexit
import json
import os
import select
import signal
import socket
import subprocess
import sys
from contextlib import chdir, contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryFile
from unittest.mock import patch

import trio

from botbout.support.children import Child, child_environment
from tests import remembered

_ENVIRONMENT = os.environ | {"OPENBLAS_NUM_THREADS": "1"}  # before a test changes it
_line = None  # to the fork server


def start_server(kept_in, address=None):
    """It ends with this process. Other processes can use it too, if it has an `address`."""
    global _line
    if address:
        _by_short_name((orders := socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM)).bind, address)
        use_server(address)
    else:
        _line, orders = socket.socketpair(type=socket.SOCK_DGRAM)
    with orders:
        descriptors = orders.fileno(), _line.fileno()
        server = subprocess.Popen(
            [sys.executable, "-m", "tests.fork_server", *map(str, descriptors), kept_in or ""],
            cwd=Path(__file__).parents[1],
            env=_ENVIRONMENT,
            stdin=subprocess.PIPE,
            pass_fds=descriptors,
            start_new_session=True,
        )
    atexit.register(server.communicate)


def use_server(address):
    global _line
    _line = socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM)
    _by_short_name(_line.connect, address)


def _by_short_name(use, address):
    """A socket's path can have only about a hundred bytes, and TMPDIR may be longer."""
    folder, name = os.path.split(address)
    with chdir(folder):
        use(name)


class Fork:
    """As `Popen` of `python -m module`, in a session of its own. It is no child of this process.

    `streams` are the descriptors of its stdin, stdout and stderr. With `forks_children`, its engine
    and its worker processes are forks too, and so are not among its descendants.
    """

    def __init__(self, module, arguments, streams, env, cwd=".", forks_children=False):
        order = {
            "module": module,
            "arguments": list(map(str, arguments)),
            "env": {name: os.fspath(value) for name, value in env.items()},
            "cwd": os.path.abspath(cwd),
            "forks_children": forks_children,
        }
        if _line is None:
            start_server(remembered.kept_in)
        ours, theirs = os.pipe()
        socket.send_fds(_line, [json.dumps(order).encode()], [theirs, *streams])
        os.close(theirs)
        self.news = os.fdopen(ours, "rb", 0)  # its id, and later its exit status
        self.pid, self.returncode = int(self.news.readline()), None

    def wait(self, seconds=None):
        """Its exit status, or None if it has not ended by then."""
        if self.returncode is None and select.select([self.news], [], [], seconds)[0]:
            with self.news:
                self.returncode = int(self.news.readline())
        return self.returncode

    def poll(self):
        return self.wait(0)

    def send_signal(self, number):
        if self.poll() is None:
            with suppress(ProcessLookupError):
                os.kill(self.pid, number)


def is_for_python(env):
    """Whether it changes a variable that Python reads as it starts, which a fork would miss."""
    changed = env.items() ^ _ENVIRONMENT.items()
    return any(name.startswith(("PYTHON", "LANG", "LC_", "LD_", "TZ")) for name, _ in changed)


def run_forked(words, seconds, cwd, env):
    """What `subprocess.run` would give for this command of botbout's."""
    with open(os.devnull) as nothing, TemporaryFile("w+") as out, TemporaryFile("w+") as err:
        streams = [each.fileno() for each in (nothing, out, err)]
        fork = Fork("botbout", words, streams, env, cwd, forks_children=True)
        try:
            status = fork.wait(seconds)
        finally:
            fork.send_signal(signal.SIGKILL)
        assert status is not None, "the command never ended"
        out.seek(0)
        err.seek(0)
        return subprocess.CompletedProcess(words, status, out.read(), err.read())


class _TrioFork:
    """As much of `trio.Process` as a `Child` uses."""

    def __init__(self, module, env):
        (its_stdin, stdin), (stdout, its_stdout) = os.pipe(), os.pipe()
        self._fork = Fork(module, (), (its_stdin, its_stdout, 2), env, forks_children=True)
        os.close(its_stdin)
        os.close(its_stdout)
        self.stdin, self.stdout = trio.lowlevel.FdStream(stdin), trio.lowlevel.FdStream(stdout)
        self.returncode = None

    async def wait(self):
        if self._fork.poll() is None:
            await trio.lowlevel.wait_readable(self._fork.news)
        self.returncode = self._fork.wait()

    def kill(self):
        self._fork.send_signal(signal.SIGKILL)


async def _fork_child(module, heard, *, title, uses_database=False):
    env = dict(os.environ) if uses_database else child_environment()
    return Child(_TrioFork(module, env), heard)


@contextmanager
def children_forked():
    """Meanwhile, each engine and worker process that this process starts is a fork."""
    with (
        patch("botbout.runners.local.start_child", _fork_child),
        patch("botbout.contest.engine.supervisor.start_child", _fork_child),
    ):
        yield
