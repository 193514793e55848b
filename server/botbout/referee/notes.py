"""Takes a seat's notes, at no cost to a quick round of a bot that writes no log."""

from botbout.model.notes import SeatNotes
from botbout.model.records import Limits
from botbout.referee.clock import Clock
from botbout.sandbox.log import Log

_SILENT_QUESTIONS = 20  # after these, a look at an empty log is no longer worth its system call


class NoteTaker:
    """What happens between two questions belongs to the round of the first."""

    def __init__(self, limits: Limits, *, always_by_round: bool) -> None:
        self._limits = limits
        self._left: dict[int, tuple[int, int]] = {}  # ms of match time and of overage, by round
        self._log_ends: dict[int, int] = {}
        self._logged, self._is_following = 0, True
        self._patience = None if always_by_round else _SILENT_QUESTIONS

    def note_clock(self, round_number: int, clock: Clock) -> None:
        self._left[round_number] = clock.time_left_ms - clock.gained_ms, clock.overage_left_ms

    def note_log(self, round_number: int, log: Log) -> bool:
        """Call it before the question after this round's. Gives whether to go on doing so."""
        if log.total > self._logged:
            self._logged = self._log_ends[round_number] = log.total
        elif self._patience is not None and not self._logged:
            self._patience -= 1
            self._is_following = self._patience > 0
        return self._is_following

    def notes(self, round_number: int, log: Log) -> SeatNotes:
        is_known = self._is_following or not log.total
        self.note_log(round_number, log)
        return SeatNotes(self._charges(), self._log_sizes(log) if is_known else None)

    def _charges(self) -> list[tuple[int, int, int]]:
        charges, then, before = [], 0, (self._limits.match_ms, self._limits.overage_ms)
        for number, left in self._left.items():
            if left != before:
                charges.append((number - then, before[0] - left[0], before[1] - left[1]))
                then, before = number, left
        return charges

    def _log_sizes(self, log: Log) -> list[tuple[int, int]]:
        sizes, then, start = [], 0, 0
        for number, offset in self._log_ends.items():
            if (end := log.place_of(offset)) > start:
                sizes.append((number - then, end - start))
                then, start = number, end
        return sizes
