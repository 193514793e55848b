"""The registries that this machine's own pip and npm use."""

import json

import pytest

from botbout.bots import BotError, Builder
from botbout.model.packages import PackageLimits
from tests.bots.bench import Bench

pytestmark = pytest.mark.slow

TYPESCRIPT_BOT = """\
import { last } from "./moves";

enum Move { Paper = "P", Scissors = "S" }

interface View {
  round?: number;
}

export function chooseMove(view: View, turn: { round: number }): Move {
  const text = `two
    lines`;
  if (text !== "two\\n    lines") return Move.Scissors;
  if (turn.round === 2) throw new Error("in round two");
  return last<Move>([Move.Scissors, Move.Paper]);
}
"""
LAST = "export const last = <T,>(all: T[]): T => all[all.length - 1];"


@pytest.fixture(scope="module")
def bench(usual_bench):
    return Bench(usual_bench.sandbox)


def test_a_python_bot_gets_the_version_that_it_pins(bench):
    code = "import six\ndef choose_move(view): return 'P' if six.__version__ == '1.16.0' else 'R'"
    assert bench.moves({"bot.py": code, "requirements.txt": "six==1.16.0"}, rounds=1) == "P"


def test_typescript_plays_with_an_npm_package_and_its_faults_keep_their_lines(bench, need_runtime):
    need_runtime("node")
    helper = 'import isNumber from "is-number";\n' + LAST.replace("- 1", '- +isNumber("7")')
    files = {
        "src/bot.ts": TYPESCRIPT_BOT,
        "src/moves.ts": helper,
        "dist/bot.js": "function chooseMove() { return 'R'; }",
        "package.json": json.dumps({"dependencies": {"is-number": "^7.0.0"}}),
    }
    result = bench.play(files, rounds=2)
    fault = result.seats[0].fault
    assert (result.replay.moves[0][0], fault.file, fault.line) == ("P", "bot.ts", 13)


@pytest.mark.parametrize("package", [None, {"type": "module"}])
def test_typescript_plays_alone_and_as_a_module(package, bench, need_runtime):
    need_runtime("node")
    files = {"bot.ts": TYPESCRIPT_BOT.replace('import { last } from "./moves";', LAST)}
    if package:
        files = {"bot.ts": TYPESCRIPT_BOT.replace("./moves", "./moves.js"), "moves.ts": LAST}
        files["package.json"] = json.dumps(package)
    assert bench.moves(files, rounds=1) == "P"


def test_the_compiler_is_under_no_limit_of_a_bots_and_serves_offline_from_the_cache(bench):
    for limits in (PackageLimits(mb=1), PackageLimits(off=True)):
        limited = Bench(bench.sandbox)
        limited.builder = Builder(bench.sandbox, {}, limits)
        assert limited.moves({"bot.ts": "function chooseMove(): string { return 'P'; }"}) == "PPPP"


def test_a_slip_in_typescript_is_named_with_its_line(bench, need_runtime):
    need_runtime("node")
    with pytest.raises(BotError) as raised:
        bench.build({"bot.ts": "type A = 1;\n\nfunction chooseMove(): string { return 'P' 1; }\n"})
    assert (raised.value.problem.file, raised.value.problem.line) == ("bot.ts", 3)
