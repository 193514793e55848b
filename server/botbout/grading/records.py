"""What each student did in a grading, gathered in memory that the matches don't grow."""

import hashlib
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import groupby, islice
from typing import NamedTuple, Self

import msgspec

from botbout.model.grades import Against
from botbout.model.ordering import results_of
from botbout.model.records import Played, Takings
from botbout.pairing.grading import TRIAL_MATCHES
from botbout.ranking.shares import Share, margin_of, mean_of
from botbout.store import Store, StoredMatch, StoredTournament
from botbout.store.details import decode_detail

_PAGE = 100
DECIMALS = 3
_EXACT = 12  # decimals, so few that equal scores compare equal


class Place(NamedTuple):
    """Where a seat finished. Level seats share the places from `first` to `last`."""

    first: int
    last: int

    @classmethod
    def of(cls, seat: int, ranks: tuple[int, ...]) -> Self:
        ahead = sum(rank < ranks[seat] for rank in ranks)
        return cls(ahead + 1, ahead + ranks.count(ranks[seat]))

    def points(self, seats: int) -> float:
        return (seats - (self.first + self.last) / 2) / (seats - 1)


@dataclass
class Record:
    """One student's matches. It keeps a few of them by their numbers."""

    shares: list[Share]  # by baseline
    counts: list[Counter[str]]
    pot: float  # as in the plan
    places: Counter[tuple[int, Place]] = field(default_factory=Counter)  # with the baseline
    gains: dict[int, float] = field(default_factory=lambda: defaultdict(float))  # by baseline
    first_matches: list[int] = field(default_factory=list)
    first_forfeit: int | None = None
    to_show: tuple[int, int] = (99, 0)  # how little it would teach, and the match
    moves: bytes = b""  # a hash of every move of all its matches

    def add(self, sitting: list[tuple[StoredMatch, bytes]], student: int, baseline: int) -> None:
        matches, takings = [], []
        for match, moves in sitting:
            seat, played = match.table.index(student), Played.of(0, match.table, match)
            matches.append(played)
            takings.append(self._takings(played, seat))
            result = results_of(played.ranks)[seat]
            self.places[baseline, Place.of(seat, played.ranks)] += 1
            self.gains[baseline] += played.net(seat) if self.pot else 0
            self.counts[baseline].update({result: 1, "forfeits": int(played.forfeited[seat])})
            if len(self.first_matches) < TRIAL_MATCHES:
                self.first_matches.append(match.number)
            if played.forfeited[seat]:
                self.first_forfeit = self.first_forfeit or match.number
            dullness = ("lost", "drawn", "won").index(result) + 3 * (match.rounds == 0)
            self.to_show = min(self.to_show, (dullness, match.number))
            self.moves = hashlib.sha256(self.moves + moves).digest()
        self.shares[baseline].add(matches, Takings.total(takings))

    def _takings(self, played: Played, seat: int) -> Takings:
        if self.pot:
            return Takings(self.pot + played.net(seat), 2 * self.pot)
        return played.takings(seat, by_score=False)

    @property
    def score(self) -> float:
        return round(mean_of(self.shares), _EXACT)

    def against(self, names: list[str]) -> list[Against]:
        return [
            Against(
                name,
                round(share.mean, _EXACT),
                round(margin_of([share]), DECIMALS),
                *(counts[each] for each in ("won", "drawn", "lost", "forfeits")),
            )
            for name, share, counts in zip(names, self.shares, self.counts, strict=True)
        ]


def read_records(store: Store, tournament: StoredTournament) -> tuple[list[Record], Counter[int]]:
    """By student. Also how often each baseline forfeited."""
    baselines = range(tournament.plan.baselines)
    students = len(tournament.plan.bots) - len(baselines)
    records = [
        Record([Share() for _ in baselines], [Counter() for _ in baselines], tournament.plan.pot)
        for _ in range(students)
    ]
    forfeits: Counter[int] = Counter()
    for (_, table), group in groupby(_with_moves(store, tournament.id), lambda e: e[0].sitting):
        student, baseline, sitting = table[0], table[-1], list(group)
        records[student].add(sitting, student, baseline - students)
        for match, _ in sitting:
            seats = zip(match.table, match.seats, strict=True)
            forfeits[baseline] += any(bot == baseline and seat.fault for bot, seat in seats)
    return records, +forfeits


def _with_moves(store: Store, tournament: int) -> Iterator[tuple[StoredMatch, bytes]]:
    matches = store.matches(tournament)
    while page := list(islice(matches, _PAGE)):
        for match, stored in zip(page, store.details(tournament, page), strict=True):
            yield match, msgspec.json.encode(decode_detail(stored).replay.moves)
