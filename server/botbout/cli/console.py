"""The terminal as a person's seat uses it. It writes to stderr, since stdout is for the result."""

import sys
from collections.abc import Sequence
from contextlib import suppress
from select import select

from botbout.support.notices import notify
from botbout.support.text import one_line


class TerminalConsole:
    """Moves may also come from a file or a pipe."""

    def show(self, lines: Sequence[str]) -> None:
        notify("\n".join(lines))

    async def ask(self, prompt: str) -> str | None:
        import trio

        line = ""
        try:
            with suppress(OSError):  # the terminal is gone
                print(prompt, end="", file=sys.stderr, flush=True)
                # In this thread, a Ctrl-C just before the read would go unnoticed until Enter.
                line = await trio.to_thread.run_sync(_next_line, abandon_on_cancel=True)
        finally:
            if not (line.endswith("\n") and sys.stdin.isatty()):  # so nothing has ended the line
                notify(one_line(line.strip()))
        return line.removeprefix("\N{BYTE ORDER MARK}") if line else None


def _next_line() -> str:
    """Unbuffered, since Python aborts at its exit if a thread still holds the lock of a buffer."""
    if not sys.stdin:
        return ""
    with open(sys.stdin.fileno(), "rb", buffering=0, closefd=False) as typed:
        select([typed], [], [])  # to read would stop a background job, even one that is ending
        return typed.readline().decode(errors="replace")
