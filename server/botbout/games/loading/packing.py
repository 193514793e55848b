"""Which files make up a game, the hash that names them, and the zip in which they are stored."""

import hashlib
import io
import json
import os
import re
import zipfile
import zlib
from collections.abc import Iterator, Mapping
from pathlib import Path, PureWindowsPath

from botbout.errors import HostError, InputError
from botbout.support.clutter import TOOL_SIGNS, is_clutter
from botbout.support.files import DATABASE_FILE, HASHES_FILE, name_as_text

MAIN, MANIFEST = "game.py", "game.toml"
MOST_MB, MOST_FILES = 200, 20_000

_LEFT_OUT = re.compile(r"\..*|~\$.*|.*~|#.*#|.*\.(pyc|egg-info)|node_modules")
# With PostgreSQL, a folder of results has no database file.
_SIGNS = (*TOOL_SIGNS, DATABASE_FILE, HASHES_FILE, "tournaments.html", "grades.csv")

GameFiles = Mapping[str, bytes]
"""Contents by relative path. A lone file is stored as MAIN, so that its name does not count."""


def own_files(folder: Path) -> Iterator[Path]:
    """All but dot files, what tools made, results and a site's data. No link is followed."""
    for path in sorted(folder.iterdir()):
        if is_clutter(path.name) or _LEFT_OUT.fullmatch(path.name):
            continue
        if any(os.path.exists(path / sign) for sign in _SIGNS):
            continue
        if path.is_dir() and not path.is_symlink():
            yield from own_files(path)
        else:
            yield path


def is_private(name: str) -> bool:
    """Whether this path within a game is in a folder `private`, which entrants must not see."""
    return "private" in name.lower().split("/")[:-1]


def read_game(place: Path) -> GameFiles:
    """The files of the game in this file or folder. Its size is checked before any is read."""
    if place.name == MANIFEST:
        raise InputError(f"A game with a {MANIFEST} is a folder. Give that: --game {place.parent}")
    try:
        paths = _listed(place) if place.is_dir() else {MAIN: place}
        if sum(path.stat().st_size for path in paths.values()) > MOST_MB * 2**20:
            raise _too_large(place, f"{MOST_MB} MiB")
        return {name: path.read_bytes() for name, path in paths.items()}
    except FileNotFoundError:
        raise InputError(f"There is no game file or folder {place}. Check the path.") from None
    except OSError as error:
        raise InputError(f"Can't read {error.filename}: {error.strerror}.") from None


def digest_of(files: GameFiles) -> str:
    """Of the names and contents, and not of the zip, whose bytes differ between machines."""
    hashes = {name: hashlib.sha256(data).hexdigest() for name, data in files.items()}
    return hashlib.sha256(json.dumps(hashes, sort_keys=True).encode()).hexdigest()


def zipped(files: GameFiles) -> bytes:
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in sorted(files.items()):
            archive.writestr(name, data)
    return packed.getvalue()


def unzipped(data: bytes, digest: str) -> GameFiles:
    """A stored game's files, if they are the very ones that `digest` names."""
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            listed = archive.infolist() if _is_ours(archive.infolist()) else []
            files = {each.filename: archive.open(each).read(each.file_size) for each in listed}
    except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError):
        files = {}
    if digest_of(files) != digest:
        raise HostError(f"The stored game {digest[:12]} is damaged: it does not match its hash.")
    return files


def _is_ours(listed: list[zipfile.ZipInfo]) -> bool:
    """Whether `zipped` could have made it. A stranger's game is unpacked without being trusted."""
    paths = (PureWindowsPath(each.filename) for each in listed)  # it splits at both slashes
    return (
        len(listed) <= MOST_FILES
        and sum(each.file_size for each in listed) <= MOST_MB * 2**20
        and all(each.compress_type == zipfile.ZIP_DEFLATED for each in listed)
        and not any(
            path.root or (path.drive and os.name == "nt") or ".." in path.parts for path in paths
        )
    )


def changed_files(now: GameFiles, then: GameFiles) -> list[str]:
    """The names of those that were edited, added or removed."""
    return sorted(name for name in {*now, *then} if now.get(name) != then.get(name))


def _listed(folder: Path) -> dict[str, Path]:
    if not ((folder / MAIN).is_file() or (folder / MANIFEST).is_file()):
        raise InputError(
            f"The folder {folder} has no {MAIN}. Give the game's main file that name, or write a "
            f"{MANIFEST} if the game is a program."
        )
    if (folder / DATABASE_FILE).exists():
        raise InputError(
            f"The game's folder {folder} is also a folder of results. Give the game one of its own."
        )
    paths: dict[str, Path] = {}
    for path in own_files(folder):
        # A link could bring a secret into a kit, from private/ or from anywhere else.
        if path.is_symlink() or not path.is_file():
            raise InputError(
                f"{path} is a link or a special file, and a game holds plain files only. "
                "Put a copy in its place, or move it out of the game's folder."
            )
        if len(paths) == MOST_FILES:
            raise _too_large(folder, f"{MOST_FILES:,} files")
        paths[name_as_text(path.relative_to(folder).as_posix())] = path
    return paths


def _too_large(place: Path, limit: str) -> InputError:
    return InputError(f"The game {place} has more than {limit}. Move out what it does not need.")
