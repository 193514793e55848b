import re
import secrets
import shutil
import signal
from pathlib import Path

import psycopg
import pytest

from botbout.runners.cluster import install_queue
from botbout.store.opening import open_postgres
from botbout.store.tables import metadata
from tests.cluster.rig import seeded_bots
from tests.helpers import (
    botbout,
    botbout_json,
    descendants,
    empty_venv,
    python_bot,
    shell_bot,
    wait_until,
    write,
)

pytestmark = pytest.mark.with_tables

PROJECT = Path(__file__).parents[2]
SHORT = "--rule=target=5"


def test_a_worker_without_a_sandbox_or_a_runtime_gets_no_match_that_needs_it(rig, tmp_path):
    bots = seeded_bots(tmp_path / "bots", 2)
    python_bot(bots / "snake.py")
    write(bots / "broken.py", "")
    coordinator = rig.coordinator(bots, SHORT).says("none is running")
    rig.worker("--sandbox=none", runtimes=("sh", "python"))
    coordinator.says("a worker with the sandbox level landlock or a stronger one")
    wait_until(lambda: rig.count("procrastinate_jobs WHERE status = 'todo'") == 3)

    shell_only = rig.worker()
    wait_until(lambda: rig.count("procrastinate_jobs") == 1)

    def status():
        return botbout("status", "--database", rig.url).stdout

    wait_until(lambda: "for snake." in status())  # the coordinator says so at its next look
    shown = status()
    assert "Workers: 2" in shown and f":{shell_only.pid} " in shown
    assert "Queue: 1 jobs waiting, 0 running" in shown
    assert re.search(r"Waiting for a worker with .*, for snake\.", shown)

    rig.worker(runtimes=("sh", "python"))
    results = coordinator.results()
    assert [each["bot"] for each in results["rejected"]] == ["broken"]
    assert len(results["matches"]) == 3
    assert all(match["sandbox"] != "none" for match in results["matches"])
    assert not any(row["forfeits"] for row in results["standings"])


@pytest.mark.slow
def test_a_worker_plays_its_own_copy_of_a_game_and_rejects_what_does_not_build(rig, tmp_path):
    game = shutil.copy(PROJECT / "examples/connect_four.py", tmp_path / "coordinators.py")
    bots = shutil.copytree(PROJECT / "examples/connect_four_bots", tmp_path / "bots")
    write(bots / "unbuildable/bot.toml", 'build = "echo no luck; exit 1"\nrun = "./bot"\n')
    coordinator = rig.coordinator(bots, "--game", game)
    rig.worker(runtimes=("sh", "python"))
    coordinator.says("a worker with --trust-game, or --game with the same files of connect-four")
    own = shutil.move(game, tmp_path / "workers.py")
    rig.worker("--game", own, runtimes=("sh", "python"))
    results = coordinator.results()
    assert [match["game"] for match in results["matches"]] == ["connect-four"] * 2
    assert not any(row["forfeits"] for row in results["standings"])
    assert "no luck" in results["rejected"][0]["message"]


def test_a_worker_s_rejection_keeps_its_kind_and_its_parts(rig, tmp_path):
    write(tmp_path / "class/ada.x", "#!/usr/bin/env nosuchlanguage\n")
    python_bot(tmp_path / "class/bo.py")
    rig.worker(runtimes=("sh", "python"))
    flags = ["--game=rps", "--rule=rounds=1", "--against=sample:rock", "--repeats=1"]
    ada, _ = rig.start("grade", tmp_path / "class", "--cluster", "--json", *flags).results()[
        "grades"
    ]
    assert ada["status"] == "not run"
    assert ada["problem"].endswith("'nosuchlanguage', which this machine does not have.")


def test_a_match_goes_only_to_a_worker_with_the_environment_that_admitted_its_bots(rig, tmp_path):
    def worker_with(venv, *runtimes):
        return rig.worker(f"--runtime=python={venv}", runtimes=("python", *runtimes))

    rich, poor = empty_venv(tmp_path / "rich"), empty_venv(tmp_path / "poor")
    write(rich / "tinydep.py", "")
    # The first worker can admit only one of them, and so can't play the match before it leaves.
    bots = python_bot(tmp_path / "a.py", setup="import tinydep"), shell_bot(tmp_path / "b.sh")
    coordinator = rig.coordinator(*bots, "--game=rps", "--rule=rounds=1")
    wait_until(lambda: rig.count("procrastinate_jobs") == 2)
    first = worker_with(tmp_path / "rich")
    wait_until(lambda: rig.count("procrastinate_jobs") == 1)
    first.send(signal.SIGTERM)
    first.ends()
    worker_with(tmp_path / "poor", "bash")
    coordinator.says("with tinydep.py")
    wait_until(lambda: "with tinydep.py" in botbout("status", "--database", rig.url).stdout)
    write(poor / "tinydep.py", "")
    assert not any(row["forfeits"] for row in coordinator.results()["standings"])


