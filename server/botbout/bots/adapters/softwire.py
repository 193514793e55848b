"""Plays a Softwire Python bot: a class with make_move(gamestate), or make_move(rounds)."""

import posix
import sys

from .loading import MODULE_NAME, SEVERAL_BOTS, add_bot_folder, last_class, own_classes
from .running import run_as_module
from .session import Session
from .stand_ins import StandIns


class Bot:
    """The base class in the exercise's bot.py, for a bot that was handed in without it."""


def main(entry: str) -> None:
    session = Session()
    add_bot_folder(entry)
    if entry == "bot.py" or not posix.access(f"./{entry}".rpartition("/")[0] + "/bot.py", 0):
        sys.meta_path.append(StandIns("bot", {"Bot": Bot}))
    namespace = run_as_module(entry)
    classes, function = own_classes(namespace, "make_move"), namespace.get("make_move")
    rounds: list[dict[str, str]] = []
    argument: object = {"rounds": rounds}
    if classes and (function is None or classes[-1].__module__ == MODULE_NAME):
        make_move = last_class(classes, SEVERAL_BOTS)().make_move
    elif function is not None:
        make_move, argument = function, _Rounds()
        rounds = argument
    else:
        sys.exit(f"{entry} defines no class or function with make_move.")
    for turn in session.turns():
        view = turn["view"]
        if view["my_last"]:
            rounds.append({"p1": view["my_last"], "p2": view["opponent_last"]})
        session.reply(make_move(argument))


class _Rounds(list):  # type: ignore[type-arg]
    """The list, which also serves a function that was written to take the gamestate."""

    def __getitem__(self, key):  # type: ignore[no-untyped-def]
        return self if key == "rounds" else super().__getitem__(key)
