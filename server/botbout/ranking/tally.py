"""Running totals of a tournament, and what they are worth as evidence."""

from collections.abc import Sequence, Set
from copy import deepcopy
from fractions import Fraction
from functools import lru_cache
from itertools import combinations
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from botbout.model.ordering import Order, results_of
from botbout.model.records import Played, Score, halves_of
from botbout.ranking.mean_scores import MeanScores, ScoreSheet
from botbout.ranking.repetition import Repetition

_DECIMALS = 9

Floats = NDArray[np.float64]


class Record(NamedTuple):
    """How often one bot finished above, level with and below another."""

    wins: int
    draws: int
    losses: int


class Evidence(NamedTuple):
    """[a, b]: as many independent matches as theirs are worth, and in how many a finished above."""

    met: Floats
    above: Floats


class _Finish(NamedTuple):
    winner: int | None  # the seat that came first alone
    places: list[tuple[int, bool, int]]  # a seat, whether it came first, and its halves
    pairs: list[tuple[int, int, bool]]  # two seats, and whether the first is above, not level


@lru_cache(maxsize=1024)  # matches end in few ways
def _finish(ranks: tuple[int, ...]) -> _Finish:
    results, seats = results_of(ranks), sorted(range(len(ranks)), key=ranks.__getitem__)
    return _Finish(
        seats[0] if "won" in results else None,
        [(seat, results[seat] != "lost", halves_of(seat, ranks)) for seat in seats],
        [(one, other, ranks[one] < ranks[other]) for one, other in combinations(seats, 2)],
    )


class Tally:
    """Running totals, by bot. A win is first place alone, and a draw is first place shared."""

    def __init__(
        self, bots: int, seats: int = 2, order: Order = "wins", *, lower_wins: bool = False
    ) -> None:
        self.bots = bots
        self.seats = seats
        self.order = order
        self.matches = 0
        self.played = [0] * bots
        self.wins = [0] * bots
        self.draws = [0] * bots
        self.forfeits = [0] * bots
        # In each match, 2 for a seat outranked and 1 for a level one. The squares give the spread.
        self.halves = [0] * bots
        self.squared_halves = [0] * bots
        self._leaders_ahead: set[bool] = set()  # by score, in matches with no forfeit
        self.above = np.zeros((bots, bots), np.int32)  # [a, b]: a finished above b
        self.met = np.zeros((bots, bots), np.int32)
        self.repetition = Repetition()
        self._surplus = np.zeros((bots, bots), np.int64)  # see `Repetition` and `weights`
        self.sheet = ScoreSheet(bots, seats, lower_wins=lower_wins) if order == "score" else None
        self._stakes = np.zeros((bots, bots))  # [a, b]: what a won from b
        self._squared_stakes = np.zeros(bots)
        # Exact, because a sum of floats depends on the order in which matches finish.
        self._differences: list[int | Fraction] = [0] * bots
        # Once a repeat has left tables out: each bot's totals in the repeats that it had in full.
        self.in_full: Tally | None = None
        self._cut_short: Set[int] = frozenset()

    def begin_repeat(self, cut_short: Set[int]) -> None:
        """These bots play only some of their tables in it, which are no fair sample."""
        if cut_short and not self.in_full:
            self.in_full = deepcopy(self)
        self._cut_short = cut_short

    def add(self, played: Played) -> None:
        self._add(played, without=frozenset())
        if self.in_full:
            self.in_full._add(played, without=self._cut_short)

    def _add(self, played: Played, without: Set[int]) -> None:
        self.matches += 1
        bots, (winner, places, pairs) = played.seats, _finish(played.ranks)
        surplus = self.repetition.add(played)
        if self.sheet:
            self.sheet.add(played)
        firsts = self.draws if winner is None else self.wins
        for seat, is_first, halves in places:
            if (bot := bots[seat]) in without:
                continue
            self.played[bot] += 1
            firsts[bot] += is_first
            self.forfeits[bot] += played.forfeited[seat]
            self.halves[bot] += halves
            self.squared_halves[bot] += halves * halves
            if surplus:
                self._surplus[bot, bot] += surplus
            gain = played.differences[seat]
            self._differences[bot] += gain if isinstance(gain, int) else Fraction(gain)
        if winner is not None and played.differences[winner] and not any(played.forfeited):
            self._leaders_ahead.add(played.differences[winner] > 0)
        for seat, other_seat, is_above in pairs:
            bot, other = bots[seat], bots[other_seat]
            if bot != other and bot not in without and other not in without:
                self.met[bot, other] += 1
                self.met[other, bot] += 1
                if is_above:
                    self.above[bot, other] += 1
                if surplus:
                    self._surplus[bot, other] += surplus
                    self._surplus[other, bot] += surplus
                if self.sheet:
                    stake = played.stake(seat, other_seat)
                    self._stakes[bot, other] += stake
                    self._squared_stakes[[bot, other]] += stake * stake

    def weights(self) -> Floats:
        """[a, b]: what a match of theirs is worth as evidence. [a, a]: what one of all a's is."""
        if not self.repetition.surplus:
            return np.broadcast_to(1.0, self.met.shape)  # which takes no memory
        counts = np.maximum(self.met + np.diag(self.played), 1)
        weights: Floats = counts / (counts + self._surplus)
        return weights

    def evidence(self) -> Evidence:
        """In a game played for score, winning one `pot` is a win, and winning two is worth two."""
        weights = self.weights()
        if not self.sheet:
            return Evidence(self.met * weights, self.above * weights)
        # The same for every pair, or a losing bot would gain by playing for bigger pots. It is the
        # wildest bot's, so that no bot's results vary more than wins and losses do.
        pot = np.sqrt(self._squared_stakes / np.maximum(self.met.sum(axis=1), 1)).max(initial=0)
        won = (self._stakes - self._stakes.T) / (pot or 1)
        return Evidence(self.met * weights, (self.met + won) * weights / 2)

    def mean_scores(self) -> MeanScores:
        assert self.sheet
        return self.sheet.estimate(self.weights())

    @property
    def sample(self) -> "Tally":
        """What speaks for a bot's strength. Pairs are weighed one by one, so all of theirs do."""
        return self.in_full if self.in_full and self.seats != 2 else self

    @property
    def scores_oppose_ranks(self) -> bool:
        return self._leaders_ahead == {False}

    @property
    def halves_in_a_point(self) -> int:
        return 2 * max(1, self.seats - 1)

    def points(self, bot: int) -> float:
        """A match gives the share of its other seats that it outranked, half for a level one."""
        return self.halves[bot] / self.halves_in_a_point

    def score_difference(self, bot: int) -> Score:
        # Thirds are stored as floats, and their errors must not part two bots that are level.
        total = round(Fraction(self._differences[bot]), _DECIMALS)
        return int(total) if total.denominator == 1 else float(total)

    def record(self, bot: int, other: int) -> Record | None:
        """None if the two never met."""
        met = int(self.met[bot, other])
        wins, losses = int(self.above[bot, other]), int(self.above[other, bot])
        return Record(wins, met - wins - losses, losses) if met else None

    def head_to_head(self, bots: Sequence[int]) -> list[list[Record | None]]:
        """Each row's record against each column, for these bots in this order."""
        return [[self.record(bot, other) for other in bots] for bot in bots]
