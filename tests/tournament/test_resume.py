"""Runs that are killed, interrupted, or share a folder."""

import os
import shlex
import shutil
import signal
import sqlite3
import tempfile
from contextlib import closing, contextmanager, suppress
from functools import partial
from pathlib import Path

import pytest

from botbout.commands.run import run_tournament
from tests.background import Command
from tests.cluster.rig import seeded_bots
from tests.gate import Gate, gated_game
from tests.helpers import (
    botbout,
    botbout_json,
    descendants,
    is_running,
    processes_from_now,
    python_bot,
    wait_until,
    write,
)
from tests.programs import need
from tests.sandbox.users import cgroup_home
from tests.sweeps import slow

TERMS = ("--seed", "resume", "--rule", "target=10")


def league_in(folder):
    return seeded_bots(folder / "bots", 6), "--game", gated_game(folder), *TERMS


@pytest.fixture
def league(tmp_path):
    return league_in(tmp_path)


@pytest.fixture(scope="module")
def unbroken(tmp_path_factory):
    """The results of the round robin when nothing disturbs it."""
    folder = tmp_path_factory.mktemp("unbroken")
    return botbout_json("run", *league_in(folder), "--jobs=1", cwd=folder)


def stored(out):
    """The rows as they are, timings included, so that a match played again would differ."""
    uri = f"file:{out}/botbout.db?mode=rw"
    with suppress(sqlite3.OperationalError), closing(sqlite3.connect(uri, uri=True)) as database:
        return set(database.execute("SELECT number, report FROM matches"))
    return set()


def start(name, *arguments, out, jobs=1, **variables):
    words = "run", *arguments, "--out", out, "--json", f"--jobs={jobs}"
    return closing(Command(out.with_name(name), words, **variables))


@contextmanager
def running(*arguments, out, jobs=1, **variables):
    """A run that has stored two matches, and the gate at which it is held in the next."""
    gate = Gate(out.parent, passes=2)
    try:
        with start("run", *arguments, out=out, jobs=jobs, **variables) as run:
            gate.wait_for(1)
            wait_until(lambda: len(stored(out)) == 2)
            yield run, gate
    finally:
        gate.open()


def test_a_seed_gives_the_same_results_whatever_jobs_is(league, unbroken, tmp_path):
    assert botbout_json("run", *league, "--jobs=2", cwd=tmp_path) == unbroken
    assert len({match["rounds"] for match in unbroken["matches"]}) > 3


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
def test_a_resumed_run_ends_as_an_unbroken_one(how, shape, league, unbroken, tmp_path):
    if shape:
        unbroken = botbout_json("run", *league, *shape, "--out", tmp_path / "whole")
    out = tmp_path / "broken"
    with running(*league, *shape, out=out, jobs=2 if how == signal.SIGKILL else 1) as (run, gate):
        family = descendants(run.pid)
        os.killpg(run.pid, how)
        gate.open()
        run.ends(-how if how == signal.SIGKILL else 130)
    wait_until(lambda: not any(map(is_running, family)))
    before = stored(out)
    assert len(before) < len(unbroken["matches"])
    shutil.rmtree(tmp_path / "bots")
    assert botbout_json("run", "--resume", "--out", out) == unbroken
    assert before < stored(out)


def test_resume_plays_no_stored_match_again(league, tmp_path):
    with running(*league, out=tmp_path / "out", forks_children=True):
        pass
    left = 15 - len(stored(tmp_path / "out"))
    trace = botbout("run", *league, "--resume", "--out", tmp_path / "out", "--trace").stderr
    assert trace.count('"type":"start"') == 2 * left


def test_editing_a_bot_or_killing_a_worker_mid_run_changes_nothing(league, unbroken, tmp_path):
    with running(*league, out=tmp_path / "out") as (run, gate):
        for bot in (tmp_path / "bots").iterdir():
            bot.write_text("raise SystemExit")
        os.kill(descendants(run.pid)[0], signal.SIGKILL)
        gate.open()
        assert run.results() == unbroken


