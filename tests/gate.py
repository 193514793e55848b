"""Holds a run halfway, so that it is still going when a test steps in, however late that is."""

import shutil

from tests.helpers import wait_until, write

# The gate is in the command's working folder. Elsewhere, and once it is open, this is Dynamite.
_GAME = """
import os
import time
from pathlib import Path

from botbout.games.builtin.dynamite import Dynamite
from botbout.model.seeds import derive_int

TRIAL = derive_int("trial", "game")  # the match that is played as a game is loaded


def pass_the_gate():
    try:
        for each in Path("gate").glob("pass-*"):
            try:
                return each.unlink()
            except FileNotFoundError:
                pass
        Path("gate", f"held-{os.getpid()}").touch()
    except FileNotFoundError:
        return
    while os.path.exists("gate"):
        time.sleep(0.02)


class Gated(Dynamite):
    name = "gated"

    def start(self, rules, seed):
        state = super().start(rules, seed)
        apply = state.apply

        def first_apply(moves):
            state.apply = apply
            pass_the_gate()
            apply(moves)

        if seed != TRIAL:
            state.apply = first_apply
        return state
"""


def gated_game(folder):
    return write(folder / "gated.py", _GAME)


class Gate:
    """Lets some matches of `gated_game` through, and holds the rest in their first round."""

    def __init__(self, folder, passes):
        self._folder = folder / "gate"
        self._folder.mkdir()
        for number in range(passes):
            write(self._folder / f"pass-{number}", "")

    def wait_for(self, matches):
        wait_until(lambda: len(list(self._folder.glob("held-*"))) >= matches)

    def open(self):
        if self._folder.exists():
            shutil.rmtree(self._folder.rename(self._folder.with_name("opened")))
