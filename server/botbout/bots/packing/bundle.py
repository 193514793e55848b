"""Finds bots, names them, and packs each into the one form that is stored and sent."""

import hashlib
import os
import re
import stat
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from msgspec import Struct

from botbout.bots.dialects import RUNNER_FILE
from botbout.bots.errors import BotError, rejecting
from botbout.bots.packing.archives import archive_entries, is_archive, write_zip
from botbout.bots.packing.files import (
    USUAL_ROOM,
    Entry,
    Files,
    Room,
    folder_entries,
    gather,
    quoted,
    read_start,
    safe_path,
    special_file,
    tidy_name,
    without_clutter,
    without_wrapping_folders,
)
from botbout.bots.packing.git_lfs import refuse_lfs_pointer
from botbout.bots.packing.leftovers import without_leftovers
from botbout.bots.packing.node_modules import with_needed_packages
from botbout.bots.packing.notebooks import without_saved_output
from botbout.errors import InputError
from botbout.model.environments import EntryPoint
from botbout.model.packages import PackageChoice
from botbout.model.problems import Problem
from botbout.support.clutter import TOOL_SIGNS, is_clutter
from botbout.support.files import name_as_text

if TYPE_CHECKING:
    from botbout.bots.packing.manifest import Manifest

ARCHIVE_SUFFIX = re.compile(r"\.(zip|tar\.gz|tgz|tar)$", re.IGNORECASE)
_SOURCE = re.compile(r"\.(py|ipynb|c|cpp|rs)$|^(src|bot\.toml|CMakeLists\.txt)$", re.IGNORECASE)
# Any other stray file is rejected, not passed over: it may be a bot that was saved wrongly.
_NOT_A_BOT = re.compile(
    r"\..*|~\$.*|.*~|#.*#|.*\.(md|pyc|bak|orig|swp)"
    r"|(read_?me|licen[cs]e|copying|changelog)((\W.*)?\.(txt|rst|pdf|html|docx?))?"
    r"|__init__\.py|node_modules|package(-lock)?\.json|requirements\.txt|makefile"
    rf"|(tournament|pyproject)\.toml|{RUNNER_FILE}",
    re.IGNORECASE,
)


Amend = Callable[[Files], Files]
"""Changes a bot's files before they are zipped, which for a large one takes seconds."""


class Bundle(Struct, frozen=True):
    """A bot in the one form that is stored and sent."""

    name: str
    data: bytes  # a zip of the bot's files
    digest: str  # SHA-256 of data
    mix: dict[str, float] | None = None  # what a newly packed mix plays
    warnings: tuple[str | Problem, ...] = ()  # about what was taken to be the bot
    entry_point: EntryPoint | None = None  # if it was admitted before
    packages: PackageChoice = None


def find_bots(folder: Path) -> list[Path]:
    """The entries of a league's folder that are meant as bots."""
    try:
        return sorted(path for path in folder.iterdir() if _is_meant_as_a_bot(path))
    except OSError as error:
        raise InputError(
            f"Can't read the folder {str(folder)!r}: {error.strerror}. Check the path."
        ) from None


def _is_meant_as_a_bot(path: Path) -> bool:
    return may_name_a_bot(path.name) and not _was_made_by_a_tool(path)


def may_name_a_bot(name: str) -> bool:
    return not (is_clutter(name) or _NOT_A_BOT.fullmatch(name))


def _was_made_by_a_tool(folder: Path) -> bool:
    """Such as the organiser's own venv. An author may have made one around their bot."""
    if not any(os.path.exists(folder / sign) for sign in TOOL_SIGNS):
        return False
    try:
        return not any(_SOURCE.search(name) for name in os.listdir(folder))
    except OSError:
        return False  # so it is rejected, with the cause


def bot_name(path: Path) -> str:
    """The name of the bot at this path, unless its bot.toml gives another."""
    if path.is_dir():
        return tidy_name(
            name_as_text(path.resolve().name if path.name in ("", "..") else path.name)
        )
    return file_stem(name_as_text(path.name))


