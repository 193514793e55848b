import os

import pytest

from botbout.referee.giving_way import wait_behind


@pytest.mark.parametrize("written", [b"", b"{}\n"])
def test_the_wait_takes_nothing_from_the_pipe_and_leaves_our_scheduling_as_it_was(written):
    ours, theirs = os.pipe2(os.O_NONBLOCK)
    with open(ours, "rb", buffering=0) as pipe, open(theirs, "wb", buffering=0) as bot:
        bot.write(written)
        assert wait_behind(pipe, 1)
        assert os.sched_getscheduler(0) == os.SCHED_OTHER
        assert pipe.read() == (written or None)
