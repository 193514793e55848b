"""What a bot's page says, gathered a match at a time in memory that the matches don't grow."""

from collections import Counter
from dataclasses import dataclass, field
from typing import NamedTuple

from botbout.model.ordering import results_of
from botbout.model.records import Limits, Score
from botbout.report.forfeits import Explanation, explain_forfeit, forfeit_title
from botbout.store import StoredMatch

_MOST_FORFEITS_OF_A_KIND = 3
_MOST_KINDS_OF_MOVE = 200
_MOST_BARS = 12
_RESULTS = {"lost": "Lost", "drawn": "Drew", "won": "Won"}  # the worst first
_PLACES = {result: place for place, result in enumerate(_RESULTS)}
_NO_FORFEIT = len(_RESULTS)  # where those matches' lists begin


class MatchRow(NamedTuple):
    match: int
    result: str
    opponents: tuple[int, ...]
    scores: tuple[Score, ...]  # its own first
    forfeit: str


@dataclass
class BotHistory:
    """One bot's matches, forfeits, moves and use of time."""

    most_rows: int
    # By result, first for matches that it forfeited and then for the others.
    rows: list[list[MatchRow]] = field(default_factory=lambda: [[] for _ in 2 * [*_RESULTS]])
    forfeit_counts: Counter[str] = field(default_factory=Counter)  # by title
    forfeits: list[tuple[int, Explanation]] = field(default_factory=list)  # with the match
    moves: dict[str, int] = field(default_factory=dict)
    moves_made: int = 0
    played: int = 0
    time_ms: float = 0
    longest_match_ms: float = 0
    slowest_move_ms: float = 0
    slowest_start_ms: float = 0
    peak_memory_mb: float = 0

    def add_match(self, match: StoredMatch, index: int, limits: Limits, *, logs: bool) -> None:
        seat = match.seats[index]
        self.played += 1
        self.time_ms += seat.time_ms
        self.longest_match_ms = max(self.longest_match_ms, seat.time_ms)
        self.slowest_move_ms = max(self.slowest_move_ms, seat.slowest_move_ms)
        self.slowest_start_ms = max(self.slowest_start_ms, seat.startup_ms)
        self.peak_memory_mb = max(self.peak_memory_mb, seat.peak_memory_mb)
        # Once losses fill the list, only a forfeit can get on it.
        if seat.fault or len(self.rows[_NO_FORFEIT + _PLACES["lost"]]) < self.most_rows:
            self._list(match, index)
        if seat.fault and (forfeit := explain_forfeit(seat, limits, evidence=logs)):
            self.forfeit_counts[forfeit.title] += 1
            if self.forfeit_counts[forfeit.title] <= _MOST_FORFEITS_OF_A_KIND:
                self.forfeits.append((match.number, forfeit))

    def _list(self, match: StoredMatch, index: int) -> None:
        result = results_of(tuple(seat.rank for seat in match.seats))[index]
        place = _PLACES[result] + (0 if match.seats[index].fault else _NO_FORFEIT)
        if sum(map(len, self.rows[: place + 1])) < self.most_rows:
            self.rows[place].append(_match_row(match, index, _RESULTS[result]))

    def worst_first(self) -> list[MatchRow]:
        """Forfeits, losses, draws and wins, as many as are listed."""
        return [row for rows in self.rows for row in rows][: self.most_rows]

    def add_moves(self, counts: dict[str, int]) -> None:
        for move, count in counts.items():
            self.moves_made += count
            if move in self.moves or len(self.moves) < _MOST_KINDS_OF_MOVE:
                self.moves[move] = self.moves.get(move, 0) + count

    def mix(self) -> list[tuple[str, int]]:
        """The commonest moves, and then the rest together."""
        bars = Counter(self.moves).most_common(_MOST_BARS)
        rest = self.moves_made - sum(count for _, count in bars)
        return [*bars, ("All others", rest)] if rest else bars


def _match_row(match: StoredMatch, index: int, result: str) -> MatchRow:
    seat, scores = match.seats[index], [each.score for each in match.seats]
    return MatchRow(
        match.number,
        result,
        match.table[:index] + match.table[index + 1 :],
        (scores.pop(index), *scores),
        forfeit_title(seat.fault.kind) if seat.fault else "",
    )
