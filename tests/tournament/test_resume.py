"""Runs that are killed, interrupted, or share a folder."""

import json
import os
import shutil
import signal
import sqlite3
import subprocess
import tempfile
from contextlib import closing, contextmanager, suppress
from pathlib import Path

import pytest

from botbout.commands.run import run_tournament
from tests.helpers import (
    BOTBOUT,
    botbout,
    botbout_json,
    descendants,
    is_running,
    python_bot,
    wait_until,
    write,
)
from tests.programs import need
from tests.sandbox.users import cgroup_home

TERMS = ("--seed", "resume", "--rule", "target=20")
LUCKY = "move = luck.choice('RPSW'); time.sleep(0.001)"


@pytest.fixture
def bots(tmp_path):
    for name in "abcdef":
        setup = "import random; luck = random.Random()"
        python_bot(
            tmp_path / f"bots/{name}.py",
            f"luck.seed(start['entropy'] + str(round))\n{LUCKY}",
            setup,
        )
    return tmp_path / "bots"


def stored(out):
    """The rows as they are, timings included, so that a match played again would differ."""
    uri = f"file:{out}/botbout.db?mode=rw"
    with suppress(sqlite3.OperationalError), closing(sqlite3.connect(uri, uri=True)) as database:
        return set(database.execute("SELECT number, report FROM matches"))
    return set()


@contextmanager
def running(*arguments, out, **options):
    """A run that has stored a few matches and is playing more."""
    command = [*BOTBOUT, "run", *map(str, arguments), "--out", out, "--json"]
    with subprocess.Popen(
        command, stdout=subprocess.PIPE, start_new_session=True, **options
    ) as run:
        try:
            wait_until(lambda: len(stored(out)) >= 2)
            yield run
        finally:
            run.kill()


def test_a_seed_gives_the_same_results_whatever_jobs_is(bots, tmp_path):
    one, two = (
        botbout_json("run", bots, *TERMS, "--jobs", n, "--out", tmp_path / str(n)) for n in (1, 2)
    )
    assert one == two
    assert len({match["rounds"] for match in one["matches"]}) > 3


@pytest.mark.parametrize(
    ("how", "shape"),
    [
        (signal.SIGKILL, ()),
        (signal.SIGINT, ()),
        pytest.param(signal.SIGKILL, ("--format", "swiss", "--repeats", 2), marks=pytest.mark.slow),
        pytest.param(
            signal.SIGKILL, ("--format", "knockout", "--repeats", 5), marks=pytest.mark.slow
        ),
        pytest.param(
            signal.SIGTERM, ("--format", "gauntlet", "--repeats", 3), marks=pytest.mark.slow
        ),
        pytest.param(signal.SIGKILL, ("--settle", "--max-repeats", 2), marks=pytest.mark.slow),
    ],
    ids=str,
)
def test_a_resumed_run_ends_as_an_unbroken_one(how, shape, bots, tmp_path):
    unbroken = botbout_json("run", bots, *TERMS, *shape, "--out", tmp_path / "whole")
    out = tmp_path / "broken"
    with running(bots, *TERMS, *shape, out=out) as run:
        family = descendants(run.pid)
        os.killpg(run.pid, how)
        assert run.wait() == (-how if how == signal.SIGKILL else 130)
    wait_until(lambda: not any(map(is_running, family)))
    before = stored(out)
    assert len(before) < len(unbroken["matches"])
    shutil.rmtree(bots)
    assert botbout_json("run", "--resume", "--out", out) == unbroken
    assert before < stored(out)


def test_resume_plays_no_stored_match_again(bots, tmp_path):
    with running(bots, *TERMS, out=tmp_path / "out"):
        pass
    left = 15 - len(stored(tmp_path / "out"))
    trace = botbout("run", bots, *TERMS, "--resume", "--out", tmp_path / "out", "--trace").stderr
    assert trace.count('"type":"start"') == 2 * left


def test_editing_a_bot_or_killing_a_worker_mid_run_changes_nothing(bots, tmp_path):
    unbroken = botbout_json("run", bots, *TERMS, "--out", tmp_path / "whole")
    with running(bots, *TERMS, out=tmp_path / "out") as run:
        for bot in bots.iterdir():
            bot.write_text("raise SystemExit")
        os.kill(descendants(run.pid)[0], signal.SIGKILL)
        assert json.load(run.stdout) == unbroken


