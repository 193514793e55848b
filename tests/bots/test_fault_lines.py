"""A fault names its line. In each bot here, the right one is marked HERE."""

import re

import pytest
from msgspec.structs import replace

from botbout.bots import starter
from botbout.errors import HostError
from botbout.games.registry import load_game
from botbout.referee import retrace
from botbout.sandbox import Sandbox
from tests.bots.bench import LIMITS, as_bytes, notebook
from tests.helpers import botbout, write
from tests.sweeps import slow

BRIEF = replace(LIMITS, move_ms=150)


def python(body, **others):
    return {"a.py": f"def choose_move(view, turn):\n{body}\n"} | others


def javascript(body, start="function", **others):
    return {"a.js": f"{start} chooseMove(view, turn) {{\n{body}\n}}\n"} | others


def program(language, code):
    """The starter that speaks the protocol itself, with this code in its function."""
    name, text = starter("a", language, load_game("dynamite"))
    anchor = "    # A view" if language == "python" else "  // A view"
    return {name: text.replace(anchor, f"{code}\n{anchor}")}


def marked(files):
    for path, source in files.items():
        for number, line in enumerate(as_bytes(source).decode().split("\n"), 1):
            if "HERE" in line:
                return path.rpartition("/")[2], number
    return "", None


def assert_marks(bench, files, kind, **options):
    fault = bench.fault(files, retraced=True, **options)
    assert (fault.kind, fault.file, fault.line) == (kind, *marked(files)), fault
    if fault.line:
        assert f"{fault.file}, line {fault.line}" in fault.message
    return fault


SEVERAL_PY = """ if turn["round"] < 3:
  return "R"
 if view["pot"] > 0:
  return "rock"  # HERE
 return "rock\""""
SEVERAL_JS = """if (turn.round < 3) return "R";
if (view.pot > 0) return ( // HERE
  ["ro", "ck"].map((each) => { return each; }).join("")
);
return "rock";"""
DECORATED = """
    def logged(function):
        def wrapper(view):
            return function(view)
        return wrapper
    @logged
    def choose_move(view):
        return "rock"  # HERE
"""
INLINE = """
    import json, sys
    def log():
        return None
    for line in sys.stdin:
        log()
        print(json.dumps({"move": None}), flush=True)  # HERE
"""


@pytest.mark.parametrize(
    "files",
    [
        python(SEVERAL_PY),
        javascript(SEVERAL_JS),
        program("python", "    if turn['round'] == 2:\n        return 'rock'  # HERE"),
        program("javascript", "if (turn.round === 2) return 'rock'; // HERE"),
        {"a.py": "def choose_move(view):  # HERE\n if view['pot'] > 9: return 'R'"},
        {"a.js": "function chooseMove(view) { // HERE\n if (view.pot > 9) return 'R';\n}"},
        javascript("await null;\nreturn 'rock'; // HERE", "export async function"),
        slow(python(" try:\n  return choose_move  # HERE\n finally:\n  print()")),
        {"a.py": INLINE},
        javascript("if (turn.round > 9) return 'R';\nreturn view.my_last?.[9]; // HERE"),
        javascript("try {\nreturn view.nothing; // HERE\n} finally {\nconsole.log(1);\n}"),
        *map(
            slow,
            [
                {"a.py": DECORATED},
                {"a.py": "def choose_move(v):  # HERE\n try:\n  return v[0]\n except: pass"},
                python(" import b\n return b.pick()  # HERE", **{"b.py": "def pick(): return 1"}),
                python(" if view: return choose_move(0, 0)  # HERE\n return 'rock'"),
                {"é b.py": "def choose_move(view):\n return  # HERE"},
                {"a.py": "class Ada:\n def make_move(self, state):\n  return 'rock'  # HERE"},
                javascript("try {\nreturn 'rock'; // HERE\n} finally {\nconsole.log(1);\n}"),
                javascript("if (view) return chooseMove(); // HERE\nreturn 'rock';"),
                {"a.js": "\nconst chooseMove = () => 'rock'; // HERE"},
                {"a.js": "exports.makeMove = () => {\nreturn 'rock'; // HERE\n};"},
                {"é b.js": "export function chooseMove() {\nreturn; // HERE\n}"},
                {"a.js": "function f() { return 1; }\n" * 1200 + javascript(SEVERAL_JS)["a.js"]},
            ],
        ),
    ],
)
def test_a_wrong_move_marks_the_return_that_gave_it(bench, files):
    assert_marks(bench, files, "invalid_move")


@pytest.mark.parametrize(
    "files",
    [
        program("python", "    print('thinking', file=replies)  # HERE"),
        slow(program("javascript", "process.stdout.write('thinking\\n'); // HERE")),
    ],
)
def test_a_stray_line_marks_the_print_that_wrote_it(bench, files):
    assert_marks(bench, files, "protocol_error")


SPIN_JS = "exports.spin = () => {\nfor (;;) {} // HERE\n};"


