"""A table of standings as the site keeps it between visits."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, cast

from botbout.contest import models
from botbout.model.summaries import Standing
from botbout.pairing import PairedRound
from botbout.ranking import Tally
from botbout.store.contest_tournaments import Tournament
from botbout.store.contests import Contest
from botbout.tournament.legend import LADDER, Legend, legend_of

PAGE = 50


class Paging(NamedTuple):
    """Which part of a ladder is shown."""

    page: int  # from 1
    pages: int
    entrants: list[int]  # the whole ladder's, best first

    def page_of(self, entrant: int | None) -> int | None:
        return page_of(self.entrants, entrant)


def page_of(entrants: list[int], entrant: int | None) -> int | None:
    return entrants.index(entrant) // PAGE + 1 if entrant in entrants else None


@dataclass(frozen=True, eq=False)
class LiveStandings:
    """A contest's standings. The same object is given out until they may have changed."""

    contest: Contest  # for a tournament, with its terms, format and repeats
    shown: models.Standings
    order: list[int]  # each row's place in `tally`, `names` and `rounds`
    names: list[str]
    tally: Tally
    rounds: list[PairedRound]
    tournament: Tournament | None = None
    is_past: bool = False  # the ladder of an edition that has ended
    paging: Paging | None = None

    @cached_property
    def legend(self) -> Legend:
        terms, rows = self.contest.terms, cast(list[Standing], self.shown.standings)
        format = self.tournament.format if self.tournament else LADDER
        return legend_of(rows, format, terms.seats, terms.by_score, self.order, self.rounds)

    @property
    def disqualified(self) -> list[str]:
        return [row.bot for row in self.shown.standings if row.disqualified]

    def names_of(self, places: list[int]) -> list[str]:
        return [self.names[place] for place in places]
