"""How much memory a process holds, by /proc. A file's pages don't count, wherever the file lies."""

import os
import re
from contextlib import suppress
from typing import NamedTuple

from botbout.sandbox.open_files import read_once

_LONGEST_MAP = 8 * 1024 * 1024  # some 10,000 regions
_NAMELESS_REGION = rb"(?m)(?: \(deleted\)| \[anon_shmem:.*)\n(?:.*\n)*?%b +(\d+)"


class _Measure(NamedTuple):
    file: str
    private: bytes
    shared: bytes  # Linux adds to this the pages of files that lie in a tmpfs
    of_a_region: bytes


_SHARES = _Measure("smaps_rollup", b"Pss_Anon:", b"Pss_Shmem:", b"Pss:")
_WHOLE = _Measure("status", b"RssAnon:", b"RssShmem:", b"Rss:")


def whole_bytes(pid: int) -> int:
    """A page that it shares with other processes counts in full."""
    return _held_bytes(pid, _WHOLE)


def share_bytes(pid: int) -> int:
    """Such a page is divided among them. It is 0 if the process has closed that figure to us."""
    return _held_bytes(pid, _SHARES)


def _held_bytes(pid: int, measure: _Measure) -> int:
    with suppress(OSError):
        for thread in os.listdir(f"/proc/{pid}/task"):  # a first one that has ended reports nothing
            with suppress(OSError):
                folder = f"/proc/{pid}/task/{thread}"
                totals = read_once(f"{folder}/{measure.file}")
                private, shared = _kib(totals, measure.private), _kib(totals, measure.shared)
                if private or shared:
                    return 1024 * (private + (shared and _without_files(shared, folder, measure)))
    return 0


def _kib(totals: bytes, key: bytes) -> int:
    return sum(int(line.split()[1]) for line in totals.split(b"\n") if line.startswith(key))


def _without_files(shared_kib: int, folder: str, measure: _Measure) -> int:
    """All of it, if the process hides its map or makes it too long to read."""
    with suppress(OSError), open(f"{folder}/smaps", "rb") as file:
        if 0 < len(regions := file.read(_LONGEST_MAP)) < _LONGEST_MAP:
            nameless = re.findall(_NAMELESS_REGION % measure.of_a_region, regions)
            return min(shared_kib, sum(map(int, nameless)))
    return shared_kib
