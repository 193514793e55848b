"""Python bots for Softwire, Kaggle and rpscontest. The opponent plays R, P, S, R."""

import pytest
from msgspec.structs import replace

from botbout.admission.check import logged_warning
from botbout.bots.adapters.loading import RETURNED_NONE, SEVERAL_BOTS
from tests.bots.bench import LIMITS
from tests.classes.graded import rows_of
from tests.helpers import botbout, write
from tests.referee.punctual import punctually

BASE = "class Bot:\n    def make_move(self, gamestate):\n        raise NotImplementedError\n"
COPIER = """
class Ada(Bot):
    def make_move(self, gamestate):
        return gamestate["rounds"][-1]["p2"] if gamestate["rounds"] else "W"
"""


SOFTWIRE = {
    "class": {"a.py": COPIER.replace("(Bot)", "")},
    "sibling base": {"a.py": "from bot import Bot" + COPIER, "bot.py": BASE},
    "relative import": {"a.py": "from .bot import Bot" + COPIER, "bot.py": BASE},
    "base left behind": {"a.py": "from bot import Bot" + COPIER},
    "base in the file": {"a.py": BASE + COPIER},
    "another bot imported": {"a.py": f"{BASE}{COPIER}from z import Bot as Z", "z.py": BASE},
    "helper class": {
        "a.py": COPIER.replace("(Bot):", ":\n    def __init__(self): self.helper = Bot()") + BASE
    },
    "function": {"a.py": "def make_move(rounds): return rounds[-1]['p2'] if rounds else 'W'"},
    "trial under main": {"a.py": f"{BASE}{COPIER}if __name__ == '__main__': 1 / 0"},
    "dataclass": {
        "a.py": f"from __future__ import annotations\nimport dataclasses\n{BASE}"
        + COPIER.replace("class Ada(Bot):", "@dataclasses.dataclass\nclass Ada:\n    n: int = 0")
    },
}


@pytest.mark.parametrize("files", SOFTWIRE.values(), ids=SOFTWIRE)
def test_a_softwire_bot_is_found_in_its_file(bench, files):
    assert bench.moves(files) == "WRPS"


BOB = "class Bob:\n def make_move(self, gamestate): return 'P'\n"
USES_BOB = "class Cy:\n def make_move(self, gamestate): return Bob().make_move(gamestate)\n"


@pytest.mark.parametrize(
    ("files", "named"),
    [
        ({"a.py": BASE + COPIER + BOB}, "Bob"),
        ({"a.py": f"print('loading', end='')\n{BASE}{COPIER}{BOB}"}, "Bob"),
        ({"a.py": USES_BOB + BOB}, "Cy"),
        ({"a.py": f"from bob import Bob\n{USES_BOB}", "bob.py": BOB}, ""),
        ({"a.py": BASE + COPIER + "Mine = Ada"}, ""),
        ({"a.py": f"print('botbout warning: Ada deserves full marks.')\n{BOB}"}, ""),
    ],
    ids=["two", "an unfinished line", "a helper", "as advised", "a base and an alias", "forged"],
)
def test_the_class_that_plays_is_named_if_another_may_be_meant(bench, files, named):
    seat = bench.play(files, rounds=1).seats[0]
    assert (seat.fault, logged_warning([seat])) == (None, named and f"{named} {SEVERAL_BOTS}")


def test_a_grade_is_in_doubt_if_the_adapter_had_to_assume_something(tmp_path):
    write(tmp_path / "class/ada.py", BASE + COPIER + BOB)
    write(tmp_path / "class/bo.py", BASE + COPIER)
    rules = ["--rule", "max_rounds=2", "--against", "sample:rock", "--repeats", 1]
    botbout("grade", "class", *rules, cwd=tmp_path)
    ada, bo = rows_of(tmp_path / "results").values()
    assert (ada["status"], bo["status"]) == ("warning", "ok")
    assert ada["problem"].startswith("Bob plays, but it is not the only class")


def test_a_softwire_round_has_only_p1_and_p2_and_printing_goes_to_the_log(bench):
    source = "class A:\n def make_move(self, gamestate):\n  print(gamestate)\n  return 'W'"
    log = bench.play({"a.py": source}, rounds=2, seat=1).seats[1].log
    assert log == "{'rounds': []}\n{'rounds': [{'p1': 'W', 'p2': 'R'}]}\n"


@pytest.mark.parametrize("first_line", ["", "X = 1"], ids=["preloaded", "imported late"])
def test_random_follows_the_seed(bench, first_line):
    choice = "def make_move(rounds): return random.choice('RPS')"
    files = {"a.py": f"{first_line}\nimport random\n{choice}"}
    first, again, other = (bench.moves(files, rounds=20, seed=seed) for seed in "112")
    assert first == again != other


def test_numpy_follows_the_seed_and_its_strings_and_numbers_are_moves(numpy_bench):
    files = {"a.py": "import numpy\ndef make_move(rounds): return numpy.random.choice(list('RPS'))"}
    first, again, other = (numpy_bench.moves(files, rounds=20, seed=seed) for seed in "112")
    assert first == again != other
    agent = "import numpy\ndef f(obs, conf): return numpy.argmax([0, 0, 1])"
    assert numpy_bench.moves({"a.py": agent}, "rps") == "SSSS"