@pytest.mark.parametrize(
    "files",
    [
        python(" while turn['round'] == 3: print('again')  # HERE\n return 'R'"),
        javascript("while (turn.round === 3) console.log('again'); // HERE\nreturn 'R';"),
        python(" import b", **{"b.py": "import itertools\nsum(itertools.repeat(0))  # HERE"}),
        slow(javascript("require('./b.js').spin();", **{"b.js": SPIN_JS})),
        python(" import time\n time.sleep(99)  # HERE"),
        *map(
            slow,
            [
                python(" import re\n re.match('(a+)+$', 'a' * 99 + 'b')  # HERE"),
                {"é b.py": "def choose_move(view):\n while True: pass  # HERE"},
                program("python", "    while True: pass  # HERE"),
                program("javascript", "while (true) {} // HERE"),
                javascript("/(a+)+$/.test('a'.repeat(99) + 'b'); // HERE"),
                javascript("await null;\nfor (;;) {} // HERE", "export async function"),
                javascript(
                    "require('spin').spin(); // HERE",
                    **{"node_modules/spin/index.js": SPIN_JS.replace("HERE", "")},
                ),
            ],
        ),
    ],
)
def test_an_endless_loop_marks_where_the_bot_was(bench, files):
    assert_marks(bench, files, "timeout", limits=BRIEF)


@pytest.mark.slow
@pytest.mark.parametrize(
    "files",
    [
        python(" kept = []\n while True: kept.append('x' * 9999 + str(len(kept)))  # HERE"),
        javascript("const kept = [];\nfor (;;) kept.push(new Array(999).fill(1)); // HERE"),
    ],
)
def test_a_loop_that_fills_the_memory_is_marked(bench, files):
    assert_marks(bench, files, "memory", limits=replace(LIMITS, memory_mb=256))


@pytest.mark.parametrize(
    ("files", "words"),
    [
        (python(" return [][0]  # HERE"), "IndexError"),
        (python(" if 1  # HERE\n  return 'R'"), "syntax error"),
        (python(" exit(3)  # HERE"), "status 3"),
        ({"a.py": "def choose_move(view, a, b): pass"}, "TypeError: choose_move() missing"),
        (javascript("return view.a.b; // HERE"), "TypeError"),
        (javascript("try { throw 1; } catch {}\nthrow 'x'; // HERE"), "Uncaught 'x'"),
        (javascript("return JSON.parse('{'); // HERE"), "SyntaxError"),
        ({"a.js": "function chooseMove() {\n if (1) {\n} // HERE\n\n"}, "Unexpected end"),
        ({"a.js": "export function chooseMove() {\n if (1) {\n} // HERE\n\n"}, "Unexpected end"),
        (program("javascript", "throw 'x'; // HERE"), ": x"),
        slow(javascript("await 1;\nthrow { a: 1 }; // HERE", "async function"), "{ a: 1 }"),
        slow(javascript("process.exit(3); // HERE"), "status 3"),
        slow(python(" import ctypes\n ctypes.string_at(0)  # HERE"), "SIGSEGV"),
        slow(python(" eval('1 +')  # HERE"), "invalid syntax"),
        slow(
            javascript("require('m'); // HERE", **{"node_modules/m/index.js": "\n\n\nnull.a;"}),
            "TypeError",
        ),
    ],
)
def test_an_error_marks_its_line_and_shows_no_code_of_ours(bench, files, words):
    fault = assert_marks(bench, files, "crash")
    assert words in fault.message
    assert not [each for each in (".cjs", "botbout_adapters") if each in fault.stderr]


LOGS_PY = " import os, traceback\n try: [][0]\n except IndexError: traceback.print_exc()\n"
LOGS_JS = "try { view.a.b; } catch (error) { console.error(error); }\n"


@pytest.mark.parametrize(
    "files",
    [
        python(LOGS_PY + " exit(1)  # HERE"),
        python(LOGS_PY + " os._exit(1)"),
        javascript(LOGS_JS + "process.exit(1); // HERE"),
        slow(python(LOGS_PY + " os.abort()  # HERE")),
        slow(python(LOGS_PY + " {}[0]  # HERE")),
        slow(program("javascript", LOGS_JS + "process.exit(1); // HERE")),
        slow(program("javascript", LOGS_JS + "throw new RangeError(); // HERE")),
    ],
)
def test_an_error_that_was_caught_and_logged_is_not_the_cause(bench, files):
    fault = assert_marks(bench, files, "crash")
    assert not re.search("IndexError|TypeError", fault.message + fault.cause)
    assert re.search("(Index|Type|Range)Error", fault.stderr)


