"""Running totals of a ladder, on which each version of a bot is a player of its own."""

import math
from array import array
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from itertools import combinations
from operator import attrgetter
from typing import Any

import numpy as np

from botbout.model.ordering import results_of
from botbout.model.records import Played
from botbout.ranking.ratings import ELO_PER_LOGIT, MEAN_ELO, PRIOR_ELO, Rating
from botbout.ranking.repetition import Repetition
from botbout.ranking.shared_games import SharedGames
from botbout.ranking.version_ratings import FIRST_VARIANCE, STEP_ELO, Pairs, fit_versions

# A fit's cost grows with the versions and the matches, so the wait for the next one does too.
_VERSIONS_FOR_EACH_UNFITTED_RESULT = 10
_MATCHES_FOR_EACH_UNFITTED_RESULT = 250
_NO_MEETING = (0.0, 0.0, 0.0)  # a pair's matches, their surplus of repeats, and its first's gain

Result = tuple[Sequence[int], Played]  # the entrants by seat, and a match whose seats are versions


def first_guess(predecessor: Rating | None) -> Rating:
    """The rating of a version that has not played."""
    if predecessor is None:
        return Rating(MEAN_ELO, PRIOR_ELO)
    return Rating(predecessor.elo, math.hypot(predecessor.error, STEP_ELO))


@dataclass(slots=True, eq=False)
class Version:
    """One that has played. A win is first place alone, and a draw is first place shared."""

    entrant: int
    id: int  # a later version has a higher one
    number: int  # in the order in which the tally heard of them
    rating: Rating
    wins: int = 0
    draws: int = 0
    losses: int = 0
    forfeits: int = 0
    repeats: int = 0  # of its matches, those that added no evidence
    difference: float = 0
    pairs: dict[int, int] = field(default_factory=dict)  # by a rival's id: where their totals begin

    @property
    def played(self) -> int:
        return self.wins + self.draws + self.losses


