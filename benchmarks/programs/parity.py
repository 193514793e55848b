"""A trivial game: both seats say R or P at once, and seat 0 scores if they agree."""

from collections.abc import Collection, Sequence

from msgspec import Struct

from botbout.games import Game, Outcome, State, Violation


class Rules(Struct, frozen=True):
    rounds: int = 10


class View(Struct):
    left: int


class Match(State[str]):
    def __init__(self, rounds: int) -> None:
        self.left, self.scores, self.to_move = rounds, [0, 0], (0, 1)
        self.forfeited: Collection[int] = ()

    def view(self, seat: int) -> View:
        return View(self.left)

    def legal_moves(self, seat: int) -> Sequence[str]:
        return "R", "P"

    def check(self, seat: int, move: str) -> Violation | None:
        return None if move in ("R", "P") else Violation("a move is R or P")

    def apply(self, moves: Sequence[str]) -> None:
        self.scores[moves[0] != moves[1]] += 1
        self.left -= 1
        self.to_move = (0, 1) if self.left else ()

    def forfeit(self, seats: Collection[int]) -> None:
        self.forfeited, self.to_move = seats, ()

    def outcome(self) -> Outcome:
        return Outcome.from_scores(self.scores, last=self.forfeited)


class Parity(Game[Rules, str]):
    name = "parity"
    rules_type = Rules
    move_type = str

    def max_turns(self, rules: Rules) -> int:
        return rules.rounds

    def start(self, rules: Rules, seed: int) -> Match:
        return Match(rules.rounds)
