"""One bot's clock. It is pure: times and readings come in, in nanoseconds.

A move is charged the CPU that the bot used, plus the time that it slept: that is the wall time less
its waits for a CPU. It is never charged less than the CPU that it used since its last answer.

A reading costs as much as several quick rounds, so quick replies are charged in batches, by
`settle`. A late one is followed reading by reading, by `begin` and `advance`.
"""

from typing import Literal, NamedTuple

MS = 1_000_000
QUICK_NS = MS
SHORTEST_FREEZE_NS = 20 * MS  # two ticks of the slowest timer that Linux can have

_LONGEST_STEP_NS = 1000 * MS  # of the backstop, however long the referee was away
_STALL_SLACK_NS = 8 * MS
_TIMER_SLACK_NS = 2 * MS
_CROWDED_FOR_NS = 200 * MS

Overrun = Literal["move", "match", "backstop"]


class Reading(NamedTuple):
    """The kernel's counters for a bot and for the referee, at one moment."""

    at: int = 0
    cpu: int = 0
    wait: int = 0  # for a CPU
    referee_wait: int = 0
    referee_cpu: int = 0
    ended: int = 0  # changes when one of the bot's processes ends
    awake: bool = False
    took: int = 0  # to read the counters, from `at` on
    unseen: int = 0  # the part of `cpu` that one thread used unseen by the kernel's timer


def backstop_ns(limit_ns: int) -> int:
    """The wall time after which even a bot that is being kept from the CPU has had enough."""
    return 10 * limit_ns + 5000 * MS