class VersionTally:
    """Every version's record and rating. Its memory grows with the pairs that have met."""

    def __init__(self, seats: int = 2, *, by_score: bool = False) -> None:
        self.seats = seats
        self.matches = 0
        self.fits = 0
        self.versions: dict[int, Version] = {}  # by id
        self._by_score = by_score
        self._weight = 3 / (seats + 1)  # of a pair, as in `fit_ratings`
        self._of_entrant: dict[int, list[Version]] = defaultdict(list)  # oldest first
        self._repetition = Repetition()
        self._shared = SharedGames()
        self._ends = array("i")  # each pair's two numbers, the lower first
        self._totals = array("d")
        self._unfitted = 0
        self._stakes: dict[int, tuple[int, float]] = {}  # by entrant: how many, and their squares
        self._pot = 0.0  # as in `Tally.evidence`

    def earlier(self, entrant: int, version: int) -> list[Version]:
        """Those of its entrant's versions that have played, oldest first."""
        line = self._of_entrant.get(entrant, [])
        return line[: bisect_left(line, version, key=attrgetter("id"))]

    def rating(self, entrant: int, version: int) -> Rating:
        if version in self.versions:
            return self.versions[version].rating
        earlier = self.earlier(entrant, version)
        return first_guess(earlier[-1].rating if earlier else None)

    def played(self, version: int) -> int:
        return self.versions[version].played if version in self.versions else 0

    def only_repeats(self, version: int) -> bool:
        """Whether most of its matches have been repeats, so that more would add little."""
        found = self.versions.get(version)
        return found is not None and 2 * found.repeats > found.played

    def meetings(self, version: int) -> dict[int, int]:
        """How often it has met each entrant."""
        met: dict[int, int] = defaultdict(int)
        if found := self.versions.get(version):
            for rival, place in found.pairs.items():
                met[self.versions[rival].entrant] += int(self._totals[place])
        return met

    def add(self, results: Iterable[Result]) -> None:
        """Each moves its own versions' ratings. Now and then, all are fitted again."""
        for entrants, played in results:
            self._count(entrants, played)
        if self._is_fit_due():
            self.fit()

    def fit(self) -> None:
        every = [version for line in self._of_entrant.values() for version in line]
        places = np.argsort([version.number for version in every])
        one, other = places[np.array(self._ends).reshape(-1, 2).T]
        self._pot = max(map(self._usual_pot, self._stakes), default=0)
        met, surplus, gain = np.array(self._totals).reshape(-1, len(_NO_MEETING)).T
        games, points = self._evidence(met, surplus, gain)
        copies, novelty = self._shared.sharing(places, surplus)
        pairs = Pairs(one, other, games / copies, points / copies)
        is_first = np.array([self._of_entrant[each.entrant][0] is each for each in every])
        start = (np.array([version.rating.elo for version in every]) - MEAN_ELO) / ELO_PER_LOGIT
        strengths, variances = fit_versions(pairs, is_first, start, novelty)
        elos, errors = MEAN_ELO + ELO_PER_LOGIT * strengths, ELO_PER_LOGIT * np.sqrt(variances)
        for version, elo, error in zip(every, elos.tolist(), errors.tolist(), strict=True):
            version.rating = Rating(elo, error)
        self.fits += 1
        self._unfitted = 0

    def _is_fit_due(self) -> bool:
        return self._unfitted > max(
            len(self.versions) // _VERSIONS_FOR_EACH_UNFITTED_RESULT,
            self.matches // _MATCHES_FOR_EACH_UNFITTED_RESULT,
        )

    def _count(self, entrants: Sequence[int], played: Played) -> None:
        self.matches += 1
        self._unfitted += 1
        table, ranks = list(map(self._version, entrants, played.seats)), played.ranks
        results, surplus = results_of(ranks), self._repetition.add(played)
        for seat, version in enumerate(table):
            if results[seat] == "lost":
                version.losses += 1
            elif results[seat] == "drawn":
                version.draws += 1
            else:
                version.wins += 1
            version.repeats += surplus > 0
            version.forfeits += played.forfeited[seat]
            version.difference += played.differences[seat]
        moves = not self._is_fit_due()
        seats = sorted(range(len(table)), key=lambda seat: table[seat].number)
        for seat, other in combinations(seats, 2):
            gain: float = (ranks[seat] < ranks[other]) - (ranks[seat] > ranks[other])
            if self._by_score:
                gain *= played.stake(seat, other)
                self._note_stake(entrants[seat], gain)
                self._note_stake(entrants[other], gain)
            start = self._pair(table[seat], table[other])
            if (course := played.course) and surplus <= 0:
                sides = sorted((seat, other))
                game = hash((*entrants, course.digest, *sides))
                numbers = (table[side].number for side in sides)
                seating, pair = hash((*played.seats, *sides)), start // len(_NO_MEETING)
                self._shared.add(game, seating, course.is_short, pair, *numbers)
            totals = slice(start, start + len(_NO_MEETING))
            before = self._totals[totals]
            for at, more in enumerate((1, surplus, gain), start):
                self._totals[at] += more
            if moves:
                added = np.subtract(self._evidence(*self._totals[totals]), self._evidence(*before))
                _move(table[seat], table[other], *added.tolist())

    def _note_stake(self, entrant: int, stake: float) -> None:
        count, squares = self._stakes.get(entrant, (0, 0))
        self._stakes[entrant] = count + 1, squares + stake * stake
        self._pot = max(self._pot, self._usual_pot(entrant))

    def _usual_pot(self, entrant: int) -> float:
        """Of all its versions, or one that left after a single large pot would set it for good."""
        count, squares = self._stakes[entrant]
        return math.sqrt(squares / count)

    def _evidence(self, met: Any, surplus: Any, gain: Any) -> tuple[Any, Any]:
        """The games and points of `Pairs`, as in `Tally.evidence`. It takes arrays too."""
        worth = self._weight * met / (met + surplus + (met == 0))
        return met * worth, (met + gain / (self._pot or 1)) * worth / 2

    def _version(self, entrant: int, number: int) -> Version:
        if number not in self.versions:
            new = Version(entrant, number, len(self.versions), self.rating(entrant, number))
            self._of_entrant[entrant].insert(len(self.earlier(entrant, number)), new)
            self.versions[number] = new
        return self.versions[number]

    def _pair(self, one: Version, other: Version) -> int:
        """Where its totals begin."""
        if other.id not in one.pairs:
            one.pairs[other.id] = other.pairs[one.id] = len(self._totals)
            self._ends.extend((one.number, other.number))
            self._totals.extend(_NO_MEETING)
        return one.pairs[other.id]


def _move(one: Version, other: Version, games: float, points: float) -> None:
    """One step of Newton's method for each, on the evidence that a match has added."""
    lead = (one.rating.elo - other.rating.elo) / ELO_PER_LOGIT
    moved = []
    for version, rival, sign in ((one, other, 1), (other, one, -1)):
        # A result against an uncertain rival says less (Glickman).
        trust = 1 / math.hypot(1, 3**0.5 / math.pi * rival.rating.error / ELO_PER_LOGIT)
        score = 0.5 + 0.5 * math.tanh(trust * lead / 2)
        precision = (ELO_PER_LOGIT / version.rating.error) ** 2
        precision = max(precision + games * trust**2 * score * (1 - score), 1 / FIRST_VARIANCE)
        gain = sign * trust * (points - games * score) / precision
        moved.append(
            Rating(version.rating.elo + ELO_PER_LOGIT * gain, ELO_PER_LOGIT / precision**0.5)
        )
    one.rating, other.rating = moved
