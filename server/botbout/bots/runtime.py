"""Interpreters and compilers: how to know one, and one that has been found."""

import os
import shutil
from collections.abc import Callable, Iterable, Mapping
from typing import NamedTuple

from msgspec import Struct

from botbout.bots.errors import ASK_TO_INSTALL, MissingRuntime
from botbout.model.problems import Problem

SYSTEM_PATH = "/usr/local/bin:/usr/bin:/bin"

Command = tuple[str, ...]


class Runtime(Struct, frozen=True):
    """An interpreter or compiler that has started in the sandbox."""

    name: str
    path: str
    version: str
    folders: tuple[str, ...] = ()
    reads_our_bytecode: bool = False

    def companion(self, command: str) -> str:
        """A program that is installed with it, as cargo is with rustc."""
        if path := shutil.which(command, path=os.path.dirname(self.path)):
            return path
        problem = Problem(
            f"It needs {command}, which this machine does not have.",
            ASK_TO_INSTALL,
            f"Install it beside {self.path}, "
            f"or name a whole toolchain with --runtime {self.name}=PATH.",
        )
        raise MissingRuntime(problem, self.name)


class Locator(NamedTuple):
    """How to ask a shim, a proxy or a venv where the real program is."""

    arguments: Command
    read: Callable[
        [str], list[str]
    ]  # from the answer: the program, then any prefixes that it needs
    only_scripts: bool = False  # machine code under the runtime's own name is the real thing


class Elsewhere(NamedTuple):
    """Where a version manager puts what a service's or a plain shell's PATH leaves out."""

    folder: str
    pattern: str
    variable: str = ""  # an environment variable that moves the folder


class RuntimeKind(NamedTuple):
    """An interpreter or compiler that a language needs, and how to find it."""

    name: str  # as in --runtime NAME=PATH
    title: str
    commands: tuple[str, ...]  # what it is called on a PATH
    show_version: Command  # the arguments
    version_pattern: str  # its group is the version. It also tells it from other programs
    how_to_get: str
    companions: tuple[str, ...] = ()  # programs that are installed beside it
    needs: tuple[str, ...] = ()  # other runtimes, without which it can't work
    locator: Locator | None = None
    elsewhere: Elsewhere | None = None
    known_install: tuple[str, ...] = ()  # a program and its prefixes, to try before any search
    serves_any_name: bool = False  # an author's command gets it, by whichever of `commands`
    environment: Mapping[str, str] = {}
    sized_environment: Callable[[int], Mapping[str, str]] | None = None  # for so many MiB
    # The arguments with which it prints `package NAME VERSION` for each that a bot can import,
    # and `watch PATH` for each file or folder that changes when those do.
    list_packages: Command = ()
    build_environment: Mapping[str, str] = {}
    start: Callable[[Runtime, int, Command], Command] | None = None  # adds options, for so many MiB


def last_line(answer: str) -> str:
    return answer.rpartition("\n")[2]


def visible_folders(runtimes: Iterable[Runtime]) -> tuple[str, ...]:
    return tuple(sorted({folder for runtime in runtimes for folder in runtime.folders}))


def search_path(runtimes: Iterable[Runtime]) -> str:
    """A PATH on which a bot's own commands find these runtimes first."""
    folders = (os.path.dirname(runtime.path) for runtime in runtimes)
    system = SYSTEM_PATH.split(":")
    return ":".join(dict.fromkeys([*(each for each in folders if each not in system), *system]))
