"""Whatever happens on the way, a cluster's results are those of a run on one machine."""

import signal

import pytest

from tests.cluster.rig import seeded_bots
from tests.helpers import botbout_json, wait_until

pytestmark = pytest.mark.with_tables

MATCHES = 30


@pytest.fixture(scope="module")
def league(tmp_path_factory):
    bots = seeded_bots(tmp_path_factory.mktemp("bots"), 5)
    return bots, "--seed=cluster", "--repeats=3", "--rule=target=10"


@pytest.fixture(scope="module")
def local_results(league, tmp_path_factory):
    results = botbout_json("run", *league, "--out", tmp_path_factory.mktemp("local"))
    scores = {tuple(seat["score"] for seat in match["seats"]) for match in results["matches"]}
    assert len(results["matches"]) == MATCHES and len(scores) > 10
    return results


def under_way(rig, league, lease=30, whole=False):
    """Two workers, of which the first may be `whole`, and a coordinator with results to come."""
    workers = [rig.worker(f"--lease={lease}", whole=each) for each in (whole, False)]
    for worker in workers:
        worker.says("is ready")
    coordinator = rig.coordinator(*league)
    wait_until(lambda: rig.count("matches"))
    return coordinator, *workers


def freeze_with_a_job(rig, worker):
    def caught():
        worker.signal_all(signal.SIGSTOP)
        if rig.jobs_held_by(worker):
            return True
        assert rig.count("matches") < MATCHES
        worker.signal_all(signal.SIGCONT)
        return False

    wait_until(caught)


def test_a_killed_workers_matches_go_to_another_and_the_queue_is_left_empty(
    rig, league, local_results
):
    coordinator, doomed, _ = under_way(rig, league, lease=2)
    freeze_with_a_job(rig, doomed)
    doomed.signal_all(signal.SIGKILL)
    assert coordinator.results() == local_results
    for table in ("procrastinate_jobs", "cluster_deliveries", "cluster_coordinators"):
        assert rig.count(table) == 0


def test_a_worker_that_wakes_after_its_lease_changes_nothing_and_works_on(
    rig, league, local_results
):
    coordinator, sleeper, other = under_way(rig, league, lease=2, whole=True)
    freeze_with_a_job(rig, sleeper)
    other.send(signal.SIGTERM)
    other.ends()
    coordinator.says(f":{sleeper.pid} has stopped answering")
    sleeper.signal_all(signal.SIGCONT)
    assert coordinator.results() == local_results
    sleeper.says("It is back")


@pytest.mark.slow
def test_a_killed_coordinator_is_resumed_with_no_match_lost_or_doubled(rig, league, local_results):
    coordinator, _, _ = under_way(rig, league)
    coordinator.send(signal.SIGKILL)
    coordinator.ends(-signal.SIGKILL)
    assert rig.count("matches") < MATCHES
    assert rig.coordinator("--resume").results() == local_results


def test_everyone_outlasts_a_restart_of_the_server(rig, league, local_results, postgres_server):
    coordinator, *workers = under_way(rig, league)
    assert rig.count("matches") < MATCHES
    postgres_server.stop()
    try:
        for process in (coordinator, *workers):
            process.says("Waiting for it")
    finally:
        postgres_server.start()
    assert coordinator.results() == local_results
    for process in (coordinator, *workers):
        for private in (postgres_server.password, "127.0.0.1"):
            assert private not in process.log
    assert not any(worker.has_ended for worker in workers)


def test_ctrl_c_withdraws_the_queued_jobs(rig, league):
    worker = rig.worker()
    coordinator = rig.coordinator(*league)
    wait_until(lambda: rig.count("matches"))
    worker.signal_all(signal.SIGSTOP)
    wait_until(lambda: rig.count("procrastinate_jobs WHERE status = 'todo'"))
    coordinator.send(signal.SIGINT)
    coordinator.ends(130)
    assert rig.count("procrastinate_jobs") == 0


def test_sigterm_lets_a_worker_deliver_what_it_has_and_leave(rig, league):
    worker = rig.worker()
    rig.coordinator(*league)
    wait_until(lambda: rig.count("matches"))
    freeze_with_a_job(rig, worker)
    worker.send(signal.SIGTERM)
    worker.signal_all(signal.SIGCONT)
    worker.says("Draining").ends(0)
    assert rig.count("procrastinate_jobs WHERE status = 'doing' OR attempts > 0") == 0
    assert rig.count("procrastinate_workers") == 0
    assert rig.count("matches") < MATCHES
