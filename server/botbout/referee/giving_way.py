"""Waits briefly for a bot on our own core, without cutting in on it."""

import io
import os
import select
import sys
from contextlib import suppress


def wait_behind(pipe: io.FileIO, milliseconds: int) -> bool:
    """Blocks this thread until the pipe can be read, or for that long at most.

    Gives whether the writer was left to run on. A batch thread that is woken waits for its turn.
    """
    poll = select.poll()
    poll.register(pipe, select.POLLIN)
    if sys.platform == "linux" and os.sched_getscheduler(0) == os.SCHED_OTHER:
        with suppress(OSError):  # a service or a container may forbid it
            os.sched_setscheduler(0, os.SCHED_BATCH, os.sched_param(0))
            try:
                poll.poll(milliseconds)
            finally:  # or the next match's bots would inherit it
                os.sched_setscheduler(0, os.SCHED_OTHER, os.sched_param(0))
            return True
    poll.poll(milliseconds)
    return False
