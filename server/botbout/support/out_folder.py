"""The one rule for files in `--out`: botbout destroys none that it can't write again.

It replaces or deletes a file only if that is still as botbout wrote it. Any other file that is in
its way moves to `kept/`.
"""

import hashlib
import os
import shutil
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from dataclasses import dataclass, field, replace
from datetime import datetime
from functools import cached_property
from itertools import count
from pathlib import Path
from typing import BinaryIO, Self, TextIO

import msgspec

from botbout.errors import HostError
from botbout.support.files import DATABASE_FILE, DRAFTS, HASHES_FILE, replacing, replacing_bytes
from botbout.support.locks import turn_at
from botbout.support.notices import notify
from botbout.support.text import listed_few, one_line

_IGNORED_HEADING = "# botbout: all that it writes here but index.html and public/"
# By name, because --out may be a folder that holds the user's own work too.
_IGNORED = (
    *(f"{DATABASE_FILE}*", ".botbout-*", "private/", "kept/", "sources/", "feedback/"),
    *("standings.csv", "matches.csv", "rejected.csv", "grades.csv", "gradebook.csv"),
    *("feedback-for-*.zip", "teacher.html", "tournament-[0-9]*/", "tournaments.html"),
)


def have_git_ignore_results(out: Path) -> None:
    """Adds those of botbout's names that the folder's .gitignore lacks. Whatever it says stays."""
    path = out / ".gitignore"
    lines = [line.encode() for line in (_IGNORED_HEADING, *(f"/{name}" for name in _IGNORED))]
    with _naming_failures(out):
        said = path.read_bytes() if path.exists() else b""
        known = {line.strip().removeprefix(b"!") for line in said.splitlines()}
        if new := [line for line in lines if line not in known]:
            with path.open("ab") as file:
                file.write(b"\n" * bool(said) + b"\n".join(new) + b"\n")


@dataclass
class _Turn:
    """One process's turn at `--out`."""

    out: Path
    hashes: dict[str, str]  # of the files as botbout wrote them
    written: set[Path] = field(default_factory=set)
    kept: list[str] = field(default_factory=list)

    def key(self, path: Path) -> str:
        return os.fsencode(path.relative_to(self.out).as_posix()).decode(errors="backslashreplace")

    def is_as_written(self, path: Path) -> bool:
        return self.hashes.get(self.key(path), "") == _hash_of(path)

    def keep(self, path: Path) -> None:
        place = self.keeping / path.relative_to(self.out)
        place.parent.mkdir(parents=True, exist_ok=True)
        shutil.move(path, place)
        self.hashes.pop(self.key(path), None)
        self.kept.append(self.key(path))

    @cached_property
    def keeping(self) -> Path:
        places = (self.out / "kept" / f"{datetime.now():%Y-%m-%d}-{n}" for n in count(1))
        return next(place for place in places if not os.path.lexists(place))


@dataclass(frozen=True)
class Folder:
    """`--out` or a folder in it, while it is this process's turn to write there."""

    path: Path
    _turn: _Turn

    def __truediv__(self, name: str) -> Self:
        return replace(self, path=self.path / name)

    def writing(self, name: str) -> AbstractContextManager[TextIO]:
        return replacing(self._new(name), self._make_way)

    def writing_bytes(self, name: str) -> AbstractContextManager[BinaryIO]:
        return replacing_bytes(self._new(name), self._make_way)

    def is_edited(self, name: str) -> bool:
        """Whether botbout wrote this file, and someone has changed it since."""
        path, turn = self.path / name, self._turn
        return turn.key(path) in turn.hashes and path.exists() and not turn.is_as_written(path)

    def keep(self, *patterns: str) -> None:
        """Moves these to `kept/`, whoever wrote them."""
        for path in self._older(patterns):
            self._turn.keep(path)

    def remove_older(self, *patterns: str) -> None:
        """Clears these away, but for the files of this turn and the folders that hold them."""
        turn = self._turn
        for draft in list(self.path.glob(DRAFTS)):  # a killed run left them
            draft.unlink()
        for path in reversed(self._older(patterns)):
            if path.is_dir() and not path.is_symlink():
                with suppress(OSError):
                    path.rmdir()
            elif turn.is_as_written(path):
                path.unlink()
                del turn.hashes[turn.key(path)]
            else:
                turn.keep(path)

    def _older(self, patterns: tuple[str, ...]) -> list[Path]:
        found = {path for pattern in patterns for path in self.path.glob(pattern)}
        return sorted(found - self._turn.written)

    def _new(self, name: str) -> Path:
        (path := self.path / name).parent.mkdir(parents=True, exist_ok=True)
        return path

    def _make_way(self, path: Path, draft: Path) -> None:
        turn, new = self._turn, _hash_of(draft)
        assert new
        if os.path.lexists(path) and not turn.is_as_written(path) and _hash_of(path) != new:
            turn.keep(path)
        turn.hashes[turn.key(path)] = new
        turn.written.add(path)


@contextmanager
def taking_turns(out: Path) -> Iterator[Folder]:
    """The folder `--out`, once no other process is writing in it."""
    with _naming_failures(out), turn_at(out):
        have_git_ignore_results(out)
        turn = _Turn(out, {})
        with suppress(FileNotFoundError, msgspec.DecodeError):  # then every file is kept
            turn.hashes = msgspec.json.decode((out / HASHES_FILE).read_bytes(), type=dict[str, str])
        try:
            yield Folder(out, turn)
        finally:
            if turn.kept:
                names = listed_few(sorted(turn.kept, key=lambda name: name.count("/")), 5)
                notify(one_line(f"Moved {names} to {turn.keeping}, so that nothing is lost."))
            with replacing_bytes(out / HASHES_FILE) as file:
                file.write(msgspec.json.encode(turn.hashes))


@contextmanager
def _naming_failures(out: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise HostError(f"Can't write {error.filename or out}: {error.strerror}.") from error


def _hash_of(path: Path) -> str | None:
    """None for anything but a plain file."""
    if path.is_symlink() or not path.is_file():
        return None
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()[:32]
