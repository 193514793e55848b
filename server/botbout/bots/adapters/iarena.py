"""Plays an IArena player at Highest Card."""

import sys

from . import iarena_classes
from .iarena_classes import HighestCardRules
from .loading import SEVERAL_PLAYERS, add_bot_folder, last_class, own_classes
from .running import run_as_module
from .session import Session, whole_number
from .stand_ins import StandIns

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


def main(entry: str) -> None:
    session = Session()
    add_bot_folder(entry)
    names = {name: getattr(iarena_classes, name) for name in iarena_classes.__all__}
    sys.meta_path.insert(0, StandIns("IArena", names))
    player = _find_player(run_as_module(entry, may_try_itself=True))
    if player is None:
        sys.exit(f"{entry} defines neither PLAYER nor a subclass of IPlayer.")
    seat, players = session.start["seat"], session.start["players"]
    if isinstance(player, type):
        undealt = HighestCardRules.seen_from(seat, players, [])
        undealt.m = session.start["rules"]["m_cards"]
        player = _construct(player, rules=undealt, player_index=seat)
    for turn in session.turns():
        rules = HighestCardRules.seen_from(seat, players, turn["view"]["cards"])
        if hasattr(player, "starting_game"):
            player.starting_game(rules, seat)
        position = rules.first_position()
        position._bets = (None,) * seat  # the others' are secret
        movement = player.play(position)
        bet = getattr(movement, "bet", movement)
        number = whole_number(bet)
        session.reply(bet if number is None else number)


def _find_player(namespace: "dict[str, Any]") -> "Any":
    """A player, or its class."""
    if (player := namespace.get("PLAYER")) is not None:
        return player
    classes = [
        each for each in own_classes(namespace, "play") if each is not iarena_classes.IPlayer
    ]
    if not classes:
        return None
    players = [each for each in classes if issubclass(each, iarena_classes.IPlayer)] or classes
    player = last_class(players, SEVERAL_PLAYERS)
    # The file may have made one itself, with arguments that we can't guess.
    made = [value for value in namespace.values() if type(value) is player]
    return made[-1] if made else player


def _construct(kind: "Any", **offered: object) -> "Any":
    """Before IArena had starting_game, a player took the rules and its seat in __init__."""
    code = getattr(kind.__init__, "__code__", None)
    wanted = code.co_varnames[: code.co_argcount] if code else ()
    return kind(**{name: value for name, value in offered.items() if name in wanted})
