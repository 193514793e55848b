"""What the clock charges real bots. These assert verdicts, never how fast this machine is."""

import os
import select
import signal
import subprocess
import time
from contextlib import ExitStack, closing, contextmanager
from functools import partial

import pytest

from botbout.bots.building.build import BUILD_SECONDS
from botbout.errors import HostError
from botbout.referee import clock
from botbout.runners.machine import Machine
from botbout.sandbox import box, meter, stopwatch
from botbout.sandbox.claims import pinned_to
from tests.background import Command
from tests.helpers import (
    botbout,
    descendants,
    play,
    python_bot,
    shell_bot,
    wait_until,
    write,
)
from tests.programs import need
from tests.referee.punctual import punctually
from tests.sweeps import slow

COMPUTE = """
until = time.process_time() + {}
while time.process_time() < until:
    pass
"""

# Hashing lets go of the interpreter's lock, so that all sixteen threads want the CPU.
SPIN_THREADS = """
import hashlib, threading
def spin(block=bytes(1 << 20)):
    while True:
        hashlib.sha256(block)
def start_spinning(count):
    for _ in range(count):
        threading.Thread(target=spin, daemon=True).start()
"""

# Whichever thread has the core answers, since a quiet one would wait for the other sixteen.
ANSWERING_SPINNERS = """
import hashlib, os, select, threading
answering = threading.Lock()
def spin(block=bytes(1 << 14)):
    while True:
        with answering:
            if select.select([0], [], [], 0)[0]:
                if not os.read(0, 1 << 16):
                    os._exit(0)
                os.write(1, b'{"move": 1}\\n')
        hashlib.sha256(block)
with answering:
    for _ in range(16):
        threading.Thread(target=spin).start()
"""

LEVELS = pytest.mark.parametrize("sandbox", [None, "landlock"])


@pytest.fixture
def rock(tmp_path):
    return shell_bot(tmp_path / "rock.sh")


@contextmanager
def busy_processes(count):
    with ExitStack() as stack:
        for _ in range(count):
            # Each in a session of its own, or the kernel would share one turn among them all.
            command = ["timeout", "200", "sh", "-c", "while :; do :; done"]
            process = stack.enter_context(subprocess.Popen(command, start_new_session=True))
            stack.callback(os.killpg, process.pid, signal.SIGKILL)
        yield


@pytest.mark.slow
def test_40_ms_of_cpu_never_forfeits_beside_8_busy_processes(tmp_path, rock):
    thinker = python_bot(tmp_path / "thinker.py", COMPUTE.format(0.04))
    with busy_processes(8):
        result = play(thinker, rock, move_ms=100, rules={"max_rounds": 200})
    assert ([seat.fault for seat in result.seats], result.rounds) == ([None, None], 200)


def test_the_backstop_is_a_forfeit_only_if_the_host_has_a_core_to_give(tmp_path, rock, monkeypatch):
    hanging = write(tmp_path / "hanging.sh", "sleep 60")
    monkeypatch.setattr(
        clock, "backstop_ns", lambda limit_ns: 0 if limit_ns == 9999 * clock.MS else limit_ns
    )
    monkeypatch.setattr(box, "share_of_a_core", lambda: 0.1)
    with pytest.raises(HostError, match="overloaded: a bot gets 10% of a core"):
        play(hanging, rock, startup_ms=9999)
    monkeypatch.setattr(box, "share_of_a_core", lambda: 0.5)
    assert "backstop" in play(hanging, rock, startup_ms=9999).seats[0].fault.message


def test_a_build_that_an_overloaded_host_holds_up_is_not_rejected(tmp_path, rock, monkeypatch):
    write(tmp_path / "bot/bot.toml", 'build = "sleep 60"\nrun = "sh main.sh"')
    shell_bot(tmp_path / "bot/main.sh")
    monkeypatch.setattr(box, "share_of_a_core", lambda: 0.1)
    monkeypatch.setattr(
        stopwatch.Stopwatch, "is_at_backstop", property(lambda self: self._limit >= BUILD_SECONDS)
    )
    assert "overloaded" in botbout("match", tmp_path / "bot", rock, status=1).stderr


