import json
import subprocess
import sys
from pathlib import Path

import pytest

from botbout.bots import BotError, describe, pack, pack_upload, python_outline, starter
from botbout.bots.detection.detect import holds_a_bot
from botbout.bots.errors import UnclearEntry
from botbout.bots.languages import javascript_outline
from botbout.bots.packing.archives import read_archive
from botbout.bots.starters import STARTER_LANGUAGES
from botbout.games.registry import load_game
from botbout.games.samples import sample_paths
from botbout.model.environments import EntryPoint
from tests.bots.bench import PAPER_JS, PAPER_PY, PAPER_SH, bundle
from tests.bots.programs import c_bot, java_bot

C_MAIN = "int main(void) { return 0; }"
SOFTWIRE = "class Bot:\n    def make_move(self, gamestate): return 'R'\n"
KAGGLE = "def act(obs, conf): return 0\n"
FUNCTION = "def choose_move(view):\n    return 'P'\n"
HELLO = "def greet(name):\n    return f'Hi, {name}'\nprint(greet(input('Name? ')))\n"


def elf(cpu):
    return b"\x7fELF\x02\x01\x01" + bytes(11) + cpu.to_bytes(2, "little") + bytes(44)


@pytest.mark.parametrize(
    ("files", "entry"),
    [
        ({"a.py": PAPER_PY, "b.py": PAPER_PY, "bot.toml": 'main = "B.py"'}, "b.py"),
        ({"src/a.py": PAPER_PY, "bot.toml": r"main = '.\src\a.py'"}, "src/a.py"),
        ({"Main.PY": PAPER_PY, "a.py": PAPER_PY}, "Main.PY"),
        ({"index.js": PAPER_JS, "a.js": PAPER_JS}, "index.js"),
        ({"a.js": PAPER_JS, "b.js": PAPER_JS, "package.json": '{"main": "./b"}'}, "b.js"),
        ({"a.py": PAPER_PY, "tables.py": "X = 1", "README.md": "hi"}, "a.py"),
        ({"a.js": PAPER_JS, "a.test.js": PAPER_JS, "node_modules/x/index.js": PAPER_JS}, "a.js"),
        ({"bot.py": SOFTWIRE, "ada.py": "from bot import Bot\n" + SOFTWIRE}, "ada.py"),
        ({"a.c": C_MAIN, "b.c": "/* not main() */ int f;", "b.h": ""}, "a.c"),
        ({"main.c": C_MAIN, "main": elf(183), "main.o": elf(183)}, "main.c"),
        ({"a.c": C_MAIN, "a.exe": b"MZ\0\0"}, "a.c"),
        ({"src/main.rs": "fn main() {}", "Cargo.toml": ""}, "src/main.rs"),
        ({"ada": "#!/usr/bin/env python3\n" + PAPER_PY, "notes.txt": ""}, "ada"),
    ],
)
def test_the_entry_is_found(files, entry):
    assert describe(bundle(files), "dynamite").entry == entry


@pytest.mark.parametrize("game", ["rps", "dynamite"])
@pytest.mark.parametrize(
    ("name", "source"),
    [
        ("main.py", HELLO),
        ("main.py", "def greet(name):\n    return name\nprint(greet('you'))"),
        ("main.py", "import ada\nprint(ada.choose_move({}))"),
        ("main.c", C_MAIN),
        ("index.js", "console.log('Hello');"),
    ],
)
def test_a_main_that_is_no_bot_gives_way_to_the_file_that_is(name, source, game):
    found = describe(bundle({name: source, "ada.py": FUNCTION}), game)
    assert (found.entry, found.dialect) == ("ada.py", "python-function")


@pytest.mark.parametrize(
    ("main", "source", "others"),
    [
        ("main.py", "import ada", {"ada.py": PAPER_PY}),
        ("main.py", "def agent(a, b): return 0", {"rival.py": KAGGLE}),
        ("main.py", "os.system('./ada.sh --fast')", {"ada.sh": PAPER_SH}),
        ("index.js", "spawnSync('python3', ['ada.py'])", {"ada.py": PAPER_PY, "bo.py": PAPER_PY}),
        ("main.py", PAPER_PY, {"notes.ipynb": "{"}),
        ("main.sh", "python3 ada.py --fast", {"ada.py": PAPER_PY}),
        ("main.c", '#include "io.h"\n' + C_MAIN, {"io.h": "", "rival.c": c_bot(1)}),
    ],
)
def test_a_main_that_is_or_starts_a_bot_is_the_entry(main, source, others):
    assert describe(bundle({main: source} | others), "rps").entry == main


