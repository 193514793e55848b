"""Rock, paper, scissors, for a fixed number of rounds."""

from collections.abc import Collection, Sequence
from typing import Annotated

from msgspec import Meta, Struct

from botbout.games import Game, Outcome, State, Violation

_BEATS = {"R": "S", "P": "R", "S": "P"}
_MOVES = {spelling: move for move in _BEATS for spelling in (move, move.lower())}


class RpsRules(Struct, frozen=True):
    rounds: Annotated[int, Meta(ge=1)] = 1000


class RpsView(Struct, gc=False):
    my_last: str | None
    opponent_last: str | None
    my_score: int
    opponent_score: int


class RpsState(State[str]):
    def __init__(self, rules: RpsRules) -> None:
        self.to_move = (0, 1)
        self.rounds_left = rules.rounds
        self.scores = [0, 0]
        self.last: tuple[str | None, str | None] = (None, None)
        self.forfeited: set[int] = set()

    def view(self, seat: int) -> RpsView:
        other = 1 - seat
        return RpsView(self.last[seat], self.last[other], self.scores[seat], self.scores[other])

    def legal_moves(self, seat: int) -> Sequence[str]:
        return "RPS"

    def check(self, seat: int, move: str) -> Violation | None:
        if move not in _MOVES:
            return Violation(f"{move!r} is not a move", hint="Play R, P or S.")
        return None

    def apply(self, moves: Sequence[str]) -> None:
        first, second = self.last = _MOVES[moves[0]], _MOVES[moves[1]]
        if first != second:
            self.scores[0 if _BEATS[first] == second else 1] += 1
        self.rounds_left -= 1
        if not self.rounds_left:
            self.to_move = ()

    def forfeit(self, seats: Collection[int]) -> None:
        self.forfeited.update(seats)
        if len(seats) == 1:
            (offender,) = seats
            self.scores[1 - offender] += self.rounds_left
        self.to_move = ()

    def outcome(self) -> Outcome:
        return Outcome.from_scores(self.scores, last=self.forfeited)


class Rps(Game[RpsRules, str]):
    name = "rps"
    rules_type = RpsRules
    move_type = str

    def max_turns(self, rules: RpsRules) -> int:
        return rules.rounds

    def start(self, rules: RpsRules, seed: int) -> RpsState:
        return RpsState(rules)
