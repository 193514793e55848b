"""What the tests of games share."""

import json
from pathlib import Path

from botbout.games.registry import load_game, read_rules

ROOT = Path(__file__).parents[2]


def vectors(name):
    lines = (ROOT / "tests/vectors" / f"{name}.jsonl").read_text().splitlines()
    assert len(lines) == 60
    return [json.loads(line) for line in lines]


def start(name, seed=0, **rules):
    game = load_game(name)
    return game.start(read_rules(game, rules), seed)


def play(state, *rounds):
    for moves in rounds:
        state.apply(moves)
    return state