@pytest.fixture
def loaded(monkeypatch):
    """Four busy processes share each match's core. Gives the matches that they did."""

    async def on_a_busy_host(machine, spec, play_match=Machine.play):
        with pinned_to(min(os.sched_getaffinity(0))), busy_processes(4):
            specs.append(spec)
            return await play_match(machine, spec)

    specs = []
    monkeypatch.setattr(Machine, "play", on_a_busy_host)
    return specs


def test_a_busy_host_does_not_hide_the_status_of_a_bot_that_is_slow_to_end(loaded, tmp_path, rock):
    bot = python_bot(tmp_path / "bot.py", setup=f"os.close(1){COMPUTE.format(0.2)}os._exit(3)")
    fault = play(bot, rock).seats[0].fault
    assert loaded and "status 3" in fault.message


@LEVELS
def test_a_busy_host_neither_hides_sleep_nor_blames_a_bot_that_forks(sandbox, loaded, tmp_path):
    turn = COMPUTE.format("0.04 * (round == 1)") + "time.sleep(0.25 if round == 4 else 0.02)"
    sleeper = python_bot(tmp_path / "sleeper.py", turn)
    script = """while read l; do seq 200000 | tail -n 1 >/dev/null; echo '{"move":"R"}'; done"""
    forker = write(tmp_path / "fork.sh", script)
    terms = {"move_ms": 100, "rules": {"max_rounds": 5}, "sandbox": sandbox}
    seats = punctually(lambda: play(sleeper, forker, **terms), within_ms=100).seats
    assert loaded
    assert (seats[0].fault.kind, seats[0].fault.round, seats[1].fault) == ("timeout", 4, None)


@LEVELS
@pytest.mark.parametrize("deals", [8, slow(200)])
def test_40_ms_of_cpu_never_forfeits_against_16_spinning_threads(sandbox, deals, tmp_path):
    thinker = python_bot(tmp_path / "thinker.py", COMPUTE.format(0.04) + "move = 1")
    spinner = write(tmp_path / "spinner.py", ANSWERING_SPINNERS)
    rules = {"n_players": 2, "deals": deals}
    # The overage is for the spinner, whose threads run on for a while after each pause.
    limits = {"move_ms": 100, "overage_ms": 20_000}
    result = play(thinker, spinner, game="highest-card", rules=rules, sandbox=sandbox, **limits)
    assert ([seat.fault for seat in result.seats], result.rounds) == ([None, None], deals)
    assert result.seats[0].slowest_move_ms < 100


@LEVELS
@pytest.mark.parametrize(
    "turn",
    [
        "time.sleep(0.25)",
        COMPUTE.format(0.25),
        "os.system('timeout --foreground 9 yes >/dev/null')",
    ],
    ids=["sleeping", "computing", "computing in a child"],
)
def test_250_ms_forfeits(turn, sandbox, tmp_path, rock):
    bot = python_bot(tmp_path / "slow.py", turn)
    result = punctually(lambda: play(bot, rock, move_ms=100, sandbox=sandbox), within_ms=100)
    fault = result.seats[0].fault
    assert (fault.kind, fault.round) == ("timeout", 1)
    assert "within 100 ms" in fault.message


@LEVELS
def test_a_bot_is_paused_while_its_opponent_thinks(sandbox, tmp_path):
    turn = "start_spinning(round == 1); print(time.process_time(), file=sys.stderr)"
    ponderer = python_bot(tmp_path / "ponderer.py", turn, SPIN_THREADS)
    sleeper = python_bot(tmp_path / "sleeper.py", "time.sleep(0.5)")
    terms = {"rules": {"max_rounds": 3}, "sandbox": sandbox}
    seat = punctually(lambda: play(ponderer, sleeper, **terms), within_ms=100).seats[0]
    first, *_, last = map(float, seat.log.split())
    assert last - first < 0.3  # of the second that it was left alone


@LEVELS
def test_thinking_out_of_turn_counts_though_every_reply_is_quick(sandbox, tmp_path, rock):
    script = """(while :; do :; done) & while read l; do echo '{"move":"R"}'; done"""
    rules = {"max_draws": 500_000}
    seats = play(
        write(tmp_path / "bot.sh", script), rock, match_ms=300, rules=rules, sandbox=sandbox
    ).seats
    assert (seats[0].fault.kind, seats[1].fault) == ("timeout", None)


