"""game.toml, which says what a game's program is and gives the game's fixed parts."""

import math
import posixpath
from typing import Annotated, Any, Literal

import msgspec
from msgspec import Meta, Struct

from botbout.errors import InputError
from botbout.games.loading.packing import MANIFEST
from botbout.model.ordering import Order
from botbout.model.terms import MOST_USUAL_REPEATS
from botbout.support.parsing import read_toml
from botbout.support.text import decode, one_line, shorten, suggest

MOVE_TYPES: dict[str, Any] = {
    "any": Any,
    "integer": int,
    "number": int | float,
    "string": str,
    "boolean": bool,
    "array": list[Any],
    "object": dict[str, Any],
}
_MOST_SEATS, _MOST_ROUNDS, _MOST_RULES = 100, 10**9, 1000

# It becomes part of a file's name, a flag and a terminal's line.
_NAME = r"\A\w[^/\\:=\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069]{0,59}\Z"

_Text = Annotated[str, Meta(pattern=r"\S", max_length=4096)]
_Command = _Text | Annotated[list[str], Meta(min_length=1)]


class GameManifest(Struct, frozen=True, kw_only=True):
    """The keys of game.toml. Most mean what the same attribute of `Game` does."""

    name: Annotated[str, Meta(pattern=_NAME)]
    seats: Annotated[int, Meta(ge=1, le=_MOST_SEATS)]
    max_rounds: Annotated[int, Meta(ge=1, le=_MOST_ROUNDS)]
    main: _Text | None = None
    run: _Command | None = None
    build: _Command | None = None
    title: Annotated[str, Meta(max_length=100)] = ""
    description: _Text | None = None  # the path of a file
    version: Annotated[int, Meta(ge=0, le=10**9)] = 1
    wire: Literal["json", "text"] = "json"
    move_type: str | None = None
    rules: Annotated[dict[str, Any], Meta(max_length=_MOST_RULES)] = {}
    private_rules: tuple[str, ...] = ()
    order: Order = "points"
    default_repeats: Annotated[int, Meta(ge=1, le=MOST_USUAL_REPEATS)] | None = None
    shows_legal_moves: bool = False
    drawings: dict[str, str] = {}
    lower_wins: bool = False
    dealt: bool = False
    perfect_information: bool = False


_EXAMPLES = {
    "name": '"heaps", with up to 60 characters, a letter first, and none of / \\ : =',
    "seats": f"2, from 1 to {_MOST_SEATS}",
    "max_rounds": f"99, from 1 to {_MOST_ROUNDS:,}",
    "main": '"engine.js"',
    "run": '"./engine --fast"',
    "build": '"make"',
    "title": '"Heaps", with up to 100 letters',
    "description": '"rules.md"',
    "version": "2",
    "wire": '"json" or "text"',
    "move_type": ", ".join(f'"{name}"' for name in MOVE_TYPES),
    "rules": f"{{ stones = 10 }}, with up to {_MOST_RULES:,} rules",
    "private_rules": '["map"], with the names of some of its rules',
    "order": '"points", "wins" or "score"',
    "default_repeats": f"10, from 1 to {MOST_USUAL_REPEATS:,}",
    "drawings": '{ Flag = "M20 90V10L80 30L20 50" }',
}
_OTHER_NAMES = {"max_turns": "max_rounds", "players": "seats"}


def read_game_manifest(data: bytes) -> GameManifest:
    """Raises InputError."""
    try:
        table = read_toml(decode(data))
    except ValueError as error:
        raise InputError(
            f"{MANIFEST} can't be read: {one_line(str(error))}. "
            'Write each line like main = "engine.js", with straight quotes.'
        ) from None
    fields = {each.name: each for each in msgspec.structs.fields(GameManifest)}
    for key, value in table.items():
        if key not in fields:
            advice = suggest(_OTHER_NAMES.get(key, key), fields)
            raise InputError(f"{MANIFEST} has no key {shorten(key, 40)!r}. {advice}")
        try:
            msgspec.convert(value, fields[key].type)
        except msgspec.ValidationError:
            raise _wrong(key, value) from None
    for key in (key for key, field in fields.items() if field.required and key not in table):
        raise InputError(f"{MANIFEST} lacks {key}. Above any [rules], write {_example(key)}.")
    manifest = msgspec.convert(table, GameManifest)
    _check_keys_agree(manifest)
    return manifest


def description_path(manifest: GameManifest) -> str | None:
    return manifest.description and posixpath.normpath(manifest.description.replace("\\", "/"))


def _check_keys_agree(manifest: GameManifest) -> None:
    if not (manifest.main or manifest.run or manifest.build):
        raise InputError(
            f"{MANIFEST} names no program. Above any [rules], write {_example('main')}."
        )
    if manifest.main and manifest.run:
        raise InputError(f"{MANIFEST} has both main and run. Keep one of them.")
    if manifest.move_type not in (None, *MOVE_TYPES):
        raise _wrong("move_type", manifest.move_type)
    if manifest.wire == "text" and manifest.move_type not in (None, "string"):
        raise InputError(f'In {MANIFEST}, wire = "text" makes each move a string. Drop move_type.')
    # A slip in either of the next two would tell the bots a secret.
    if not set(manifest.private_rules) <= set(manifest.rules):
        raise _wrong("private_rules", list(manifest.private_rules))
    for rule, default in manifest.rules.items():
        if rule in _ONLY_ABOVE_RULES:
            raise InputError(
                f"In {MANIFEST}, {rule} comes after [rules], which makes it a rule. "
                "Move it above that line."
            )
        if not _is_json(default):
            raise InputError(
                f"In {MANIFEST}, the rule {shorten(rule, 40)!r} has a date, nan or inf, "
                "which JSON can't hold. Make it a number or a string."
            )


# TOML gives a key at the end of the file to the last table. No game would call a rule so.
_ONLY_ABOVE_RULES = {
    *("wire", "move_type", "private_rules", "default_repeats", "shows_legal_moves"),
    *("lower_wins", "dealt", "perfect_information", "description"),
}


def _is_json(value: object) -> bool:
    if isinstance(value, dict | list):
        return all(map(_is_json, value.values() if isinstance(value, dict) else value))
    return math.isfinite(value) if isinstance(value, float) else isinstance(value, int | str)


def _wrong(key: str, value: object) -> InputError:
    shown = shorten(repr(value), 60)
    return InputError(f"In {MANIFEST}, {key} can't be {shown}. Write it like {_example(key)}.")


def _example(key: str) -> str:
    return f"{key} = {_EXAMPLES.get(key, 'true or false')}"
