"""Plays at random, in any game of plain text that lists its legal moves."""

import random


def choose_move(view: str, turn: "dict[str, list[str]]") -> str:
    return random.choice(turn["legal"])
