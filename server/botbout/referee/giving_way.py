"""Waits briefly for a bot on our own core, without cutting in on it."""

import io
import os
import select
import sys
from contextlib import suppress

from botbout.sandbox.meter import own_wait_ns


def wait_behind(pipe: io.FileIO, milliseconds: int) -> int | None:
    """Blocks until the pipe can be read or that time is over, and then waits for its turn.

    Gives the nanoseconds of that second wait, or None if this host allows no such courtesy.
    """
    if sys.platform != "linux" or os.sched_getscheduler(0) != os.SCHED_OTHER:
        return None
    poll = select.poll()
    poll.register(pipe, select.POLLIN)
    with suppress(OSError):  # a service or a container may forbid it
        os.sched_setscheduler(0, os.SCHED_BATCH, os.sched_param(0))
        try:
            before = own_wait_ns()
            poll.poll(milliseconds)
            return own_wait_ns() - before
        finally:  # or the next match's bots would inherit it
            os.sched_setscheduler(0, os.SCHED_OTHER, os.sched_param(0))
    return None
