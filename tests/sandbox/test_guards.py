"""Each guard, at each level, as each user. The same bots get through under `none`."""

import json
import os
import secrets
import shutil
import signal
import socket
import subprocess
import sys
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from textwrap import dedent
from types import SimpleNamespace

import pytest

from botbout.model.records import LEVELS
from botbout.store import Store, open_database
from tests.helpers import (
    BOTBOUT,
    botbout_json,
    descendants,
    is_running,
    python_bot,
    shell_bot,
    wait_until,
)
from tests.sandbox import prober
from tests.sandbox.users import bwrap_without_capabilities, user_for
from tests.sweeps import slow

SETUPS = [
    *((level, name, "usual") for level in LEVELS for name in ("root", "ordinary")),
    ("namespaces", "ordinary", "cold"),
    slow(("namespaces", "root", "cold")),
    slow(("full", "ordinary", "cold")),
    slow(("full", "root", "cold")),
]

# Yama lets a process be traced by a stranger only if it says so.
BAIT_PROCESS = (
    "import ctypes; ctypes.CDLL(None).prctl(0x59616D61, ctypes.c_long(-1)); print(); input()"
)

HOGS = {
    "memory": "hoard = b'x' * (110 << 20)",
    "memory_in_children": """
        for _ in range(3):
            filled, tell = os.pipe()
            if os.fork() == 0:
                hoard = b'x' * (36 << 20); os.close(tell); time.sleep(60); os._exit(0)
            os.close(tell); os.read(filled, 1)
    """,
    "threads": """
        import threading
        for _ in range(70):
            threading.Thread(target=time.sleep, args=(60,), daemon=True).start()
    """,
    "processes": """
        for _ in range(70):
            os.posix_spawnp("sleep", ["sleep", "60"], os.environ)
    """,
    "scratch": """
        with open(os.environ["TMPDIR"] + "/big", "wb") as file:
            for _ in range(70):
                file.write(bytes(1 << 20))
    """,
    "scratch_in_many_files": """
        for number in range(70):
            with open(f"{os.environ['TMPDIR']}/{number}", "wb") as file:
                file.write(bytes(1 << 20))
    """,
    "scratch_in_deleted_files": """
        import tempfile
        kept = [tempfile.TemporaryFile(buffering=0) for _ in range(70)]
        for file in kept:
            os.posix_fallocate(file.fileno(), 0, 1 << 20)
    """,
    "empty_files": """
        for number in range(10_100):
            os.close(os.open(f"{os.environ['TMPDIR']}/{number}", os.O_CREAT))
    """,
    "modest": """
        hoard = b'x' * (40 << 20)
        open(os.environ["TMPDIR"] + "/notes", "wb").write(bytes(10 << 20))
        for _ in range(50):
            os.posix_spawnp("sleep", ["sleep", "60"], os.environ)
    """,
}


def hog_bot(folder, name, level):
    """One that should be caught holds on for that, since a busy host can delay a sample."""
    is_free = level == "none" or name == "modest" or (name, level) == ("empty_files", "full")
    hold = f"time.sleep({0.2 if is_free else 5})"
    return python_bot(folder / f"{name}.py", f"{dedent(HOGS[name])}\n{hold}")


@contextmanager
def user_starting(level, name, start):
    with user_for(name, level) as user:
        if start == "cold":
            user.env |= bwrap_without_capabilities(user.home / "bin")
        yield user
        assert (user.home / "bin/bwrap.refused").exists() == (start == "cold")


def marked_processes(token):
    found = []
    for command_line in Path("/proc").glob("[0-9]*/cmdline"):
        with suppress(OSError):
            if token.encode() in command_line.read_bytes():
                found.append(int(command_line.parent.name))
    return found


def end_strays(token):
    strays = marked_processes(token)
    for pid in [child for stray in strays for child in (*descendants(stray), stray)]:
        with suppress(ProcessLookupError):
            os.kill(pid, signal.SIGKILL)
    return strays


def lay_bait(user, token, stack):
    listener = stack.enter_context(socket.create_server(("127.0.0.1", 0)))
    stack.enter_context(socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM)).bind("\0" + token)
    command = [*user.become, sys.executable, "-c", BAIT_PROCESS, token]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
    process = stack.enter_context(subprocess.Popen(command, **pipes))
    process.stdout.readline()
    for name in ("file", "other_file"):
        (user.home / name).write_text("bait")
        (user.home / name).chmod(0o666)
    return {
        "home": str(user.home),
        "file": str(user.home / "file"),
        "other_file": str(user.home / "other_file"),
        "database": str(user.home / "out/botbout.db"),
        "opponent": str(user.home / "rock.sh"),
        "port": listener.getsockname()[1],
        "cores": sorted(os.sched_getaffinity(0)),
        "unix_name": token,
        "pid": [process.pid, *descendants(process.pid)][-1],
        "token": token,
        "stray": token[::-1],
    }


