import json
import os
import stat
from pathlib import Path

import pytest
from msgspec.structs import replace

from botbout.bots import BotError, MissingRuntime, pack_upload
from tests.bots.bench import LIMITS, PAPER_JS, PAPER_PY, PAPER_SH, zipped
from tests.helpers import botbout
from tests.programs import need

WIRE_JS = """require("readline").createInterface({ input: process.stdin })
  .on("line", () => console.log('{"move":"P"}'));
"""


def playing(expression, before=""):
    """A Python bot that always plays this."""
    reply = f'print(\'{{"move":"%s"}}\' % ({expression}), flush=True)'
    return f"import sys\n{before}\nfor line in sys.stdin:\n    {reply}\n"


SAVED = {
    "crlf": lambda text: text.replace("\n", "\r\n").encode(),
    "bom": lambda text: text.encode("utf-8-sig"),
    "utf16": lambda text: text.replace("\n", "\r\n").encode("utf-16"),
    "cp1252": lambda text: text.rstrip().encode("cp1252"),
}


@pytest.mark.parametrize("save", SAVED.values(), ids=SAVED)
@pytest.mark.parametrize(
    ("name", "text", "runtime"),
    [
        ("Zoë's bot.PY", "# Zoë\n" + playing("'P' * len('ë')"), "python"),
        ("-no suffix", "#!/home/zoë/bin/python3\n" + PAPER_PY, "python"),
        ("$(a) b.sh", "#!/bin/sh\n# Zoë\n" + PAPER_SH, "sh"),
        ("Zoë #1.JS", "#!/usr/bin/env node\n// Zoë\n" + PAPER_JS, "node"),
    ],
    ids=["python", "shebang", "shell", "javascript"],
)
def test_a_file_plays_however_it_was_saved(bench, need_runtime, save, name, text, runtime):
    need_runtime(runtime)
    assert bench.moves(pack_upload(name, save(text)).data) == "PPPP"


