"""Private. Finds a game by name, and reads its rules."""

from collections.abc import Mapping
from functools import cache
from typing import Any

import msgspec

from botbout.errors import InputError
from botbout.games.api import AnyGame
from botbout.games.dynamite import Dynamite
from botbout.text import suggest

BUILT_IN: dict[str, AnyGame] = {game.name: game for game in [Dynamite()]}


@cache
def load_game(reference: str) -> AnyGame:
    """The game with this name, or the one in this Python file."""
    if reference not in BUILT_IN:
        raise InputError(f"There is no game {reference!r}. {suggest(reference, BUILT_IN)}")
    return BUILT_IN[reference]


def read_rules(game: AnyGame, given: Mapping[str, Any]) -> Any:
    """The game's rules struct, with `given` in place of the defaults."""
    known = game.rules_type.__struct_encode_fields__
    for key in given:
        if key not in known:
            raise InputError(f"{game.name} has no rule {key!r}. {suggest(key, known)}")
    try:
        return msgspec.convert(dict(given), game.rules_type, strict=False, str_keys=True)
    except msgspec.ValidationError as error:
        cause, _, place = str(error).partition(" - at `$.")
        key = place.rstrip("`")
        where = f"rule {key} = {given[key]!r}" if key in given else "rules"
        raise InputError(f"Wrong {where} for {game.name}: {cause.replace('`', '')}.") from None


def rules_as_data(rules: Any) -> dict[str, Any]:
    """Every rule as JSON data, so that a stored match does not depend on later defaults."""
    data: dict[str, Any] = msgspec.json.decode(msgspec.json.encode(rules))
    return data


def public_rules(game: AnyGame, rules: Any) -> dict[str, Any]:
    data = rules_as_data(rules)
    return {key: value for key, value in data.items() if key not in game.private_rules}
