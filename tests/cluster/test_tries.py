"""How often a match is tried on a cluster, where, and what stopping a worker does to it."""

import signal
from types import SimpleNamespace

import pytest

from botbout.runners.cluster.messages import Play
from botbout.runners.cluster.queue import read_batch
from tests.helpers import descendants, python_bot, shell_bot, wait_until, write

pytestmark = pytest.mark.with_tables

# Each try of the match between P and S leaves the name of the machine that it was on.
GAME = """
import os
from botbout.games.builtin.rps import Rps
from botbout.model.seeds import derive_int

TRIAL = derive_int("trial", "game")  # the match that is played as a game is loaded

class Fragile(Rps):
    name = "fragile"

    def start(self, rules, seed):
        state = super().start(rules, seed)
        apply = state.apply

        def fragile_apply(moves):
            if set(moves) == {"P", "S"} and seed != TRIAL:
                with open("tries", "a") as file:
                    print(machine := os.environ.get("MACHINE", "coordinator"), file=file)
                if machine == "broken":
                    raise OSError("out of order")
            apply(moves)

        state.apply = fragile_apply
        return state
"""


def fragile_league(rig, folder):
    bots = [shell_bot(folder / f"{move}.sh", move) for move in "RPS"]
    return rig.coordinator(*bots, "--game", write(folder / "game.py", GAME), "--rule=rounds=1")


def worker_on(rig, machine):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("MACHINE", machine)
        return rig.worker("--trust-game", runtimes=("bash",)).says("is ready")


def test_a_failing_match_is_tried_three_times_in_all_and_costs_no_other(rig, tmp_path):
    worker_on(rig, "broken")
    assert "out of order" in fragile_league(rig, tmp_path).ends(1).log
    assert (tmp_path / "tries").read_text().split() == ["broken"] * 3
    assert (rig.count("matches"), rig.count("procrastinate_jobs")) == (2, 0)


def test_a_match_that_fails_goes_to_another_worker(rig, tmp_path):
    sound = worker_on(rig, "sound")
    sound.signal_all(signal.SIGSTOP)
    failing = worker_on(rig, "broken")
    coordinator = fragile_league(rig, tmp_path)
    failing.says("A task failed")
    wait_until(lambda: rig.count("matches") == 2)
    sound.signal_all(signal.SIGCONT)
    assert len(coordinator.results()["matches"]) == 3
    assert (tmp_path / "tries").read_text().split() == [
        "broken",
        "sound",
        "coordinator",
    ]  # the report's


def slow_match(rig, folder, seconds, *flags):
    """A worker and its coordinator, once the match has begun."""
    worker = rig.worker(*flags, runtimes=("bash", "python"), whole=True)
    bots = python_bot(folder / "slow.py", f"time.sleep({seconds})"), shell_bot(folder / "rock.sh")
    coordinator = rig.coordinator(
        *bots, "--game=rps", "--rule=rounds=1", "--move-ms=900000", "--match-ms=900000"
    )
    worker.says("is ready")
    doing = "SELECT args FROM procrastinate_jobs WHERE status = 'doing'"
    wait_until(
        lambda: any(
            isinstance(read_batch(SimpleNamespace(task_kwargs=arguments)).tasks[0], Play)
            for (arguments,) in rig.query(doing)
        )
    )
    wait_until(lambda: len(descendants(worker.pid)) > 3)
    return worker, coordinator


@pytest.mark.slow
def test_a_draining_worker_keeps_its_lease_through_a_long_match(rig, tmp_path):
    worker, coordinator = slow_match(rig, tmp_path, 10, "--lease=4")
    worker.send(signal.SIGTERM)
    worker.says("Draining").ends()
    assert len(coordinator.results()["matches"]) == 1
    assert "stopped answering" not in coordinator.log


@pytest.mark.parametrize("signals", [[signal.SIGINT], [signal.SIGTERM] * 2])
def test_a_worker_that_is_stopped_at_once_leaves_its_job_to_others(rig, tmp_path, signals):
    worker, _ = slow_match(rig, tmp_path, 600, "--lease=3600")
    for number in signals[:-1]:
        worker.send(number)
        worker.says("Draining")
    worker.send(signals[-1])
    worker.ends(130)
    wait_until(lambda: rig.count("procrastinate_jobs WHERE status = 'todo'") == 1)
    assert rig.count("procrastinate_workers") == 0
