"""What admission finds out about a bot: its entry point, its runtimes and their packages."""

import hashlib
from collections.abc import Mapping, Sequence
from typing import Self

import msgspec
from msgspec import Struct

from botbout.model.packages import Locks, name_of_packages
from botbout.model.problems import Problem
from botbout.model.uci import EngineOption
from botbout.support.text import listed_few

_MOST_NAMED = 4

EnvironmentName = tuple[str, ...] | None
"""The names of its parts. None if they are not known, so that it is the same as no other."""


class Installation(Struct, frozen=True, cache_hash=True):
    """One runtime as bots meet it. Two machines that have the same give it the same name."""

    runtime: str
    version: str
    packages: tuple[tuple[str, str], ...]  # names and versions
    name: str

    @classmethod
    def of(cls, runtime: str, version: str, packages: Mapping[str, str]) -> Self:
        ordered = tuple(sorted(packages.items()))
        digest = hashlib.sha256(msgspec.json.encode(ordered)).hexdigest()[:16]
        return cls(runtime, version, ordered, f"{runtime} {version} {digest}")

    def beside(self, other: "Installation") -> str:
        """This one in words, by how it differs from the other: "python 3.12.1 with numpy 2.1"."""
        more, fewer = self.packages_beside(other) if self.version == other.version else ("", "")
        differences = [f"with {more}"] * bool(more) + [f"without {fewer}"] * bool(fewer)
        return f"{self.runtime} {self.version} {', but '.join(differences)}".strip()

    def packages_beside(self, other: "Installation") -> tuple[str, str]:
        """Those that only this one has in that version, and those that it lacks, in words."""
        own, others = dict(self.packages), dict(other.packages)
        more = [f"{name} {own[name]}".strip() for name in own if own[name] != others.get(name)]
        fewer = [name for name in others if name not in own]
        return listed_few(more, _MOST_NAMED), listed_few(fewer, _MOST_NAMED)

    def change_from(self, old: "Installation") -> str:
        if self.version != old.version:
            return f"{self.runtime} was {old.version}, and is {self.version}"
        more, fewer = self.packages_beside(old)
        changes = [f"gained {more}"] * bool(more) + [f"lost {fewer}"] * bool(fewer)
        return f"{self.runtime} has {', and has '.join(changes)}"


class Environment(Struct, frozen=True):
    """What one bot was found to use when it was admitted."""

    installations: tuple[Installation, ...] = ()
    commands: tuple[str, ...] = ()  # the system's programs that its shell scripts mention
    is_known: bool = True  # not with an interpreter whose packages botbout can't list
    locks: Locks = ()

    @property
    def name(self) -> EnvironmentName:
        parts = (*(each.name for each in self.installations), *self.commands)
        parts += tuple(filter(None, [name_of_packages(self.locks)]))
        return tuple(sorted(parts)) if self.is_known else None


class EntryPoint(Struct, frozen=True, omit_defaults=True):
    """How a bot was read when it was admitted, and what it got. It is started so ever after."""

    file: str
    dialect: str
    written_file: str = ""  # the bot, if `file` is a notebook that only writes it
    locks: Locks = ()


class Admission(Struct, frozen=True):
    """What came of building a bot that can play."""

    warnings: Sequence[str | Problem] = ()
    environment: Environment = Environment()
    entry_point: EntryPoint | None = None
    engine_options: tuple[EngineOption, ...] | None = None  # if it is for UCI, and answers so


def differing_parts(one: EnvironmentName, other: EnvironmentName) -> list[str]:
    """The runtimes and commands that are not the same in both."""
    return sorted({each.split()[0] for each in {*(one or ())} ^ {*(other or ())}})


def changes_between(
    now: Mapping[str, Installation], then: Mapping[str, Installation]
) -> dict[str, str]:
    """A clause for each runtime that both have, and that differs."""
    return {
        runtime: each.change_from(then[runtime])
        for runtime, each in now.items()
        if then.get(runtime, each) != each
    }
