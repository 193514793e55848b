"""The copies that games run from. They lie in a temporary folder, which ends with this process."""

import atexit
import os
import shutil
import threading
from contextlib import ExitStack
from functools import cache, partial
from pathlib import Path

from botbout.errors import HostError
from botbout.games.loading.packing import MAIN, MANIFEST, GameFiles, digest_of, unzipped, zipped
from botbout.model.records import GameRef
from botbout.support.files import as_utf8
from botbout.support.temporary import locked_folder

_ARCHIVE = "game.zip"

_homes: dict[str, Path] = {}  # by digest. Each has the zip, and the folder `files`
_one_thread = threading.Lock()


def add_copy(place: str, files: GameFiles, archive: bytes | None = None) -> GameRef:
    """Unpacks the game that came from `place`, unless it is here already."""
    game = GameRef(place, digest_of(files))
    with _one_thread:
        if not has_copy(game):
            try:
                home = _workspace() / game.digest
                for name, data in files.items():
                    (path := home / "files" / as_utf8(name)).parent.mkdir(0o700, True, True)
                    path.write_bytes(data)
                    path.chmod(0o700)  # a game may run a program of its own
                (home / _ARCHIVE).write_bytes(archive or zipped(files))
            except OSError as error:
                raise HostError(f"Can't unpack the game: {error}. Check TMPDIR.") from error
            _homes[game.digest] = home
    return game


def add_stored_copy(game: GameRef, archive: bytes) -> None:
    add_copy(game.place, unzipped(archive, game.digest), archive)


def has_copy(game: GameRef) -> bool:
    return game.digest in _homes


def home_of(game: GameRef) -> Path:
    return _homes[game.digest]


def share_copy(game: GameRef, home: Path) -> None:
    """For a worker process, which uses the copy that its parent has unpacked."""
    _homes[game.digest] = home


def folder_of(game: GameRef) -> Path:
    return home_of(game) / "files"


def main_file_of(game: GameRef) -> Path:
    return folder_of(game) / MAIN


def is_program(game: GameRef) -> bool:
    """Then none of its code is imported, not even a game.py."""
    return has_copy(game) and (folder_of(game) / MANIFEST).is_file()


def archive_of(game: GameRef) -> bytes:
    return (home_of(game) / _ARCHIVE).read_bytes()


def files_of(game: GameRef) -> GameFiles:
    return unzipped(archive_of(game), game.digest)


def without_copys_folder(message: str) -> str:
    """With each path in a copy written from the game's folder, as its author knows it."""
    for home in list(_homes.values()):
        message = message.replace(f"{home / 'files'}{os.sep}", "")
    return message


def hidden_from_bots(game: GameRef) -> list[Path]:
    return [_workspace(), Path(game.place, "private")] if game.digest else []


@cache
def _workspace() -> Path:
    atexit.register((stack := ExitStack()).close)
    remove = partial(shutil.rmtree, ignore_errors=True)
    # Named as a workspace, so that a run of a built-in game also clears it away after a kill.
    return stack.enter_context(locked_folder("botbout-workspace-games-", remove))
