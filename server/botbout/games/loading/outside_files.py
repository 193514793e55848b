"""Refuses a game that uses files which are no part of it, and so would not be stored with it."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache
from pathlib import Path
from typing import Any

from botbout.errors import InputError
from botbout.games.loading.copies import home_of, is_program, main_file_of
from botbout.games.loading.lone_files import looks_beside_itself, modules_beside
from botbout.games.loading.packing import MAIN
from botbout.model.records import GameRef

_SYSTEM = ("/usr", "/etc", "/lib", "/lib64", "/nix", "/proc", "/sys", "/dev", "/System", "/Library")
_CODE = (".py", ".pyc", ".so", ".pyd", ".zip", ".egg")

_opened: ContextVar[list[str] | None] = ContextVar("opened", default=None)


def check_stands_alone(file: Path) -> None:
    """A lone file brings only itself, so one that reaches for a neighbour must become a folder."""
    if modules := modules_beside(file):
        cause = f"imports {modules[0].relative_to(file.parent)}, which lies beside it"
    elif looks_beside_itself(file):
        cause = "uses __file__ to find other files"
    else:
        return
    step = (
        f"Give its folder: --game {file.parent}"
        if file.name == MAIN
        else f"Move it into a folder of its own, as {file.stem}/{MAIN}, with the files that it "
        f"needs. Then give that folder: --game {file.with_suffix('')}"
    )
    raise InputError(f"The game {file} {cause}, and a lone file brings only itself. {step}")


@contextmanager
def refusing_outside_files(game: GameRef) -> Iterator[None]:
    """Raises InputError if the block reads a file of the user's that is not in the game's copy.

    It may not extend `sys.path` either: all editions of the game would share what it finds there.
    """
    if not game.digest or is_program(game):
        yield
        return
    _listen()
    opened: list[str] = []
    token, search_path = _opened.set(opened), list(sys.path)
    try:
        yield
    finally:
        _opened.reset(token)
        if added := [e for e in sys.path if e not in search_path and not _is_librarys(str(e))]:
            sys.path[:] = [each for each in sys.path if each not in added]
            raise InputError(
                f"The game {game.place} adds to sys.path. Put those modules in the game's folder, "
                "and import them from there, as in `import scoring` or `from lib import scoring`."
            )
        if outside := next((each for each in opened if _is_outside(each, game)), None):
            raise InputError(
                f"The game {game.place} reads {outside} from outside its stored copy. A game with "
                f"files is a folder with a {MAIN}, which finds each of them by a path such as "
                f"Path(__file__).parent / {Path(outside).name!r}."
            )


@cache
def _listen() -> None:
    def note(event: str, arguments: tuple[Any, ...]) -> None:
        if event == "open" and (opened := _opened.get()) is not None:
            path, _, flags = arguments
            if not isinstance(path, int) and not flags & (os.O_WRONLY | os.O_CREAT):
                opened.append(os.fsdecode(path))

    sys.addaudithook(note)


def _is_outside(name: str, game: GameRef) -> bool:
    if not os.path.isabs(name) and os.path.isfile(main_file_of(game).parent / name):
        return True  # it looks in the working folder for a file of its own
    path = Path(os.path.abspath(name))
    return os.path.isfile(path) and not (
        path.suffix in _CODE
        or _is_librarys(name)
        or path.is_relative_to(home_of(game))
        or any(map(path.is_relative_to, _loaded_packages()))
    )


def _is_librarys(name: str) -> bool:
    """Libraries use their own files, the system's, and their settings in dot folders."""
    path = Path(os.path.normpath(name))
    return path.is_absolute() and (
        any(map(path.is_relative_to, (sys.prefix, sys.base_prefix, *_SYSTEM)))
        or any(part.startswith(".") for part in path.parts)
    )


def _loaded_packages() -> list[str]:
    paths = (getattr(each, "__dict__", {}).get("__path__") for each in list(sys.modules.values()))
    return [folder for each in paths if isinstance(each, list) for folder in each]