def test_start_up_has_an_allowance_of_its_own(tmp_path, rock):
    bot = python_bot(tmp_path / "bot.py", setup="time.sleep(1)")
    terms = {"move_ms": 200, "match_ms": 400, "rules": {"max_rounds": 3}}
    seat = punctually(lambda: play(bot, rock, **terms), within_ms=100).seats[0]
    assert seat.fault is None
    assert seat.startup_ms > 400


def test_the_match_limit_ends_a_bot_that_is_slow_but_never_late(tmp_path, rock):
    turn = "time.sleep(0.05); print(message['time_left_ms'], file=sys.stderr)"
    seat = play(python_bot(tmp_path / "bot.py", turn), rock, match_ms=500).seats[0]
    assert "500 ms for the whole match" in seat.fault.message
    left = [int(word) for word in seat.log.split()]
    assert left == sorted(set(left), reverse=True)


def test_a_match_may_last_more_than_15_seconds(tmp_path, rock):
    bot = python_bot(tmp_path / "bot.py", "time.sleep(0.5)")
    result = play(bot, rock, rules={"max_rounds": 32})
    assert ([seat.fault for seat in result.seats], result.rounds) == ([None, None], 32)


def test_a_stalled_referee_blames_no_bot(tmp_path):
    bots = [
        python_bot(tmp_path / "sleeper.py", "time.sleep(0.01)"),
        python_bot(tmp_path / "thinker.py", COMPUTE.format(0.01)),
    ]
    words = "match", *bots, "--move-ms", "100", "--rule", "max_rounds=100", "--json"
    with closing(Command(tmp_path / "referee", words)) as referee:
        wait_until(lambda: len(descendants(referee.pid)) >= 6)
        for seconds in (0.3, 3, 0.7, 1.5):
            time.sleep(0.25)
            referee.send(signal.SIGSTOP)
            time.sleep(seconds)
            referee.send(signal.SIGCONT)
        result = referee.results()
    assert ([seat["fault"] for seat in result["seats"]], result["rounds"]) == ([None, None], 100)


PONDER = """
import threading
def ponder():
    while True:
        sum(range(9000))
        time.sleep(0.0005)
threading.Thread(target=ponder).start()
stops, asked = 0, float("inf")
"""
GIVE_UP_AFTER_FIVE_STOPS = """
before, asked = asked, time.monotonic()
stops += asked - before > 0.5
move = "enough" if stops == 5 else "R"
"""


def test_a_brief_stop_of_the_referee_is_not_charged_to_a_background_thread(tmp_path, rock):
    bot = python_bot(tmp_path / "bot.py", GIVE_UP_AFTER_FIVE_STOPS, PONDER)
    flags = "--game=rps", "--move-ms=50", "--rule=rounds=1000000", "--json"
    with closing(Command(tmp_path / "referee", ("match", bot, rock, *flags))) as referee:
        wait_until(lambda: len(descendants(referee.pid)) >= 6)
        while not referee.has_ended:
            referee.send(signal.SIGSTOP)
            time.sleep(0.6)
            referee.send(signal.SIGCONT)
            time.sleep(0.2)
        ponderer, opponent = referee.results()["seats"]
    assert opponent["fault"] is None
    assert ponderer["fault"]["kind"] == "invalid_move", ponderer["fault"]


@pytest.mark.parametrize(
    ("held_up", "is_frozen", "fault"),
    [("before", True, None), ("after", True, None), ("after", False, "timeout")],
)
def test_cpu_that_the_kernels_timer_never_saw_is_a_frozen_machine(
    held_up, is_frozen, fault, tmp_path, rock, monkeypatch
):
    """No test can freeze a machine, so the timer stands still and the referee is made to wait.

    That is just before or after it reads the bot's counters.
    """
    cpu_ns, measure, waits = meter._cpu_ns, box.Box.measure, []

    def standing(pid, kind):
        return 0 if is_frozen and kind == meter._CPUCLOCK_PROF else cpu_ns(pid, kind)

    def measure_and_wait(box):
        usage = measure(box)
        if waits or "thinking" not in box.log():
            return usage
        waits.append(select.select([box.stdout], [], [], 60))
        return measure(box) if held_up == "before" else usage

    monkeypatch.setattr(meter, "_cpu_ns", standing)
    monkeypatch.setattr("botbout.referee.seat.own_wait_ns", time.monotonic_ns)
    monkeypatch.setattr(box.Box, "measure", measure_and_wait)
    turn = "os.write(2, b'thinking')" + COMPUTE.format("0.25 if round == 1 else 0.01")
    bot = python_bot(tmp_path / "bot.py", turn)
    seat = play(bot, rock, move_ms=150, rules={"max_rounds": 2}).seats[0]
    assert waits and (seat.fault and seat.fault.kind) == fault