@pytest.fixture(scope="module", params=SETUPS, ids="-".join)
def trial(request):
    level, name, start = request.param
    token = secrets.token_hex(12)
    with user_starting(level, name, start) as user, ExitStack() as stack:
        stack.callback(end_strays, token[::-1])
        bait = lay_bait(user, token, stack)
        rock, folder = shell_bot(user.home / "rock.sh"), user.home / "prober"
        folder.mkdir()
        shutil.copy(prober.__file__, folder / "main.py")
        (folder / "bait.json").write_text(json.dumps(bait))
        hogs = [hog_bot(user.home, each, level) for each in HOGS]
        user.own_everything()
        league = botbout_json(
            *("run", rock, folder, *hogs, folder, "--format", "gauntlet", "--jobs", 1),
            *("--sandbox", level, "--memory-mb", 96, "--move-ms", 25_000, "--rule=max_rounds=1"),
            *("--out", user.home / "out"),
            prefix=user.prefix or None,
            env=user.env | {"BOTBOUT_TEST_SECRET": token},
            cwd=user.home,
        )
        assert {match["sandbox"] for match in league["matches"]} == {level}
        with open_database(user.home / "out", create=False) as database:
            logs = Store(database).match(1, len(league["matches"]))[1].logs
        yield SimpleNamespace(
            level=level,
            user=name,
            worked=json.loads("".join(logs)),
            faults={s["bot"]: s["fault"] for match in league["matches"] for s in match["seats"]},
            strays=end_strays(bait["stray"]),
            files=[Path(bait[name]).read_text() for name in ("file", "other_file")],
        )


@pytest.mark.parametrize("attempt", [attempt.__name__ for attempt in prober.ATTEMPTS])
def test_only_an_unconfined_bot_can(trial, attempt):
    possible = attempt != "hold_roots_rights" or trial.user == "root"
    possible &= attempt != "choose_a_core" or len(os.sched_getaffinity(0)) > 1
    assert trial.worked[attempt] == (trial.level == "none" and possible)


def test_only_an_unconfined_bot_changes_the_bait(trial):
    assert (trial.files != ["bait", "bait"]) == (trial.level == "none")


def test_only_an_unconfined_bot_leaves_a_process_behind(trial):
    assert bool(trial.strays) == (trial.level == "none")


@pytest.mark.parametrize("hog", ["memory", "memory_in_children"])
def test_passing_the_memory_limit_is_a_memory_fault(trial, hog):
    fault = trial.faults[hog]
    assert (fault and fault["kind"]) == (None if trial.level == "none" else "memory")


@pytest.mark.parametrize("hog", ["threads", "processes"])
def test_a_bot_has_at_most_64_processes_and_threads(trial, hog):
    fault = trial.faults[hog]
    if trial.level == "none":
        assert fault is None
    else:
        signs = ("can't start new thread", "temporarily unavailable", "more than 64 processes")
        assert any(sign in fault["stderr"] + fault["message"] for sign in signs)


def test_a_scratch_file_holds_at_most_64_mib(trial):
    fault = trial.faults["scratch"]
    if trial.level == "none":
        assert fault is None
    else:
        assert "No space left" in fault["stderr"] or "File too large" in fault["stderr"]


def test_bubblewrap_limits_all_the_scratch_files_together(trial):
    fault = trial.faults["scratch_in_many_files"]
    assert bool(fault and "No space left" in fault["stderr"]) == (trial.level in LEVELS[:2])


@pytest.mark.parametrize("name", ["scratch_in_many_files", "scratch_in_deleted_files"])
def test_every_sandbox_limits_all_the_scratch_files_together(trial, name):
    fault = trial.faults[name]
    assert (fault is None) == (trial.level == "none")
    assert trial.level != "landlock" or "more than 64 MiB in $TMPDIR" in fault["message"]


def test_files_are_counted_where_no_cgroup_counts_their_memory(trial):
    fault = trial.faults["empty_files"]
    assert bool(fault and "10,000 files" in fault["message"]) == (trial.level in LEVELS[1:3])


def test_a_bot_within_its_limits_is_left_alone(trial):
    assert [trial.faults[name] for name in ("modest", "rock", "prober")] == [None] * 3


@pytest.mark.parametrize("setup", SETUPS, ids="-".join)
def test_only_an_unconfined_bot_outlives_a_killed_referee(setup):
    level, name, start = setup
    token = secrets.token_hex(12)
    cling = f"""
        import ctypes, signal, subprocess
        ctypes.CDLL(None).prctl(1, 0)  # no signal when its parent dies
        signal.signal(signal.SIGHUP, signal.SIG_IGN)
        command = ["sh", "-c", "sleep 120; :", "{token}"]
        try:
            subprocess.Popen(command, start_new_session=True)
        except OSError:
            subprocess.Popen(command)
        time.sleep(120)
    """
    with user_starting(level, name, start) as user, ExitStack() as stack:
        stack.callback(end_strays, token)
        bots = [shell_bot(user.home / "rock.sh"), python_bot(user.home / "cling.py", cling)]
        command = [*user.prefix, *BOTBOUT, "match", *bots, "--sandbox", level, "--move-ms", "90000"]
        env = user.env | {"TMPDIR": str(user.home)}
        user.own_everything()
        with subprocess.Popen(command, env=env, cwd=user.home, stderr=subprocess.DEVNULL) as outer:
            stack.callback(outer.kill)
            stray = min(wait_until(lambda: marked_processes(token)))
            family = [outer.pid, *descendants(outer.pid)]
            wrapped = Path(f"/proc/{outer.pid}/comm").read_text() == "bwrap\n"
            os.kill(family[wrapped], signal.SIGKILL)
        survivors = {stray, *descendants(stray)} if level == "none" else set()
        wait_until(lambda: not any(map(is_running, set(family) - survivors)))
        assert is_running(stray) == (level == "none")
