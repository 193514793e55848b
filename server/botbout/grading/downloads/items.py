"""The files and folders of a download, alike whether it is zipped or not. Nothing is read early."""

import io
import os
import stat
import zipfile
from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from pathlib import Path

from botbout.bots.errors import BotError
from botbout.bots.packing.archives import rejecting_damage, zipped_entries
from botbout.bots.packing.files import (
    MIB,
    Entry,
    folder_entries,
    read_start,
    special_file,
    tidy_name,
)
from botbout.bots.packing.zip_names import zip_names
from botbout.support.files import name_as_text
from botbout.support.text import decode

_LARGEST_INDEX_MIB = 64  # some 400,000 files
_LARGEST_TEXT = MIB


class Item(ABC):
    """A file or a folder."""

    name: str
    is_folder: bool

    @abstractmethod
    def children(self) -> list["Item"]:
        """What a folder holds, by name."""

    @abstractmethod
    def entries(self) -> Iterator[Entry]:
        """All the files in a folder, by their paths in it. A file is its own one entry."""

    @property
    def zipped_bytes(self) -> int:
        """What it would take to unpack it."""
        return 0

    def text(self, largest: int = _LARGEST_TEXT) -> str:
        """That of a small file that can be read, or else nothing."""
        with suppress(BotError, OSError):
            for entry in () if self.is_folder else self.entries():
                return decode(entry.read()) if entry.size <= largest else ""
        return ""


class _OnDisk(Item):
    def __init__(self, path: Path) -> None:
        self._path = path
        self.name, self.is_folder = tidy_name(name_as_text(path.name)), os.path.isdir(path)

    def children(self) -> list[Item]:
        with suppress(OSError):  # `entries` gives the cause
            return list(map(_OnDisk, sorted(self._path.iterdir())))
        return []

    def entries(self) -> Iterator[Entry]:
        if self.is_folder:
            yield from folder_entries(self._path)
        elif stat.S_ISREG((status := self._path.stat()).st_mode):
            yield Entry(self.name, status.st_size, partial(read_start, self._path, status.st_size))
        else:
            raise special_file(self.name)


_Member = tuple[zipfile.ZipInfo, str]  # with its path from the item on


class _Zipped(Item):
    def __init__(self, archive: zipfile.ZipFile, name: str, members: list[_Member]) -> None:
        self._archive, self._members = archive, members
        self.name = tidy_name(name)
        self.is_folder = any(path or info.is_dir() for info, path in members)

    def children(self) -> list[Item]:
        inside = defaultdict(list)
        for info, path in self._members:
            name, _, rest = path.replace("\\", "/").lstrip("/").removeprefix("./").partition("/")
            if name:
                inside[name].append((info, rest))
        return [_Zipped(self._archive, name, inside[name]) for name in sorted(inside)]

    def entries(self) -> Iterator[Entry]:
        if not self.is_folder:
            return zipped_entries(self._archive, [(self._members[-1][0], self.name)])
        return zipped_entries(self._archive, (member for member in self._members if member[1]))

    @property
    def zipped_bytes(self) -> int:
        return sum(info.file_size for info, _ in self._members)


class _BoundedFile(io.BufferedReader):
    """zipfile reads an index in one go, however large the zip says that it is."""

    is_bounded = True

    def read(self, size: int | None = -1) -> bytes:
        if self.is_bounded and (size or 0) > _LARGEST_INDEX_MIB * MIB:
            raise BotError(
                f"Its list of files alone is over {_LARGEST_INDEX_MIB} MiB. Unpack it, and give "
                "the folder."
            )
        return super().read(size)

    def __del__(self) -> None:
        self.close()  # students are read one by one, for as long as anything holds one


def open_item(path: Path) -> Item:
    """A folder, or a zip as the folder that it holds. Raises BotError if the zip is unusable."""
    if os.path.isdir(path):
        return _OnDisk(path.resolve())
    with rejecting_damage():
        archive = zipfile.ZipFile(file := _BoundedFile(io.FileIO(path)))
        file.is_bounded = False
        members = list(zip(archive.infolist(), zip_names(archive), strict=True))
    return _Zipped(archive, name_as_text(path.stem), members)
