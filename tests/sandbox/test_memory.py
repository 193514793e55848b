"""What the watchdog counts, of real processes whose files lie in a tmpfs."""

import subprocess
import sys
from contextlib import contextmanager
from tempfile import NamedTemporaryFile

import pytest

from botbout.sandbox import memory
from botbout.sandbox.launch import MIB

HOARD = 24 * MIB
MAPPED = "pages = mmap.mmap(os.open(path, os.O_RDWR), 0)"
DELETED = f"os.link(path, path := path + '~'); {MAPPED}; os.remove(path)"
ANONYMOUS = f"pages = mmap.mmap(-1, {HOARD})"
# PR_SET_VMA, which a kernel before 6.2 refuses for shared memory.
NAMED = f"""{ANONYMOUS}; import ctypes; word = ctypes.c_ulong
start = ctypes.addressof(ctypes.c_char.from_buffer(pages))
ctypes.CDLL(None).prctl(0x53564D41, word(0), word(start), word({HOARD}), b'/a file')"""


@contextmanager
def process_that(maps):
    script = f"import mmap, os, sys; path = sys.argv[1]\n{maps}\npages[::4096]; input('\\n')"
    with NamedTemporaryFile(dir="/dev/shm") as file:
        file.truncate(HOARD)
        command = [sys.executable, "-S", "-c", script, file.name]
        with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
            assert process.stdout.readline()
            yield process.pid
            process.stdin.write(b"\n")


@pytest.mark.parametrize(
    ("maps", "counts"),
    [
        (MAPPED, False),
        (ANONYMOUS, True),
        (NAMED, True),
        (
            DELETED,
            True,
        ),
    ],
    ids=["a file", "shared memory", "shared memory with a name", "a deleted file"],
)
def test_shared_memory_counts_and_a_file_does_not(maps, counts):
    with process_that(maps) as pid:
        assert (memory.whole_bytes(pid) > HOARD) == (memory.share_bytes(pid) > HOARD) == counts


def test_all_counts_where_the_map_is_too_long_to_read(monkeypatch):
    monkeypatch.setattr(memory, "_LONGEST_MAP", 1000)
    with process_that(MAPPED) as pid:
        assert memory.whole_bytes(pid) > HOARD
