"""Parameters, stored single matches, logs by round, a seat's inputs and --watch, with real bots."""

import os
import pty
import re
import runpy
import shutil
import signal
import subprocess
from functools import partial
from pathlib import Path

import pytest
from playwright.sync_api import expect

import botbout as api
from botbout.bots.languages import RUNTIMES
from botbout.cli.flags import StoredFlags
from botbout.cli.replay import replay
from botbout.commands.locating import split_parameters
from botbout.errors import InputError
from botbout.model.records import Program
from botbout.sandbox.launch import environment
from tests.background import Command
from tests.browser import browser, page  # noqa: F401
from tests.helpers import BOTBOUT, botbout, play, python_bot, shell_bot, wait_until, write
from tests.referee.punctual import punctually

ROOT = Path(__file__).parents[2]
SHORT = {"game": "rps", "rules": {"rounds": 4}}
ECHO = """
import json, sys, time
for count, line in enumerate(sys.stdin):
    sys.stderr.write(line)
    sys.stderr.flush()
    time.sleep(0.3 * (count == 2))
    turn = json.loads(line)
    print(json.dumps({"move": MOVE}), flush=True)
"""


@pytest.fixture(autouse=True)
def here(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return tmp_path


@pytest.mark.parametrize(
    ("name", "source"),
    [
        ("a=b.sh", 'while read -r _; do echo "{\\"move\\":\\"$MOVE\\"}"; done'),
        ("kaggle.py", "import os\ndef f(obs, conf): return 'RPS'.index(os.environ['MOVE'])"),
    ],
)
def test_a_parameter_reaches_that_bot_alone(here, name, source):
    bot = write(here / name, source)
    spy = python_bot(here / "spy.py", "import os; assert 'MOVE' not in os.environ")
    result = play(f"{bot}@MOVE=S,NOTE=a,b @c", spy, **SHORT)
    assert [seat.fault for seat in result.seats] == [None, None]
    assert result.seats[0].bot == f"{bot.stem}@MOVE=S,NOTE=a,b @c"
    assert {moves[0] for moves in result.replay.moves} == {"S"}


def test_a_path_that_exists_is_a_path(here):
    write(here / "me@x=1.sh", "")
    assert split_parameters("me@x=1.sh") == ("me@x=1.sh", ())
    assert split_parameters("me@x=1.sh@A=") == ("me@x=1.sh", (("A", ""),))
    for wrong, message in (("A", "no parameter"), ("A=1,A=2", "twice"), ("A=\n", "one line")):
        with pytest.raises(InputError, match=message):
            split_parameters(f"me@x=1.sh@{wrong}")


def test_no_parameter_replaces_a_variable_of_ours():
    ours = {*environment(Program("", ()), ""), "LD_PRELOAD", "LD_LIBRARY_PATH", "GOMEMLIMIT"}
    for kind in RUNTIMES.values():
        sized = kind.sized_environment(512) if kind.sized_environment else {}
        ours.update(kind.environment, sized)
    for name in ours:
        with pytest.raises(InputError, match=f"needs the variable {name}"):
            split_parameters(f"sample:rock@{name}=1")


@pytest.mark.parametrize(
    ("terms", "moves"),
    [
        (SHORT | {"move_ms": 20, "overage_ms": 5000}, ["'R'", "'P'"]),
        (SHORT | {"increment_ms": 7}, ["'R'", "'X' if count == 3 else 'P'"]),
        (SHORT, ["'R'", "'X' if count == 3 else 'P'"]),
        ({"game": "highest-card", "rules": {"deals": 4}}, ["0", "9 * (count == 2)", "1"]),
        ({"game": "openspiel:kuhn_poker", "rules": {}}, ["turn.get('legal', [0])[0]"] * 2),
    ],
)
def test_a_seats_inputs_are_exactly_the_lines_that_it_was_sent(here, capsys, terms, moves):
    bots = [write(here / f"{n}.py", ECHO.replace("MOVE", move)) for n, move in enumerate(moves)]

    def play_afresh():
        shutil.rmtree(here / "out", ignore_errors=True)
        api.play_match(bots, **terms, out="out")

    punctually(play_afresh, within_ms=25)
    stored = api.load_replay(1, "out")
    for seat, log in enumerate(stored.logs):
        capsys.readouterr()
        replay(1, inputs=seat, flags=StoredFlags(out=here / "out"))
        lines = capsys.readouterr().out.splitlines()
        if not stored.seats[seat].fault:
            assert lines.pop().startswith('{"type":"end","scores":')
        assert lines == log.splitlines()
        for each in stored.history:
            if each.moves[seat] is not None:
                assert each.logs[seat].startswith(f'{{"type":"turn","round":{each.round},')
                assert each.logs[seat].count("\n") == 1
    if stored.game == "rps":
        # It slept for 300. A busy host takes some milliseconds off, however long the sleep.
        assert stored.history[1].times_ms[0] >= 250


def test_a_log_is_cut_in_the_middle_unless_its_cap_is_raised(here):
    bot = python_bot(here / "a.py", "print(f'{round:03}' * 100, file=sys.stderr)")
    terms = {"game": "rps", "rules": {"rounds": 300}, "out": "out"}
    for cap, known in ((64, [1, 100, 200, 300]), (128, [1, 150, 300])):
        api.play_match([bot, "sample:rock"], **terms, log_kb=cap)
        logs = [each.logs[0] for each in api.load_replay(1, "out").history]
        assert [logs[number - 1] for number in known] == [f"{n:03}" * 100 + "\n" for n in known]
        assert (logs[149] == "") == (cap == 64)


def test_a_league_gives_a_logs_rounds_exactly_or_not_at_all(here):
    early = python_bot(here / "early.py", "round in (2, 40) and print(round, file=sys.stderr)")
    late = python_bot(here / "late.py", "round == 40 and print(round, file=sys.stderr)")
    api.run_tournament([early, late], game="rps", rules={"rounds": 50}, jobs=1)
    stored = api.load_replay(1)
    assert stored.history[39].logs == ["40\n", None] and stored.logs == ["2\n40\n", "40\n"]


def test_a_comparison_is_stored_and_its_losses_and_logs_are_easy_to_find(here, page):  # noqa: F811
    bot = python_bot(
        here / "a.py",
        "move = os.environ['M'] if start['seat'] else 'P'; print('saw', round, file=sys.stderr)",
        setup="import os",
    )
    answer = api.compare_bots(
        f"{bot}@M=S", "sample:rock", **SHORT, max_matches=4, out="out", logs=True
    )
    assert (answer.verdict, answer.matches) == ("undecided", 4)
    assert "a@M=S took 50% of the points" in api.load_results("out").verdict
    page.goto((here / "out/private/tournament-1/bot-1.html").as_uri())
    expect(page.locator(".results td:nth-child(2)")).to_have_text(["Lost", "Lost", "Won", "Won"])
    page.locator(".results a").first.click()
    page.get_by_role("slider").fill("3")
    expect(page.locator(".seat pre")).to_have_text("saw 3")
    assert "Nothing to resume" in botbout("run", "--resume", "--out", "out").stderr


def test_a_bot_for_another_runner_stops_at_a_breakpoint_in_a_stored_match(here):
    source = "def make_move(rounds):\n    if len(rounds) == 2: STOP\n    return 'P'"
    bot = write(here / "a.py", source.replace("STOP", "pass"))
    botbout("match", bot, "sample:rock", "--rule", "target=4", "--out", "results")
    write(here / "in.jsonl", botbout("replay", 1, "--inputs", 0).stdout)
    write(bot, source.replace("STOP", "breakpoint()"))
    keyboard, terminal = pty.openpty()
    os.write(keyboard, b"p 'seen', rounds[-1]['p2']\nc\n")
    done = subprocess.run(
        ["setsid", "--ctty", "--wait", *BOTBOUT, "debug", bot, "in.jsonl"],
        stdin=terminal,
        capture_output=True,
        text=True,
        timeout=300,
    )
    for end in (keyboard, terminal):
        os.close(end)
    assert "('seen', 'R')" in done.stderr
    assert done.stdout.splitlines() == ['{"ready":true}', *['{"move":"P"}'] * 4]


def test_watch_plays_a_saved_bot_again_and_the_open_report_follows(here, page):  # noqa: F811
    for name, move in (("a", "R"), ("b", "P"), ("c", "R")):
        shell_bot(here / f"bots/{name}.sh", move)
    words = "run", "bots", "--watch", "--game=rps", "--rule=rounds=2", "--jobs=1"
    watch = Command(here / "watch", words, forks_children=True)

    def said_after(saves):
        wait_until(lambda: watch.log.count("Watching.") > saves)
        return watch.log.split("Watching.")[saves]

    try:
        said_after(0)
        page.goto((here / "results/index.html").as_uri())
        expect(page.locator(".lead")).to_contain_text("b wins")
        shell_bot(here / "bots/c.sh", "S")
        assert "Reused 1 match of tournament 1, and played 2" in said_after(1)
        expect(page.locator(".lead")).to_contain_text("share first place")
        write(here / "bots/c.sh", "while read -r line; do")
        assert re.search("Rejected c: It does not play: .*syntax error", said_after(2))
        expect(page.locator(".notice.bad")).to_contain_text("c could not be loaded")
        write(here / "bots/b.sh", "")
        expect(page.locator(".notice.warn")).to_contain_text("These are older results")
        page.locator(".heat a").first.click()
        expect(page.locator(".board")).to_contain_text("Paper")  # from the first tournament's file
    finally:
        watch.send(signal.SIGINT)
        watch.ends(130)
    assert not (here / "results/public/latest.js").exists()


def test_a_game_can_be_played_in_python():
    game = api.load_game("dynamite")
    state = game.start(game.rules_type(target=2), seed=1)
    while state.to_move:
        state.apply(["D", "R"])
    assert state.outcome().scores == (2, 0)


def test_the_optuna_example_tries_its_parameters_in_real_matches(monkeypatch):
    monkeypatch.setattr("botbout.play_match", partial(api.play_match, rules={"target": 100}))
    study = runpy.run_path(str(ROOT / "examples/tuning/tune.py"))["tune"](trials=3, matches=1)
    assert len({trial.value for trial in study.trials}) == 3
