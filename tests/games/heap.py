"""A game for text bots: take one or two stones, and the last stone wins."""

from msgspec import Struct

from botbout.games import Game, Outcome, State, Violation


class Rules(Struct):
    stones: int = 5


class Heap(State[str]):
    def __init__(self, stones):
        self.stones, self.last, self.scores, self.to_move = stones, "NONE", [0, 0], (0,)

    def view(self, seat):
        return f"{self.stones} {seat}\n{self.last}"

    def legal_moves(self, seat):
        return ["TAKE 1", "TAKE 2"][: self.stones]

    def check(self, seat, move):
        return None if move in self.legal_moves(seat) else Violation(f"{move!r} is not allowed")

    def apply(self, moves):
        [seat], [self.last] = self.to_move, moves
        self.stones -= int(self.last.split()[1])
        self.scores[seat] = int(not self.stones)
        self.to_move = (1 - seat,) if self.stones else ()

    def forfeit(self, seats):
        self.scores, self.to_move = [int(seat not in seats) for seat in (0, 1)], ()

    def outcome(self):
        return Outcome.from_scores(self.scores)


class HeapGame(Game):
    name, rules_type, wire = "heap", Rules, "text"

    def max_turns(self, rules):
        return rules.stones

    def start(self, rules, seed):
        return Heap(rules.stones)
