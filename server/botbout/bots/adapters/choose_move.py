"""Plays a bot that is one function: choose_move(view), or choose_move(view, turn)."""

import sys

from .loading import add_bot_folder, run_as_module
from .session import Session

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


def main(entry: str) -> None:
    session = Session()
    add_bot_folder(entry)
    choose_move: Any = run_as_module(entry).get("choose_move")
    if not callable(choose_move):
        sys.exit(f"{entry} has no function choose_move.")
    takes_turn = _takes_turn(choose_move)
    for turn in session.turns():
        more = [session.start | turn] if takes_turn else []
        session.reply_as_data(choose_move(turn["view"], *more))


def _takes_turn(function: "Any") -> bool:
    """A second parameter with a default is the bot's own, as in `history=[]`."""
    while hasattr(function, "__wrapped__"):
        function = function.__wrapped__
    code, defaults = getattr(function, "__code__", None), getattr(function, "__defaults__", None)
    return code is not None and code.co_argcount - len(defaults or ()) > 1
