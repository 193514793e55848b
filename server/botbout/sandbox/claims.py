"""Shares out cores and uids among all the botbout processes of a machine.

A claim is a name in Linux's abstract socket namespace, which the kernel frees when its holder dies.
"""

import errno
import os
import pwd
import random
import socket
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

from botbout.errors import HostError
from botbout.sandbox.meter import process_status

# Above the uids that people usually get, and within the 65,536 that a container maps.
_BOT_UIDS = range(56_000, 60_000)
_MOST_CLAIMS_ON_A_CORE = 64


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1


def claim_uid(stack: ExitStack) -> int | None:
    """For a referee that is root: a uid that no account and no live bot has."""
    if os.geteuid() != 0:
        return None
    first = random.SystemRandom().randrange(len(_BOT_UIDS))
    for offset in range(len(_BOT_UIDS)):
        uid = _BOT_UIDS[(first + offset) % len(_BOT_UIDS)]
        if not _has_account(uid) and _claim(f"uid-{uid}", stack):
            return uid
    raise HostError(f"No uid from {_BOT_UIDS[0]} to {_BOT_UIDS[-1]} is free for a bot.")


def claim_core(stack: ExitStack) -> int | None:
    """The allowed core with the fewest claims, or None where processes can't be pinned."""
    if sys.platform != "linux":
        return None
    # Among equals, stay where the scheduler put us: it knows about other programs' load.
    present = int(process_status("/proc/thread-self")[36])
    cores = sorted(os.sched_getaffinity(0), key=lambda core: core != present)
    for depth in range(_MOST_CLAIMS_ON_A_CORE):
        for core in cores:
            if _claim(f"core-{core}-{depth}", stack):
                return core
    return cores[0]


@contextmanager
def pinned_to(core: int | None) -> Iterator[None]:
    """Keeps this thread, and for good whatever it starts, on one core."""
    if core is None:
        yield
        return
    allowed = os.sched_getaffinity(0)
    os.sched_setaffinity(0, {core})
    try:
        yield
    finally:
        os.sched_setaffinity(0, allowed)


def _claim(name: str, stack: ExitStack) -> bool:
    holder = socket.socket(socket.AF_UNIX)
    try:
        holder.bind(f"\0botbout-{name}")
    except OSError as error:
        holder.close()
        if error.errno != errno.EADDRINUSE:
            raise
        return False
    stack.enter_context(holder)
    return True


def _has_account(uid: int) -> bool:
    try:
        pwd.getpwuid(uid)
    except KeyError:
        return False
    return True
