"""The runner in the test's own process, as the site uses it, against a real queue."""

import signal
from contextlib import asynccontextmanager
from datetime import timedelta
from functools import partial

import pytest
import trio

from botbout.bots import pack
from botbout.errors import HostError
from botbout.model.records import BotRef, GameRef, MatchSpec
from botbout.runners.cluster import cluster_status
from botbout.runners.cluster.coordinator import open_cluster_runner
from botbout.runners.cluster.directory import Directory
from botbout.runners.cluster.dispatcher import sweep
from botbout.runners.cluster.messages import Offer
from botbout.runners.cluster.queue import open_queue
from botbout.store import Store
from tests.cluster.rig import seeded_bots
from tests.helpers import play, shell_bot, wait_until

pytestmark = pytest.mark.with_tables


@pytest.fixture
def bots(tmp_path):
    return sorted(seeded_bots(tmp_path / "bots", 2).iterdir())


def stored_spec(database, paths):
    bundles = [pack(path) for path in paths]
    for bundle in bundles:
        Store(database).add_bundle(bundle.digest, bundle.data)
    seated = tuple(BotRef(bundle.name, bundle.digest) for bundle in bundles)
    return MatchSpec(GameRef("dynamite"), {"target": 20}, "1", seated)


async def until(condition):
    return await trio.to_thread.run_sync(wait_until, condition)


@asynccontextmanager
async def runner_on(database):
    with trio.fail_after(120):
        async with open_cluster_runner(database) as runner:
            yield runner


async def test_a_match_waits_for_a_worker_and_survives_the_loss_of_its_job(rig, database, bots):
    async def meddle():
        await until(lambda: cluster_status(database).queued_jobs == 1)
        assert "none is running" in cluster_status(database).waiting_for[0]
        # What another coordinator does to one that has been silent for too long.
        ((coordinator,),) = rig.query("SELECT id FROM cluster_coordinators")
        Directory(database).withdraw(coordinator)
        async with open_queue(database) as queue:
            await sweep(Directory(database), queue)
        rig.worker()

    async with runner_on(database) as runner, trio.open_nursery() as nursery:
        nursery.start_soon(meddle)
        result = await runner.play(stored_spec(database, bots))
    local = await trio.to_thread.run_sync(lambda: play(*bots, seed="1", rules={"target": 20}))
    assert result.replay == local.replay


async def test_a_bot_that_does_not_match_its_hash_is_not_run(rig, database, bots, tmp_path):
    spec, impostor = stored_spec(database, bots), pack(shell_bot(tmp_path / "impostor.sh"))
    rig.query("UPDATE bundles SET data = %s WHERE digest = %s", impostor.data, spec.bots[0].digest)
    worker = rig.worker(runtimes=("sh", "bash"))
    async with runner_on(database) as runner:
        with pytest.raises(HostError, match=rf":{worker.pid}: .* does not match its hash"):
            await runner.play(spec)
    assert worker.log.count("A task failed") == 3


async def test_a_job_that_loses_three_workers_is_reported(database, bots):
    directory = Directory(database)

    async def take_and_fall_silent(queue):
        jobs = queue.app.job_manager
        for _ in range(3):
            worker = await queue.call(jobs.register_worker)
            while not await queue.call(partial(jobs.fetch_job, None, worker)):  # noqa: ASYNC110
                await trio.sleep(0.05)
            nothing = dict.fromkeys(("games", "installations", "chosen_runtimes"), frozenset())
            offer = Offer(name="a", jobs=1, lease_seconds=0, sandbox="full", machine="", **nothing)
            directory.add_worker(worker, offer)

    async with (
        runner_on(database) as runner,
        open_queue(database) as queue,
        trio.open_nursery() as nursery,
    ):
        nursery.start_soon(take_and_fall_silent, queue)
        with pytest.raises(HostError, match="3 workers in turn stopped answering"):
            await runner.play(stored_spec(database, bots))


@pytest.mark.slow
async def test_a_killed_coordinators_jobs_are_left_alone_and_later_deleted(rig, database, bots):
    directory, coordinator = Directory(database), rig.coordinator(*bots)
    wait_until(lambda: directory.open_queues() and rig.count("procrastinate_jobs"))
    coordinator.send(signal.SIGKILL)
    wait_until(lambda: not directory.open_queues())
    assert cluster_status(database).queued_jobs == 0
    waiting = rig.count("procrastinate_jobs")
    rig.worker().says("is ready")
    assert len(rig.coordinator(*bots, "--rule=target=5", "--out=other").results()["matches"]) == 1
    assert rig.count("procrastinate_jobs WHERE status = 'todo'") == waiting
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("botbout.runners.cluster.directory._FORGET_AFTER", timedelta(seconds=1))
        async with open_queue(database) as queue:
            await sweep(directory, queue)
    assert rig.count("procrastinate_jobs") == 0