@pytest.mark.parametrize(
    ("files", "is_brief"),
    [
        ({"a.py": "def choose_move(view): pass\nwhile True: pass  # HERE"}, True),
        slow({"a.js": "function chooseMove() {}\nfor (;;) {} // HERE"}, True),
        slow({"a.py": "import time\ntime.sleep(0.6)\nwhile True: pass  # HERE\ninput()"}, False),
    ],
)
def test_a_loop_before_the_start_is_not_waited_out_twice(bench, monkeypatch, files, is_brief):
    monkeypatch.setattr(retrace, "_BRIEF_START_MS", 400)
    fault = assert_marks(bench, files, "timeout", limits=replace(BRIEF, startup_ms=900))
    assert ("after 400 ms it was at" in fault.message) == is_brief


def test_a_function_that_gives_the_wrong_type_is_not_told_to_write_json(bench):
    assert "returns the move alone" in bench.fault(python(" return {'move': 'R'}")).hint


@pytest.mark.parametrize("last", [" return 'rock'", slow(" while True: pass")])
def test_a_notebooks_line_is_counted_within_its_cell(bench, last):
    cells = "%matplotlib inline\nx = 1", "if broken", f"y = 2\ndef choose_move(view):\n{last}"
    fault = bench.fault({"a.ipynb": notebook(*cells)}, retraced=True, limits=BRIEF)
    assert (fault.file, fault.line) == ("a.ipynb", 3)
    assert fault.message.endswith("a.ipynb, code cell 3, line 3")


def spinning_as(file, line):
    """Its code claims to lie there."""
    code = "\n" * (line - 1) + "while True: pass"
    return {"a.py": f"exec(compile({code!r}, {file!r}, 'exec'))\ninput()"}


@pytest.mark.parametrize(
    ("files", "kind"),
    [
        (python(" import os\n return os.urandom(8).hex()"), "invalid_move"),
        ({"a.py": "import sys\nfor line in sys.stdin:\n print('{}')"}, "timeout"),
        (python(" try: return 'X'\n finally:\n  try: int('a')\n  except: pass"), "invalid_move"),
        slow(spinning_as("a.py", 99), "timeout"),
    ],
)
def test_a_line_that_is_not_known_is_not_named(bench, files, kind):
    assert_marks(bench, files, kind, limits=replace(BRIEF, startup_ms=400))


@pytest.mark.parametrize(
    ("files", "cause"),
    [
        (javascript('process.stdout.write("Hm");\nthrow new Error("no"); // HERE'), "Error: no"),
        (python(" print(end='Hm')\n import b", **{"b.py": "x = = 1  # HERE"}), "syntax error"),
    ],
)
def test_an_error_after_half_a_line_is_marked(bench, files, cause):
    assert cause in assert_marks(bench, files, "crash").cause


def test_an_async_function_in_python_is_marked_and_told_why_also_after_half_a_line(bench):
    files = {"a.py": "print('Ready', end='')\nasync def choose_move(view):  # HERE\n return 'R'"}
    assert "`async def`" in assert_marks(bench, files, "invalid_move").hint


@pytest.mark.slow
def test_a_loop_that_awaits_is_not_laid_on_its_functions_first_line(bench):
    files = javascript("for (;;) await null;", "async function")
    assert bench.fault(files, retraced=True, limits=BRIEF).line in (2, None)


@pytest.mark.slow
def test_a_file_that_is_not_the_bots_is_passed_over(bench):
    limits = replace(BRIEF, startup_ms=400)
    fault = bench.fault(spinning_as("../start.py", 2), retraced=True, limits=limits)
    assert (fault.file, fault.line) == ("a.py", 1)


def test_finding_a_line_changes_nothing_else_even_if_it_fails(bench, monkeypatch):
    def outcome(**options):
        result = bench.play(python(SEVERAL_PY), **options)
        fault = result.seats[0].fault
        return fault.line, (result.replay, fault.cause, [(x.score, x.log) for x in result.seats])

    (no_line, plain), (line, retraced) = outcome(), outcome(retraced=True)
    assert (no_line, line, retraced) == (None, 5, plain)
    start = Sandbox.start

    def fail_to_retrace(sandbox, program, *rest):
        if "BOTBOUT_RETRACE" in program.env:
            raise HostError("No more sandboxes.")
        return start(sandbox, program, *rest)

    monkeypatch.setattr(Sandbox, "start", fail_to_retrace)
    assert outcome(retraced=True) == (None, plain)


def test_check_names_the_line_and_says_first_that_a_log_is_cut(tmp_path):
    bot = write(tmp_path / "a.py", python(SEVERAL_PY)["a.py"] + "print('x' * 2000)")
    done = botbout("check", bot, "--logs", "--log-kb", "1", status=1)
    assert "from the return in a.py, line 5" in done.stdout
    assert "by round:\nIt is cut: 1,041 bytes" in done.stderr


@pytest.mark.parametrize("language", ["python", "javascript"])
@pytest.mark.parametrize("game", ["rps", "highest-card"])
def test_both_kinds_of_starter_take_the_turn_and_name_the_seat(language, game):
    for bare in (False, True):
        text = starter("a", language, load_game(game), bare=bare)[1]
        assert "ove(view, turn)" in text and "is your seat" in text
