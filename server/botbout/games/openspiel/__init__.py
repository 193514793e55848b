"""OpenSpiel's games, as `openspiel:NAME`. Only this file works without the library."""

import re
from collections.abc import Mapping
from importlib.util import find_spec

from botbout.errors import InputError
from botbout.games.api import AnyGame
from botbout.support.text import one_line, shorten

PREFIX = "openspiel:"
CHESS = f"{PREFIX}chess"
HOW_TO_INSTALL = "In a clone: make install, or pip install '.[openspiel]'."


def is_installed() -> bool:
    return find_spec("pyspiel") is not None


def version() -> str:
    import pyspiel

    return f"open_spiel {pyspiel.__version__}"


def source(name: str, rules: Mapping[str, object]) -> str:
    """What a match rests on: the library, and anything that we mend in it under these rules."""
    is_mended = name == f"{PREFIX}hearts" and rules.get("pass_cards") is False
    return version() + ", with no passing" * is_mended


def playable_names() -> list[str]:
    if not is_installed():
        return []
    from botbout.games.openspiel.catalogue import playable

    return [PREFIX + name for name in playable()]


def check_fair(name: str) -> None:
    """Raises InputError if no new match of this game may be played. It takes any game's name."""
    if name.startswith(PREFIX) and is_installed():
        from botbout.games.openspiel.catalogue import type_of, why_unfair

        if reason := why_unfair(type_of(name.removeprefix(PREFIX))):
            raise InputError(
                f"{name} can't be played here: {reason}. "
                "Stored matches of it still show and verify. For new ones, choose another game."
            )


def check_scored(name: str, rules: Mapping[str, object]) -> None:
    """Like `check_fair`, for rules under which nobody can win."""
    if name == f"{PREFIX}backgammon" and rules["hyper_backgammon"]:
        raise InputError(
            f"{name} can't be played with hyper_backgammon: OpenSpiel scores every such match "
            "as a draw. Leave that rule out."
        )


def complaint(error: Exception) -> str:
    """What the library says, in one line, and without the place in its source."""
    said = re.sub(r"\S+\.(cc|h):\d+ ", "", " ".join(str(error).split()))
    return shorten(one_line(said), 200).rstrip(".!")


def load(name: str) -> AnyGame:
    if not is_installed():
        raise InputError(f"The game {name} needs the openspiel extra. {HOW_TO_INSTALL}")
    from botbout.games.openspiel.game import make_game

    return make_game(name.removeprefix(PREFIX))
