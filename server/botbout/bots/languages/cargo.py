"""Which programs a Cargo project has, by Cargo's own rules."""

import posixpath
import re
from collections.abc import Iterator
from typing import NamedTuple

import msgspec
from msgspec import Struct

from botbout.bots.errors import BotError
from botbout.bots.packing.files import Files, quoted
from botbout.support.parsing import read_toml
from botbout.support.text import decode, listed, one_line

_MANIFEST = re.compile(r"(?:(?!vendor/|\.)([^/]+(?:/[^/]+){0,2})/)?Cargo\.toml")
_FOUND_BY_CARGO = re.compile(r"src/bin/([^/]+?)(?:\.rs|/main\.rs)")
_MOST_MANIFESTS = 50


class CargoProgram(NamedTuple):
    """A binary target."""

    folder: str  # of its Cargo.toml
    name: str
    path: str
    priority: int  # 0 for default-run, 1 for src/main.rs, 2 for any other


class _Package(Struct, rename="kebab"):
    name: str
    default_run: str | None = None
    autobins: bool = True


class _Target(Struct):
    name: str
    path: str | None = None


class _Manifest(Struct):
    package: _Package | None = None
    bin: list[_Target] = []


def manifests(files: Files) -> list[str]:
    """The paths of the project's own Cargo.toml files."""
    return [path for path in files if _MANIFEST.fullmatch(path)][:_MOST_MANIFESTS]


def programs(files: Files) -> list[CargoProgram]:
    folders = map(posixpath.dirname, manifests(files))
    return [each for folder in folders for each in _programs_of(folder, files)]


def default_program(files: Files) -> str | None:
    """Its source file. The top package comes before the other members of a workspace."""
    every = programs(files)
    if not (every := [each for each in every if not each.folder] or every):
        return None
    first = min(each.priority for each in every)
    paths = list(dict.fromkeys(each.path for each in every if each.priority == first))
    if len(paths) > 1:
        raise BotError(
            f"It is not clear which of Cargo's programs is the bot: "
            f"{listed([quoted(path) for path in paths[:10]])}. Add a bot.toml that says "
            'main = "FILE", or put default-run = "NAME" under [package] in Cargo.toml.'
        )
    return paths[0]


def _programs_of(folder: str, files: Files) -> Iterator[CargoProgram]:
    manifest = _read(posixpath.join(folder, "Cargo.toml"), files)
    if (package := manifest.package) is None:
        return
    start = len(folder) + 1 if folder else 0
    inside = [path[start:] for path in files if path.startswith(f"{folder}/") or not folder]
    usual = {found[1]: path for path in inside if (found := _FOUND_BY_CARGO.fullmatch(path))}
    usual[package.name] = usual.get(package.name, "src/main.rs")
    paths = {
        each.name: posixpath.normpath(
            (each.path or usual.get(each.name, "src/main.rs")).replace("\\", "/")
        )
        for each in manifest.bin
    }
    if package.autobins:
        paths = {name: path for name, path in usual.items() if path not in paths.values()} | paths
    for name, path in paths.items():
        if (whole := posixpath.normpath(posixpath.join(folder, path))) in files:
            priority = 0 if name == package.default_run else 1 if path == "src/main.rs" else 2
            yield CargoProgram(folder, name, whole, priority)


def _read(path: str, files: Files) -> _Manifest:
    text = decode(files[path])
    try:
        return msgspec.convert(read_toml(text), _Manifest)
    except ValueError as error:
        # Cargo reads a newer TOML than we do. If this file chooses no program, its name will do.
        name = re.search(r'^name ?= ?"([\w-]{1,80})"', text, re.MULTILINE)
        if name and "[[bin]]" not in text and "default-run" not in text:
            return _Manifest(_Package(name[1]))
        raise BotError(f"{quoted(path)} can't be read: {one_line(str(error))}. Mend it.") from None