def test_a_program_may_read_its_input_in_a_header():
    files = {"ada.c": '#include "io.h"\n' + C_MAIN, "io.h": "#define NEXT getchar()"}
    assert describe(bundle(files | {"hello.c": C_MAIN}), "rps").entry == "ada.c"


def test_a_program_that_writes_moves_is_a_bot_however_it_reads():
    program = r"""int main() { while (read(0, line, 999)) puts("{\"move\":1}"); }"""
    with pytest.raises(UnclearEntry):
        describe(bundle({"ada.c": program, "rival.py": FUNCTION}), "rps")


def test_a_bot_with_a_syntax_error_is_still_the_entry_so_that_its_author_hears_of_it():
    files = {"main.py": HELLO, "ada.py": FUNCTION.replace(":", "")}
    found = describe(bundle(files), "rps")
    assert (found.entry, found.dialect) == ("ada.py", "python-function")


def test_a_notebook_beside_its_own_export_is_one_bot():
    files = {"ada.ipynb": json.dumps({"cells": [{"cell_type": "code", "source": FUNCTION}]})}
    assert describe(bundle(files | {"ada.py": f"# In[1]:\n{FUNCTION}"}), "rps").entry == "ada.ipynb"
    with pytest.raises(UnclearEntry):
        describe(bundle(files | {"ada.py": FUNCTION.replace("P", "S")}), "rps")


@pytest.mark.parametrize(
    ("stored", "source"),
    [("arena.py", f"import ada\n{FUNCTION}"), ("old/main.py", FUNCTION)],
    ids=["imports it", "a main further down"],
)
def test_a_second_function_does_not_play_in_the_authors_place(stored, source):
    data = bundle({"ada.py": FUNCTION, stored: source})
    with pytest.raises(UnclearEntry, match=f"'ada.py', '{stored}'. Rename"):
        describe(data, "rps")
    assert describe(data, "rps", EntryPoint(stored, "python-function")).entry == stored


@pytest.mark.parametrize("file", ["main.py", "bot.py"])
@pytest.mark.parametrize("name", ["chose_move", "chooseMove", "Choose_move", "chooes_move"])
def test_a_misspelt_function_does_not_let_another_file_play(file, name):
    data = bundle({file: FUNCTION.replace("choose_move", name), "old.py": FUNCTION})
    with pytest.raises(UnclearEntry, match=f"'{file}', 'old.py'.*{name}, where .* choose_move"):
        describe(data, "rps")
    assert describe(data, "rps", EntryPoint("old.py", "python-function")).entry == "old.py"


@pytest.mark.parametrize(
    ("files", "entry"),
    [
        ({"main.py": "from a import choose_move", "a.py": FUNCTION, "old.py": FUNCTION}, "a.py"),
        ({"src/main.py": FUNCTION, "src/old/a.py": FUNCTION, "notes.txt": ""}, "src/main.py"),
        ({"main.py": FUNCTION, "old.py": "def chose_move(view): pass"}, "main.py"),
        ({"a.py": f"import b\n{FUNCTION}", "b.py": "def choose_moves(view): pass"}, "a.py"),
        ({"a.py": f"import b\n{FUNCTION}", "b.py": "def make_move(board): pass"}, "a.py"),
        ({"a.py": f"import b, json\n{PAPER_PY}", "b.py": FUNCTION}, "a.py"),
    ],
)
def test_a_main_or_an_import_tells_the_bot_from_its_parts(files, entry):
    assert describe(bundle(files), "rps").entry == entry


BY_HAND = "class Hand { public static void main(String[] a) { System.in.read(); } }"


@pytest.mark.parametrize(
    ("entry", "source", "others"),
    [
        ("ada.py", PAPER_PY, {"old.py": FUNCTION}),
        ("ada.py", SOFTWIRE, {"old.py": FUNCTION}),
        ("Ada.java", java_bot(1, name="Ada"), {"Hand.java": BY_HAND}),
    ],
)
def test_two_bots_are_refused_but_a_stored_pair_keeps_the_entry_that_it_had(entry, source, others):
    data = bundle({entry: source} | others)
    with pytest.raises(UnclearEntry, match=f"{entry!r}, {next(iter(others))!r}"):
        describe(data, "dynamite")
    assert describe(data, "dynamite", EntryPoint(entry, "wire")).entry == entry


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        ({"a.py": FUNCTION}, True),
        ({"a.js": PAPER_JS, "b.txt": ""}, True),
        ({"a.c": c_bot(1)}, True),
        ({"main.py": HELLO, "main.c": C_MAIN, "essay.txt": FUNCTION}, False),
    ],
)
def test_whether_files_hold_a_bot_needs_no_game(files, expected):
    assert holds_a_bot(read_archive(bundle(files))) is expected