class Clock:
    """What one bot has been charged, against its two limits and its bank of overage."""

    def __init__(self, move_ms: int, match_ms: int, reading: Reading, overage_ms: int = 0) -> None:
        self.overage_limit = self._overage = overage_ms * MS
        self.overage_left_ms = overage_ms
        self._paid = 0  # from the bank, for the move that is due
        self.move_limit, self.match_limit = move_ms * MS, match_ms * MS
        # Readings lie this far apart, which bounds the error of a charge to 2% of the limit.
        self.tick = min(20 * MS, max(MS, min(self.move_limit, self.match_limit) // 50))
        self.last = reading
        self.spent = 0
        self.slowest = 0
        self.time_left_ms = match_ms
        self.gained_ms = 0
        self.move = 0  # the charge for the move that is due
        self.move_cpu = 0
        self.move_wall = 0
        # The seat writes these two itself, on the hot path.
        self.quick = 0
        self.answered_at = 0
        self._asked_at = 0
        self._ahead = 0  # CPU used out of turn, since its last answer
        self._slept = 0
        self._match_wall = 0
        self._crowded_until = 0
        self._stalled_in_reading = False

    def gain(self, increment_ms: int) -> None:
        self.gained_ms += increment_ms
        self.match_limit += increment_ms * MS
        self.time_left_ms = max(0, (self.match_limit - self.spent) // MS)

    def settle(self, reading: Reading, paused: Reading | None = None) -> Overrun | None:
        """Charges the quick replies, and any thinking out of turn, since the last reading.

        `paused` has the referee's counters from when it paused the bot, if it did.
        """
        before, self.last = self.last, reading
        cpu, wait = self._cpu_and_wait(before, reading, paused or reading)
        if self.answered_at > before.at:
            self._ahead, self._paid = max(0, cpu - (self.answered_at - before.at)), 0
        else:
            self._ahead += cpu
        self.move = self.move_cpu = self._ahead
        return self._charge(max(cpu, self.quick - wait))

    def begin(self, asked_at: int) -> None:
        """Starts to follow a late reply."""
        if self.answered_at > self.last.at:
            self._ahead = self._paid = 0
        self._asked_at = asked_at
        self._slept = self.move_wall = 0
        self.move = self.move_cpu = self._ahead

    def advance(self, reading: Reading, *, answered: bool) -> Overrun | None:
        before, self.last = self.last, reading
        since = max(before.at, self._asked_at)
        wall = reading.at - since
        cpu, wait = self._cpu_and_wait(before, reading, reading)
        earlier = max(self.quick - wait, min(cpu, since - before.at))  # before the question
        self.move_cpu += max(0, cpu - earlier)
        self._slept += self._sleep(wall - cpu - wait, before, reading, answered)
        self.move_wall += min(wall, _LONGEST_STEP_NS)
        self._match_wall += min(wall, _LONGEST_STEP_NS)
        charged, self.move = self.move, self.move_cpu + max(0, self._slept - self._ahead)
        overrun = self._charge(earlier + self.move - charged) or self._backstop(answered)
        if answered:
            self.answered_at, self._ahead, self._paid = reading.at, 0, 0
        return overrun

    def _cpu_and_wait(self, before: Reading, reading: Reading, referee: Reading) -> tuple[int, int]:
        """The CPU that the bot used since `before`, and its wait for a core.

        `referee` has the referee's counters from when the bot last could run.

        A frozen virtual machine counts as a wait. Linux books it as CPU of whoever had the core,
        but its timer sees none of that. A bot can hide from the timer too, but only by giving up
        the core. So a freeze is unseen CPU in which the referee stood waiting for the core.
        """
        waited = referee.referee_wait - before.referee_wait
        worked = referee.referee_cpu - before.referee_cpu
        # Taking turns with a working referee, a bot could leave the timer's ticks to it.
        frozen = min(reading.unseen - before.unseen, waited - worked)
        if frozen < SHORTEST_FREEZE_NS:
            frozen = 0
        cpu = 0 if self._stalled(before, referee) else max(0, reading.cpu - before.cpu - frozen)
        return cpu, reading.wait - before.wait + frozen

    def _stalled(self, before: Reading, reading: Reading) -> bool:
        """Whether the referee was away for longer than it ever chooses to be, which is two ticks.

        Time in which it worked or wanted to is no stall: a bot could bring that about.
        """
        longest = 2 * self.tick + _STALL_SLACK_NS
        busy = reading.referee_wait + reading.referee_cpu - before.referee_wait - before.referee_cpu
        away = reading.at + reading.took - before.at - before.took - busy
        # After a stall in mid-reading, the bot's CPU of that time may show only in the next.
        carried, self._stalled_in_reading = (
            self._stalled_in_reading,
            min(away, reading.took) > longest,
        )
        return carried or away > longest

    def _sleep(self, unexplained: int, before: Reading, reading: Reading, answered: bool) -> int:
        referee_wait = reading.referee_wait - before.referee_wait
        if referee_wait - (reading.cpu - before.cpu) > MS:  # we waited for some other program
            self._crowded_until = reading.at + _CROWDED_FOR_NS
        if reading.ended != before.ended and reading.at < self._crowded_until:
            return 0  # the child that ended may have stood waiting, and its record is gone
        longest = self.tick + _TIMER_SLACK_NS  # beyond that, it was we who overslept
        if answered:  # the reply may have lain there while we waited for a CPU
            return max(0, min(unexplained - referee_wait, longest))
        if reading.awake:  # it may be in a wait that the kernel has not counted yet
            return 0
        # A bot can prolong the reading, and sleep meanwhile.
        worked = min(before.took, reading.referee_cpu - before.referee_cpu)
        return max(0, min(unexplained, longest + referee_wait + worked))

    def _charge(self, amount: int) -> Overrun | None:
        self.quick = 0
        self.spent += amount
        self.slowest = max(self.slowest, self.move)
        self.time_left_ms = max(0, (self.match_limit - self.spent) // MS)
        if (due := self.move - self.move_limit - self._paid) > 0:
            self._paid += due
            self._overage -= due
            self.overage_left_ms = max(0, self._overage // MS)
        if self._overage < 0:
            return "move"
        return "match" if self.spent > self.match_limit else None

    def _backstop(self, answered: bool) -> Overrun | None:
        hung = not answered and self.move_wall > backstop_ns(self.move_limit + self.overage_limit)
        return "backstop" if hung or self._match_wall > backstop_ns(self.match_limit) else None
