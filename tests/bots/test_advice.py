"""A beginner's mistake gets a message that leads to the cure."""

import pytest

from botbout.bots import BotError, starter
from botbout.games.registry import load_game
from tests.bots.bench import PAPER_PY
from tests.bots.programs import c_bot, java_bot, rust_bot
from tests.helpers import botbout, write

PYTHON = """import json, sys
def choose(view):
    pot = view["pot"]
    {choosing}
for line in sys.stdin:
    message = json.loads(line)
    {reading}
    reply = {{"move": choose(message["view"])}} if "view" in message else {{}}
    print(json.dumps(reply), flush=True)
"""
JAVASCRIPT = """function choose(view) {{
  {choosing}
}}
require("readline").createInterface({{ input: process.stdin }}).on("line", (line) => {{
  const {{ view }} = JSON.parse(line);
  console.log(JSON.stringify(view ? {{ move: choose(view) }} : {{}}));
}});
"""


def python(choosing="return 'P'", reading=""):
    return {"ada.py": PYTHON.format(choosing=choosing, reading=reading)}


def javascript(choosing, name="ada.js"):
    return {name: JAVASCRIPT.format(choosing=choosing)}


@pytest.mark.parametrize(
    ("files", "cure"),
    [
        *(
            (python(f"print({shown}); return 'P'"), "print(..., file=sys.stderr)")
            for shown in ("view", "pot", "json.dumps(view)", "'pot is', pot", "view['my_last']")
        ),
        (python(reading="print(line)"), "file=sys.stderr"),
        (python(reading="'view' in message and print(line)"), "file=sys.stderr"),
        (javascript("console.log(view); return 'P';"), "console.error(...)"),
        ({"a.sh": """while read -r line; do echo "got $line"; echo '{"move":"P"}'; done"""}, ">&2"),
        ({"a.c": c_bot("(puts(\"here\"), 'P')")}, "fprintf(stderr"),
    ],
)
def test_a_debug_print_is_called_one_with_the_line_that_cures_it(bench, files, cure):
    hint = bench.fault(files).hint
    assert hint.startswith("This looks like a debug print")
    assert cure in hint


def test_a_bare_move_is_told_the_form_of_a_reply(bench):
    assert 'write {"move": "P"}' in bench.fault(python("print('P'); return 'P'")).hint


@pytest.mark.parametrize(
    ("language", "anchor", "printing"),
    [
        ("python", "    # CHANGE", "    print(view)\n"),
        ("javascript", "  // CHANGE", "console.log(view); console.info(1);\n"),
    ],
)
def test_a_plain_print_in_a_starter_goes_to_its_log(bench, language, anchor, printing):
    name, text = starter("ada", language, load_game("dynamite"))
    seat = bench.play({name: text.replace(anchor, printing + anchor)}).seats[0]
    assert seat.fault is None
    assert "opponent_last" in seat.log


@pytest.mark.parametrize(
    ("files", "place"),
    [
        (python("if pot > 1 return 'P'"), "ada.py, line 4: "),
        (python("pot += 1\n      return 'P'"), "ada.py, line 5: unexpected indent"),
        (
            {"main.py": "import helper\n" + PAPER_PY, "helper.py": "x = 1\ny = (2"},
            "helper.py, line 2: ",
        ),
        (javascript("return 'P' 'R';"), "ada.js, line 2: Unexpected string"),
        ({"ada.js": "export default {\n  makeMove() { return 'P' 'R'; } };"}, "ada.js, line 2: "),
        ({"ada.js": "exports.makeMove = () => {\n  return 'P' 'R'; };"}, "ada.js, line 2: "),
        ({"ada.js": "function chooseMove() {\n  return 'P';\n"}, "ada.js, line 2: Unexpected end"),
        ({"ada.sh": "read -r line\nif then fi"}, "ada.sh, line 2: "),
    ],
)
def test_a_syntax_error_is_the_headline(bench, files, place):
    assert bench.fault(files).message.startswith(f"it has a syntax error in {place}")


def test_a_compilers_headline_has_the_file_and_line(bench, need_runtime):
    need_runtime("rustc")
    with pytest.raises(BotError, match=r"^Its build failed: error: .* --> \./a\.rs:1:"):
        bench.build({"a.rs": rust_bot("'P' 'R'")})


