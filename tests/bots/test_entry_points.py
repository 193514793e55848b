"""A bot plays from the file that was meant, and a stored one from the file that it had."""

import json
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from botbout.bots import describe
from botbout.bots.detection.doubts import doubt_about_entry, has_one_reading
from botbout.bots.detection.sources import Sources
from botbout.bots.errors import UnclearEntry
from botbout.bots.packing.archives import read_archive
from botbout.model.environments import EntryPoint
from botbout.store import Store, open_database, uploads
from tests.bots.bench import PAPER_JS, PAPER_PY, bundle
from tests.bots.programs import c_bot
from tests.helpers import botbout, write
from tests.release.stores import restore

RELEASE = Path(__file__).parents[1] / "release/format-1"
FUNCTION = "def choose_move(view):\n    return 'P'\n"
PLAY = "def play(state):\n    return 'R'\n"
AGENT = "def choose_move(observation):\n    return 1\n"


def doubt(files):
    data = bundle(files)
    return doubt_about_entry(describe(data, "rps").entry, Sources(read_archive(data)), "rps")


@pytest.mark.parametrize("name", ["ada.py", "main.py"])
def test_a_function_of_the_view_under_another_name_does_not_let_the_opponent_play(name):
    data = bundle({name: PLAY.replace("state", "view"), "opponent.py": FUNCTION})
    with pytest.raises(UnclearEntry, match=f"'{name}', 'opponent.py'. The first has play, where"):
        describe(data, "rps")


@pytest.mark.parametrize(
    ("name", "source"),
    [
        ("ada.py", PLAY),
        ("ada.py", f"import opponent\n{PLAY}"),
        ("ada.py", f"import opponent\n{PLAY.replace('state', 'view')}"),
        ("ada.py", "print('R')"),
        ("main.py", f"import opponent\n{PLAY}"),
        ("ada.js", "exports.play = (view) => 'R'"),
        ("ada.c", "int main() { return 0; }"),
    ],
)
def test_code_that_the_only_bot_leaves_out_is_named(name, source):
    cause = doubt({name: source, "opponent.py": FUNCTION}).cause
    assert cause == f"It starts from 'opponent.py', which does not use '{name}'."


@pytest.mark.parametrize(
    "files",
    [
        {"ada.py": f"import helper\n{FUNCTION}", "helper.py": PLAY, "__init__.py": "# empty"},
        {"ada.py": FUNCTION, "main.py": "def greet(name):\n    print(name)"},
        {"ada.py": FUNCTION, "trial.py": "import ada\nprint(ada.choose_move({}))"},
        {"ada.py": FUNCTION, "test_ada.py": PLAY},
        {"main.py": FUNCTION, "train.py": PLAY},
        {"ada.py": FUNCTION, "train.py": PLAY, "bot.toml": 'main = "ada.py"'},
        {"ada.c": c_bot(1), "tables.c": "int table[3];"},
    ],
)
def test_helpers_trials_and_a_chosen_entry_raise_no_doubt(files):
    assert doubt(files) is None


def test_a_student_whose_opponent_played_is_not_marked_ok(tmp_path):
    write(tmp_path / "given/arena.py", "def arena(a, b):\n    return a\n")
    for student, files in {"ada": {"ada.py": PLAY}, "bo": {}}.items():
        files |= {"rival.py": FUNCTION, "arena.py": (tmp_path / "given/arena.py").read_text()}
        for name, source in files.items():
            write(tmp_path / "class" / student / name, source)
    terms = "--game=rps", "--rule=rounds=1", "--against=sample:rock", "--repeats=1"
    out = tmp_path / "out"
    botbout("grade", tmp_path / "class", *terms, "--starter", tmp_path / "given", "--out", out)
    ada, bo = (out / "grades.csv").read_text().splitlines()[1:]
    assert ",warning," in ada
    assert "does not use 'ada.py'." in ada
    assert ",ok," in bo


def test_a_recorded_dialect_holds_whatever_the_rule_says_now():
    data = bundle({"a.py": AGENT})
    assert describe(data, "rps").dialect == "python-function"
    assert describe(data, "rps", EntryPoint("a.py", "kaggle")).dialect == "kaggle"


@pytest.mark.parametrize(
    ("files", "game", "expected"),
    [
        ({"a.py": FUNCTION}, "rps", True),
        ({"a.py": "1 / 0"}, "rps", True),
        ({"a.py": AGENT}, "dynamite", True),
        ({"a.py": f"import b\n{PAPER_PY}", "b.py": PLAY, "c.py": "X = 1"}, "rps", True),
        ({"main.py": PAPER_PY, "old.py": PAPER_PY}, "rps", True),
        ({"a.js": PAPER_JS}, "dynamite", True),
        ({"a.py": AGENT, "bot.toml": 'format = "kaggle"'}, "rps", True),
        ({"a.py": AGENT}, "rps", False),
        ({"a.py": "def agent(a, b): pass"}, "rps", False),
        ({"a.py": FUNCTION, "main.py": "print('Hi')"}, "dynamite", False),
        ({"a.py": FUNCTION, "b.py": "def agent(a, b): return 1"}, "rps", False),
        ({"a.py": FUNCTION, "b.py": PAPER_PY}, "dynamite", False),
    ],
)
def test_whether_a_release_could_have_started_a_bot_otherwise(files, game, expected):
    assert has_one_reading(bundle(files), game) is expected


def test_a_releases_run_is_not_resumed_with_a_bot_that_it_may_have_read_otherwise(tmp_path):
    restore(RELEASE, "results", out := tmp_path / "out", None)
    with open_database(out, None, create=False) as database:
        store = Store(database)
        [number] = store.tournament_ids(finished=False)
        bot, played = store.tournament(number).plan.bots[0].bot, store.count_matches(number)
    with closing(sqlite3.connect(out / "botbout.db")) as connection, connection:
        unclear = bundle({"main.py": "print('Hi')", "ada.py": FUNCTION})
        connection.execute("UPDATE bundles SET data = ? WHERE digest = ?", (unclear, bot.digest))
    done = botbout("run", "--resume", "--out", out, status=2)
    assert f"in which format it started {bot.name}. Its results are kept." in done.stderr
    with open_database(out, None, create=False) as database:
        assert Store(database).count_matches(number) == played


def test_a_releases_uploads_and_unfinished_final_keep_what_their_checks_found(tmp_path):
    restore(RELEASE, "site", data := tmp_path / "data", None)
    with closing(sqlite3.connect(data / "botbout.db")) as connection, connection:
        steps = [{"name": "loads", "status": "passed", "message": "a: b.py: python, kaggle"}]
        connection.execute("UPDATE uploads SET steps = ?", (json.dumps(steps),))
        connection.execute("UPDATE tournaments SET finished = 0")
    with open_database(data, None, create=False) as database, database.reading() as connection:
        bots = [player.bot for player in uploads.active(connection, 1)]
        finalists = [each.bot for each in Store(database).tournament().plan.bots]
    for each in (bots, finalists):
        assert {bot.entry_point for bot in each} == {EntryPoint("a: b.py", "kaggle")}


def test_a_bot_that_is_named_like_a_test_is_pointed_out_and_a_real_test_is_not():
    problem = doubt({"rival.py": FUNCTION, "test_bot.py": FUNCTION})
    assert "'test_bot.py'" in problem.cause and "a name that is not a test's" in problem.hint
    assert doubt({"bot.py": FUNCTION, "test_bot.py": f"import bot\n{FUNCTION}"}) is None
