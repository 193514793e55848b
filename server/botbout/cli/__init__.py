"""The command line: one file a command, with wiring only and lazy imports."""

import atexit
import errno
import gc
import os
import signal
import sys
from typing import TYPE_CHECKING

from botbout.errors import BotboutError, InputError, main_cause
from botbout.support.text import printable

if TYPE_CHECKING:
    from cyclopts import App

_COMMANDS = (
    "run",
    "match",
    "check",
    "new",
    "compare",
    "grade",
    "replay",
    "debug",
    "report",
    "export",
    "games",
    "new-game",
    "check-game",
    "simulate",
    "serve",
    "submit",
    "archive",
    "worker",
    "status",
    "copy",
    "doctor",
)
_RUN_BOTS = ("run", "match", "check", "compare", "grade", "debug", "serve", "worker", "doctor")
_FAILED, _WRONG_CALL, _INTERRUPTED = 1, 2, 130


def main() -> int:
    # A bot's few small matrices don't repay a pool of threads, which would spin beside the bots.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # Most objects are imported code. Searching them for garbage costs a tenth of a short command.
    # `serve` and `worker` run for days, so there it matters more that garbage goes early.
    if sys.argv[1:2] not in (["serve"], ["worker"]):
        gc.set_threshold(20_000)
    atexit.register(gc.freeze)
    # Also in a background job, which ignores it: trio stops safely only by way of this handler.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    signal.signal(signal.SIGTERM, _interrupt)
    for stream in (sys.stdout, sys.stderr):
        stream.reconfigure(errors="backslashreplace")  # type: ignore[union-attr]
    try:
        status = _dispatch(sys.argv[1:])
        sys.stdout.flush()
    except (BaseExceptionGroup, BotboutError, KeyboardInterrupt, OSError) as error:
        return _report(main_cause(error))
    return status


def _dispatch(words: list[str]) -> int:
    from cyclopts import CycloptsError

    try:
        return int(_app(words)(words, exit_on_error=False, print_error=False) or 0)
    except CycloptsError as error:
        command = f" {words[0]}" if words and words[0] in _COMMANDS else ""
        cause = " ".join(str(error).split())
        raise InputError(f"{cause} See botbout{command} --help.") from None


def _app(words: list[str]) -> "App":
    """With only the command that is named, if one is: loading the others takes time."""
    from importlib import import_module

    from cyclopts import App, Parameter

    from botbout.cli.guard import where_bots_can_run

    app = App(
        name="botbout",
        help="A tournament server for untrusted bots.",
        help_format="plaintext",
        version=_version,
        result_action="return_value",
        suppress_keyboard_interrupt=False,
        default_parameter=Parameter(negative_iterable=(), negative_none=()),
    )
    named = [name for name in words[:1] if name in _COMMANDS]
    for position, name in enumerate(named or _COMMANDS):
        function = name.replace("-", "_")
        command = getattr(import_module(f"botbout.cli.{function}"), function)
        if name in _RUN_BOTS:
            command = where_bots_can_run(command)
        app.command(command, name=name, sort_key=position)
    return app


def _version() -> str:
    from importlib.metadata import version

    return version("botbout")


def _interrupt(_number: int, _frame: object) -> None:
    """Ends as on Ctrl-C, which trio knows how to deliver safely."""
    signal.raise_signal(signal.SIGINT)


def _report(cause: BaseException) -> int:
    if isinstance(cause, KeyboardInterrupt):
        print("Stopped.", file=sys.stderr)
        return _INTERRUPTED
    if _is_closed_pipe(cause):  # as in `botbout replay 1 | head`
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return _FAILED
    if not isinstance(cause, BotboutError):
        raise cause
    print(f"botbout: {printable(_without_urls(str(cause)))}", file=sys.stderr)
    return _WRONG_CALL if isinstance(cause, InputError) else _FAILED


def _is_closed_pipe(cause: BaseException) -> bool:
    if sys.platform == "win32" and isinstance(cause, OSError) and cause.errno == errno.EINVAL:
        return cause.filename is None  # Windows says EINVAL for EPIPE, as it does for a bad name
    return isinstance(cause, BrokenPipeError)


def _without_urls(message: str) -> str:
    """A database's URL in the wrong place would be quoted, with its password."""
    for word in sys.argv[1:]:
        # From the colon on, and with either number of slashes: a path loses one.
        if secret := word.partition("://")[2]:
            message = message.replace(f"/{secret}", "/...")
    return message
