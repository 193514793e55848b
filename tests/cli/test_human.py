"""`botbout match human BOT`, with real bots."""

import codecs
import json
import os
import pty
import select
import shlex
import signal
import subprocess
import sys
import threading
from _thread import interrupt_main
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from pathlib import Path

import pytest
import trio

import botbout as api
from botbout.referee import clock
from tests.forks import Fork
from tests.helpers import (
    BOTBOUT,
    botbout,
    botbout_json,
    descendants,
    is_running,
    python_bot,
    shell_bot,
    wait_until,
)

EXAMPLES = Path(__file__).parents[2] / "examples"
RPS = ("--game", "rps", "--rule", "rounds=3")


class Terminal:
    """A command at a real pty."""

    def __init__(self, *words):
        self._ours, theirs = pty.openpty()
        self.process = Fork("botbout", words, [theirs] * 3, os.environ)
        os.close(theirs)

    def until(self, words):
        shown = b""
        while words.encode() not in shown:
            assert select.select([self._ours], [], [], 90)[0], shown
            shown += os.read(self._ours, 4096)
        return shown.decode().replace("\r\n", "\n")

    def answers(self, typed, until="Your move: "):
        os.write(self._ours, typed.encode())
        return self.until(until)


@contextmanager
def terminal(*words):
    opened = Terminal(*words)
    try:
        yield opened
    finally:
        opened.process.send_signal(signal.SIGKILL)
        os.close(opened._ours)


@pytest.fixture
def typing(here, monkeypatch):
    """Makes these lines the command's input."""
    with (here / "typed").open("w+") as file:

        def type_in(*lines):
            file.seek(0)
            file.writelines(f"{line}\n" for line in lines)
            file.truncate()
            file.seek(0)

        monkeypatch.setattr(sys, "stdin", file)
        yield type_in


def test_a_person_wins_connect_four_at_a_terminal_and_it_is_stored_like_any_match(here):
    bot, game = shell_bot(here / "human.sh", 6), EXAMPLES / "connect_four.py"
    with terminal("match", "human", bot, "--game", game, "--out", "kept") as person:
        first = person.until("Your move: ")
        assert "seat 0 is you" in first and "Moves:  0  1  2  3  4  5  6\n" in first
        assert "column 7 is full or off the board" in person.answers("7\n")
        assert "three is not a legal move" in person.answers("three\n")
        assert "Four in a line wins" in person.answers("?\n")
        assert " .  .  .  A  .  . [B]\n" in person.answers(" 3 \n")
        person.answers("3\n")
        person.answers("3\n")
        end = person.answers("3\n", until="connect-four: 7 rounds")
        assert " .  .  . [A] .  .  .\n" in end and "1. human   " in end
        assert person.process.wait(90) == 0

    stored = ("--out", "kept")
    replay = botbout_json("replay", "1", *stored)
    assert [seat["rank"] for seat in replay["seats"]] == [1, 2]
    assert replay["seats"][0]["bot"] == "human" != replay["seats"][1]["bot"]
    assert [each["moves"][0] for each in replay["history"][::2]] == [3] * 4
    assert "0 differ" in botbout("replay", "--verify", *stored).stdout
    assert botbout("replay", "1", "--inputs", "0", *stored).stdout.count('"turn"') == 4
    assert json.loads(botbout("export", "replays", *stored).stdout)["rounds"] == 7
    assert "\n1,human," in botbout("export", *stored).stdout
    botbout("export", "sources", *stored)
    botbout("report", *stored)
    assert "human wins." in (here / "kept/public/index.html").read_text()


def test_ctrl_c_stops_the_match_and_its_bots_and_stores_none(here):
    with terminal("match", "bots/rock.sh", "human", *RPS, "--out", "kept") as person:
        person.until("Your move: ")
        assert (bots := descendants(person.process.pid))
        person.process.send_signal(signal.SIGINT)
        assert person.process.wait(90) == 130
    assert not any(map(is_running, bots))
    assert "no tournament" in botbout("replay", "1", "--out", "kept", status=2).stderr


def test_a_ctrl_c_that_comes_too_early_to_interrupt_the_read_needs_no_enter(here, monkeypatch):
    reading, writing = os.pipe()
    os.write(writing, b"half a line")
    stopped = threading.Event()

    def press_ctrl_c():
        try:
            wait_until(lambda: not select.select([reading], [], [], 0)[0])
            interrupt_main()  # as a signal just before the read: it interrupts no system call
            return stopped.wait(90)
        finally:
            os.close(writing)

    with open(reading) as stdin, ThreadPoolExecutor(1) as thread:
        monkeypatch.setattr(sys, "stdin", stdin)
        was_enough = thread.submit(press_ctrl_c)
        try:
            done = botbout("match", "bots/rock.sh", "human", *RPS, status=130)
        finally:
            stopped.set()
    assert was_enough.result() and done.stderr.endswith("\nStopped.\n")


