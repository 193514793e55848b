"""Finds a game by its name or its path, and reads its rules."""

import inspect
import os
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

import msgspec

from botbout.errors import GameError, InputError
from botbout.games import openspiel
from botbout.games.api import AnyGame, default_title
from botbout.games.builtin.base import BuiltIn
from botbout.games.builtin.dynamite import Dynamite
from botbout.games.builtin.rps import Rps
from botbout.games.highest_card import HighestCard
from botbout.model.records import GameRef
from botbout.support.parsing import OutOfBounds, check_bounds, read_json
from botbout.support.text import shorten, suggest

_EVERY: tuple[BuiltIn[Any, Any], ...] = (Dynamite(), Rps(), HighestCard())

BUILT_IN = {game.name: game for game in _EVERY}
DEFAULT_GAME = _EVERY[0].name
FAULTS = {kind: wording for game in _EVERY for kind, wording in game.faults.items()}


_loaded: dict[GameRef, AnyGame] = {}


def find_game(given: str) -> GameRef:
    """What `--game` names. A file or a folder is copied as it is now, and runs from that copy."""
    if not names_a_place(given):
        is_ours = given.lower() in BUILT_IN or given.lower().startswith(openspiel.PREFIX)
        return GameRef(given.lower() if is_ours else given)
    from botbout.games.loading import copies, outside_files, packing, plugins

    place = Path(os.path.abspath(os.path.expanduser(given)))
    if any("\ud800" <= letter <= "\udfff" for letter in str(place)):  # bytes that were not decoded
        raise InputError("This locale can't spell the game's path. Rename it, or set PYTHONUTF8=1.")
    files = packing.read_game(place)
    if not place.is_dir():
        outside_files.check_stands_alone(place)
    found = copies.add_copy(str(place), files)
    try:
        with outside_files.refusing_outside_files(found):
            plugins.refuse_if_only_for_stores(load_game(found))
    except InputError:
        _loaded.pop(found, None)  # or a second call would not see what it reads
        raise
    return found


def names_a_place(given: str, folder: Path = Path()) -> bool:
    """Whether it is a path, from `folder`. A game's name beats a folder that is called the same."""
    if given.lower() in BUILT_IN or given.lower().startswith(openspiel.PREFIX):
        return False
    if given.lower().endswith((".py", ".toml")) or os.path.basename(given) != given:
        return True
    from botbout.games.loading.plugins import installed_names

    return bool(given) and os.path.isdir(folder / given) and given not in installed_names()


def load_game(game: GameRef | str) -> AnyGame:
    """A game is imported once. One that has a digest must have been unpacked in this process."""
    if isinstance(game, str):
        game = find_game(game)
    if not game.digest and game.place in BUILT_IN:
        return BUILT_IN[game.place]
    if game not in _loaded:
        _loaded[game] = _load_plugin(game)
    return _loaded[game]


def source_of(game: GameRef, rules: Mapping[str, Any] | None = None) -> str:
    """For a game that is installed, and so not stored: text that changes whenever it does."""
    if game.has_files or game.place in BUILT_IN:
        return ""
    if game.place.startswith(openspiel.PREFIX):
        return openspiel.source(game.place, rules or {})
    from botbout.games.loading.plugins import source_of_installed

    return source_of_installed(game.place, load_game(game))


def _load_plugin(game: GameRef) -> AnyGame:
    from botbout.games.loading import copies, plugins, trust

    if copies.is_program(game):
        from botbout.games.programs.game import ProgramGame

        return ProgramGame(game)
    if game.digest:
        trust.remember(game)
        return plugins.load_copy(game)
    if game.has_files:
        return plugins.load_recorded_path(Path(game.place))
    if game.place.startswith(openspiel.PREFIX):
        return openspiel.load(game.place)
    installed = plugins.installed_names()
    if game.place not in installed:
        advice = suggest(game.place, [*BUILT_IN, *installed])
        if (name := openspiel.PREFIX + game.place) in openspiel.playable_names():
            advice = f"Did you mean {name}?"
        raise InputError(
            f"There is no game {game.place!r}, and no folder of that name. {advice} "
            "A game's file ends in .py."
        )
    return plugins.load_installed(game.place)


def read_rules(game: AnyGame, given: Mapping[str, Any]) -> Any:
    """The game's rules struct, with `given` in place of the defaults."""
    known = game.rules_type.__struct_encode_fields__
    for key in given:
        if key not in known:
            raise InputError(f"{game.name} has no rule {key!r}. {suggest(key, known)}")
    try:
        check_bounds(dict(given))
    except OutOfBounds as error:
        raise InputError(f"Wrong rules for {game.name}: {error}.") from None
    try:
        values = {key: _unpack_json(game, key, value) for key, value in given.items()}
        return msgspec.convert(values, game.rules_type, strict=False, str_keys=True)
    except msgspec.ValidationError as error:
        cause, _, place = str(error).partition(" - at `")
        key = place.partition("$.")[2].rstrip("`").partition("[")[0].partition(".")[0]
        where = f"rule {key} = {shorten(repr(given[key]), 80)}" if key in given else "rules"
        raise InputError(f"Wrong {where} for {game.name}: {cause.replace('`', '')}.") from None
    except Exception as error:
        cause = f"{type(error).__name__}: {error}"
        raise GameError(f"The game {game.name} failed to read its rules: {cause}") from error


def _unpack_json(game: AnyGame, key: str, value: Any) -> Any:
    """A table or a list reaches us from the command line as JSON text."""
    if isinstance(value, str) and value.lstrip().startswith(("{", "[")):
        types = {rule.encode_name: rule.type for rule in msgspec.structs.fields(game.rules_type)}
        with suppress(msgspec.ValidationError):
            return msgspec.convert(value, types[key])  # the rule takes text
        try:
            return read_json(value)
        except OutOfBounds as error:
            raise msgspec.ValidationError(f"{error} - at `$.{key}`") from None
        except ValueError:
            raise msgspec.ValidationError(
                f"it is not JSON, in which keys have double quotes - at `$.{key}`"
            ) from None
    return value


def rules_as_data(rules: Any) -> dict[str, Any]:
    """Every rule as JSON data, so that a stored match does not depend on later defaults."""
    data: dict[str, Any] = msgspec.json.decode(msgspec.json.encode(rules))
    return data


def public_rules(game: AnyGame, rules: Any) -> dict[str, Any]:
    data = rules_as_data(rules)
    return {key: value for key, value in data.items() if key not in game.private_rules}


def title_of(name: str, game: AnyGame | None = None) -> str:
    """Without a plug-in's code, its name must do."""
    game = game or BUILT_IN.get(name)
    return game.title if game else default_title(name)


def description_of(game: AnyGame, rules: Mapping[str, Any]) -> str:
    """With its value in place of each `{name}` of a rule that is a public number."""
    text = inspect.cleandoc(game.description or "")
    for name, value in rules.items():
        if type(value) in (int, float) and name not in game.private_rules:
            text = text.replace(f"{{{name}}}", f"{value:,}")
    return text
