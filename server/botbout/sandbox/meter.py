"""Measures a tree of processes through /proc. Where there is no /proc, it measures nothing."""

import os
import time
from collections.abc import Callable, Iterable
from contextlib import ExitStack, suppress
from typing import NamedTuple

from botbout.sandbox.memory import Census
from botbout.sandbox.open_files import OpenFiles, read_once

_TICK_NS = 1_000_000_000 // os.sysconf("SC_CLK_TCK")
_PAGE_BYTES = os.sysconf("SC_PAGE_SIZE")
_AWAKE = (b"R", b"D")  # it wants a CPU, or the disk
_CPUCLOCK_PROF, _CPUCLOCK_SCHED = 0, 2  # as the kernel's timer samples it, and exact
_MISSES_OF_A_LOSER = 3
_REAPED = b"X"


class Usage(NamedTuple):
    """What a program's processes have used so far."""

    cpu_ns: int = 0
    wait_ns: int = 0  # for a CPU, summed over its threads; a wait counts once it is over
    awake: bool = False
    tasks: int = 0
    resident_bytes: int = 0  # a page that two processes share counts twice
    ended: int = 0  # changes when a child is reaped, which takes its waits with it
    unseen_ns: int = 0  # CPU of one thread at a time that the kernel's timer did not see


class _Faults(NamedTuple):
    own: int
    reaped: int  # those of the children that it has waited for


class _Reaping:
    """Notices children that the kernel discards unreaped, which takes their CPU time with them.

    A child's page faults pass to whoever waits for it, and unlike CPU time are not rounded.
    """

    def __init__(self) -> None:
        self._known: dict[int, _Faults] = {}
        self._owed = self._misses = 0

    @property
    def loses_children(self) -> bool:
        return self._misses >= _MISSES_OF_A_LOSER

    def follow(self, faults: dict[int, _Faults]) -> None:
        known, self._known = self._known, faults
        paid = sum(now.reaped - known.get(pid, _Faults(0, 0)).reaped for pid, now in faults.items())
        # A child that is reaped during a reading is paid for only in the next.
        self._misses += paid < self._owed
        left_over, self._owed = max(0, paid - self._owed), 0
        for pid in known.keys() - faults.keys():
            if _is_unreaped(pid):  # a list of children may skip one while it changes
                faults[pid] = known[pid]
            else:
                self._owed += max(1, sum(known[pid]))
        self._owed = max(0, self._owed - left_over)


class _Unseen:
    """Adds up, reading by reading, the most that any one thread ran unseen by the kernel's timer.

    Many threads could add up to much by taking turns. One alone is seen, unless the machine froze.
    """

    def __init__(self) -> None:
        self.total_ns = 0
        self._ran: dict[tuple[int, str], int] = {}
        self._seen: dict[int, int] = {}

    def follow(self, ran: dict[tuple[int, str], int], seen: dict[int, int]) -> None:
        """`ran` is by process and thread. The timer's count, `seen`, is only known by process."""
        unseen = (
            ns - self._ran.get((pid, thread), 0) - (seen[pid] - self._seen.get(pid, 0))
            for (pid, thread), ns in ran.items()
        )
        self.total_ns += max((0, *unseen))
        self._ran, self._seen = ran, seen