@pytest.mark.parametrize("for_the_shell", [b"", b"ls\n"])
def test_a_job_that_waits_for_a_move_in_the_background_can_be_killed(here, for_the_shell):
    job = shlex.join([*BOTBOUT, "match", "bots/rock.sh", "human", *RPS])
    prompted = "until grep -qs 'Your move' asked; do sleep 0.05; done; sleep 0.2"
    script = f"{job} 2>asked & {prompted}; kill %1; wait $!"
    ours, theirs = pty.openpty()
    os.write(ours, for_the_shell)
    with open(ours, "rb"), open(theirs, "r+b", 0) as tty:
        shell = ["setsid", "--ctty", "--wait", "bash", "-mc", script]
        assert subprocess.run(shell, stdin=tty, stderr=tty, timeout=90).returncode == 130


def test_the_end_of_the_input_resigns_and_a_file_called_human_is_written_with_its_folder(typing):
    Path("human").write_text("#!/bin/sh\n" + Path("bots/rock.sh").read_text())
    typing("p")
    done = botbout("match", "./human", "human", *RPS, "--json", "--out", "kept")
    assert "write ./human" in done.stderr
    for match in (json.loads(done.stdout), botbout_json("replay", "1", "--out", "kept")):
        bot, person = match["seats"]
        assert (bot["rank"], person["bot"], person["rank"]) == (1, "human", 2)
        assert (person["fault"]["kind"], person["fault"]["round"]) == ("resigned", 2)
        assert person["fault"]["command"].startswith("botbout match ./human human ")
    assert botbout("replay", "1", "--inputs", "1", "--out", "kept").stdout.count('"turn"') == 2


SAVED_MOVES = {
    "UTF-16 and CRLF": "P\r\nP\r\nP".encode("utf-16"),
    "a BOM and CR": codecs.BOM_UTF8 + b"P\rP\rP",
    "a BOM and a wrong byte": codecs.BOM_UTF8 + b"P\n\xff\nP\nP\n",
}


@pytest.mark.parametrize("saved", SAVED_MOVES.values(), ids=SAVED_MOVES)
def test_a_file_of_moves_is_read_as_editors_save_it(here, monkeypatch, saved):
    (here / "moves").write_bytes(saved)
    with (here / "moves").open() as moves:
        monkeypatch.setattr(sys, "stdin", moves)
        match = botbout_json("match", "bots/rock.sh", "human", *RPS)
    assert [(seat["score"], seat["fault"]) for seat in match["seats"]] == [(0, None), (3, None)]


def test_a_move_made_at_the_same_time_and_a_bot_s_log_are_not_shown_before_their_time(typing, here):
    python_bot(here / "loud.py", 'move = "S"; print("MY PLAN", file=sys.stderr)')
    typing("R", "R", "R")
    shown = botbout("match", "loud.py", "human", *RPS, "--logs").stderr.split("Your move: ")
    assert "opponent_last: null" in shown[0] and "opponent_last: S" in shown[1]
    assert ["MY PLAN" in each for each in shown] == [False, False, False, True]
    assert ["Scissors" in each for each in shown] == [False, False, False, True]


def test_bots_are_paused_and_not_charged_while_the_person_thinks(here, monkeypatch):
    def is_stopped(pid):
        with suppress(OSError):
            return Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[0] == "T"

    async def slowly(self, prompt):
        wait_until(lambda: any(map(is_stopped, descendants(os.getpid()))), seconds=20)
        await trio.sleep(0.6)
        return "P"

    monkeypatch.setattr("botbout.cli.console.TerminalConsole.ask", slowly)
    monkeypatch.setattr(clock, "backstop_ns", lambda limit: 2 * limit)
    limits = ("--move-ms", "500", "--match-ms", "500", "--increment-ms", "1")
    match = botbout_json("match", "bots/rock.sh", "human", *RPS, *limits)
    assert [(seat["score"], seat["fault"]) for seat in match["seats"]] == [(0, None), (3, None)]


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (("match", "human", "human"), "Only one seat can be human"),
        (("match", "human", "bots/rock.sh", "--trace"), "--trace would show"),
        (("match", "human"), "seats 2 bots under these rules, and you gave 1"),
        (("run", "human", "bots/rock.sh"), "only in botbout match"),
        (("compare", "human", "bots/rock.sh"), "only in botbout match"),
    ],
)
def test_a_person_is_refused_where_they_can_t_sit(here, words, cause):
    assert cause in botbout(*words, status=2).stderr


def test_the_python_api_seats_no_person(here):
    with pytest.raises(api.InputError, match="only in botbout match"):
        api.play_match(["human", "bots/rock.sh"])
