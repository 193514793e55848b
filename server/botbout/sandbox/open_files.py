"""Keeps a few files of /proc open from one reading to the next, since opening costs the most."""

import os

MOST_KEPT_OPEN = 18  # by this whole process, since a table may have a hundred seats
_READ_BYTES = 8192
_kept: set[int] = set()


class OpenFiles:
    """A descriptor stays with its process, and a pid may pass to another. So a file stays open
    only while every reading uses it, and none does after a process is found to be gone.
    """

    def __init__(self) -> None:
        self._used: dict[str, int] = {}  # in this reading
        self._unused: dict[str, int] = {}

    def read(self, path: str) -> bytes:
        if (descriptor := self._unused.pop(path, None)) is None:
            if path in self._used or len(_kept) >= MOST_KEPT_OPEN:
                return read_once(path)
            _kept.add(descriptor := os.open(path, os.O_RDONLY))
        self._used[path] = descriptor
        try:
            return os.pread(descriptor, _READ_BYTES, 0)
        except OSError:
            self.close()
            raise

    def end_reading(self) -> None:
        while self._unused:
            _kept.remove(descriptor := self._unused.popitem()[1])
            os.close(descriptor)
        self._used, self._unused = {}, self._used

    def close(self) -> None:
        self._unused |= self._used
        self._used = {}
        self.end_reading()


def read_once(path: str) -> bytes:
    descriptor = os.open(path, os.O_RDONLY)
    try:
        return os.read(descriptor, _READ_BYTES)
    finally:
        os.close(descriptor)
