"""A real worker's loop and a real queue, on tasks that only wait."""

from collections import Counter
from contextlib import asynccontextmanager

import pytest
import trio

from botbout.model.environments import Installation
from botbout.model.records import BotRef
from botbout.runners.cluster.directory import Directory
from botbout.runners.cluster.dispatcher import Dispatcher
from botbout.runners.cluster.messages import Build, NamedGame, Needs, Offer, TaskResult
from botbout.runners.cluster.queue import open_queue
from botbout.runners.cluster.worker import Worker

pytestmark = pytest.mark.with_tables


def worker_on(database, perform):
    offer = Offer(
        name="w",
        jobs=1,
        lease_seconds=30,
        sandbox="full",
        games=frozenset({NamedGame("rps", 1)}),
        installations=frozenset(Installation.of(name, "1", {}) for name in "abcdefgh"),
        chosen_runtimes=frozenset(),
        machine="",
    )
    return Worker(database, offer, perform)


async def succeed(task, needs):
    return TaskResult()


@asynccontextmanager
async def cluster(database):
    """Gives a nursery, and a function that submits a task by its name and its runtimes."""

    async def submit(name, runtimes=""):
        needs = Needs(game=NamedGame("rps", 1), sandbox="full", runtimes=frozenset(runtimes))
        await dispatcher.submit(Build(BotRef(name, ""), 64), needs)

    with trio.fail_after(90):
        async with open_queue(database) as queue, trio.open_nursery() as nursery:
            dispatcher = Dispatcher(database, queue)
            nursery.start_soon(dispatcher.run)
            yield nursery, submit
            nursery.cancel_scope.cancel()


async def test_a_failure_makes_no_other_task_of_its_batch_run_again(database):
    runs = Counter()

    async def fail_once(task, needs):
        runs[task.bot.name] += 1
        return TaskResult(failure="Once." if runs.total() == 2 else None)

    async with cluster(database) as (nursery, submit), trio.open_nursery() as tasks:
        for number in range(60):
            tasks.start_soon(submit, str(number))
        nursery.start_soon(worker_on(database, fail_once).run, lambda: None)
    assert Counter(runs.values()) == {1: 59, 2: 1}


async def test_a_busy_worker_takes_no_job_from_a_new_queue(database):
    began = trio.Event()

    async def never_end(task, needs):
        began.set()
        await trio.sleep_forever()

    async with cluster(database) as (nursery, submit):
        nursery.start_soon(worker_on(database, never_end).run, lambda: None)
        nursery.start_soon(submit, "long")
        await began.wait()
        async with trio.open_nursery() as tasks:
            tasks.start_soon(submit, "short", "a")
            await trio.sleep(1.5)
            nursery.start_soon(worker_on(database, succeed).run, lambda: None)
        assert len(Directory(database).workers()) == 2


async def test_a_worker_stays_listed_while_its_queues_change(database):
    ready, counts = trio.Event(), set()

    async def watch():
        while True:
            counts.add(len(await trio.to_thread.run_sync(Directory(database).workers)))

    async with cluster(database) as (nursery, submit):
        nursery.start_soon(worker_on(database, succeed).run, ready.set)
        await ready.wait()
        nursery.start_soon(watch)
        for runtime in "abcdefgh":
            await submit(runtime, runtime)
        assert counts == {1}  # here, as it leaves when the block ends


async def test_an_idle_worker_drains_while_the_server_is_down(database, postgres_server):
    worker, ready = worker_on(database, succeed), trio.Event()
    try:
        with trio.move_on_after(60) as limit:
            async with trio.open_nursery() as nursery:
                nursery.start_soon(worker.run, ready.set)
                await ready.wait()
                postgres_server.stop()
                await trio.sleep(1)
                worker.drain()
    finally:
        postgres_server.start()
    assert not limit.cancelled_caught
