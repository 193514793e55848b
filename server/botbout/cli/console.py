"""The terminal as a person's seat uses it. It writes to stderr, since stdout is for the result."""

import sys
from collections.abc import Sequence
from contextlib import suppress

from botbout.support.notices import notify
from botbout.support.text import one_line


class TerminalConsole:
    """Moves may also come from a file or a pipe."""

    def show(self, lines: Sequence[str]) -> None:
        notify("\n".join(lines))

    def ask(self, prompt: str) -> str | None:
        line = ""
        try:
            with suppress(OSError):  # the terminal is gone
                print(prompt, end="", file=sys.stderr, flush=True)
                line = sys.stdin.buffer.readline().decode(errors="replace") if sys.stdin else ""
        finally:
            if not (line.endswith("\n") and sys.stdin.isatty()):  # so nothing has ended the line
                notify(one_line(line.strip()))
        return line.removeprefix("\N{BYTE ORDER MARK}") if line else None
