"""One contest's ladder: which table plays next, and when it has played enough."""

from collections import Counter
from collections.abc import Iterable, Sequence

from botbout.ranking import Tally, fit_ratings, next_table
from botbout.records import MatchReport, Played
from botbout.seeds import new_seed
from botbout.store.uploads import Player

# A version is rated well enough at this standard error, in Elo. One that wins or loses nearly
# always never gets there, so it stops at a number of matches.
GOOD_ERROR = 50
MOST_MATCHES = 60
_MOST_AT_A_TIME = 50

Table = tuple[Player, ...]


class Ladder:
    """It holds for one field. When an active version changes, make another."""

    def __init__(self, field: Sequence[Player], seats: int, results: Iterable[Played]) -> None:
        self.field = field
        self._places = {player: place for place, player in enumerate(field)}
        self._tally = Tally(len(field), seats)
        self._seed = new_seed()
        self._resting = False
        for played in results:
            self._tally.add(played)

    def record(self, table: Table, report: MatchReport) -> None:
        if seats := self._seats(table):
            self._tally.add(Played.of(0, seats, report))
            self._resting = False

    def next_tables(self, count: int, playing: Iterable[Table]) -> list[Table]:
        """Up to `count` tables, each with a bot that needs more matches."""
        if self._resting or len(self.field) < self._tally.seats:
            return []
        pending = [seats for table in playing if (seats := self._seats(table))]
        ratings = fit_ratings(self._tally)
        tables: list[Table] = []
        # With many more under way, the choices would rest on results that are still to come.
        while len(tables) < min(count, _MOST_AT_A_TIME) and len(pending) < len(self.field):
            waiting = Counter(bot for table in pending for bot in table)
            doubts = [
                rating
                if rating.error > GOOD_ERROR and played + waiting[bot] < MOST_MATCHES
                else rating._replace(error=0)
                for bot, (rating, played) in enumerate(
                    zip(ratings, self._tally.played, strict=True)
                )
            ]
            if not any(rating.error for rating in doubts):
                self._resting = not pending
                break
            seats = next_table(self._tally, doubts, seed=self._seed, pending=pending)
            assert seats
            pending.append(seats)
            tables.append(tuple(self.field[bot] for bot in seats))
        return tables

    def _seats(self, table: Table) -> tuple[int, ...] | None:
        """None if one of its versions is no longer active."""
        if all(player in self._places for player in table):
            return tuple(self._places[player] for player in table)
        return None
