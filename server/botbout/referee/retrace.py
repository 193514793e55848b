"""Finds the line of a fault that names none, once the match is over and its result is settled.

The bot runs again, alone, in a new sandbox, and is sent the same questions. Its
`retrace_command` watches it, and is told in $BOTBOUT_RETRACE what is `Wanted`, and the number of
the last question. On stderr that gives the bot's folder, and then stacks as Python's faulthandler
prints them. A place counts only if the bot commits the same fault at the same question.
"""

import re
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, suppress
from itertools import islice
from pathlib import Path
from typing import Literal, NamedTuple

import trio
from msgspec.structs import replace

from botbout.bots.adapters.running import cell_at
from botbout.errors import HostError
from botbout.model.records import Fault, Limits, Program, SeatResult
from botbout.referee.offences import describe_exit
from botbout.sandbox import Box, Quota, Sandbox
from botbout.sandbox.box import CHUNK_BYTES
from botbout.sandbox.stopwatch import Stopwatch
from botbout_protocol.framing import LineSplitter, LineTooLong

Wanted = Literal["whereabouts", "ending", "reply"]

_WANTED: dict[str, Wanted] = {"timeout": "whereabouts", "memory": "whereabouts", "crash": "ending"}
_WORDS = {  # by a stack's heading
    "Stack": "at",
    "Return": "from the return in",
    "Function": "from the function in",
    "Write": "written in",
}
_STACK = re.compile(rf"^({'|'.join(_WORDS)}) \(most recent call first\):\n((?:  .*\n)*)", re.M)
_FRAME = re.compile(r'^  File "(.{1,600})", line (\d{1,9}) in (.*)', re.M)
_FOLDER = re.compile(r"^Folder (.+)", re.M)
_ESCAPE = re.compile(r"\\(?:x[0-9a-f]{2}|u[0-9a-f]{4}|U000[0-9a-f]{5})")
_LIBRARY = re.compile(r"(^|/)(node_modules|vendor|site-packages)/")
_ADDED_SUFFIX = re.compile(r"(?:(?<=\.[jt]s)|(?<=\.[cm][jt]s))(?:\.[cm]?js){1,2}$")
_ADDRESS = re.compile(r"\b0x[0-9a-f]+")  # in what Python prints of an object
_CHOOSERS = ("choose_move", "chooseMove")
_COMPARED_CHARS = 500
_POLL_SECONDS = 0.01
_BRIEF_START_MS = 2000  # saves waiting out the whole start-up time again
_WATCHING_FACTOR, _WATCHING_SECONDS = 4, 3  # a bot is slower while it is watched


class _Frame(NamedTuple):
    path: str  # within the bot's folder
    line: int
    function: str


async def with_line(
    seat: SeatResult, program: Program, questions: Sequence[bytes], limits: Limits, sandbox: Sandbox
) -> SeatResult:
    """The seat, with the place of its fault if `program`, which watches the bot, finds that."""
    fault = seat.fault
    if not (fault and fault.line is None and questions):
        return seat
    had_a_long_move = seat.slowest_move_ms >= min(limits.move_ms, limits.match_ms / 2)
    if fault.kind == "timeout" and len(questions) > 1 and not had_a_long_move:
        return seat  # many moves used up the match's time, and no one line did
    wanted = _WANTED.get(fault.kind, "reply")
    watched = replace(program, env=program.env | {"BOTBOUT_RETRACE": f"{wanted} {len(questions)}"})
    # A failure here costs only the line.
    with suppress(HostError, OSError, LineTooLong), ExitStack() as stack:
        box = sandbox.start(watched, Quota(limits.memory_mb), stack)
        bot = Path(program.root, "bot")
        own = {str(path.relative_to(bot)) for path in bot.rglob("*") if path.is_file()}
        rerun = _Rerun(box, seat, limits, own)
        reports = await rerun.reports(questions, fault, wanted)
        box.stop()
        heading, frames = _last_own_stack(reports, _folders(box), own)
        # Elsewhere, an idle bot may be waiting for its next question, which is no fault.
        if any(each.function.endswith(_CHOOSERS) or not rerun.was_idle for each in frames):
            briefly = f"and after {_BRIEF_START_MS} ms it was at"
            words = briefly if rerun.was_brief else _WORDS[heading]
            return replace(seat, fault=_placed(fault, words, frames[0], bot))
    return seat


