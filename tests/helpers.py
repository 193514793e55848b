"""Ways to drive the product as its users do."""

import json
import os
import subprocess
import sys
import textwrap
import time
from contextlib import suppress
from pathlib import Path

import trio

from botbout.admission.settings import read_settings
from botbout.commands.match import play_single_match
from tests.forks import is_for_python, run_forked
from tests.in_process import run_in_process

BOTBOUT = [sys.executable, "-P", "-m", "botbout"]
_SECONDS = 300  # for one command. It only keeps a broken test from hanging

_PYTHON_BOT = """\
import json, os, sys, time
{setup}
for line in sys.stdin:
    message = json.loads(line)
    if message["type"] == "start":
        start = message
        print("{{}}", flush=True)
    elif message["type"] == "turn":
        round, view, move = message["round"], message["view"], "R"
{turn}
        print(json.dumps({{"move": move}}), flush=True)
"""


def write(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(textwrap.dedent(text).lstrip("\n"))
    return path


def python_bot(path, turn="pass", setup=""):
    """A bot that runs `turn` for each question. That can read `round` and set `move`."""
    turn = textwrap.indent(textwrap.dedent(turn), " " * 8)
    return write(path, _PYTHON_BOT.format(setup=textwrap.dedent(setup), turn=turn))


def shell_bot(path, move="R"):
    return write(path, f"""while read -r line; do echo '{json.dumps({"move": move})}'; done\n""")


def empty_venv(folder):
    """Makes one, and gives its site-packages."""
    subprocess.run([sys._base_executable, "-m", "venv", "--without-pip", folder], check=True)
    return next(folder.glob("lib/*/site-packages"))


def play(*bots, **settings):
    """The MatchResult of one real, sandboxed match, played in this process."""
    paths = [str(bot) for bot in bots]
    return trio.run(play_single_match, paths, read_settings(settings))[1]


def botbout(*arguments, status=0, cwd=".", prefix=None, env=None, own_process=False):
    """Runs the command, and checks its exit status and that it shows no traceback of its own.

    It runs in this process. With an `env` it is a fork, unless Python reads what that changes.
    With a `prefix`, even an empty one, or `own_process`, it is a new Python.
    """
    words = list(map(str, arguments))
    if prefix is not None or own_process or (env and is_for_python(env)):
        command = [*(prefix or ()), *BOTBOUT, *words]
        done = subprocess.run(
            command, capture_output=True, text=True, timeout=_SECONDS, cwd=cwd, env=env
        )
    elif env:
        done = run_forked(words, _SECONDS, cwd, env)
    else:
        done = run_in_process(words, _SECONDS, cwd)
    assert done.returncode == status, done.stderr + done.stdout
    assert "Traceback" not in done.stderr
    return done


def botbout_json(*arguments, **options):
    return untimed(botbout(*arguments, "--json", **options).stdout)


def untimed(output):
    """A command's JSON without `timing`, the one part that the same seed does not give again."""
    result = json.loads(output)
    if isinstance(result, dict):
        result.pop("timing", None)
    return result


def wait_until(condition, seconds=90):
    """The condition's first true value. The limit only keeps a broken test from hanging."""
    deadline = time.monotonic() + seconds
    while True:
        asked = time.monotonic()
        if value := condition():
            return value
        now = time.monotonic()
        assert now < deadline, "it never happened"
        # Asking a site takes the CPU from the work that is waited for, so it is done less often.
        time.sleep(min(0.02 + 5 * (now - asked), 0.1))


def descendants(pid):
    found = []
    with suppress(OSError):
        for thread in os.listdir(f"/proc/{pid}/task"):
            with suppress(OSError), open(f"/proc/{pid}/task/{thread}/children", "rb", 0) as listed:
                for child in map(int, listed.read().split()):
                    found += [child, *descendants(child)]
    return found


def processes_from_now():
    """A function that lists new descendants, but not those of another test's browser or server."""
    before = descendants(os.getpid())

    def started():
        now = descendants(os.getpid())
        others = set(before).union(*map(descendants, before))
        return [pid for pid in now if pid not in others and os.path.exists(f"/proc/{pid}")]

    return started


def is_running(pid):
    try:
        return Path("/proc", str(pid), "stat").read_text().rpartition(")")[2].split()[0] != "Z"
    except OSError:
        return False