def test_two_runs_share_a_folder(league, tmp_path):
    out = tmp_path / "out"
    begin = partial(start, out=out, forks_children=True)
    gate = Gate(tmp_path, passes=0)
    with begin("one", *league) as one, begin("two", *league) as two:
        gate.wait_for(2)
        gate.open()
        first, second = one.results(), two.results()
    assert {first.pop("id"), second.pop("id")} == {1, 2}
    assert first == second
    assert botbout_json("replay", "--verify", "--out", out)["checked"] == 30


def test_resume_refuses_a_live_tournament_and_other_terms(league, tmp_path):
    out = tmp_path / "out"
    with running(*league, out=out, forks_children=True):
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
    idler = python_bot(tmp_path / "idler.py")
    arguments = idler, idler, "--game", gated_game(tmp_path), "--rule=max_rounds=1", "--repeats=3"
    with running(*arguments, out=tmp_path / "out", TMPDIR=own_tmpdir) as (run, _):
        family = [run.pid, *descendants(run.pid)]
        for pid in family:
            with suppress(ProcessLookupError):
                os.kill(pid, signal.SIGKILL)
    wait_until(lambda: not any(map(is_running, family)))
    assert leftovers(own_tmpdir, family)
    botbout("match", idler, idler, "--rule", "max_rounds=1", env=env)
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


@pytest.mark.parametrize(
    ("level", "good", "count"),
    [("full", 2, 36), slow("full", 14, 210), slow("landlock", 14, 210)],
)
async def test_an_unruly_league_leaves_nothing(
    level, good, count, own_tmpdir, tmp_path, monkeypatch, new_workers
):
    need("bwrap")
    monkeypatch.setattr(tempfile, "tempdir", own_tmpdir)
    for name, script in (UNRULY | {f"good{number}": ANSWER for number in range(good)}).items():
        write(tmp_path / f"bots/{name}.sh", script)
    given = {"bots": str(tmp_path / "bots"), "out": str(tmp_path / "out"), "sandbox": level}
    given |= {"rules": {"max_rounds": 5}, "move_ms": 600, "memory_mb": 32, "jobs": 2}
    started, descriptors = processes_from_now(), os.listdir("/proc/self/fd")
    workers, most_open, most_processes = set(), 0, 0

    def watch(done, total):
        nonlocal most_open, most_processes
        family = started()
        most_processes = max(most_processes, len(family))
        for pid in family:
            with suppress(OSError):
                if b"local_worker" in Path(f"/proc/{pid}/cmdline").read_bytes():
                    workers.add(pid)
                    most_open = max(most_open, len(os.listdir(f"/proc/{pid}/fd")))

    async with run_tournament(given, watch) as results:
        matches = results.summary(whole=True).matches
    faults = {(s.bot, s.fault.kind) for match in matches for s in match.seats if s.fault}
    assert len(matches) == count
    assert faults == {(kind, kind) for kind in list(UNRULY)[:5]}
    # Each of the two workers may keep a sandbox for each bot, with 6 descriptors and 3 processes.
    kept = len(UNRULY) + good if level == "full" else 0
    assert (most_open < 50 + 6 * kept, most_processes < 110 + 2 * 3 * kept) == (True, True)
    assert started() == []
    assert len(os.listdir("/proc/self/fd")) <= len(descriptors)
    assert leftovers(own_tmpdir, workers) == []


def test_a_stopped_run_gives_the_whole_command_that_goes_on(hosts):
    hosts.most = 1
    said = botbout("run", "bots", "--game", "rps", "--out", "my league", status=1).stderr
    hosts.most = None
    command = shlex.split(said.partition("To go on: botbout ")[2])
    assert len(botbout_json(*command)["matches"]) == len(hosts.played) > 1