class _Rerun:
    """It has no more time than a match gives."""

    def __init__(self, box: Box, seat: SeatResult, limits: Limits, own: set[str]) -> None:
        self._box, self._seat, self._own, self._splitter = box, seat, own, LineSplitter()
        needed = _WATCHING_SECONDS + _WATCHING_FACTOR * (seat.startup_ms + seat.time_ms) / 1000
        self._whole = Stopwatch(min(needed, (limits.startup_ms + limits.match_ms) / 1000))
        self._measure_at = 0.0
        self.was_idle = False  # when its time ran out
        self.was_brief = False

    async def reports(self, questions: Sequence[bytes], fault: Fault, wanted: Wanted) -> str:
        """What is reported after the last question. Empty unless the fault comes again."""
        box, seat = self._box, self._seat
        await box.wait_at_gate()
        box.open_gate()
        for question in questions[:-1]:
            if await self._ask(question) is None:
                return ""
        # A reply may be written, and so reported, before its question.
        before = 0 if wanted == "reply" else box.drained_log().total
        allowed = None
        if fault.kind == "timeout":
            allowed = seat.slowest_move_ms + (seat.startup_ms if len(questions) == 1 else 0)
        if allowed and allowed > _BRIEF_START_MS and len(questions) == 1:
            reply = await self._ask(questions[0], _BRIEF_START_MS, is_sampled=True)
            self.was_brief = self._is_busy_in_its_own_code()
            if reply is None and not self.was_brief:
                reply = await self._ask(b"", allowed - _BRIEF_START_MS, is_sampled=True)
        else:
            reply = await self._ask(questions[-1], allowed, is_sampled=wanted == "whereabouts")
        log = box.drained_log()
        reports = log.text().encode()[log.place_of(before) :].decode(errors="replace")
        return reports if self._is_the_same(fault, reply) else ""

    def _is_busy_in_its_own_code(self) -> bool:
        """And not in a slow import or a sleep, which a loop may follow."""
        samples = _STACK.findall(self._box.drained_log().text())[-3:]
        tops = "\n".join(top[0] for _, text in samples if (top := _FRAME.search(text)))
        is_own = any(each.path in self._own for each in _frames(tops, _folders(self._box)))
        return is_own and not self.was_idle

    def _is_the_same(self, fault: Fault, reply: bytes | None) -> bool:
        if reply is not None:
            again = reply.decode(errors="backslashreplace")
            return fault.kind not in _WANTED and _gist(again) == _gist(fault.reply or "")
        status = self._box.exit_status()
        has_ended = status is not None and describe_exit(status) == fault.exit
        if fault.kind == "timeout":
            return status is None and not self._box.excess
        if fault.kind == "memory":
            return self._box.excess == "memory" or has_ended
        return fault.kind == "crash" and has_ended

    async def _ask(
        self, unsent: bytes, allowed_ms: float | None = None, *, is_sampled: bool = False
    ) -> bytes | None:
        """Its reply, or None if it ends or its time runs out."""
        box, move = self._box, None
        if allowed_ms is not None:
            move = Stopwatch(allowed_ms / 1000, since=box.measure())
        while True:
            with suppress(BrokenPipeError):
                unsent = unsent and unsent[box.stdin.write(unsent) or 0 :]
            if (line := self._splitter.next_line()) is not None and not unsent:
                return line
            with trio.move_on_after(_POLL_SECONDS):
                await trio.lowlevel.wait_readable(box.stdout)
            self._splitter.feed(chunk := box.stdout.read(CHUNK_BYTES) or b"")
            if chunk and trio.current_time() < self._measure_at:
                continue
            usage, now = box.measure(), trio.current_time()
            self._measure_at = now + _POLL_SECONDS
            is_late = self._whole.is_late(now, usage)
            if move:
                is_late |= move.is_late(now, usage)
                self.was_idle = not usage.awake
            if is_late or box.excess or (not chunk and box.exit_status() is not None):
                return None
            if not chunk:
                if is_sampled:
                    box.nudge()  # Python then reports its stack
                await trio.sleep(_POLL_SECONDS / 10)  # a closed stdout is always readable


def _folders(box: Box) -> list[str]:
    return _FOLDER.findall(box.log())[:2]


def _gist(reply: str) -> str:
    """A fault keeps only the start of a long one."""
    return _ADDRESS.sub("", reply).strip()[:_COMPARED_CHARS]


def _last_own_stack(
    reports: str, folders: Sequence[str], own: set[str]
) -> tuple[str, list[_Frame]]:
    """Its heading, and its frames in the bot's files. The reports are the bot's own text."""
    stacks = _STACK.findall(reports)
    # A sample may catch a loop outside the bot's code, such as in an `await`.
    for heading, text in islice(reversed(stacks), len(stacks) // 4 + 1):
        if frames := [each for each in _frames(text, folders) if each.path in own]:
            return heading, frames
    return "", []


def _placed(fault: Fault, words: str, frame: _Frame, bot: Path) -> Fault:
    source = (bot / frame.path).read_text("utf-8", "replace")
    if not 0 < frame.line <= source.count("\n") + 1:
        return fault
    place, lines_before, _ = cell_at(source, _ADDED_SUFFIX.sub("", frame.path), frame.line)
    place, line = place.rpartition("/")[2], frame.line - lines_before
    message = f"{fault.message}, {words} {place}, line {line}"
    return replace(fault, message=message, file=place.partition(", code cell ")[0], line=line)


def _frames(stack: str, folders: Sequence[str]) -> Iterator[_Frame]:
    """All but those in a library that was handed in with the bot."""
    for escaped, line, function in _FRAME.findall(stack):
        path = _ESCAPE.sub(lambda found: chr(int(found[0][2:], 16)), escaped)
        for folder in (*folders, "."):
            path = path.removeprefix(f"{folder}/")
        if not _LIBRARY.search(path):
            yield _Frame(path, int(line), function)
