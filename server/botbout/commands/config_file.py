"""Reads tournament.toml."""

import os
import re
import typing
from pathlib import Path
from typing import Any

import pydantic

from botbout.admission.openings import file_of
from botbout.admission.settings import Settings, read_settings
from botbout.errors import InputError
from botbout.games.registry import names_a_place
from botbout.model.uci import UCI_PREFIX
from botbout.support.files import as_utf8
from botbout.support.parsing import OutOfBounds, read_toml
from botbout.support.text import decode, shorten, suggest

_TYPES = typing.get_type_hints(Settings)
_FIELDS: dict[str, Any] = {
    f"key_{key}": (kind, pydantic.Field(None, alias=key)) for key, kind in _TYPES.items()
}
_ConfigFile = pydantic.create_model("ConfigFile", **_FIELDS)


def read_config(path: Path) -> dict[str, Any]:
    """The settings that the file gives, with its paths made relative to where it lies."""
    table = {key.strip().lower().replace("-", "_"): value for key, value in _parse(path).items()}
    for key in table:
        if key not in _TYPES:
            raise InputError(f"{path} has an unknown key {key!r}. {suggest(key, _TYPES)}")
    for section in ("rules", "runtimes"):
        if isinstance(inner := table.get(section), dict) and (stray := {*inner} & {"bots", "out"}):
            raise InputError(f"In {path}, {stray.pop()} is under [{section}]. Move it above that.")
    try:
        # Lenient with text such as "100", but `true` is no number.
        _ConfigFile.model_validate({k: v for k, v in table.items() if type(v) is bool}, strict=True)
        checked = _ConfigFile.model_validate(table)
        given = checked.model_dump(by_alias=True, exclude_unset=True)
        read_settings(given)
    except pydantic.ValidationError as error:
        problem = error.errors()[0]
        key = str(problem["loc"][0])
        value = shorten(repr(table[key]), 60)
        raise InputError(f"In {path}, {key} = {value} is wrong. {problem['msg']}.") from None
    except InputError as error:
        raise InputError(f"In {path}, {error}") from None
    return _with_paths_from(path.parent, given)


def _parse(path: Path) -> dict[str, Any]:
    try:
        text = decode(path.read_bytes())
    except OSError as error:
        raise InputError(f"Can't read {path}: {error.strerror}. Check the path.") from None
    if not text.strip():
        raise InputError(f'{path} is empty. Begin it with a line such as bots = "folder".')
    try:
        return read_toml(text)
    except OutOfBounds as error:
        raise InputError(
            f"{path} can't be read: {error}. Keep only the keys that it needs."
        ) from None
    except ValueError as error:
        advice = 'Each line is key = value, and text needs straight quotes: bots = "class".'
        place = re.search(r"at line (\d+)", str(error))
        if place and "\\" in text.split("\n")[int(place[1]) - 1]:
            advice = "Write paths with / in place of \\."
        raise InputError(f"{path} is not valid TOML: {error}. {advice}") from None


def _with_paths_from(folder: Path, given: dict[str, Any]) -> dict[str, Any]:
    def placed(path: str) -> str:
        if path.startswith("sample:"):
            return path
        if path.startswith(UCI_PREFIX):
            return UCI_PREFIX + placed(path.removeprefix(UCI_PREFIX))
        return os.path.join(folder, os.path.expanduser(as_utf8(path).replace("\\", "/")))

    if isinstance(bots := given.get("bots"), list):
        given["bots"] = [placed(bot) for bot in bots]
    elif bots is not None:
        given["bots"] = placed(bots)
    if "starter" in given:
        given["starter"] = [placed(path) for path in given["starter"]]
    if file_of(given.get("openings")):
        given["openings"] = placed(given["openings"])
    if "out" in given:
        given["out"] = placed(given["out"])
    if names_a_place(given.get("game", "").replace("\\", "/"), folder):
        given["game"] = placed(given["game"])
    for name, path in given.get("runtimes", {}).items():
        if "/" in path or (folder / path).exists():
            given["runtimes"][name] = placed(path)
    return given
