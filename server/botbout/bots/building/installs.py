"""Finds interpreters and compilers on this machine, and the folders that each one needs."""

import os
import re
import shutil
import subprocess
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from msgspec import Struct

from botbout.bots.host_tools import ASKING_SECONDS, run_on_host
from botbout.bots.languages import COMPANIONS, RUNTIME_OF_COMMAND, RUNTIMES
from botbout.bots.runtime import SYSTEM_PATH
from botbout.errors import InputError
from botbout.support.text import one_line, shorten, suggest

_SYSTEM_FOLDER = re.compile(r"/(usr|etc|s?bin|lib|lib64|nix/store)(/.*)?|/")


class Install(Struct, frozen=True):
    """A runtime on this machine that has not been tried in the sandbox yet."""

    path: str
    folders: tuple[str, ...]  # what it needs besides the system's folders


class Unusable(Exception):
    """This path is not the runtime that it was taken for."""


def chosen_install(name: str, given: str) -> Install:
    """What `--runtime NAME=PATH` means. PATH may be a program, its command, or its prefix."""
    if name not in RUNTIMES:
        meant = (RUNTIME_OF_COMMAND | COMPANIONS).get(name)
        advice = f"Did you mean {meant!r}?" if meant else suggest(name, RUNTIMES)
        raise InputError(f"There is no runtime {name!r}. {advice}")
    kind, path = RUNTIMES[name], os.path.expanduser(given)
    inside = [os.path.join(path, bin, each) for bin in ("bin", "") for each in kind.commands]
    places = [*inside, path]  # the folder first: `env` is a usual venv, and a program on the PATH
    try:
        found = next(filter(None, map(shutil.which, places)), None)
        if not given or found is None:
            raise Unusable("there is no such program")
        install = locate(name, os.path.abspath(found))
        if not re.search(kind.version_pattern, said := _ask(install.path, kind.show_version)):
            raise Unusable(f"it answers {shorten(said, 60)!r}")
    except Unusable as error:
        raise InputError(
            f"The runtime {name}={given!r} does not work: {error}. Give the path of {kind.title}."
        ) from None
    return install


def found_installs(name: str) -> Iterator[Install]:
    """Each install on this machine, best first. Later ones cost nothing until they are wanted."""
    if (known := RUNTIMES[name].known_install) and os.path.exists(known[0]):
        yield _install(known[0], list(known[1:]))
    for path in dict.fromkeys(_places(name)):
        with suppress(Unusable):
            yield locate(name, path)


def _places(name: str) -> list[str]:
    kind = RUNTIMES[name]
    places = [
        shutil.which(each, path=path) for path in (None, SYSTEM_PATH) for each in kind.commands
    ]
    if elsewhere := kind.elsewhere:
        folder = os.environ.get(elsewhere.variable, os.path.expanduser(elsewhere.folder))
        with suppress(OSError):
            places += sorted(map(str, Path(folder).glob(elsewhere.pattern)), reverse=True)
    return [os.path.abspath(place) for place in places if place]


def locate(name: str, path: str) -> Install:
    locator, real = RUNTIMES[name].locator, os.path.realpath(path)
    if locator is None:  # a compiler or a shell may act on the name that it was called by
        return _install(path, [])
    if locator.only_scripts and os.path.basename(real) == name and not _is_script(real):
        return _install(real, [])
    said = _ask(path, locator.arguments)
    with suppress(ValueError, TypeError):
        program, *prefixes = locator.read(said)
        if os.path.isfile(program):
            return _install(program, prefixes)
    raise Unusable(f"it answers {shorten(said, 60)!r}")


def _is_script(path: str) -> bool:
    with suppress(OSError), open(path, "rb") as file:
        return file.read(2) == b"#!"
    return False


def _ask(path: str, arguments: tuple[str, ...]) -> str:
    try:
        done = run_on_host(path, *arguments)
    except OSError as error:
        raise Unusable(error.strerror) from None
    except subprocess.TimeoutExpired:
        raise Unusable(f"it gave no answer in {ASKING_SECONDS} s") from None
    said = os.fsdecode(done.stdout.strip() or done.stderr.strip())
    if done.returncode != 0:
        cause = one_line(shorten(" ".join(said.split()), 100))
        raise Unusable(cause or f"it ends with status {done.returncode}")
    return said


def _install(path: str, prefixes: list[str]) -> Install:
    hops = [path]
    while os.path.islink(hops[-1]) and len(hops) < 20:
        target = os.path.join(os.path.dirname(hops[-1]), os.readlink(hops[-1]))
        hops.append(os.path.normpath(target))
    wanted = {folder for hop in hops for folder in _folders_of(hop)}
    wanted.update(folder for prefix in prefixes for folder in _narrowed(Path(prefix)))
    wanted.update([folder.resolve() for folder in wanted])
    folders = sorted(folder for folder in wanted if wanted.isdisjoint(folder.parents))
    return Install(path, tuple(str(folder) for folder in folders if _must_be_shown(folder)))


def _must_be_shown(folder: Path) -> bool:
    return folder.exists() and not _SYSTEM_FOLDER.fullmatch(str(folder))


def _folders_of(program: str) -> list[Path]:
    folder = Path(program).parent
    return _narrowed(folder.parent) if folder.name == "bin" else _narrowed(Path(program))


def _narrowed(prefix: Path) -> list[Path]:
    """What bots may see of a prefix. One like ~/.local holds private things too."""
    if _SYSTEM_FOLDER.fullmatch(str(prefix)):
        return []
    home = Path(os.path.expanduser("~")).resolve()
    shared = prefix.name == ".local" or prefix.parent in (Path("/"), Path("/home"), Path("/Users"))
    if prefix.is_dir() and (shared or home.is_relative_to(prefix.resolve())):
        return [
            prefix / part for part in ("bin", "lib", "lib64", "libexec", "include", "pyvenv.cfg")
        ]
    return [prefix]
