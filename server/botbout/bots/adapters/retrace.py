"""Starts a Python bot as `launch` does, and reports on stderr where it commits its fault.

`referee/retrace.py` says what it is asked for, and in what form it answers.
"""

import ast
import faulthandler
import json
import os
import posix
import signal
import sys

from . import launch
from .running import cell_at, parsed

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from types import CodeType, FrameType
    from typing import Any

    Place = tuple[str, "int | None"]

_OURS = os.path.dirname(__file__)
_FOLDERS = (os.getcwd(), os.path.join(os.environ["TMPDIR"], "agent"))  # see `work_in_a_copy`
_write, _reports = os.write, os.dup(2)


def main() -> None:
    wanted, number = os.environ.pop("BOTBOUT_RETRACE").split()
    _write(_reports, os.fsencode("".join(f"Folder {each}\n" for each in _FOLDERS)))
    os.dup2(os.open(os.devnull, os.O_WRONLY), 2)  # its prints would crowd out the reports
    if wanted == "whereabouts":
        faulthandler.register(signal.SIGURG, _reports, all_threads=False)
    elif wanted == "ending":
        faulthandler.enable(_reports, all_threads=False)
    else:
        _ReplyWatch(int(number))
    try:
        launch.main()
    except SystemExit as leaving:
        places, step = [], leaving.__traceback__
        while step:
            places.append((step.tb_frame.f_code.co_filename, step.tb_lineno))
            step = step.tb_next
        _report("Stack", *reversed(places))
        raise


def _report(heading: str, *places: "Place") -> None:
    frames = "".join(f'  File "{file}", line {line} in \n' for file, line in places)
    _write(_reports, os.fsencode(f"{heading} (most recent call first):\n{frames}"))


def _own_places(frame: "FrameType | None") -> "Iterator[Place]":
    while frame:
        if _is_own(frame.f_code):
            yield frame.f_code.co_filename, frame.f_lineno
        frame = frame.f_back


def _is_own(code: "CodeType") -> bool:
    path = code.co_filename
    is_inside = path.startswith(tuple(f"{each}/" for each in _FOLDERS))
    return (is_inside or not path.startswith(("/", "<"))) and "../" not in path


class _Call:
    """One call of the function that chooses the move."""

    def __init__(self, code: "CodeType") -> None:
        self.code = code
        self.lines: dict[int, None] = {}  # those that it ran, the latest last
        self.value: object = None

    def place(self) -> "tuple[str, Place] | None":
        """The `return` that it left by, or the function's first line if it left by none."""
        code = self.code
        with open(code.co_filename, encoding="utf-8") as file:
            source = file.read()
        _, lines_before, cell = cell_at(source, code.co_filename, code.co_firstlineno)
        source = "\n" * lines_before + cell
        nodes = list(ast.walk(parsed(source, code.co_filename)))
        returns = {
            line: node
            for node in nodes
            if isinstance(node, ast.Return)
            for line in range(node.lineno, (node.end_lineno or node.lineno) + 1)
        }
        if last := next((returns[line] for line in reversed(self.lines) if line in returns), None):
            # `if x: return y` is one line, which is run whether or not x holds.
            shares_its_line = source.split("\n")[last.lineno - 1][: last.col_offset].strip()
            if self.value is not None or not shares_its_line:
                return "Return", (code.co_filename, last.lineno)
        if self.value is not None and code.co_name != "<lambda>":
            return None  # an exception in a `finally` has hidden its `return`
        starts = (  # `co_firstlineno` may be a decorator's
            node.lineno
            for node in nodes
            if isinstance(node, ast.FunctionDef)
            and node.decorator_list
            and node.decorator_list[0].lineno == code.co_firstlineno
        )
        return "Function", (code.co_filename, next(starts, code.co_firstlineno))

    def gave(self, reply: str) -> bool:
        try:
            return reply == str(self.value) or json.loads(reply)["move"] == json.loads(
                json.dumps(self.value)
            )
        except (ValueError, TypeError, LookupError):
            return False


class _ReplyWatch:
    """Counts the lines that the bot writes, and reports where the one of this number came from."""

    def __init__(self, number: int) -> None:
        self._left, self._line = number, ""
        self._call: _Call | None = None
        self._write_text, pipe = sys.stdout.write, os.fstat(1)

        def write(descriptor: int, data: bytes) -> int:
            if os.path.samestat(os.fstat(descriptor), pipe):
                self._note(bytes(data).decode(errors="replace"))
            return _write(descriptor, data)

        def write_text(text: str) -> int:
            self._note(text)
            return self._write_text(text)

        vars(posix)["write"] = vars(os)["write"] = write
        vars(sys.stdout)["write"] = write_text
        self._trace_if_due()

    def _note(self, text: str) -> None:
        *lines, self._line = (self._line + text).split("\n")
        for line in filter(None, map(str.strip, lines)):
            self._left -= 1
            self._trace_if_due()
            if self._left == 0:
                self._report(line)

    def _trace_if_due(self) -> None:
        sys.settrace(self._on_call if self._left == 1 else None)

    def _report(self, reply: str) -> None:
        writers = list(_own_places(sys._getframe()))  # none, if an adapter writes for it
        if self._call and (not writers or self._call.gave(reply)):
            if place := self._call.place():
                _report(*place)
        else:
            _report("Write", *writers)

    def _on_call(self, frame: "FrameType", event: str, argument: object) -> "Any":
        code, caller = frame.f_code, frame.f_back and frame.f_back.f_code
        if code.co_name == "reply_as_data" and hasattr(frame.f_locals.get("move"), "cr_code"):
            self._call = _Call(frame.f_locals["move"].cr_code)  # an `async def` that never ran
        is_played = caller and caller.co_name == "main" and caller.co_filename.startswith(_OURS)
        if code.co_name != "choose_move" and (not is_played or code.co_name.startswith("__")):
            return None
        call = _Call(code)

        def follow(frame: "FrameType", event: str, argument: object) -> "Any":
            if event == "line":
                call.lines.pop(frame.f_lineno, None)
                call.lines[frame.f_lineno] = None
            elif event == "exception":
                call.lines.clear()  # any `return` among them has failed
            elif event == "return":
                call.value, inner = argument, self._call
                is_wrapper = inner and inner.code.co_name == "choose_move" != code.co_name
                if not (inner and is_wrapper and inner.value is argument):
                    self._call = call
            return follow

        return follow if _is_own(code) else None