def file_stem(filename: str) -> str:
    name = tidy_name(filename)
    if ARCHIVE_SUFFIX.search(name):
        return ARCHIVE_SUFFIX.sub("", name) or name
    return Path(name).stem


def distinct_names(names: Sequence[str]) -> list[str]:
    """The names, with a number added to each repeat: rock, rock-2."""
    taken = set(names)
    last_number: dict[str, int] = {}
    distinct = []
    for name in names:
        unique = name
        while name in last_number and unique in taken:
            last_number[name] += 1
            unique = f"{name}-{last_number[name]}"
        last_number.setdefault(name, 1)
        taken.add(unique)
        distinct.append(unique)
    return distinct


@rejecting()
def pack(path: Path, room: Room = USUAL_ROOM, amend: Amend = dict) -> Bundle:
    """The bot in this file, folder or archive."""
    with rejecting_unreadable(path):
        status = path.stat()
        if stat.S_ISDIR(status.st_mode):
            return pack_project(bot_name(path), folder_entries(path), room, amend)
        if not stat.S_ISREG(status.st_mode):
            raise special_file(path.name)
        check_size(path.name, status.st_size, room)
        return pack_upload(name_as_text(path.name), read_start(path, status.st_size), room, amend)


@contextmanager
def rejecting_unreadable(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise BotError(
            f"Can't read {quoted(str(error.filename or path))}: {error.strerror}. "
            "Check the path and its permissions."
        ) from None


@rejecting()
def pack_upload(filename: str, data: bytes, room: Room = USUAL_ROOM, amend: Amend = dict) -> Bundle:
    """The bot in a file or archive of this name. Folders in the name are ignored."""
    filename = filename.replace("\\", "/").rpartition("/")[2]
    check_size(filename, len(data), room)
    if not data:
        raise BotError(f"{quoted(filename)} is empty. Save the bot and hand it in again.")
    refuse_lfs_pointer(filename, data)
    is_jar = filename.lower().endswith(".jar")
    if ARCHIVE_SUFFIX.search(filename) or (is_archive(data) and not is_jar):
        room.check_packed(len(data))
        with archive_entries(data, room) as entries:
            return pack_project(file_stem(filename), entries, room, amend)
    if not safe_path(filename) or is_clutter(filename):
        raise BotError(f"{quoted(filename)} is not the name of a bot. Name it like my_bot.py.")
    # A manifest may be the whole bot, as with `mix`, and then it carries the bot's name.
    path = "bot.toml" if filename.lower().endswith(".toml") else safe_path(filename)
    return pack_files(file_stem(filename), {path: data}, room, amend)


def check_size(filename: str, size: int, room: Room) -> None:
    (room.check_packed if ARCHIVE_SUFFIX.search(filename) else room.check_unpacked)(size)


def pack_project(name: str, entries: Iterable[Entry], room: Room, amend: Amend = dict) -> Bundle:
    """Packages stay whole if they can, since code may load one by a name that it computes."""
    whole = without_leftovers(list(without_clutter(entries)))
    try:
        return pack_files(name, gather(whole, room), room, amend)
    except BotError:
        if len(needed := with_needed_packages(whole)) == len(whole):
            raise
    return pack_files(name, gather(needed, room), room, amend)


def pack_files(name: str, files: Files, room: Room, amend: Amend = dict) -> Bundle:
    if not files:
        raise BotError("It holds no files. Put the bot's source in it.")
    files = amend(without_saved_output(without_wrapping_folders(files)))
    manifest = find_manifest(files)
    data = write_zip(files, room)
    mix = manifest.probabilities() if manifest and manifest.mix is not None else None
    return Bundle((manifest and manifest.name) or name, data, hashlib.sha256(data).hexdigest(), mix)


def is_manifest(path: str) -> bool:
    return path.lower() in ("bot.toml", "bot.toml.txt")  # Notepad adds .txt, and Explorer hides it


def find_manifest(files: Files) -> "Manifest | None":
    path = next(filter(is_manifest, files), None)
    if path is None:
        return None
    from botbout.bots.packing.manifest import read_manifest  # pydantic is slow to import

    return read_manifest(files[path])