TRIAL_PY = "import kaggle_environments, a\nkaggle_environments.make('rps').run([a.act, 'rock'])"


@pytest.mark.parametrize(
    ("entry", "source", "others"),
    [
        ("a.js", PAPER_JS, {"dynamite-cli.js": PAPER_JS}),
        ("a.js", PAPER_JS, {"dynamite-cli.js": "", "package.json": '{"main": "dynamite-cli.js"}'}),
        ("a.js", PAPER_JS, {"fight.js": "console.log(require('./a').makeMove({ rounds: [] }));"}),
        ("a.py", "output = 'R'", {"rpsrunner.py": "def main(): pass"}),
        ("a.py", KAGGLE, {"evaluate.py": TRIAL_PY}),
        ("submission.py", KAGGLE, {"rival.py": KAGGLE}),
    ],
)
def test_what_an_author_tries_a_bot_out_with_is_not_the_entry(entry, source, others):
    game = "dynamite" if entry.endswith(".js") else "rps"
    assert describe(bundle({entry: source} | others), game).entry == entry


@pytest.mark.parametrize(
    ("source", "game", "expected"),
    [
        (PAPER_PY + "def make_move(view): pass", "dynamite", "wire"),
        (PAPER_PY + "output = 1", "rps", "wire"),
        ("# for Kaggle: observation.lastOpponentAction\n" + PAPER_PY, "rps", "wire"),
        ("import json\ndef f(): pass\nwhile 1: print(json.dumps(g(input())))", "rps", "wire"),
        ('"""Reads no stdin."""\n' + SOFTWIRE, "dynamite", "softwire-python"),
        (SOFTWIRE + "if __name__ == '__main__': input('Move? ')", "dynamite", "softwire-python"),
        (SOFTWIRE + "        output = 'R'\nX = 1", "dynamite", "softwire-python"),
        ("def f(): pass\nfor line in open('/dev/stdin'): f()", "rps", "wire"),
        ("def f(): print(json.dumps({'move': 'R'}))\nwhile 1: f()", "rps", "wire"),
        ("def f(x): return 'R', 1\n(output, n) = f(input)", "rps", "rpscontest"),
        ("def rock(): return 0", "rps", "kaggle"),
        ("def greet(name): print(name)", "rps", "wire"),
        (HELLO, "rps", "wire"),
        ("def act(obs, conf)\n    return 0", "rps", "kaggle"),
        ("def act(a, b):\n    x = 0\n      return x", "rps", "kaggle"),
        ("def act(obs: dict, conf): f(obs)\nW = [" + "1," * 70_000 + "]", "rps", "kaggle"),
        ("def act(): return W[0]\nW = [" + "1," * 70_000 + "]", "rps", "kaggle"),
        ("def f(o): return o['lastOpponentAction']\nW = [" + "1," * 70_000 + "]", "rps", "kaggle"),
        ("def f():\n\treturn 'R'\nprint input\noutput = f()", "rps", "rpscontest"),
        ("def f():\n\treturn 'R'\noutput = f()", "rps", "rpscontest"),
        ("import json\nwhile 1: print json.dumps(f(raw_input()))\noutput = 1", "rps", "wire"),
        ("rock = lambda: 0", "rps", "kaggle"),
        ("def f(a, b):\n    output = 1\n    return output\n", "rps", "kaggle"),
        ("def f(a, b):\n    return {'move': 1}['move']\n", "rps", "kaggle"),
        ("output = ''\ndef f(a, b):\n    return a.step % 3\n", "rps", "kaggle"),
        ("def f(o):\n    input = 1\n    output = input\n    return output\nN = 1", "rps", "kaggle"),
        ("output='R'", "rps", "rpscontest"),
        ("def make_move(x): return x\noutput = make_move(input)", "rps", "rpscontest"),
        ("if not input:\n\toutput = 'R'\ndef f(x):\n\treturn x\n", "rps", "rpscontest"),
        ("def f():\n global output\n output = input or 'R'\nf()", "rps", "rpscontest"),
        ("if (input==''): output, n = 'R', 0", "rps", "rpscontest"),
        (
            "class A:\n    def play(self, position): return 1\nPLAYER = A()",
            "highest-card",
            "iarena",
        ),
    ],
    ids=lambda value: value[:50],
)
def test_a_python_format_is_told_from_the_code(source, game, expected):
    assert describe(bundle({"a.py": source}), game).dialect == expected


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("// Unlike process.stdin bots.\n" + PAPER_JS, "softwire-js"),
        ("exports.makeMove = (game) => game.rounds[0].myMove", "dynamitejs"),
        ("function makeMove() {} process.stdin.on('data', (x) => makeMove(JSON.parse(x)))", "wire"),
        ("const slash = /[/*]/; exports.makeMove = () => 'R'", "softwire-js"),
        ("define(Bot, [{ key: 'makeMove', value: function () {} }])", "softwire-js"),
        (PAPER_JS + "process.stdin.on('data', () => JSON.stringify({ move: 1 }))", "wire"),
        (PAPER_JS + "process.stdin.once('data', (x) => JSON.parse(x))", "wire"),
        (PAPER_JS + "process.stdin.addListener('data', (x) => JSON.parse(x))", "wire"),
        (PAPER_JS + "ask(process.stdin, (x) => JSON.stringify({ move: JSON.parse(x) }))", "wire"),
        (PAPER_JS + "if (require.main === module) process.stdin.resume()", "softwire-js"),
    ],
)
def test_a_javascript_format_is_told_from_the_code(source, expected):
    assert describe(bundle({"a.js": source}), "dynamite").dialect == expected


