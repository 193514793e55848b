import os
import threading
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

import pytest
import trio

from botbout.games.wires import JsonWire
from botbout.model.records import Limits, Logging
from botbout.referee.clock import MS
from botbout.referee.giving_way import wait_behind
from botbout.referee.seat import Seat
from tests.helpers import wait_until

REPLY = b'{"move": 1}\n'


@pytest.fixture
def pipe():
    ours, theirs = os.pipe2(os.O_NONBLOCK)
    with open(ours, "rb", buffering=0) as reading, open(theirs, "wb", buffering=0) as writing:
        yield reading, writing


def seat_on(stdout):
    stdin = SimpleNamespace(write=len)
    box = SimpleNamespace(stdin=stdin, stdout=stdout, drained_log=lambda: SimpleNamespace(total=0))
    spec = SimpleNamespace(limits=Limits(), logging=Logging())
    seat = Seat(0, box, [], JsonWire(int), spec, None, None)
    seat._starting = False
    return seat


@pytest.fixture
def ask(monkeypatch):
    """Asks one seat, on scripted time. Gives its reply, and how often the referee gave way."""
    now = SimpleNamespace(ns=1000 * MS)

    def read(_):
        return REPLY if now.yields == now.reply_after else None

    def give_way():
        now.ns += 1000 * now.us_a_yield
        now.yields += 1

    def ask(*, reply_after, us_a_yield):
        now.yields, now.reply_after, now.us_a_yield = 0, reply_after, us_a_yield
        return seat.ask(b"{}\n", 1), now.yields

    monkeypatch.setattr(os, "sched_yield", give_way)
    monkeypatch.setattr("botbout.referee.seat.monotonic_ns", lambda: now.ns)
    seat = seat_on(SimpleNamespace(read=read))
    return ask


def test_we_give_way_to_a_brisk_bot_until_it_replies_but_only_for_a_short_time(ask):
    assert ask(reply_after=1, us_a_yield=60) == (REPLY, 1)
    assert ask(reply_after=5, us_a_yield=10) == (REPLY, 5)
    assert ask(reply_after=50, us_a_yield=10) == (None, 8)


def test_we_give_way_only_once_to_a_bot_that_thinks(ask):
    assert ask(reply_after=1, us_a_yield=500) == (REPLY, 1)
    assert ask(reply_after=5, us_a_yield=10) == (None, 1)


def test_we_do_not_give_way_again_when_another_program_took_the_core(ask):
    assert ask(reply_after=1, us_a_yield=60) == (REPLY, 1)
    assert ask(reply_after=5, us_a_yield=3000) == (None, 1)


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


def test_time_in_the_queue_for_the_cpu_is_not_the_bots(monkeypatch):
    """On scripted time: the reply is read after 0.9 ms, of which it lay there for 0.7."""
    now = SimpleNamespace(ns=0)
    replies = iter([None, b"{}\n", None])
    waits = iter([5 * MS, 5 * MS + 700_000])

    def own_wait_ns():
        now.ns = 900_000
        return next(waits)

    monkeypatch.setattr("botbout.referee.giving_way.own_wait_ns", own_wait_ns)
    monkeypatch.setattr("botbout.referee.seat.monotonic_ns", lambda: now.ns)
    with open(os.devnull, "rb") as readable:
        seat = seat_on(SimpleNamespace(read=lambda _: next(replies), fileno=readable.fileno))
        assert trio.run(seat.wait).strip() == b"{}"
    assert seat.clock.quick == 200_000


def test_a_thread_that_was_given_another_policy_keeps_it(pipe):
    def wait_as_idle():
        os.sched_setscheduler(0, os.SCHED_IDLE, os.sched_param(0))
        return wait_behind(pipe[0], 1), os.sched_getscheduler(0)

    with ThreadPoolExecutor() as pool:
        assert pool.submit(wait_as_idle).result() == (None, os.SCHED_IDLE)
