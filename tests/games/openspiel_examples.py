"""The positions that the rule books of OpenSpiel's games show."""

import random

from tests.games.playing import start

HEARTS_DEAL = [1, *random.Random(2).sample(range(52), 52)]  # passing left
# The position of each book's example: its rules, chance's outcomes, and the moves so far.
EXAMPLES = {
    "backgammon": ({}, [0], []),
    "checkers": ({}, [], ["a3b4"]),
    "chess": ({}, [], ["e4"]),
    "connect_four": ({}, [], [3, 3, 4]),
    "go": ({"board_size": 5}, [], ["B c3", "W d4"]),
    "hearts": ({}, HEARTS_DEAL, [None] * 17),
    "kuhn_poker": ({}, [2, 0], ["Bet"]),
    "leduc_poker": ({}, [0, 5, 4], ["Raise", "Call", "Raise"]),
    "othello": ({}, [], ["d3"]),
    "tic_tac_toe": ({}, [], [4, 0]),
    "universal_poker": ({}, [7, 19, 18], [1, 1, 2]),
}


def played(name, moves, chance=None, **rules):
    """A move is its number, its name, or None for the last that is legal."""
    state = start(f"openspiel:{name}", **rules)
    state = state.again(chance) if chance else state
    for move in moves:
        view = state.view(*state.to_move)
        by_name = dict(zip(view.names, view.legal, strict=True)) | {None: view.legal[-1]}
        state.apply([by_name.get(move, move)])
    return state