def test_a_wire_bot_may_leave_its_reading_to_a_sibling():
    files = {"main.py": "import wire\ndef make_move(v): return 'R'\nwire.run(make_move)"}
    assert describe(bundle(files | {"wire.py": PAPER_PY}), "dynamite").dialect == "wire"


def test_format_in_bot_toml_overrides_the_guess():
    files = {"a.py": SOFTWIRE, "bot.toml": 'format = "Kaggle"'}
    assert describe(bundle(files), "rps").dialect == "kaggle"


@pytest.mark.parametrize(
    ("files", "game", "message"),
    [
        ({"a.py": PAPER_PY, "b.sh": PAPER_SH}, "rps", r"which file is the bot: 'a.py', 'b.sh'"),
        ({"a.py": "output = input", "b.py": "output = 'P'"}, "rps", "the bot: 'a.py', 'b.py'"),
        ({"notes.txt": "hi"}, "rps", r"nothing to run in 'notes.txt'"),
        ({"a.kt": PAPER_JS}, "dynamite", "Kotlin"),
        ({"a.py": " \n"}, "rps", "holds no code"),
        ({"a.ipynb": "{"}, "rps", "not a Jupyter notebook"),
        ({"a.exe": b"MZ\x90\0"}, "rps", r"'a.exe' is a Windows program"),
        ({"a": b"\xcf\xfa\xed\xfe\0"}, "rps", "is a macOS program"),
        ({"a": elf(40)}, "rps", r"another CPU \(32-bit ARM\)"),
        ({"a.js": PAPER_JS}, "rps", "plays dynamite, but the game is rps"),
        ({"a.py": KAGGLE}, "dynamite", "Kaggle bot, which plays rps, but the game is dynamite"),
        ({"a.py": "output = input"}, "highest-card", "plays rps, but the game is highest-card"),
        ({"a.py": "import IArena"}, "rps", "plays highest-card, but the game is rps"),
        ({"a.sh": PAPER_SH, "bot.toml": 'games = ["rps"]'}, "dynamite", "plays rps, but the game"),
        ({"a.py": PAPER_PY, "bot.toml": 'main = "b.py"'}, "rps", r"no such file.*'a.py'"),
        ({"a.py": PAPER_PY, "bot.toml": 'main = "../a.py"'}, "rps", "leads outside"),
        ({"a.sh": PAPER_SH, "bot.toml": 'format = "kaggle"'}, "rps", "which is for python"),
        ({"bot.toml": 'run = "\'x"'}, "rps", "not a whole command"),
    ],
)
def test_a_bot_that_can_not_play_is_told_why(files, game, message):
    with pytest.raises(BotError, match=message):
        describe(bundle(files), game)


@pytest.mark.parametrize(
    ("toml", "message"),
    [
        ("name = Ada", r"not valid TOML.*line 1"),
        ('mian = "a.py"', "no key 'mian'. Did you mean 'main'"),
        ("games = 3", r"games can't be 3. Write it like games = \["),
        ('name = " "', "name can't be ' '"),
        ("run = []", "run can't be"),
        ('run = "a\\u0000"', "run can't be"),
        ('format = "kagle"', "Did you mean 'kaggle'"),
        ('main = "a"\nrun = "b"', "both main and run"),
        ('run = "b"\nformat = "kaggle"', "needs main"),
        ("[mix]\nrock = 0.9", "sum to 0.9"),
        ("a = " + "[" * 5000, "nested too deeply"),
    ],
)
def test_a_wrong_bot_toml_is_refused_when_the_bot_is_packed(toml, message):
    with pytest.raises(BotError, match=message):
        bundle({"a.py": PAPER_PY, "bot.toml": toml})


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_bot_toml_is_read_as_windows_saves_it(encoding):
    toml = 'name =\xa0"Zoë"\r\n[mix]\r\nRock = "100%"'.encode(encoding)
    assert pack_upload("Bot.TOML", toml).name == "Zoë"


