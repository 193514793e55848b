"""One bot in one match: its pipes, its clock, and the evidence when it forfeits."""

import os
import random
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from operator import attrgetter
from time import monotonic_ns, sleep, thread_time_ns

import trio
from msgspec.structs import replace

from botbout.games.api import Outcome
from botbout.games.players import Offence, Wire
from botbout.model.notes import SeatNotes
from botbout.model.records import Advice, Fault, MatchSpec
from botbout.referee import crashes, offences
from botbout.referee.clock import MS, QUICK_NS, SHORTEST_FREEZE_NS, Clock, Overrun, Reading
from botbout.referee.giving_way import wait_behind
from botbout.referee.notes import NoteTaker
from botbout.sandbox import Box, Quota
from botbout.sandbox.box import CHUNK_BYTES
from botbout.sandbox.meter import own_wait_ns
from botbout.support.text import shorten
from botbout_protocol.framing import LineSplitter, LineTooLong

Trace = Callable[[int, str, str], None]
"""Is given the seat, ">>" for a line to the bot or "<<" for one from it, and the line."""

_SHORT_REPLY_BYTES = 256  # small enough for Python's own allocator
_YIELDING_NS = 80_000  # about what `wait` costs
_BRISK_NS = 200_000  # a bot whose last reply took longer is cheaper to wait for
_WARY_QUESTIONS = 20
_CHUNKS_BETWEEN_READINGS = 4
_EXIT_PATIENCE_SECONDS = 0.5
_AFTER_A_REPLY_SECONDS = 0.0002
_CHANCE = random.Random()


