"""Whatever happens on the way, a cluster's results are those of a run on one machine."""

import signal

import pytest

from tests.cluster.rig import seeded_bots
from tests.gate import Gate, gated_game
from tests.helpers import botbout_json, wait_until

pytestmark = pytest.mark.with_tables

MATCHES = 30


@pytest.fixture(scope="module")
def league(tmp_path_factory):
    bots = seeded_bots(tmp_path_factory.mktemp("bots"), 5)
    game = gated_game(tmp_path_factory.mktemp("game"))
    return bots, "--game", game, "--seed=cluster", "--repeats=3", "--rule=target=10"


@pytest.fixture(scope="module")
def local_results(league, tmp_path_factory):
    results = botbout_json("run", *league, "--out", tmp_path_factory.mktemp("local"))
    scores = {tuple(seat["score"] for seat in match["seats"]) for match in results["matches"]}
    assert len(results["matches"]) == MATCHES and len(scores) > 10
    return results


@pytest.fixture
def gate(rig):
    """It lets the first batch through, which has at most a third of the matches."""
    gate = Gate(rig.folder, passes=MATCHES // 3)
    yield gate
    gate.open()


def under_way(rig, league, gate, *, count=2, lease=30, whole=False):
    """A coordinator with some results, and workers in mid-match. The first may be `whole`."""
    flags = "--trust-game", f"--lease={lease}"
    workers = [rig.worker(*flags, whole=each) for each in (whole, False)[:count]]
    for worker in workers:
        worker.says("is ready")
    coordinator = rig.coordinator(*league)
    gate.wait_for(count)
    wait_until(lambda: rig.count("matches"))
    assert all(map(rig.jobs_held_by, workers))
    return coordinator, *workers


def test_a_killed_workers_matches_go_to_another_and_the_queue_is_left_empty(
    rig, league, gate, local_results
):
    coordinator, doomed, _ = under_way(rig, league, gate, lease=5)
    doomed.signal_all(signal.SIGKILL)
    gate.open()
    assert coordinator.results() == local_results
    for table in ("procrastinate_jobs", "cluster_deliveries", "cluster_coordinators"):
        assert rig.count(table) == 0


def test_a_worker_that_wakes_after_its_lease_changes_nothing_and_works_on(
    rig, league, gate, local_results
):
    coordinator, sleeper, other = under_way(rig, league, gate, lease=5, whole=True)
    sleeper.signal_all(signal.SIGSTOP)
    other.send(signal.SIGTERM)
    other.says("Draining")
    gate.open()
    other.ends()
    coordinator.says(f":{sleeper.pid} has stopped answering")
    sleeper.signal_all(signal.SIGCONT)
    assert coordinator.results() == local_results
    sleeper.says("It is back")


@pytest.mark.slow
def test_a_killed_coordinator_is_resumed_with_no_match_lost_or_doubled(
    rig, league, gate, local_results
):
    coordinator, _, _ = under_way(rig, league, gate)
    coordinator.send(signal.SIGKILL)
    coordinator.ends(-signal.SIGKILL)
    gate.open()
    assert rig.count("matches") < MATCHES
    assert rig.coordinator("--resume").results() == local_results


def test_everyone_outlasts_a_restart_of_the_server(
    rig, league, gate, local_results, postgres_server
):
    coordinator, *workers = under_way(rig, league, gate)
    assert rig.count("matches") < MATCHES
    postgres_server.stop()
    try:
        gate.open()
        for process in (coordinator, *workers):
            process.says("Waiting for it")
    finally:
        postgres_server.start()
    assert coordinator.results() == local_results
    for process in (coordinator, *workers):
        for private in (postgres_server.password, "127.0.0.1"):
            assert private not in process.log
    assert not any(worker.has_ended for worker in workers)


def test_ctrl_c_withdraws_the_queued_jobs(rig, league, gate):
    coordinator, worker = under_way(rig, league, gate, count=1)
    worker.signal_all(signal.SIGSTOP)
    wait_until(lambda: rig.count("procrastinate_jobs WHERE status = 'todo'"))
    coordinator.send(signal.SIGINT)
    coordinator.ends(130)
    assert rig.count("procrastinate_jobs") == 0


def test_sigterm_lets_a_worker_deliver_what_it_has_and_leave(rig, league, gate):
    _, worker = under_way(rig, league, gate, count=1)
    worker.send(signal.SIGTERM)
    worker.says("Draining")
    gate.open()
    worker.ends(0)
    assert rig.count("procrastinate_jobs WHERE status = 'doing' OR attempts > 0") == 0
    assert rig.count("procrastinate_workers") == 0
    wait_until(lambda: rig.count("matches") > MATCHES // 3)
    assert rig.count("matches") < MATCHES
