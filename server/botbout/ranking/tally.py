"""Running totals of a tournament. Its size depends on the field, never on the matches."""

from collections.abc import Sequence
from fractions import Fraction
from itertools import combinations
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from botbout.records import Played, Score

Floats = NDArray[np.float64]


class Record(NamedTuple):
    """How often one entrant finished above, level with and below another."""

    wins: int
    draws: int
    losses: int


class Tally:
    """The lists are by entrant. A win is first place alone, and a draw is first place shared."""

    def __init__(self, entrants: int, seats: int = 2) -> None:
        self.entrants = entrants
        self.seats = seats
        self.matches = 0
        self.played = [0] * entrants
        self.wins = [0] * entrants
        self.draws = [0] * entrants
        self.forfeits = [0] * entrants
        self.above = np.zeros((entrants, entrants), np.int32)  # [a, b]: a finished above b
        self.met = np.zeros((entrants, entrants), np.int32)
        # Exact, because a sum of floats depends on the order in which matches finish.
        self._differences: list[int | Fraction] = [0] * entrants

    def add(self, played: Played) -> None:
        self.matches += 1
        best = min(played.ranks)
        firsts = self.wins if played.ranks.count(best) == 1 else self.draws
        for seat, entrant in enumerate(played.seats):
            self.played[entrant] += 1
            firsts[entrant] += played.ranks[seat] == best
            self.forfeits[entrant] += played.forfeited[seat]
            gain = played.differences[seat]
            self._differences[entrant] += gain if isinstance(gain, int) else Fraction(gain)
        best_first = sorted(zip(played.ranks, played.seats, strict=True))
        for (rank, entrant), (other_rank, other) in combinations(best_first, 2):
            if entrant != other:
                self.met[entrant, other] += 1
                self.met[other, entrant] += 1
                if rank < other_rank:
                    self.above[entrant, other] += 1

    def score_difference(self, entrant: int) -> Score:
        total = self._differences[entrant]
        return int(total) if total.denominator == 1 else float(total)

    def record(self, entrant: int, other: int) -> Record | None:
        """None if the two never met."""
        met = int(self.met[entrant, other])
        wins, losses = int(self.above[entrant, other]), int(self.above[other, entrant])
        return Record(wins, met - wins - losses, losses) if met else None

    def head_to_head(self, entrants: Sequence[int]) -> list[list[Record | None]]:
        """Each row's record against each column, for these entrants in this order."""
        return [[self.record(entrant, other) for other in entrants] for entrant in entrants]
