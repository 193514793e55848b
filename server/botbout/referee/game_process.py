"""A game's program in its sandbox: one question at a time, within its limits."""

import os
from collections.abc import Callable
from contextlib import ExitStack
from time import monotonic, monotonic_ns, sleep

from botbout.games.programs.hosting import GAME_MEMORY_MB, ProgramFailure
from botbout.referee.clock import MS, QUICK_NS
from botbout.referee.offences import describe_exit
from botbout.sandbox import Box, Quota
from botbout.sandbox.box import CHUNK_BYTES
from botbout.sandbox.launch import MIB
from botbout.sandbox.meter import Usage
from botbout.sandbox.stopwatch import Stopwatch

GAME_QUOTA = Quota(memory_mb=GAME_MEMORY_MB)
FIRST_ANSWER_SECONDS, ANSWER_SECONDS = 10, 5
MOST_ANSWER_BYTES = 4 * MIB

_SHORT_ANSWER_BYTES = 448  # small enough for Python's own allocator
_OPENING_BRACE = ord("{")
_YIELDING_NS = 80_000
_WARY_QUESTIONS = 20
_TWO_LINES = "wrote more than one line for one question"
_TICK_MS = 20
_MEASURE_NS = 100 * MS
_EXIT_SECONDS = 0.5
_STDERR_CHARS = 2000
_EXCESSES = {
    "memory": f"used more than {GAME_QUOTA.memory_mb} MiB of memory",
    "processes": f"had more than {GAME_QUOTA.processes} processes and threads",
    "scratch": f"kept more than {GAME_QUOTA.scratch_mb} MiB in $TMPDIR",
    "files": f"kept more than {GAME_QUOTA.files:,} files in $TMPDIR",
    "closed": "made a folder in $TMPDIR that can't be listed",
}


class GameProcess:
    """A program that is past its gate. It blocks its caller, as a game's own code would."""

    def __init__(self, box: Box, stack: ExitStack) -> None:
        self.box, self._stack = box, stack
        self._write, self._read = box.stdin.write, box.stdout.read
        self._has_answered = False
        self._measure_at = self._yield_from = 0
        self._wary = 0

    def begin_match(self) -> None:
        self._wary = _WARY_QUESTIONS

    def ask(self, question: bytes, on_late: Callable[[], None]) -> bytes:
        """Raises ProgramFailure. `on_late` is called if the answer does not come at once."""
        if self.box.paused:
            self.box.resume()
        asked_at = monotonic_ns()
        if self._wary or asked_at > self._measure_at:
            self._look_ahead()
        if asked_at > self._measure_at or asked_at < self._yield_from:
            return self._follow(question, b"", asked_at, on_late)
        try:
            written = self._write(question) or 0
        except BrokenPipeError:
            written = len(question)  # its stdout will tell
        chunk = None
        if written == len(question):
            # It shares our core, so giving way runs it, far more cheaply than a wait would.
            until = asked_at + _YIELDING_NS
            while (chunk := self._read(_SHORT_ANSWER_BYTES)) is None and monotonic_ns() < until:
                os.sched_yield()
            if (took := monotonic_ns() - asked_at) > QUICK_NS:
                # On a busy host, giving way hands a whole time slice to some other program.
                self._yield_from = asked_at + 5 * took
            if chunk and chunk[0] == _OPENING_BRACE and chunk.find(10) == len(chunk) - 1:
                return chunk[:-1]
        return self._follow(question[written:], chunk or b"", asked_at, on_late)

    def stderr(self) -> str:
        log = self.box.log()
        return log if len(log) <= _STDERR_CHARS else f"...{log[-_STDERR_CHARS:]}"

    def close(self) -> None:
        self._stack.close()

    def _look_ahead(self) -> None:
        """A line too many makes every later answer a stale one, so a look now and then finds it."""
        self._wary = max(0, self._wary - 1)
        if self._has_answered and (self._read(CHUNK_BYTES) or b"").strip():
            raise ProgramFailure(_TWO_LINES)

    def _follow(
        self, unsent: bytes, begun: bytes, asked_at: int, on_late: Callable[[], None]
    ) -> bytes:
        seconds = ANSWER_SECONDS if self._has_answered else FIRST_ANSWER_SECONDS
        heard = bytearray(begun.lstrip())
        is_whole, written = b"\n" in heard, len(begun)
        stopwatch, logged_before = None, 0  # from when it is first late
        if asked_at > self._measure_at:
            self._measure()
        review_at = asked_at + QUICK_NS
        while unsent or not is_whole:
            unsent = self._send(unsent)
            if chunk := self._read(CHUNK_BYTES):
                if (written := written + len(chunk)) > MOST_ANSWER_BYTES:
                    raise ProgramFailure(f"wrote more than {MOST_ANSWER_BYTES // MIB} MiB at once")
                heard += (chunk := chunk if heard else chunk.lstrip())
                is_whole = is_whole or b"\n" in chunk
            elif chunk is None:
                self.box.block_until(review_at, is_sending=bool(unsent))
            else:
                raise self._ended()
            if (unsent or not is_whole) and monotonic_ns() >= review_at:
                on_late()
                usage, logged = self._measure(), self.box.drained_log().total
                if stopwatch is None:
                    stopwatch, logged_before = Stopwatch(seconds, since=usage), logged
                if stopwatch.is_late(monotonic(), usage):
                    raise self._too_slow(stopwatch, seconds, has_begun=bool(heard))
                if logged - logged_before > MOST_ANSWER_BYTES:
                    raise ProgramFailure(f"flooded stderr with over {MOST_ANSWER_BYTES // MIB} MiB")
                review_at = monotonic_ns() + _TICK_MS * MS
        line, _, rest = bytes(heard).partition(b"\n")
        if rest.strip() and line.startswith(b"{"):  # any other line is shown as the answer
            raise ProgramFailure(_TWO_LINES)
        self._has_answered = True  # its first question always comes this way
        return line

    def _send(self, unsent: bytes) -> bytes:
        try:
            return unsent and unsent[self._write(unsent) or 0 :]
        except BrokenPipeError:
            return b""

    def _measure(self) -> Usage:
        """Also empties its stderr, and checks its quota."""
        usage = self.box.measure()
        self._measure_at = monotonic_ns() + _MEASURE_NS
        if self.box.excess:
            raise ProgramFailure(_EXCESSES[self.box.excess])
        return usage

    def _too_slow(self, stopwatch: Stopwatch, seconds: float, *, has_begun: bool) -> ProgramFailure:
        if stopwatch.is_at_backstop:
            self.box.rule_out_overload()
        advice = "End each answer with a newline" if has_begun else "Flush stdout after each answer"
        return ProgramFailure(f"gave no answer within {seconds} s. {advice}")

    def _ended(self) -> ProgramFailure:
        for _ in self.box.until_exit(_EXIT_SECONDS):
            sleep(_TICK_MS / 1000)
        self._measure()
        if (status := self.box.exit_status()) is None:
            return ProgramFailure("closed its stdout")
        return ProgramFailure(f"ended with {describe_exit(status)}")
