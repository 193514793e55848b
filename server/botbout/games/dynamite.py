"""Dynamite: rock, paper, scissors with water balloons, a stock of dynamite and a pot."""

from collections.abc import Collection, Sequence
from typing import Annotated

from msgspec import Meta, Struct

from botbout.games import Game, Outcome, State, Violation

_BEATS = {"R": "SW", "P": "RW", "S": "PW", "W": "D", "D": "RPS"}
_MOVES = {spelling: move for move in _BEATS for spelling in (move, move.lower())}

_Count = Annotated[int, Meta(ge=1)]


class DynamiteRules(Struct, frozen=True):
    target: _Count = 1000
    dynamite: Annotated[int, Meta(ge=0)] = 100
    max_draws: _Count = 1000
    max_rounds: _Count | None = None


class DynamiteView(Struct, gc=False):
    my_last: str | None
    opponent_last: str | None
    my_score: int
    opponent_score: int
    my_dynamite: int
    opponent_dynamite: int
    pot: int


class DynamiteState(State[str]):
    def __init__(self, rules: DynamiteRules) -> None:
        self.rules = rules
        self.to_move = (0, 1)
        self.scores = [0, 0]
        self.sticks = [rules.dynamite, rules.dynamite]
        self.last: tuple[str | None, str | None] = (None, None)
        self.pot = 1
        self.rounds = 0

    def view(self, seat: int) -> DynamiteView:
        other = 1 - seat
        return DynamiteView(
            self.last[seat],
            self.last[other],
            self.scores[seat],
            self.scores[other],
            self.sticks[seat],
            self.sticks[other],
            self.pot,
        )

    def legal_moves(self, seat: int) -> Sequence[str]:
        return "RPSWD" if self.sticks[seat] else "RPSW"

    def check(self, seat: int, move: str) -> Violation | None:
        if move not in _MOVES:
            return Violation(f"{move!r} is not a move", hint="Play R, P, S, W or D.")
        if not self.sticks[seat] and _MOVES[move] == "D":
            return Violation(
                f"it played dynamite after using all {self.rules.dynamite} sticks",
                kind="dynamite_limit",
                hint="A drawn stick is spent too. The view's my_dynamite says how many are left.",
                waived_by=("invalid_move",),
            )
        return None

    def apply(self, moves: Sequence[str]) -> None:
        first, second = self.last = _MOVES[moves[0]], _MOVES[moves[1]]
        self.sticks[0] -= first == "D"
        self.sticks[1] -= second == "D"
        self.rounds += 1
        if first == second:
            self.pot += 1
            over = self.pot > self.rules.max_draws
        else:
            winner = 0 if second in _BEATS[first] else 1
            self.scores[winner] += self.pot
            self.pot = 1
            over = self.scores[winner] >= self.rules.target
        if over or self.rounds == self.rules.max_rounds:
            self.to_move = ()

    def forfeit(self, seats: Collection[int]) -> None:
        if len(seats) == 1:
            (offender,) = seats
            self.scores[1 - offender] = self.rules.target
        self.to_move = ()

    def outcome(self) -> Outcome:
        return Outcome.from_scores(self.scores)


class Dynamite(Game[DynamiteRules, str]):
    name = "dynamite"
    rules_type = DynamiteRules
    move_type = str

    def max_turns(self, rules: DynamiteRules) -> int:
        # Each round adds a point to a score or to the pot, and both scores can stop one short.
        longest = 2 * (rules.target - 1) + rules.max_draws
        return min(longest, rules.max_rounds or longest)

    def start(self, rules: DynamiteRules, seed: int) -> DynamiteState:
        return DynamiteState(rules)