def test_two_runs_share_a_folder(bots, tmp_path):
    command = [*BOTBOUT, "run", bots, *TERMS, "--out", tmp_path / "out", "--json"]
    runs = [subprocess.Popen(command, stdout=subprocess.PIPE) for _ in range(2)]
    first, second = (json.loads(run.communicate()[0]) for run in runs)
    assert {first.pop("id"), second.pop("id")} == {1, 2}
    assert first == second
    assert botbout_json("replay", "--verify", "--out", tmp_path / "out")["checked"] == 30


def test_resume_refuses_a_live_tournament_and_other_terms(bots, tmp_path):
    out = tmp_path / "out"
    with running(bots, *TERMS, "--repeats", 100, out=out):
        assert "by another botbout" in botbout("run", "--resume", "--out", out, status=2).stderr
    for key, other in {"seed": "--seed=other", "settle": "--settle", "bots": out}.items():
        done = botbout("run", "--resume", "--out", out, other, status=2)
        assert f"differs in {key}" in done.stderr


def leftovers(tmpdir, pids):
    folders = set(cgroup_home().folders.values())
    groups = [
        path for home in folders for pid in pids for path in Path(home).glob(f"botbout-{pid}-*")
    ]
    return [*groups, *Path(tmpdir).iterdir()]


@pytest.fixture
def own_tmpdir():
    with tempfile.TemporaryDirectory() as folder:
        os.chmod(folder, 0o755)
        yield folder


def test_what_a_kill_leaves_on_disk_is_cleared_by_the_next_run(own_tmpdir, tmp_path):
    need("bwrap")
    env = os.environ | {"TMPDIR": own_tmpdir}
    slow = python_bot(tmp_path / "slow.py", "time.sleep(0.02)")
    arguments = (slow, slow, "--rule", "max_rounds=10", "--repeats", 100)
    with running(*arguments, out=tmp_path / "out", env=env) as run:
        family = [run.pid, *descendants(run.pid)]
        for pid in family:
            with suppress(ProcessLookupError):
                os.kill(pid, signal.SIGKILL)
    wait_until(lambda: not any(map(is_running, family)))
    assert leftovers(own_tmpdir, family)
    botbout("match", slow, slow, "--rule", "max_rounds=1", env=env)
    assert leftovers(own_tmpdir, family) == []


ANSWER = """while read l; do echo '{"move":"R"}'; done"""
UNRULY = {
    "crash": "read l; echo {}; exit 1",
    "timeout": "read l; echo {}; sleep 60",
    "protocol_error": "cat /dev/zero",
    "memory": "read l; echo {}; head -c 200M /dev/zero | tail",
    "invalid_move": "yes {}",
    "forks": "for i in $(seq 40); do sleep 60 & done; " + ANSWER,
    "litters": "mkdir -p $TMPDIR/a/b; mkdir -m 0 $TMPDIR/c; yes >&2 & " + ANSWER,
}


@pytest.mark.parametrize("level", ["full", "landlock"])
async def test_an_unruly_league_of_210_matches_leaves_nothing(
    level, own_tmpdir, tmp_path, monkeypatch
):
    need("bwrap")
    monkeypatch.setattr(tempfile, "tempdir", own_tmpdir)
    for name, script in (UNRULY | {f"good{number}": ANSWER for number in range(14)}).items():
        write(tmp_path / f"bots/{name}.sh", script)
    given = {"bots": str(tmp_path / "bots"), "out": str(tmp_path / "out"), "sandbox": level}
    given |= {"rules": {"max_rounds": 5}, "move_ms": 600, "memory_mb": 32, "jobs": 2}
    others, descriptors = set(descendants(os.getpid())), os.listdir("/proc/self/fd")
    workers, most_open, most_processes = set(), 0, 0

    def watch(done, total):
        nonlocal most_open, most_processes
        family = set(descendants(os.getpid())) - others
        most_processes = max(most_processes, len(family))
        for pid in family:
            with suppress(OSError):
                if b"local_worker" in Path(f"/proc/{pid}/cmdline").read_bytes():
                    workers.add(pid)
                    most_open = max(most_open, len(os.listdir(f"/proc/{pid}/fd")))

    async with run_tournament(given, watch) as results:
        matches = results.summary(whole=True).matches
    faults = {(s.bot, s.fault.kind) for match in matches for s in match.seats if s.fault}
    assert len(matches) == 210
    assert faults == {(kind, kind) for kind in list(UNRULY)[:5]}
    assert (most_open < 50, most_processes < 110) == (True, True)
    assert set(descendants(os.getpid())) <= others
    assert len(os.listdir("/proc/self/fd")) <= len(descriptors)
    assert leftovers(own_tmpdir, workers) == []
