import os
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from botbout.referee.giving_way import wait_behind
from tests.helpers import wait_until


@pytest.fixture
def pipe():
    ours, theirs = os.pipe2(os.O_NONBLOCK)
    with open(ours, "rb", buffering=0) as reading, open(theirs, "wb", buffering=0) as writing:
        yield reading, writing


def test_it_waits_as_a_batch_thread_until_the_reply_and_leaves_that_unread(pipe):
    (ours, bots), referee = pipe, threading.get_native_id()

    def reply():
        wait_until(lambda: os.sched_getscheduler(referee) == os.SCHED_BATCH, seconds=20)
        bots.write(b"{}\n")

    with ThreadPoolExecutor() as pool:
        pool.submit(reply)
        assert wait_behind(ours, 30_000) is not None
        assert ours.read() == b"{}\n"
    assert os.sched_getscheduler(0) == os.SCHED_OTHER


def test_a_silent_bot_ends_the_wait_too(pipe):
    assert wait_behind(pipe[0], 1) is not None
    assert os.sched_getscheduler(0) == os.SCHED_OTHER


def test_a_thread_that_was_given_another_policy_keeps_it(pipe):
    def wait_as_idle():
        os.sched_setscheduler(0, os.SCHED_IDLE, os.sched_param(0))
        return wait_behind(pipe[0], 1), os.sched_getscheduler(0)

    with ThreadPoolExecutor() as pool:
        assert pool.submit(wait_as_idle).result() == (None, os.SCHED_IDLE)