def test_the_documented_role_can_work_but_read_no_other_table_and_its_password_stays_put(
    rig, postgres_server, tmp_path
):
    with open_postgres(rig.url) as database:
        install_queue(database)
    role, password = f"worker_{secrets.token_hex(4)}", secrets.token_hex(12)
    grants = re.search(r"```sql\n(.*?)```", (PROJECT / "docs/cluster.md").read_text(), re.S)[1]
    rig.query(grants.replace("botbout_worker", role).replace("choose one", password))
    url = postgres_server.url(rig.url.rpartition("/")[2], role, password)

    closed = {name for name in metadata.tables if not re.match("bundles|cluster_", name)}
    assert closed >= {"tournaments", "matches", "entrants", "tokens"}
    with psycopg.connect(url, autocommit=True) as connection:
        for table in closed:
            with pytest.raises(psycopg.errors.InsufficientPrivilege):
                connection.execute(f"SELECT * FROM {table}")

    worker = rig.worker("--lease=1", url=url, whole=True)
    coordinator = rig.coordinator(seeded_bots(tmp_path / "bots", 3), SHORT, "--logs")
    assert len(coordinator.results()["matches"]) == 3
    assert 1 <= rig.count(f"pg_stat_activity WHERE usename = '{role}'") <= 3
    referee, *_ = descendants(worker.pid)  # the others are its kept sandboxes
    seen = [Path("/proc", str(referee), part).read_bytes() for part in ("environ", "cmdline")]
    worker.send(signal.SIGTERM)
    seen += [worker.ends().log.encode(), coordinator.log.encode()]
    seen += [path.read_bytes() for path in (tmp_path / "results").rglob("*") if path.is_file()]
    seen += [plan.encode() for (plan,) in rig.query("SELECT plan FROM tournaments")]
    for private in (password, postgres_server.password, f"127.0.0.1:{postgres_server.port}"):
        assert not any(private.encode() in text for text in seen)
    assert rig.count("procrastinate_workers") == 0


@pytest.mark.slow
def test_status_gives_the_speed_and_the_time_left(rig, tmp_path):
    rig.worker()
    rig.coordinator(seeded_bots(tmp_path / "bots", 2), SHORT, "--repeats=100000")
    speed = "cluster_coordinators WHERE (progress::json->>'matches_per_second')::float > 0"
    wait_until(lambda: rig.count(speed))
    status = botbout_json("status", "--database", rig.url)
    assert 90_000 < status["matches_left"] < 100_000
    rate = status["matches_left"] / status["seconds_left"]
    assert status["matches_per_second"] == pytest.approx(rate, abs=0.01)
    assert [worker["runtimes"] for worker in status["workers"]] == [["sh"]]
    assert rig.count("procrastinate_jobs") < 10


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["run", "--cluster"], "--cluster needs PostgreSQL"),
        (["worker"], "give --database URL"),
        (["worker", "--lease=0"], "--lease can't be 0"),
        (["status", "postgresql://me:hunter2@127.0.0.1/db"], "status --help"),
        (["copy", "postgresql://me:hunter2@127.0.0.1/db", "--database=x"], "no botbout.db"),
    ],
)
def test_a_wrong_call_gets_one_line_without_the_password(tmp_path, arguments, words):
    (line,) = botbout(*arguments, status=2, cwd=tmp_path).stderr.splitlines()
    assert words in line and "hunter2" not in line
    assert list(tmp_path.iterdir()) == []


@pytest.mark.slow
def test_an_update_of_an_openspiel_league_sends_workers_only_the_new_matches(rig, tmp_path):
    bot = python_bot(tmp_path / "a.py", "move = message['legal'][int(os.environ['PICK'])]")
    bots, game = [f"{bot}@PICK={pick}" for pick in (0, -1)], "--game=openspiel:tic_tac_toe"
    rig.worker(runtimes=("sh", "python"))
    rig.coordinator(*bots, game).results()
    results = rig.coordinator(*bots, "sample:random", "--update").results()
    assert (results["reused"], len(results["matches"])) == (2, 6)
    assert not any(row["forfeits"] for row in results["standings"])
