"""A match that is played on the clock: each move earns the increment, and all see all clocks."""

from collections.abc import Sequence

from botbout.referee.clock import Clock


class MatchClock:
    """`clocks` are by seat."""

    def __init__(self, clocks: Sequence[Clock], increment_ms: int) -> None:
        self._clocks, self._increment_ms = clocks, increment_ms
        self._round = 0
        self._asked: set[int] = set()
        self._told: list[list[int]] = []  # for each round that the bots played

    def for_turn(self, round_number: int, seat: int) -> list[int]:
        """As the round began, so that no seat learns how long another took over this one."""
        if round_number != self._round:
            self._round = round_number
            while self._asked:
                self._clocks[self._asked.pop()].gain(self._increment_ms)
            self._told.append([clock.time_left_ms for clock in self._clocks])
        self._asked.add(seat)
        return self._told[-1]

    def history(self, seat: int) -> list[int]:
        return [clocks[seat] for clocks in self._told]