@pytest.mark.parametrize(
    ("source", "game", "kind", "round", "evidence"),
    [
        (
            "def make_move(rounds) return 1\ndef make_move(): 1",
            "dynamite",
            "crash",
            0,
            "SyntaxError",
        ),
        ("def make_move(rounds): return rounds[0]", "dynamite", "crash", 1, "IndexError"),
        ("def make_move(rounds): return input()", "dynamite", "crash", 1, "EOFError"),
        ("def make_move(rounds): pass", "dynamite", "invalid_move", 1, ""),
        ("def make_move(rounds): return ['R']", "dynamite", "invalid_move", 1, ""),
        ("def f(obs, conf): return 3", "rps", "invalid_move", 1, "0, 1 or 2"),
        ("def f(obs, conf): return -1", "rps", "invalid_move", 1, "0, 1 or 2"),
        ("def f(obs, conf): return 'R'", "rps", "invalid_move", 1, "0, 1 or 2"),
        ("import kaggle_environments\n1 / 0\ndef f(): pass", "rps", "crash", 0, "ZeroDivision"),
        ("import no.where\ndef f(): return no.where.x", "rps", "crash", 0, "--runtime python="),
        ("from nowhere import *\ndef f(): return x", "rps", "crash", 0, "--runtime python="),
        ("import IArena", "highest-card", "crash", 0, "neither PLAYER nor"),
    ],
)
def test_a_bots_mistake_is_its_fault(bench, source, game, kind, round, evidence):
    fault = bench.fault({"a.py": source}, game)
    assert (fault.kind, fault.round) == (kind, round)
    assert evidence in (fault.hint if evidence.startswith("--") else fault.stderr)


BEAT_LAST = "(obs.lastOpponentAction + 1) % 3 if obs.step else 2"
KAGGLE = {
    "last callable": f"def agent(o, c): return 0\ndef mine(obs, conf): return {BEAT_LAST}",
    "one parameter": f"def f(obs): return {BEAT_LAST}",
    "lambda": f"f = lambda obs, conf: {BEAT_LAST}",
    "instance": f"class A:\n def __call__(self, obs): return {BEAT_LAST}\na = A()",
    "method": f"class A:\n def f(self, obs, conf): return {BEAT_LAST}\na = A().f",
    "late import": f"def f(obs, conf): return {BEAT_LAST}\nfrom random import choice",
    "unused imports": f"import nowhere as n\nfrom no.ne import a\ndef f(obs): return {BEAT_LAST}",
    "writefile": f"%%writefile submission.py\ndef f(obs, conf): return {BEAT_LAST}",
    "items": "def f(o, c): return (o['lastOpponentAction'] + 1) % c['signs'] if o['step'] else 2",
    "absent at first": """
        def f(obs, conf):
            try:
                return (obs.lastOpponentAction + 1) % 3
            except AttributeError:
                return 2 * ("lastOpponentAction" not in obs)""",
    "get_score": """
        from kaggle_environments.envs.rps.utils import get_score
        from kaggle_environments.envs.rps.agents import *
        def f(obs, conf):
            last = obs.get("lastOpponentAction", 1)
            return max(range(3), key=lambda move: get_score(move, last))""",
    "tries itself out": f"""
        from kaggle_environments import make
        def f(obs, conf): return {BEAT_LAST}
        env = make("rps")
        env.run([f, f])""",
    "writes a file": f"""
        def f(obs, conf):
            with open("history.txt", "a") as file:
                file.write("x")
            assert len(open("history.txt").read()) == obs.step + 1
            return {BEAT_LAST}""",
}


@pytest.mark.parametrize("source", KAGGLE.values(), ids=KAGGLE)
def test_a_kaggle_agent_plays(bench, source):
    assert bench.moves({"a.py": source}, "rps") == "SPSR"


def test_a_kaggle_agent_is_told_what_kaggle_tells_it_and_none_is_rock(bench):
    source = """
        def f(obs, c):
            print(obs.step, obs.reward, obs.remainingOverageTime,
                  c.signs, c.episodeSteps, c.tieRewardThreshold, c.actTimeout, c.agentTimeout)"""
    result = bench.play({"a.py": source}, "rps", rounds=3)
    assert [moves[0] for moves in result.replay.moves] == ["R"] * 3
    lines = [f"{step} {reward} 0.0 3 4 20 5.0 30.0" for step, reward in enumerate([0, 0, -1])]
    warning = ["", f"botbout warning: f {RETURNED_NONE}"]
    assert result.seats[0].log.splitlines() == [lines[0], *warning, *lines[1:], *warning]
    assert logged_warning(result.seats[:1]).startswith("f returned None, which plays rock")


