"""How much memory a process holds, by /proc."""

import os
import re
from contextlib import suppress
from typing import NamedTuple

from botbout.sandbox.open_files import read_once

_LONGEST_MAPS = 4 * 1024 * 1024  # some 5,000 regions, since a bot decides how many it has
_NAMELESS_REGION = re.compile(
    rb"(?: \(deleted\)| \[anon_shmem:.*)\n(?:.*\n)*?Rss: +(?P<Rss>\d+).*\nPss: +(?P<Pss>\d+)"
)


class _Measure(NamedTuple):
    file: str  # of a thread, in /proc
    private: bytes  # its line for private memory
    shared: bytes
    in_region: str  # the name of the same measure in `smaps`


_WHOLE = _Measure("status", b"RssAnon:", b"RssShmem:", "Rss")
_SHARE = _Measure("smaps_rollup", b"Pss_Anon:", b"Pss_Shmem:", "Pss")


class Census:
    """One count. A file's pages are left out, but Linux takes a tmpfs's for shared memory.

    A `careful` count tells those apart, which is slow, until it has read _LONGEST_MAPS in all.
    """

    def __init__(self, *, careful: bool) -> None:
        self._room = _LONGEST_MAPS if careful else 0
        self._nameless: dict[str, list[re.Match[bytes]]] = {}  # by thread

    def whole_bytes(self, pid: int) -> int:
        """A page that it shares with other processes counts in full."""
        return self._held_bytes(pid, _WHOLE)

    def share_bytes(self, pid: int) -> int:
        """Such a page is divided among them. It is 0 if the process has closed that to us."""
        return self._held_bytes(pid, _SHARE)

    def _held_bytes(self, pid: int, measure: _Measure) -> int:
        with suppress(OSError):
            # Each thread is asked, since a first thread that has ended reports nothing.
            for thread in os.listdir(f"/proc/{pid}/task"):
                with suppress(OSError):
                    folder = f"/proc/{pid}/task/{thread}"
                    lines = read_once(f"{folder}/{measure.file}").split(b"\n")
                    private, shared = _kib(lines, measure.private), _kib(lines, measure.shared)
                    if shared and (regions := self._nameless_regions(folder)) is not None:
                        # Each figure was rounded down.
                        shared = min(
                            shared, sum(int(each[measure.in_region]) + 1 for each in regions)
                        )
                    if private or shared:
                        return 1024 * (private + shared)
        return 0

    def _nameless_regions(self, folder: str) -> list[re.Match[bytes]] | None:
        """None if its map is hidden, or there is no room left to read it."""
        if self._room and folder not in self._nameless:
            with suppress(OSError), open(f"{folder}/smaps", "rb") as file:
                regions = file.read(self._room)
                self._room -= len(regions)
                if regions and self._room:
                    self._nameless[folder] = list(_NAMELESS_REGION.finditer(regions))
        return self._nameless.get(folder)


def _kib(lines: list[bytes], key: bytes) -> int:
    return sum(int(line.split()[1]) for line in lines if line.startswith(key))
