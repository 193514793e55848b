"""A process that has imported botbout, and forks a copy of itself for each order of forks.py."""

import atexit
import gc
import json
import os
import runpy
import select
import signal
import socket
import sys
import tempfile
import traceback
import warnings
from contextlib import nullcontext, suppress
from importlib import import_module

from botbout import cli
from botbout.admission import check
from botbout.bots.languages import python
from botbout.ranking import provisional
from botbout.sandbox import seccomp
from tests import forks
from tests.remembered import remembered_in

_MODULES = (
    "alembic.command",
    "anyio._backends._asyncio",
    "anyio._backends._trio",
    "botbout.commands.publishing",
    "botbout.commands.run",
    "botbout.commands.worker",
    "botbout.contest.engine.__main__",
    "botbout.games.openspiel.game",
    "botbout.runners.cluster.coordinator",
    "botbout.sandbox.bubblewrap",
    "botbout.sandbox.parent",
    "botbout.store.postgres",
    "botbout.web.serving",
    "numpy",
    "procrastinate.worker",
    "sqlalchemy.dialects.postgresql",
)


def _work_ahead():
    """The imports, and what each fork would compile for itself."""
    for name in _MODULES:
        import_module(name)
    for command in ("run", "serve", "worker"):
        cli._app([command]).parse_args([command])
    for adapter in ("choose_move", "preloading", "retrace"):
        for module in python._with_imports(adapter):
            python._bytecode(module)
    for building, sockets in ((False, False), (True, False), (True, True)):
        seccomp._compiled(building, sockets, False, True)


def serve(orders):
    """Until stdin closes."""
    while sys.stdin not in select.select([orders, sys.stdin], [], [])[0]:
        order, (news, *streams), *_ = socket.recv_fds(orders, 1 << 20, 4)
        if os.fork() == 0:
            orders.close()
            os._exit(_start_and_wait(json.loads(order), news, streams))
        for descriptor in (news, *streams):
            os.close(descriptor)
        with suppress(ChildProcessError):
            while os.waitpid(-1, os.WNOHANG)[0]:
                pass


def _start_and_wait(order, news, streams):
    if (pid := os.fork()) == 0:
        os.close(news)
        os._exit(_become(streams, **order))
    for descriptor in streams:
        os.close(descriptor)
    with suppress(BrokenPipeError):
        os.write(news, b"%d\n" % pid)
    if order["module"] == "botbout":  # an engine or a worker ends with its stdin
        _stop_if_abandoned(pid, news)
    status = os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1])
    with suppress(BrokenPipeError):
        os.write(news, b"%d\n" % status)
    return 0


def _stop_if_abandoned(pid, news):
    """Returns once it has ended, or pytest has. Ctrl-C does not reach a session of its own."""
    events = select.poll()
    events.register(os.pidfd_open(pid), select.POLLIN)
    events.register(news, select.POLLERR)
    events.poll()
    os.kill(pid, signal.SIGTERM)


def _become(streams, module, arguments, env, cwd, forks_children):
    """Does what `python -m` would, and gives the exit status."""
    os.setsid()
    os.chdir(cwd)
    os.environ.clear()
    os.environ.update(env)
    tempfile.tempdir = None  # so that TMPDIR is read again
    for number, descriptor in enumerate(streams):
        os.dup2(descriptor, number)
        os.close(descriptor)
    sys.stdout, sys.stderr = (os.fdopen(number, "w", 1) for number in (1, 2))
    sys.argv[1:] = arguments
    warnings.filterwarnings("ignore", module="runpy")  # that the module is imported already
    if forks_children:
        provisional.MOST_MATCHES = 6  # or the ladder plays all through each test
        provisional.LONGEST_PROOF = 2
    if forks_children and module == "botbout.contest.engine":
        check._MATCHES = 1  # for each upload. `botbout check` and the scripted site play all
    status = 0
    try:
        with forks.children_forked() if forks_children else nullcontext():
            runpy.run_module(module, run_name="__main__", alter_sys=True)
    except SystemExit as ended:
        status = ended.code or 0
    except BaseException:
        traceback.print_exc()
        status = 1
    atexit._run_exitfuncs()
    return status


if __name__ == "__main__":
    orders, forks._line = (socket.socket(fileno=int(number)) for number in sys.argv[1:3])
    with remembered_in(sys.argv[3]) if sys.argv[3] else nullcontext():
        gc.disable()
        _work_ahead()
        gc.freeze()
        gc.set_threshold(20_000)  # as in `botbout.cli.main`, since no fork lives for long
        gc.enable()
        serve(orders)