class Meter:
    """The running totals of one process and its descendants.

    A root that `is_forked` has only a kept sandbox's memory. That is the bot's too if the bot is
    a fork of the same `parent`.
    """

    def __init__(
        self, root: int, stack: ExitStack, *, is_forked: bool = False, parent: int | None = None
    ) -> None:
        self._root = root
        self._not_the_bots = root if is_forked else None
        self._sharers = (parent, root) if parent else ()
        self._cpu_by_process: dict[int, int] = {}
        self._wait_by_thread: dict[str, int] = {}
        self._cpu_ns = 0
        self._sampled_cpu_ns = 0
        self._wait_ns = 0
        self._reaping = _Reaping()
        self._unseen = _Unseen()
        self._files = OpenFiles()
        stack.callback(self._files.close)

    @property
    def processes(self) -> Iterable[int]:
        """Those last read."""
        return self._cpu_by_process

    @property
    def loses_children(self) -> bool:
        """If so, `cpu_ns` is too low, by an amount that nobody knows."""
        return self._reaping.loses_children

    def read(self) -> Usage:
        cpu_by_process: dict[int, int] = {}
        wait_by_thread: dict[str, int] = {}
        faults: dict[int, _Faults] = {}
        ran: dict[tuple[int, str], int] = {}
        seen: dict[int, int] = {}
        awake, resident, reaped_ticks = False, 0, 0
        pending, read = [self._root], self._files.read
        for pid in pending:
            with suppress(OSError, IndexError):  # it has just ended
                status = process_status(f"/proc/{pid}", read)
                if status[0] == _REAPED:
                    continue
                reaped_ticks += int(status[13]) + int(status[14])
                faults[pid] = _Faults(int(status[7]), int(status[8]))
                cpu_by_process[pid] = _cpu_ns(pid, _CPUCLOCK_SCHED)
                seen[pid] = _cpu_ns(pid, _CPUCLOCK_PROF)
                alone = status[17] == b"1"
                pages = 0
                for thread in [str(pid)] if alone else os.listdir(f"/proc/{pid}/task"):
                    with suppress(OSError, IndexError):
                        folder = f"/proc/{pid}/task/{thread}"
                        # Each thread is asked, since a first thread that has ended reports nothing.
                        if not alone and not (awake and pages):
                            status = process_status(folder)
                        awake = awake or status[0] in _AWAKE
                        pages = pages or int(status[21])
                        pending += map(int, read(f"{folder}/children").split())
                        ran[pid, thread], wait_by_thread[thread] = _run_and_wait_ns(folder, read)
                resident += 0 if pid == self._not_the_bots else pages * _PAGE_BYTES
        self._files.end_reading()
        # The kernel's totals miss a child that nobody waited for; our samples miss a brief one.
        self._sampled_cpu_ns += sum(
            max(0, cpu - self._cpu_by_process.get(pid, 0)) for pid, cpu in cpu_by_process.items()
        )
        total = sum(cpu_by_process.values()) + reaped_ticks * _TICK_NS
        self._cpu_ns = max(self._cpu_ns, self._sampled_cpu_ns, total)
        self._wait_ns += sum(
            max(0, wait - self._wait_by_thread.get(tid, 0)) for tid, wait in wait_by_thread.items()
        )
        self._cpu_by_process, self._wait_by_thread = cpu_by_process, wait_by_thread
        reaped_faults = sum(each.reaped for each in faults.values())
        self._reaping.follow(faults)
        self._unseen.follow(ran, seen)
        tasks, unseen_ns = len(wait_by_thread), self._unseen.total_ns
        return Usage(self._cpu_ns, self._wait_ns, awake, tasks, resident, reaped_faults, unseen_ns)

    def holds_more_than(self, limit: int) -> bool:
        """Whether the processes last read do, without files' pages, shared pages once. Slow."""
        return all(self._memory_bytes(Census(careful=each)) > limit for each in (False, True))

    def _memory_bytes(self, census: Census) -> int:
        bots = self._cpu_by_process.keys() - {self._not_the_bots}
        shared = sum(map(census.share_bytes, self._sharers))
        # A process can close its share to us; the whole is cruder but always open.
        total = shared + sum(census.share_bytes(pid) or census.whole_bytes(pid) for pid in bots)
        # That includes the parent's copy of each page that the bot has changed.
        return min(total, sum(map(census.whole_bytes, bots))) if self._sharers else total


def _is_unreaped(pid: int) -> bool:
    with suppress(OSError, IndexError):
        return process_status(f"/proc/{pid}")[0] != _REAPED
    return False


def own_wait_ns() -> int:
    """How long this thread has stood waiting for a CPU."""
    return _run_and_wait_ns("/proc/thread-self")[1]


def host_oom_kills() -> int:
    """How many processes this machine has killed for want of memory."""
    with open("/proc/vmstat", "rb") as counters:
        return next((int(line[9:]) for line in counters if line.startswith(b"oom_kill ")), 0)


def _cpu_ns(pid: int, kind: int) -> int:
    return time.clock_gettime_ns(~pid << 3 | kind)


def _run_and_wait_ns(folder: str, read: Callable[[str], bytes] = read_once) -> tuple[int, int]:
    """A thread's time on a CPU, and in the queue for one."""
    try:
        counters = read(f"{folder}/schedstat").split()
    except FileNotFoundError:
        return 0, 0
    return int(counters[0]), int(counters[1])


def process_status(folder: str, read: Callable[[str], bytes] = read_once) -> list[bytes]:
    """The fields of `stat` from the state on. The name before them is the bot's own text."""
    return read(f"{folder}/stat").rpartition(b")")[2].split()