@pytest.mark.parametrize(
    ("files", "runtimes", "needs_build"),
    [
        ({"a.py": PAPER_PY}, {"python"}, False),
        ({"a.py": "output = 'R'"}, {"python2"}, False),
        ({"a.sh": "#!/bin/sh\n" + PAPER_SH}, {"sh"}, False),
        ({"a.java": "class A {}"}, {"java"}, True),
        (
            {"bot.toml": 'build = "cargo build"\nrun = "node ./go/x.js"'},
            {"rustc", "cc", "node"},
            True,
        ),
        ({"bot.toml": 'run = "python3 a.py go"', "a.py": ""}, {"python"}, False),
    ],
)
def test_what_a_bot_needs_is_known_without_building_it(files, runtimes, needs_build):
    assert describe(bundle(files), "rps").runtimes == runtimes
    assert describe(bundle(files), "rps").needs_build == needs_build


@pytest.mark.parametrize("game", ["dynamite", "rps", "highest-card"])
def test_every_sample_is_a_bot_for_its_game(game):
    entries = [describe(pack(path).data, game).entry for path in sample_paths(load_game(game))]
    assert len(entries) >= 3


@pytest.mark.parametrize("bare", [False, True])
@pytest.mark.parametrize("language", STARTER_LANGUAGES)
def test_every_starter_is_found_beside_a_hello_world(language, bare):
    name, text = starter("ada", language, load_game("rps"), bare=bare)
    assert describe(bundle({name: text, "main.py": HELLO}), "rps").entry == name


def test_only_so_much_of_one_bots_source_is_parsed(monkeypatch):
    parsed = []
    monkeypatch.setattr(python_outline, "_parse", lambda source: parsed.append(len(source)))
    files = {f"{number}.py": "#" * 100_000 for number in range(40)}
    assert describe(bundle(files | {"ada.py": FUNCTION}), "rps").entry == "ada.py"
    assert 2**20 < sum(parsed) < 2.2 * 2**20


def test_only_so_much_javascript_is_read_token_by_token(monkeypatch):
    read = []
    monkeypatch.setattr(javascript_outline, "_tokens", lambda text: read.append(len(text)) or [])
    files = {f"{number}.js": "a" * 100_000 for number in range(40)}
    files |= {"ada.js": "require('./base');\n" + PAPER_JS, "base.js": PAPER_JS}
    found = describe(bundle(files), "dynamite")
    assert (found.entry, found.dialect) == ("ada.js", "softwire-js")
    assert 2**20 < sum(read) < 2.2 * 2**20


def test_too_much_source_to_search_is_refused():
    files = {f"{number}.py": b"#" * 2**20 for number in range(33)}
    with pytest.raises(BotError, match="more than 32 MiB of source"):
        describe(bundle(files), "rps")


@pytest.mark.parametrize("name", ["a.py", "a.js"])
@pytest.mark.parametrize("piece", ["(", "-", "a.", "a+", "if 1:\n ", "`${", "{a:", "/[", ")", "\0"])
@pytest.mark.parametrize("size", [20_000, pytest.param(100_000, marks=pytest.mark.slow)])
def test_code_that_nests_without_end_is_read_like_any_other_mistake(name, piece, size):
    assert describe(bundle({name: piece * (size // len(piece)) + "a"}), "rps").dialect == "wire"


def test_a_plug_in_has_the_random_sample_if_it_shows_its_legal_moves(monkeypatch):
    game = load_game(str(Path(__file__).parents[2] / "examples/connect_four.py"))
    assert [path.stem for path in sample_paths(game)] == ["random"]
    monkeypatch.setattr(game, "shows_legal_moves", False)
    assert sample_paths(game) == []


def test_a_plain_bot_loads_no_slow_library():
    code = (
        "import sys, botbout.bots as b; b.describe(b.pack_upload('a.py', b'x').data, 'rps');"
        "print(*{'pydantic', 'jinja2', 'numpy'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", code]).strip() == b""
