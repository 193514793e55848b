"""Plays a bot that is one function: choose_move(view), or choose_move(view, turn)."""

import sys

from .loading import add_bot_folder, hint
from .running import run_as_module
from .session import Session

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_HAS_STAR_ARGS, _IS_ASYNC = 0x04, 0x80


def main(entry: str) -> None:
    session = Session()
    add_bot_folder(entry)
    try:
        choose_move: Any = run_as_module(entry).get("choose_move")
    except EOFError as error:
        _explain_input(error, 'Put your own trials under `if __name__ == "__main__":`.')
        raise
    if not callable(choose_move):
        sys.exit(f"{entry} has no function choose_move.")
    if hasattr(choose_move, "__code__") and choose_move.__code__.co_flags & _IS_ASYNC:
        hint("Nothing awaits choose_move, so begin it with `def`, and not with `async def`.")
    wanted = _arguments_wanted(choose_move)
    for turn in session.turns():
        view = turn["view"]
        given = [view, {**session.start, **turn}] if wanted > 1 else [view][:wanted]
        try:
            move = choose_move(*given)
        except (EOFError, TypeError) as error:
            _explain(error, wanted)
            raise
        session.reply_as_data(move)


def _explain_input(error: Exception, cure: str) -> None:
    if str(error) == "EOF when reading a line":
        hint(f"Nobody types during a match, so input() can't work. {cure}")


def _explain(error: Exception, wanted: int) -> None:
    _explain_input(error, "Choose the move from view.")
    if wanted > 2 and "required positional argument" in str(error):
        hint("Begin it with `def choose_move(view):` or `def choose_move(view, turn):`.")


def _arguments_wanted(function: "Any") -> int:
    """A second parameter with a default is the bot's own, as in `history=[]`."""
    while hasattr(function, "__wrapped__"):
        function = function.__wrapped__
    code, defaults = getattr(function, "__code__", None), getattr(function, "__defaults__", None)
    if code is None:
        return 1
    takes_any = code.co_argcount or code.co_flags & _HAS_STAR_ARGS
    return max(1, int(code.co_argcount) - len(defaults or ())) if takes_any else 0
