"""The terminal as a person's seat uses it. It writes to stderr, since stdout is for the result."""

import os
import sys
import time
from collections.abc import Iterator, Sequence
from contextlib import suppress
from io import StringIO
from select import select
from stat import S_ISREG

from botbout.support.notices import notify
from botbout.support.text import decode, one_line


class TerminalConsole:
    """Moves may also come from a file or a pipe."""

    def __init__(self) -> None:
        self._lines = _input_lines()

    def show(self, lines: Sequence[str]) -> None:
        notify("\n".join(lines))

    async def ask(self, prompt: str) -> str | None:
        import trio

        line = ""
        try:
            with suppress(OSError):  # the terminal is gone
                print(prompt, end="", file=sys.stderr, flush=True)
                # In this thread, a Ctrl-C just before the read would go unnoticed until Enter.
                line = await trio.to_thread.run_sync(next, self._lines, "", abandon_on_cancel=True)
        finally:
            if not (line.endswith("\n") and sys.stdin.isatty()):  # so nothing has ended the line
                notify(one_line(line.strip()))
        return line or None


def _input_lines() -> Iterator[str]:
    """Unbuffered, since Python aborts at its exit if a thread still holds the lock of a buffer."""
    if not sys.stdin:
        return
    with open(sys.stdin.fileno(), "rb", buffering=0, closefd=False) as typed:
        if S_ISREG(os.fstat(typed.fileno()).st_mode):
            yield from StringIO(decode(typed.read()))
        # To wait in a read would stop a background job, even one that is ending.
        while select([typed], [], []):
            if _is_in_background(typed.fileno()):
                time.sleep(0.1)  # what was typed is for the shell
            else:
                yield decode(typed.readline())


def _is_in_background(terminal: int) -> bool:
    with suppress(OSError):  # a pipe has no foreground
        return os.tcgetpgrp(terminal) not in (0, os.getpgrp())
    return False
