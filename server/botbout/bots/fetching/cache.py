"""The cache of packages. Each file is kept once, by its hash, and bots get hard links to it."""

import hashlib
import io
import os
import platform
import posixpath
import shutil
import stat
import tempfile
import time
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

import msgspec
from msgspec import Struct

from botbout.bots.ecosystem import Kept, Tree, Unavailable
from botbout.bots.packing.files import MIB
from botbout.model.packages import Lock
from botbout.support.files import cache_folder, replacing_bytes

_CACHE_BYTES = 20 * 1024 * MIB
_TRIM_AFTER_BYTES = 1024 * MIB
_LONGEST_PATH = 1000
_IN_USE_SECONDS = 3600  # a file that no entry lists may be part of a fetch that is under way


class CacheEntry(Struct):
    """One entry of the cache."""

    tree: Tree
    lock: Lock | None = None
    until: float | None = None


def key_of(*parts: object) -> str:
    system = (platform.machine(), platform.libc_ver())  # machines may share a home folder
    return hashlib.sha256(msgspec.json.encode([system, parts])).hexdigest()


class Cache:
    """Several processes may use it at once, and anyone may delete it between runs."""

    def __init__(self) -> None:
        self._entries = cache_folder("packages") / "entries"
        self._files = cache_folder("packages") / "files"
        self._copies: dict[str, Path] = {}  # where the cache is on another disk than the workspace
        self._added = _TRIM_AFTER_BYTES

    def path_of(self, file: Kept) -> Path:
        return self._files / file.digest

    def get(self, key: str) -> CacheEntry | None:
        with suppress(OSError, msgspec.DecodeError):
            found = msgspec.json.decode((self._entries / key).read_bytes(), type=CacheEntry)
            files = (each for each in found.tree.values() if not each.link)
            is_whole = all(self.path_of(each).stat().st_size == each.size for each in files)
            if is_whole and (found.until is None or time.time() < found.until):
                os.utime(self._entries / key)  # for `_trim`
                return found
        return None

    def put(self, key: str, entry: CacheEntry) -> None:
        self._make_folders()
        with replacing_bytes(self._entries / key) as file:
            file.write(msgspec.json.encode(entry))
        if self._added >= _TRIM_AFTER_BYTES:
            self._added = 0
            with suppress(OSError):  # another process is trimming it
                self._trim()

    def take_in(self, folder: Path, most_bytes: int, too_large: Unavailable) -> Tree:
        """What a sandbox has left there. It follows no link, and keeps those that stay inside."""
        found = dict(_contents(folder))
        if sum(each.st_size for each in found.values()) > most_bytes:
            raise too_large
        tree = {}
        for name, status in sorted(found.items()):
            if stat.S_ISREG(status.st_mode):
                with (folder / name).open("rb") as file:
                    tree[name] = self.keep(file)
            elif stat.S_ISLNK(status.st_mode):
                target = os.path.relpath(os.path.realpath(folder / name), folder)
                if target in found:
                    tree[name] = Kept(
                        "", 0, os.path.relpath(target, posixpath.dirname(name) or ".")
                    )
        return tree

    def lay_out(self, tree: Tree, folder: Path) -> None:
        folders = {each for name in tree for each in Path(name).parents} | {Path()}
        for each in sorted(folders):
            (folder / each).mkdir(exist_ok=True)
            (folder / each).chmod(0o755)
        for name, file in tree.items():
            if file.link:
                os.symlink(file.link, folder / name)
                continue
            try:
                os.link(self._copies.get(file.digest) or self.path_of(file), folder / name)
            except OSError:
                # Only ever into a new file: one that is there may be a link to another bot's.
                with self.path_of(file).open("rb") as source, (folder / name).open("xb") as copy:
                    shutil.copyfileobj(source, copy)
                (folder / name).chmod(0o755)
                self._copies[file.digest] = folder / name

    def _make_folders(self) -> None:
        self._files.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        self._files.mkdir(exist_ok=True)
        self._entries.mkdir(exist_ok=True)

    def keep(self, file: io.BufferedReader | io.BytesIO) -> Kept:
        kept = Kept(hashlib.file_digest(file, "sha256").hexdigest(), file.seek(0, os.SEEK_END))
        target = self.path_of(kept)
        if not target.exists() or target.stat().st_size != kept.size:
            self._make_folders()
            file.seek(0)
            with tempfile.NamedTemporaryFile(dir=self._files, delete=False) as copy:
                shutil.copyfileobj(file, copy)
            os.replace(copy.name, target)
            self._added += kept.size
        target.chmod(0o755)  # which also renews its ctime, for `_trim`
        return kept

    def _trim(self) -> None:
        """Keeps the entries that were used last, as many as fit."""
        wanted: dict[str, int] = {}
        size = 0
        for entry in sorted(self._entries.iterdir(), key=os.path.getmtime, reverse=True):
            if size > _CACHE_BYTES:
                entry.unlink()
                continue
            with suppress(msgspec.DecodeError):
                tree = msgspec.json.decode(entry.read_bytes(), type=CacheEntry).tree
                new = {
                    each.digest: each.size for each in tree.values() if each.digest not in wanted
                }
                wanted |= new
                size += sum(new.values())
        for file in self._files.iterdir():
            if file.name not in wanted and file.stat().st_ctime < time.time() - _IN_USE_SECONDS:
                file.unlink()


def _contents(folder: Path) -> Iterator[tuple[str, os.stat_result]]:
    if not stat.S_ISDIR(folder.lstat().st_mode):
        return
    for place, folders, files in os.walk(folder):
        for path in (os.path.join(place, name) for name in (*folders, *files)):
            name = os.path.relpath(path, folder)
            if name.isprintable() and len(os.fsencode(name)) <= _LONGEST_PATH:
                yield name, os.lstat(path)