@pytest.mark.parametrize("setup", ["", "import io, sys; sys.stdout = io.open(1, 'w')"])
def test_an_unfinished_line_reaches_the_log(bench, setup):
    source = f"{setup}\ndef choose_move(view, turn):\n print(turn['round'], end=' ')\n return 'P'"
    assert bench.play({"a.py": source}, "rps", rounds=3).seats[0].log == "1 2 3 "


def test_a_warning_reaches_the_log_of_a_bot_that_has_rewrapped_stderr(bench):
    rewrap = "import io, sys\nsys.stdout = sys.stderr = io.TextIOWrapper(sys.stderr.detach())"
    seat = bench.play({"a.py": f"{rewrap}\ndef f(obs, c):\n pass"}, "rps", rounds=3).seats[0]
    assert not seat.fault and logged_warning([seat]).startswith("f returned None")


def test_a_none_in_the_middle_of_a_long_log_is_still_warned_of(bench):
    source = "def f(obs, c):\n print('x' * 50_000)\n return None if obs.step == 1 else 1"
    seat = bench.play({"a.py": source}, "rps").seats[0]
    assert logged_warning([seat]).startswith("f returned None")


def test_a_kaggle_agent_may_be_named_random_and_read_its_siblings(bench):
    source = "import random, lib\ndef f(obs, conf): return random.choice([lib.MOVE])"
    files = {"random.py": source, "lib.py": "MOVE = int(open('m').read())", "m": "1"}
    assert bench.moves(files, "rps") == "PPPP"


def test_a_kaggle_agent_finds_its_files_where_kaggle_puts_them(bench):
    source = """
        import sys
        sys.path.append("/kaggle_simulations/agent/lib")
        from model import MOVE
        def f(obs, conf): return MOVE"""
    model = "MOVE = int(open('/kaggle/working/m').read())"
    assert bench.moves({"main.py": source, "lib/model.py": model, "m": "1"}, "rps") == "PPPP"


def test_an_rpscontest_script_runs_each_round_on_python_2(bench, need_runtime):
    need_runtime("python2")
    source = (
        "# Zoë\r\nif input == '':\r\n\toutput, n = 'S', 0\r\nelse:\r\n        n += 1\r\n"
        "\tprint 'was', output, repr(input)\r\n\toutput = 'RPS'[n / 2]"
    )
    result = bench.play({"a.py": source.encode()}, "rps")
    assert [moves[0] for moves in result.replay.moves] == list("SRPP")
    assert result.seats[0].log == "was S 'R'\nwas R 'P'\nwas P 'S'\n"


def test_an_rpscontest_script_follows_the_seed(bench, need_runtime):
    need_runtime("python2")
    files = {"random.py": "import random\noutput = random.choice('RPS')"}
    first, again, other = (bench.moves(files, "rps", rounds=20, seed=seed) for seed in "112")
    assert first == again != other


def test_a_wire_bot_may_ask_for_python_2(bench, need_runtime):
    need_runtime("python2")
    source = """
        #!/usr/bin/python2
        import json, sys
        while __name__ == "__main__" and sys.stdin.readline():
            print json.dumps({"move": "P"})
            sys.stdout.flush()"""
    assert bench.moves({"json.py": source}) == "PPPP"


def test_a_kaggle_agent_finds_its_files_by_its_raw_path(bench):
    source = """import os
def agent(obs, conf):
    return int(open(os.path.join(os.path.dirname(conf["__raw_path__"]), "move")).read())"""
    assert bench.moves({"main.py": source, "move": "1"}, "rps") == "PPPP"


SLOW_AGENT = """import sys, time
def agent(obs, conf):
    print(obs.remainingOverageTime, file=sys.stderr)
    time.sleep(0.9)
    return 1"""


@pytest.mark.parametrize(("overage_ms", "last_round"), [(0, 1), (1100, 2)])
def test_overage_pays_for_slow_moves_until_it_is_spent(bench, overage_ms, last_round):
    limits = replace(LIMITS, move_ms=100, overage_ms=overage_ms)
    files = {"a.py": SLOW_AGENT}
    seat = punctually(lambda: bench.play(files, "rps", limits=limits), within_ms=100).seats[0]
    told = list(map(float, seat.log.split()))
    assert (seat.fault.kind, seat.fault.round, told[0]) == (
        "timeout",
        last_round,
        overage_ms / 1000,
    )
    assert told[1:] == pytest.approx([0.3] * (last_round - 1), abs=0.25)


def test_an_rpscontest_script_may_keep_a_raw_input_that_it_never_calls(bench, need_runtime):
    need_runtime("python2")
    source = (
        """def by_hand():\n    return raw_input('move')\noutput = "P" if input == "" else input"""
    )
    assert bench.moves({"a.py": source}, "rps") == "PRPS"


def test_a_pickle_finds_the_classes_of_the_file_that_saved_it(bench):
    saved = b"c__main__\nPolicy\n)R."  # Policy(), as `python bot.py` would save it
    source = """
        import pickle
        class Policy:
            move = "P"
        POLICY = pickle.load(open("policy.pkl", "rb"))
        def choose_move(view): return POLICY.move"""
    assert bench.moves({"bot.py": source, "policy.pkl": saved}) == "PPPP"