class Seat:
    """A Player in a sandbox. `table` has every seat of the match, and `wire` is how it talks."""

    def __init__(
        self,
        index: int,
        box: Box,
        table: Sequence["Seat"],
        wire: Wire,
        spec: MatchSpec,
        advice: Advice,
        trace: Trace | None,
    ) -> None:
        self.index, self.box, limits = index, box, spec.limits
        self._note_taker = NoteTaker(limits, always_by_round=spec.logging.always_by_round)
        self._follows_log, self._is_logged_exactly = True, spec.logging.always_by_round
        self._table, self.wire, self._reply_starts = table, wire, wire.reply_starts
        self.pause_game: Callable[[], None] = lambda: None  # for a game that is a program
        self.fault: Fault | None = None
        self.questions: list[bytes] | None = None  # are kept if it is given a list
        self.startup_ns = 0
        self.unasked: tuple[str, str] | None = None
        self._limits, self._advice, self._trace = limits, advice, trace
        self._write = box.stdin.write
        self._read = self._read_sifted if wire.logs_other_lines else box.stdout.read
        self._splitter = LineSplitter()
        self._starting = True
        self._wary = _WARY_QUESTIONS
        self._question = self._unsent = b""
        self._round = 0  # of that question
        self._line: bytes | None = None
        self._closed = False
        self._exit: str | None = None
        self._asked_at = self._yield_from = 0
        self._paused: Reading | None = None
        self.clock = Clock(limits.move_ms, limits.match_ms, Reading(), limits.overage_ms)
        self._playing_clock = self.clock

    # Not a method, whose call would be a twentieth of a quick round's work.
    time_left_ms = property(attrgetter("clock.time_left_ms"))

    @property
    def overage_left_ms(self) -> int:
        return self.clock.overage_left_ms

    async def start(self) -> None:
        """Greets the bot. One that gets no greeting stays at the gate until its first question."""
        await self.box.wait_at_gate()
        if not self.wire.greetings:
            return
        with self._starting_up():
            for greeting in self.wire.greetings:
                self.wire.greeted(await self._put(greeting))

    def ask(self, question: bytes, round_number: int) -> bytes | None:
        """Sends a question. Gives the reply if it comes at once; otherwise await `wait`."""
        if self._wary:
            self._look_ahead()
            if self._starting:
                self._question, self._round = question, round_number
                return None
        if self.questions is not None:
            self.questions.append(question)
        if self._follows_log:
            self._follows_log = self._note_taker.note_log(self._round, self.box.drained_log())
        self._round = round_number
        self._question, self._line = question, None
        if self._paused is not None:
            self.settle()
            self._paused = None
            self.box.resume()
        clock, asked_before = self.clock, self._asked_at
        asked_at = self._asked_at = monotonic_ns()
        if self._trace or self._splitter.pending:
            self._log_line(">>", question)
            self._unsent = question
            return None
        try:
            written = self._write(question)
        except BrokenPipeError:
            written = 0
        if written != len(question):
            self._unsent = question[written or 0 :]
            return None
        chunk = self._read(_SHORT_REPLY_BYTES)
        if chunk is None and asked_at > self._yield_from:
            # The bot shares our core, so giving way runs it, far more cheaply than a wait would.
            # Linux may hand the core straight back, until we have used as much of it as the bot.
            until = asked_at + _YIELDING_NS if clock.answered_at - asked_before < _BRISK_NS else 0
            os.sched_yield()
            while (chunk := self._read(_SHORT_REPLY_BYTES)) is None and monotonic_ns() < until:
                os.sched_yield()
        now = monotonic_ns()
        quick = now - asked_at < QUICK_NS
        if quick and chunk and chunk[0] in self._reply_starts and chunk.find(10) == len(chunk) - 1:
            self._line = chunk
            self.clock.quick += now - asked_at
            self.clock.answered_at = now
            return chunk
        if not quick and asked_at > self._yield_from:
            # On a busy host, giving way hands a whole time slice to some other program.
            self._yield_from = now + 4 * (now - asked_at)
        self._splitter.feed(chunk or b"")
        return None

    async def wait(self) -> bytes:
        """The reply that `ask` did not get."""
        if self._starting:
            with self._starting_up():
                return await self._put(self._question)
        late_at, queued_ns = self._asked_at + QUICK_NS, None
        line = self._exchange()
        if line is None and not self._unsent and not self._closed and monotonic_ns() < late_at:
            queued_ns = wait_behind(self.box.stdout, QUICK_NS // MS)
            line = self._exchange()
        while line is None and not self._closed and monotonic_ns() < late_at:
            self._block_until(late_at)
            line, queued_ns = self._exchange(), None
        if line is None or (now := monotonic_ns()) >= late_at:
            return await self._follow()
        # The reply lay there while we waited for our turn.
        self.clock.quick += now - self._asked_at - (queued_ns or 0)
        self.clock.answered_at = now
        if queued_ns is None:
            self._let_it_log()
        return line

    def settle(self) -> None:
        """Between questions: brings the clock up to date, and checks every limit."""
        if not self._starting:
            self._judge(self.clock.settle(self._take_reading(), self._paused))

    def review(self, now: int) -> int:
        clock = self.clock
        if self.box.paused or self._starting:
            return now + clock.tick
        if now - clock.last.at >= clock.tick // 2:
            self.settle()
        return min(now, clock.last.at) + clock.tick

    def log_and_notes(self) -> tuple[str, SeatNotes]:
        log = self.box.drained_log()
        return log.text(), self._note_taker.notes(self._round, log)

    def pause(self) -> None:
        """Until its next question, while another program has the core."""
        if self._paused is None and not self._starting:
            self.box.pause()
            self._paused = _own_reading(monotonic_ns())

    def stop(self) -> None:
        self.box.stop()

    def forfeit(self, offence: Offence, round_number: int) -> None:
        self.box.stop()
        self.box.release_scratch()
        reply, log = self._line or bytes(self._splitter.pending), self.box.log()
        is_first = self._wary == _WARY_QUESTIONS - 1
        offence, reply = self.wire.explained(offence, reply, is_first=is_first)
        is_at_first_line = not self._round or (is_first and not self.wire.greetings)
        if is_at_first_line and (other_wire := self._advice.other_wire) not in offence.hint:
            offence.hint = f"{other_wire} {offence.hint}"
            offence.operator_hint = (
                offence.operator_hint and f"{other_wire} {offence.operator_hint}"
            )
        self.fault = replace(
            crashes.advised(offence, log, self._advice).as_fault(round_number),
            sent=_as_text(self._question),
            reply=_as_text(reply) if reply else None,
            exit=self._exit,
            stderr=crashes.excerpt(log, self._advice),
        )

    async def dismiss(self, outcome: Outcome, grace_seconds: float) -> None:
        """Sends the last line, and gives the bot that long to go by itself."""
        if not grace_seconds:
            self.box.kill()  # or it would use our core to shut down
        if not (message := self.wire.farewell(outcome)):
            return  # it was written to loop for ever, and would only trip over the end of its input
        self._log_line(">>", message)
        self._unsent = message
        self._send()
        self.box.stdin.close()
        if grace_seconds:
            self.box.resume()
            await self._await_exit(grace_seconds)

    @contextmanager
    def _starting_up(self) -> Iterator[None]:
        """Lets the bot's code begin, under the start-up allowance."""
        allowance = self._limits.startup_ms
        # Start-up is one move. Its match limit lies out of reach, or the fault would name that.
        self.clock = Clock(allowance, 2 * allowance, self._take_reading())
        self._asked_at = monotonic_ns()
        self.box.open_gate()
        try:
            yield
        finally:
            self._end_start_up()

    def _end_start_up(self) -> None:
        if self._starting:
            self.startup_ns, self._playing_clock.last = self.clock.spent, self.clock.last
            self.clock, self._starting = self._playing_clock, False

    async def _put(self, question: bytes) -> bytes:
        """Asks in start-up."""
        if self.questions is not None:
            self.questions.append(question)
        self._question = self._unsent = question
        self._line, self._asked_at = None, max(self._asked_at, self.clock.answered_at)
        self._log_line(">>", question)
        return await self._follow()

    async def _follow(self) -> bytes:
        """Waits for a late reply, with the other bots paused and the clock read at every tick."""
        for other in self._table:
            if other is not self:
                other.pause()
        self.pause_game()
        clock = self.clock
        clock.begin(self._asked_at)
        reminder = None if self._starting else self.wire.reminder
        while True:
            # Uneven, so that a bot can't hide its children between two readings.
            due = max(clock.last.at, self._asked_at) + _CHANCE.randint(clock.tick // 2, clock.tick)
            while self._exchange() is None and not self._closed and monotonic_ns() < due:
                self._block_until(due)
            reading = self._take_reading()
            # The pipe is read after the clock, so that a reply in hand is never taken for sleep.
            gone = self._line is None and self.box.exit_status() is not None
            line = self._exchange()
            if line is None and (gone or self._closed):
                raise await self._crash()
            overrun = clock.advance(reading, answered=line is not None)
            if overrun == "move" and self._starting and self._round:
                # A first move has used up the start-up time, and goes on as any move does.
                self._end_start_up()
                clock, overrun, self._asked_at = self.clock, None, reading.at
                clock.begin(reading.at)
            self._judge(overrun)
            if line is not None:
                self._let_it_log()
                return line
            await trio.lowlevel.checkpoint()
            if reminder and clock.move >= reminder[0] * MS:
                self._log_line(">>", reminder[1])
                self._unsent, reminder = self._unsent + reminder[1], None

    def _let_it_log(self) -> None:
        """Its reply woke us, and may have cut off a line of its log that belongs to this round."""
        if self._is_logged_exactly:
            sleep(_AFTER_A_REPLY_SECONDS)

    def _exchange(self) -> bytes | None:
        """Writes and reads what it can without waiting. Gives the reply, once there is one."""
        self._send()
        for _ in range(_CHUNKS_BETWEEN_READINGS):
            if self._line is not None or self._take_line():
                # A bot that does not read its questions has not answered them.
                return None if self._unsent else self._line
            chunk = self._read(CHUNK_BYTES)
            if not chunk:
                self._closed = chunk is not None
                return None
            self._splitter.feed(chunk)
        return None if self._unsent or not self._take_line() else self._line

    def _read_sifted(self, _: int) -> bytes | None:
        """Like a read of stdout from which the lines for the log have gone there."""
        if not (chunk := self.box.stdout.read(CHUNK_BYTES)):
            return chunk
        replies, logged = self.wire.sift(chunk)
        if logged:
            self.box.add_to_log(logged)
            self._log_line("<<", logged)
        return replies or None

    def _send(self) -> None:
        if self._unsent:
            try:
                self._unsent = self._unsent[self._write(self._unsent) or 0 :]
            except BrokenPipeError:  # it may have answered ahead; if not, its stdout will tell
                self._unsent = b""

    def _take_line(self) -> bool:
        try:
            while (line := self._splitter.next_line()) is not None:
                self._log_line("<<", line)
                if self.wire.is_reply(line):
                    self._line = line
                    self._note_unasked()
                    return True
        except LineTooLong:
            raise offences.line_too_long() from None
        return False

    def _look_ahead(self) -> None:
        """Catches a bot that answers before it is asked. A read before every question is dear."""
        self._wary -= 1
        if not self._splitter.pending:
            self._splitter.feed(self._read(_SHORT_REPLY_BYTES) or b"")
            self._note_unasked()

    def _note_unasked(self) -> None:
        if self.unasked is None and (extra := bytes(self._splitter.pending).strip()):
            self.unasked = _as_text(self._question), _as_text(extra.partition(b"\n")[0])

    def _block_until(self, deadline_ns: int) -> None:
        """For a tick at most. A pass through the event loop costs more than a quick reply."""
        self.box.block_until(deadline_ns, is_sending=bool(self._unsent))

    def _take_reading(self) -> Reading:
        reading = self._read_counters(monotonic_ns())
        # A freeze in mid-reading would show in the referee's counters, and not yet in the bot's.
        return self._read_counters(reading.at) if reading.took >= SHORTEST_FREEZE_NS else reading

    def _read_counters(self, at: int) -> Reading:
        usage = self.box.measure()
        return _own_reading(at)._replace(
            cpu=usage.cpu_ns,
            wait=usage.wait_ns,
            ended=usage.ended,
            awake=usage.awake,
            unseen=usage.unseen_ns,
        )

    def _judge(self, overrun: Overrun | None) -> None:
        if not self._starting:
            self._note_taker.note_clock(self._round, self.clock)
        self._check_quota()
        if overrun == "backstop":
            self.box.rule_out_overload()
        if overrun:
            raise offences.timeout(
                overrun,
                self.clock,
                starting=self._starting and not self._round,
                by_wall_time=self.box.loses_children,
                unread=bool(self._unsent),
                unfinished_line=self._line is None and bool(self._splitter.pending),
            )

    def _check_quota(self) -> None:
        if self.box.excess:
            raise offences.over_quota(self.box.excess, Quota(self._limits.memory_mb))

    async def _crash(self) -> Offence:
        if (status := await self._await_exit(_EXIT_PATIENCE_SECONDS)) is not None:
            self._exit = offences.describe_exit(status)
        self.box.measure()
        self._check_quota()
        return crashes.crash(self._exit, self.box.log(), self._advice)

    async def _await_exit(self, seconds: float) -> int | None:
        for _ in self.box.until_exit(seconds):
            await trio.sleep(0.002)
        return self.box.exit_status()

    def _log_line(self, direction: str, line: bytes) -> None:
        if self._trace:
            for each in line.removesuffix(b"\n").split(b"\n"):
                self._trace(self.index, direction, _as_text(each))


def _own_reading(at: int) -> Reading:
    waited, worked = own_wait_ns(), thread_time_ns()
    return Reading(at, referee_wait=waited, referee_cpu=worked, took=monotonic_ns() - at)


def _as_text(line: bytes) -> str:
    text = line[: 2 * crashes.EVIDENCE_CHARS].decode(errors="backslashreplace")
    return shorten(text.rstrip("\r\n"), crashes.EVIDENCE_CHARS)
