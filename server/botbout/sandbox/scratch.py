"""Watches the limits on a program's scratch folder that the kernel does not hold for us."""

import errno
import os
import stat
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, suppress
from pathlib import Path
from time import monotonic_ns, thread_time_ns
from typing import Literal

from botbout.sandbox.workspace import remove_tree

_BLOCK_BYTES = 512
_NEXT_TO_NOTHING = 1024 * 1024
_LEAST_ROOM = 64 * 1024 * 1024  # a build may use more, but a machine need not have it
_REST_AFTER_A_COUNT = 4  # times its CPU. By wall time, a busy host would give a bot seconds
_OUR_OWN_TROUBLE = (errno.EMFILE, errno.ENFILE, errno.ENOMEM, errno.EIO)
_SIGNS_OF_A_FULL_DISK = ("No space left", "ENOSPC", "quota exceeded")

ScratchExcess = Literal["scratch", "files", "closed"]


class Scratch:
    """The folder that is a program's $TMPDIR."""

    def find(self, processes: Iterable[int]) -> None:
        """Is called while the program waits at its gate."""

    def excess(self, processes: Iterable[int]) -> ScratchExcess | None:
        """The limit that it has passed, if any."""
        return None

    def was_denied(self, log: str) -> bool:
        """Whether the machine had less room for it than it was promised, and that shows."""
        return False

    def empty(self) -> None:
        """Makes room for the bots that play on."""


class OwnMount(Scratch):
    """A tmpfs at /tmp in the sandbox. Its size is limited, but bubblewrap can't limit its files."""

    def __init__(self, most_files: int, stack: ExitStack) -> None:
        self._most_files, self._stack = most_files, stack
        self._mount: int | None = None

    def find(self, processes: Iterable[int]) -> None:
        if self._mount is None:
            _monitor, init, *_ = processes  # bubblewrap's two; only the second is inside
            self.hold(os.open(f"/proc/{init}/root/tmp", os.O_PATH))

    def hold(self, mount: int) -> None:
        self._mount = mount
        self._stack.callback(os.close, mount)

    def excess(self, processes: Iterable[int]) -> ScratchExcess | None:
        if self._mount is None:
            return None
        mount = os.fstatvfs(self._mount)
        return "files" if mount.f_files - mount.f_ffree - 1 > self._most_files else None


class HostFolder(Scratch):
    """A folder on a disk that other bots share."""

    def __init__(self, folder: str, most_bytes: int, most_files: int) -> None:
        self._folder, self._most_bytes, self._most_files = folder, most_bytes, most_files
        self._count_due = 0
        self._least_free = self._least_room = _LEAST_ROOM  # room is what is free or is its own
        self._disk = os.statvfs(folder)

    def excess(self, processes: Iterable[int]) -> ScratchExcess | None:
        # If the disk's totals have not changed, nothing needs counting. Some have none for files.
        if monotonic_ns() < self._count_due or (
            self._disk.f_files and os.statvfs(self._folder) == self._disk
        ):
            return None
        began = thread_time_ns()
        found = self._count(processes)
        self._count_due = monotonic_ns() + _REST_AFTER_A_COUNT * (thread_time_ns() - began)
        return found

    def was_denied(self, log: str) -> bool:
        if self._count(()):
            return False
        # A bot can fake the words, but not the lack of room.
        says_so = any(sign in log for sign in _SIGNS_OF_A_FULL_DISK)
        return self._least_room < _LEAST_ROOM and (says_so or self._least_free < _NEXT_TO_NOTHING)

    def empty(self) -> None:
        remove_tree(Path(self._folder))
        os.mkdir(self._folder, 0o700)

    def _count(self, processes: Iterable[int]) -> ScratchExcess | None:
        disk = self._disk = os.statvfs(self._folder)
        sizes: dict[int, int] = {}
        try:
            for count, file in enumerate(self._files(processes), 1):
                if count > self._most_files:
                    return "files"
                sizes[file.st_ino] = 0 if stat.S_ISDIR(file.st_mode) else file.st_blocks
        except OSError as error:
            if error.errno in _OUR_OWN_TROUBLE:
                raise
            return "closed"  # or too deep, or swapped for a link: it could hide any amount
        used = _BLOCK_BYTES * sum(sizes.values())
        free = 0 if disk.f_files and not disk.f_favail else disk.f_bavail * disk.f_frsize
        # The least, since whoever filled the disk may be gone by the time that this bot fails.
        self._least_free = min(self._least_free, free)
        self._least_room = min(self._least_room, free + used)
        return "scratch" if used > self._most_bytes + _NEXT_TO_NOTHING else None

    def _files(self, processes: Iterable[int]) -> Iterator[os.stat_result]:
        folders = [self._folder]
        while folders:
            with (
                suppress(FileNotFoundError, NotADirectoryError),
                os.scandir(folders.pop()) as entries,
            ):
                for entry in entries:
                    with suppress(FileNotFoundError, NotADirectoryError):
                        file = entry.stat(follow_symlinks=False)
                        if stat.S_ISDIR(file.st_mode):
                            folders.append(entry.path)
                        yield file
        for pid in processes:
            yield from _deleted_but_open(pid)


def _deleted_but_open(pid: int) -> Iterator[os.stat_result]:
    with suppress(OSError), os.scandir(f"/proc/{pid}/fd") as entries:
        for entry in entries:
            with suppress(OSError):
                if stat.S_ISREG((file := entry.stat()).st_mode) and not file.st_nlink:
                    yield file