def test_a_name_with_accents_plays_in_a_locale_that_has_none(tmp_path):
    (path := tmp_path / "a.zip").write_bytes(zipped({"Zoë.sh": PAPER_SH}))
    env = os.environ | {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    run = botbout("match", path, path, "--rule", "max_rounds=3", "--json", env=env)
    assert json.loads(run.stdout)["rounds"] == 3


def test_a_declared_python_encoding_is_honoured(bench):
    source = "# coding: koi8-r\n" + playing("'P' if ord('я') == 0x44F else 'R'")
    assert bench.moves({"a.py": source.encode("koi8-r")}) == "PPPP"


@pytest.mark.parametrize("name", ["random", "json", "math"])
@pytest.mark.parametrize("siblings", [{}, {"notes.txt": ""}], ids=["alone", "folder"])
def test_a_python_bot_may_have_the_name_of_a_module_that_it_imports(bench, name, siblings):
    source = playing(
        "random.choice(json.loads('\"P\"')) * math.ceil(1)", "import json, math, random"
    )
    assert bench.moves({f"{name}.py": source, **siblings}) == "PPPP"


def test_a_folder_brings_its_modules_and_its_data_unchanged(bench):
    files = {
        "main.py": playing("pick(open('data/moves', 'rb').read())", "from lib.pick import pick"),
        "lib/pick.py": "def pick(data): return 'S' if data == b'x\\r\\n' else 'R'",
        "data/moves": b"x\r\n",
    }
    assert bench.moves(files) == "SSSS"


def test_a_python_bot_runs_as_the_main_script_with_the_usual_builtins(bench):
    facts = "(__name__, sys.argv, __file__.endswith('/a.py'), callable(exit), callable(quit))"
    source = playing(f"'P' if {facts} == ('__main__', ['a.py'], True, True, True) else 'R'")
    assert bench.moves({"a.py": source}) == "PPPP"


def test_an_unflushed_reply_is_the_bots_timeout(bench):
    source = PAPER_PY.replace(", flush=True", "")
    assert bench.fault({"a.py": source}, limits=replace(LIMITS, startup_ms=200)).kind == "timeout"


def test_a_python_bots_hashes_are_the_same_in_every_match(bench):
    files = {"a.py": playing("'RPS'[hash(line.split('time_left')[0]) % 3]")}
    first, other = (bench.moves(files, rounds=20, seed=seed) for seed in "12")
    assert first == other
    assert set(first) == set("RPS")


def test_a_traceback_shows_the_bots_lines_and_not_the_launchers(bench):
    fault = bench.fault({"a.py": "import sys\nimport no_such_package\nsys.stdin"})
    assert (fault.kind, fault.round) == ("crash", 0)
    assert 'a.py", line 2' in fault.stderr
    assert "--runtime python=" in fault.hint
    assert "launch" not in fault.stderr


@pytest.mark.parametrize(
    "files",
    [
        {"a.js": WIRE_JS},
        {"a.js": WIRE_JS, "package.json": '{"type": "module"}'},
        {"a.js": 'import r from "readline";\n' + WIRE_JS.replace('require("readline")', "r")},
    ],
)
def test_a_javascript_wire_bot_plays_in_either_module_system(bench, need_runtime, files):
    need_runtime("node")
    assert bench.moves(files) == "PPPP"


def test_a_shell_script_with_no_first_line_may_use_bash(bench, need_runtime):
    need_runtime("bash")
    assert bench.moves({"a.sh": "moves=(R P)\n[[ ${moves[1]} == P ]] && " + PAPER_SH}) == "PPPP"


def test_any_other_interpreter_is_found_by_its_name(bench):
    need("sed")
    assert bench.moves({"a": '#!/opt/sed -uf\r\ns/.*/{"move":"P"}/\r\n'}) == "PPPP"


def test_an_interpreter_that_is_not_here_is_a_missing_runtime(bench):
    with pytest.raises(MissingRuntime, match="'klingon'") as raised:
        bench.build({"a": "#!/usr/bin/env klingon\n"})
    assert raised.value.runtime == "klingon"


@pytest.mark.parametrize(
    "run", ['"python a.py S"', '["python3", "a.py", "S"]', '"cd . && python a.py $(echo S)"']
)
def test_run_in_bot_toml_starts_the_bot(bench, run):
    assert bench.moves({"a.py": playing("sys.argv[1]"), "bot.toml": f"run = {run}"}) == "SSSS"


@pytest.mark.parametrize("run", ['"./b"', '[""]'])
def test_a_run_command_that_names_no_file_is_rejected(bench, run):
    with pytest.raises(BotError, match=r"run starts '.*', but there is no such file"):
        bench.build({"a.sh": PAPER_SH, "bot.toml": f"run = {run}"})


def test_a_mix_plays_its_probabilities_and_follows_the_seed(bench):
    data = pack_upload("mostly paper.toml", b'[mix]\npaper = "80%"\nscissors = 0.2').data
    first = bench.moves(data, "rps", rounds=500)
    again, other = (bench.moves(data, "rps", rounds=50, seed=seed) for seed in "12")
    assert first[:50] == again != other
    assert set(first) == {"P", "S"}
    assert 360 < first.count("P") < 440


def test_a_bot_is_staged_once_and_for_any_user_to_read(bench):
    files = {"main.py": PAPER_PY, "a/b/c.txt": ""}
    previous = os.umask(0o077)
    try:
        program = bench.build(files)
    finally:
        os.umask(previous)
    assert bench.build(files) is program
    assert all(path.stat().st_mode & stat.S_IROTH for path in Path(program.root).rglob("*"))


def test_a_bot_sees_installed_packages_only_in_a_chosen_venv(bench, numpy_bench):
    files = {"a.py": playing("'RPS'[numpy.int8(2)]", "import numpy, msgspec")}
    assert numpy_bench.moves(files) == "SSSS"
    assert "ModuleNotFoundError" in bench.fault(files).stderr
