"""What the watchdog counts, of real processes whose files lie in a tmpfs."""

import subprocess
import sys
from contextlib import ExitStack, contextmanager
from pathlib import Path
from tempfile import NamedTemporaryFile

import pytest

from botbout.sandbox import memory
from botbout.sandbox.launch import MIB
from botbout.sandbox.memory import Census
from botbout.sandbox.meter import Meter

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
        (DELETED, True),
    ],
    ids=["a file", "shared memory", "shared memory with a name", "a deleted file"],
)
def test_shared_memory_counts_and_a_file_does_not(maps, counts):
    with process_that(maps) as pid, ExitStack() as stack:
        (meter := Meter(pid, stack)).read()
        assert meter.holds_more_than(HOARD) == counts
        assert (Census(careful=True).whole_bytes(pid) > HOARD) == counts


def test_a_count_reads_only_so_much_of_all_maps_together_and_then_counts_everything(monkeypatch):
    with process_that(MAPPED) as first, process_that(MAPPED) as second:
        one_map = len(Path(f"/proc/{first}/smaps").read_bytes())
        monkeypatch.setattr(memory, "_LONGEST_MAPS", one_map * 3 // 2)
        census = Census(careful=True)
        assert census.whole_bytes(first) < HOARD < census.whole_bytes(second)


def test_no_map_is_read_of_a_bot_that_is_within_its_limit_anyway(monkeypatch):
    monkeypatch.setattr(memory, "_NAMELESS_REGION", None)
    with process_that(ANONYMOUS) as pid, ExitStack() as stack:
        (meter := Meter(pid, stack)).read()
        assert not meter.holds_more_than(2 * HOARD)
        with pytest.raises(AttributeError):
            meter.holds_more_than(HOARD)


def test_memory_that_processes_share_counts_once_beside_a_mapped_file():
    shared = f"shared = mmap.mmap(-1, {HOARD // 2})"
    fork = "child = os.fork(); shared[::4096]; pages[::4096]; child and os.read(done, 1)"
    rest = "child or (os.write(tell, b'.'), os.close(tell), os.read(ended, 1), os._exit(0))"
    maps = f"done, tell = os.pipe(); ended, end = os.pipe(); {MAPPED}; {shared}\n{fork}"
    with process_that(f"{maps}\nchild or os.close(end)\n{rest}") as pid, ExitStack() as stack:
        assert (meter := Meter(pid, stack)).read().tasks == 2
        assert (meter.holds_more_than(HOARD // 2), meter.holds_more_than(HOARD)) == (True, False)