@pytest.mark.parametrize(
    "files",
    [
        python("'P'"),
        javascript("'P';"),
        {"a.js": "exports.makeMove = () => { 'P'; };"},
        {"a.py": "class Ada:\n def make_move(self, gamestate): 'P'"},
    ],
)
def test_a_forgotten_return_is_named(bench, files):
    assert "`return` missing" in bench.fault(files).hint


def test_a_kaggle_agent_that_forgets_to_return_is_warned(bench, tmp_path):
    result = bench.check(write(tmp_path / "a.py", "def agent(obs, conf): 1"), "rps", {"rounds": 2})
    (warning,) = [step.message for step in result.steps if step.name == "legal moves"]
    assert result.ok
    assert "`return` missing" in warning


DEEP = (
    'class Deep { static int dig(int n) { return n == 0 ? Integer.parseInt("x") : dig(n - 1); } }'
)


@pytest.mark.parametrize(
    ("files", "words"),
    [
        (
            python("raise ValueError('bad pot' + '\\nand more' * 900)"),
            ("ada.py, line 4", "ValueError: bad pot"),
        ),
        (python("json.loads('')"), ("ada.py, line 4", "JSONDecodeError: Expecting value")),
        (
            javascript(
                "Error.stackTraceLimit = 99; (function f(n) { n ? f(n - 1) : view.a.b; })(99);"
            ),
            ("ada.js, line 2", "TypeError: Cannot read"),
        ),
        (javascript("JSON.parse('{');"), ("after an error in ada.js, line 2", "SyntaxError")),
        (
            {"Main.java": java_bot("Deep.dig(2000)", DEEP)},
            ("Main.java, line 1", "NumberFormatException"),
        ),
    ],
)
def test_an_exception_is_told_from_its_start_with_the_authors_line(bench, files, words):
    fault = bench.fault(files)
    assert all(each in fault.message for each in words), fault
    assert words[1] in fault.stderr


def test_the_terminal_shows_the_start_of_a_long_exception(tmp_path):
    bot = write(tmp_path / "ada.py", "raise ValueError('the cause' + '\\nand more' * 900)")
    assert "| ValueError: the cause" in botbout("match", bot, "sample:rock").stdout


@pytest.mark.parametrize(
    ("source", "rounds", "advice"),
    [
        (
            "seen = [0] * 999\ndef agent(obs, conf): return seen[obs.step]",
            1000,
            "--rule rounds=999",
        ),
        (
            "def agent(obs, conf): return beat(0, 1, 3)\ndef beat(a, b, c): return 1",
            2,
            "that is beat",
        ),
        ("def agent(obs, conf): return 1\ndef name(a): return 'rock'", 2, "last callable"),
    ],
)
def test_a_kaggle_agent_is_told_of_kaggles_ways(bench, source, rounds, advice):
    assert advice in bench.fault({"a.py": source}, "rps", rounds=rounds).hint


def test_an_agents_own_mistake_is_not_laid_on_kaggle(bench):
    source = "def helper(): pass\ndef agent(observation, configuration): return 1 / 0"
    assert "Kaggle" not in bench.fault({"a.py": source}, "rps").hint


@pytest.mark.parametrize(
    ("move", "cause"),
    [
        ("view['opponent_last']", "KeyError: 'opponent_last'"),
        ("'P'", '"a Kaggle agent\'s letter P" is not a move'),
    ],
)
def test_a_bot_that_was_only_guessed_to_be_kaggles_is_told_so(bench, move, cause):
    files = {"a.py": f"def chooseMove(view): return {move}"}
    fault, guess = (
        bench.fault(files, "rps"),
        "no function choose_move, so it was taken for a Kaggle",
    )
    assert guess in fault.message and guess in fault.cause
    assert fault.cause.endswith(cause) and "exactly choose_move" in fault.hint
    assert guess not in bench.fault(files | {"bot.toml": 'format = "kaggle"'}, "rps").message


def test_a_trial_that_asks_for_input_is_shown_where_it_belongs(bench):
    fault = bench.fault({"a.py": "def choose_move(view): return 'P'\nchoose_move(input('Move? '))"})
    assert 'if __name__ == "__main__":' in fault.hint
    assert fault.line == 2
