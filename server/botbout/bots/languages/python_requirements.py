"""Reads what a Python bot asks for: requirements.txt, pyproject.toml, or its inline metadata."""

import re
from collections.abc import Iterable, Iterator
from typing import Any

import msgspec
from msgspec import Struct

from botbout.bots.ecosystem import Requirement, Wanted, beside, nearest, reading, refused
from botbout.bots.packing.files import MIB, Files
from botbout.model.environments import Installation
from botbout.model.packages import LeftOut
from botbout.support.parsing import read_toml
from botbout.support.text import decode

_INLINE = re.compile(r"^# /// script\n((?:#(?: .*)?\n)*?)# ///$", re.MULTILINE)  # PEP 723
_INCLUDED = re.compile(r"(?:-r|--requirement)[ =]*(\S+)")
_NO_REQUIREMENT = re.compile(r"(-e |--editable[ =])?\s*\.(\[.*\])?|-(?!e|-editable).*")
_LONGEST_LINE = 500
_FROM_CONDA = "it has a path in place of a version, which `pip list --format=freeze` would give"
_NOT_UNDERSTOOD = "it is not written like numpy or numpy==1.26.4"


class _Dependencies(Struct):
    dependencies: list[str] = []


class _Project(Struct):
    project: _Dependencies = msgspec.field(default_factory=_Dependencies)
    tool: dict[str, dict[str, Any]] = {}


def read_wanted(entry: str, files: Files, python: str) -> Wanted:
    """From the first that lists any, of the script itself, requirements.txt and pyproject.toml."""
    lines: list[str] = []
    if entry in files and (inline := _INLINE.search(decode(files[entry][:MIB]))):
        with reading(entry):
            table = read_toml(re.sub(r"(?m)^# ?", "", inline[1]))
            lines = msgspec.convert(table, _Dependencies).dependencies
    if not lines and (path := nearest("requirements.txt", entry, files)):
        lines = list(_lines_of(path, files, set()))
    if not lines and (path := nearest("pyproject.toml", entry, files)):
        with reading(path):
            whole = msgspec.convert(read_toml(decode(files[path])), _Project)
            lines = whole.project.dependencies
            of_poetry = whole.tool.get("poetry", {}).get("dependencies", {})
            if not lines and msgspec.convert(of_poetry, dict[str, Any]).keys() - {"python"}:
                raise ValueError("list Poetry's packages under [project], or in requirements.txt")
    return wanted_by(lines, python) if lines else Wanted()


def wanted_by(lines: Iterable[str], python: str) -> Wanted:
    """Without those whose marker is for another system, or another version than `python`."""
    from packaging import requirements as parser  # it is slow to import, and few bots need it

    here = {"python_full_version": python, "python_version": python.rpartition(".")[0]}
    requirements: list[Requirement] = []
    left_out: list[LeftOut] = []
    for written in lines:
        try:
            line = parser.Requirement(written[:_LONGEST_LINE])
            if line.marker and not line.marker.evaluate(here):
                continue
        except (ValueError, KeyError, RecursionError):
            is_place = re.search(r"[/\\]", written)
            left_out.append(refused(written) if is_place else refused(written, _NOT_UNDERSTOOD))
            continue
        if line.url and line.url.startswith("file:"):
            left_out.append(refused(line.name, _FROM_CONDA))
        elif line.url or "===" in written or line.name.endswith((".whl", ".zip", ".tar.gz")):
            left_out.append(refused(line.name))
        else:
            extras = tuple(sorted(line.extras))
            requirements.append(Requirement(_plain(line.name), str(line.specifier), extras))
    return Wanted(tuple(dict.fromkeys(requirements)), refused=tuple(left_out))


def not_installed(
    requirements: Iterable[Requirement], installation: Installation
) -> list[Requirement]:
    from packaging.specifiers import SpecifierSet

    installed = {_plain(name): version for name, version in installation.packages}
    return [
        each
        for each in requirements
        if each.details
        or each.name not in installed
        or not SpecifierSet(each.version).contains(installed[each.name], prereleases=True)
    ]


def _plain(name: str) -> str:
    return re.sub(r"[-_.]+", "-", name).lower()


def _lines_of(path: str, files: Files, seen: set[str]) -> Iterator[str]:
    """Its options are dropped, such as another index, but `-r` of its own files is followed."""
    with reading(path):
        if len(files[path]) > 4 * MIB or len(seen) > 20:
            raise ValueError("it is larger than 4 MiB, or one of more than 20 such files")
    seen.add(path)
    for line in decode(files[path]).replace("\\\n", " ").splitlines():
        line = re.split(r"(?:^|\s)#|\s--hash\b", line[:_LONGEST_LINE], maxsplit=1)[0].strip()
        if included := _INCLUDED.fullmatch(line):
            if (other := beside(path, included[1])) not in files:
                yield f"./{included[1]}"  # so that it is named as a path that was not followed
            elif other not in seen:
                yield from _lines_of(other, files, seen)
        elif line and not _NO_REQUIREMENT.fullmatch(line):
            yield line
