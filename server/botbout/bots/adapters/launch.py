"""Starts a Python bot: `python -S start.py ADAPTER ENTRY`."""

import sys

from .loading import AfterImport, LateSite, add_bot_folder, flush_log
from .processes import CHANGES
from .running import print_error, run_as_script


def main() -> None:
    adapter, *arguments = sys.argv[1:]
    prepare(*arguments[:1])
    play(adapter, arguments)


def prepare(*argv: str) -> None:
    del sys.path[0]
    sys.argv = list(argv)
    LateSite.install()
    AfterImport({**CHANGES, "numpy": _import_generators})


def _import_generators(numpy: object) -> None:
    """numpy leaves them to their first use, which would charge a move unless it was preloaded."""
    try:  # noqa: SIM105 (contextlib is slow to import)
        __import__("numpy.random")
    except ImportError:  # it is a file of the bot's, or one of those hides what they need
        pass


def play(adapter: str, arguments: "list[str]") -> None:
    try:
        if adapter == "wire":
            add_bot_folder(arguments[0])
            run_as_script(arguments[0])
        else:
            __import__(adapter, globals(), level=1).main(*arguments)
    except Exception as error:
        if isinstance(error, SyntaxError) and not (error.filename or "<").startswith("<"):
            error.__traceback__ = None  # it names its own file and line
            print(file=sys.stderr)  # the referee looks for a report at the start of a line
        elif not _hide_our_frames(error):
            print("\nTraceback (most recent call last):", file=sys.stderr)  # it looks for this too
        print_error(error)
        print("botbout: nothing caught this error.", file=sys.stderr)  # and for this
        flush_log()
        __import__("os")._exit(1)  # a thread of the bot's would hold up sys.exit


def _hide_our_frames(error: Exception) -> bool:
    """The author needs only the bot's. Gives whether any are left."""
    ours, step, kept = __file__.rpartition("/")[0], error.__traceback__, []
    while step:
        if not step.tb_frame.f_code.co_filename.startswith(ours):
            kept.append(step)
        step = step.tb_next
    for each in reversed(kept):
        each.tb_next, step = step, each
    error.__traceback__ = step
    return bool(kept)


def break_in() -> None:
    """The `breakpoint()` of `botbout debug`, where stdin holds the match and not the keyboard."""
    import pdb

    keyboard = open("/dev/tty")  # noqa: SIM115 (the debugger goes on using it)
    pdb.Pdb(stdin=keyboard, stdout=sys.stderr).set_trace(sys._getframe(1))