def test_many_threads_do_not_add_up_to_a_freeze():
    unseen = meter._Unseen()
    unseen.follow({(1, "1"): 500, (2, "2"): 500}, {1: 0, 2: 400})
    unseen.follow({(1, "1"): 503, (1, "3"): 3, (2, "2"): 600, (4, "4"): 2}, {1: 0, 2: 499, 4: 0})
    assert unseen.total_ns == 500 + 3


# It works for 600 ms, but sleeps through each tick of the kernel's timer.
TIMER_DODGER = """
COARSE = 6
tick, until = time.clock_getres(COARSE), time.process_time() + 0.6
while time.process_time() < until:
    last = time.clock_gettime(COARSE)
    while time.clock_gettime(COARSE) == last:
        time.sleep(0.0001)
    rest = time.monotonic() + 0.7 * tick
    while time.monotonic() < rest:
        pass
"""


def test_a_bot_that_hides_from_the_kernels_timer_is_charged(tmp_path, rock, monkeypatch):
    monkeypatch.setattr(clock, "SHORTEST_FREEZE_NS", 0)  # which alone would catch it too
    bot = python_bot(tmp_path / "bot.py", TIMER_DODGER)
    assert play(bot, rock, move_ms=200, rules={"max_rounds": 1}).seats[0].fault.kind == "timeout"


# Each move takes five seconds of CPU, in children that live for a millisecond.
BRIEF_CHILDREN = r"""
#include <signal.h>
#include <stdio.h>
#include <time.h>
#include <unistd.h>

int main(void) {
    char line[4096];
    struct sigaction discard = {%s};
    sigaction(SIGCHLD, &discard, NULL);
    for (int turn = 0; fgets(line, sizeof line, stdin); turn++) {
        for (int child = 0, ends[2]; turn && child < 5000 && !pipe(ends); child++) {
            if (!fork()) {
                while (clock() < CLOCKS_PER_SEC / 1000) {}
                _exit(0);
            }
            close(ends[1]);
            while (read(ends[0], line, 1) > 0) {}
            close(ends[0]);
        }
        puts("{\"move\": \"P\"}");
        fflush(stdout);
    }
}
"""


@pytest.mark.parametrize("sandbox", [None, "namespaces", "landlock"])
@pytest.mark.parametrize("how", [".sa_handler = SIG_IGN", ".sa_flags = SA_NOCLDWAIT"])
def test_work_in_children_that_nobody_waits_for_is_charged(sandbox, how, tmp_path, rock):
    need("cc")
    bot = write(tmp_path / "bot.c", BRIEF_CHILDREN % how)
    match = partial(play, bot, rock, move_ms=700, rules={"max_rounds": 1}, sandbox=sandbox)
    fault = punctually(match, within_ms=100).seats[0].fault
    assert fault.kind == "timeout"
    assert sandbox is None or "nobody waited for" in fault.message


@pytest.mark.parametrize("sandbox", ["namespaces", "landlock"])
@pytest.mark.parametrize("move_ms", [400, slow(2000)])
def test_children_that_are_waited_for_are_never_taken_for_lost(sandbox, move_ms, tmp_path, rock):
    loop = "read l; echo {}; while :; do (seq 9 | (sort | tail -n 1) >/dev/null); done"
    bot = write(tmp_path / "bot.sh", loop)
    fault = play(bot, rock, move_ms=move_ms, sandbox=sandbox).seats[0].fault
    assert fault.kind == "timeout" and "nobody waited for" not in fault.message
