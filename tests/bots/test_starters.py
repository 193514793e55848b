import re

import pytest

from botbout.bots import pack, starter
from botbout.bots.starters import STARTER_LANGUAGES
from botbout.cli.new import new
from botbout.errors import InputError
from botbout.games.registry import load_game
from tests.helpers import botbout
from tests.sweeps import slow

RUNTIME_OF = {
    "python": "python",
    "javascript": "node",
    "c": "cc",
    "cpp": "cxx",
    "rust": "rustc",
    "go": "go",
    "java": "java",
    "sh": "sh",
}
COMPILED = ("c", "cpp", "rust", "go", "java")
# Against R, P, S, R, and with the hand 0, 9, 10, 11.
MOVES = {"dynamite": "RDSD", "rps": "RPSR", "highest-card": "3333"}


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize(
    ("language", "game"),
    [
        slow(language, game) if language in COMPILED and game != "dynamite" else (language, game)
        for language in RUNTIME_OF
        for game in MOVES
    ],
)
def test_every_template_plays_what_its_comment_says(bench, need_runtime, tmp_path, language, game):
    need_runtime(RUNTIME_OF[language])
    new("my bot", language=language, game=game)
    (path,) = tmp_path.iterdir()
    assert path.read_text().count("CHANGE THIS") == 1
    assert bench.moves(pack(path).data, game) == MOVES[game]


@pytest.mark.parametrize(
    "language", [each if each in ("python", "c") else slow(each) for each in RUNTIME_OF]
)
def test_a_template_in_each_language_passes_check(bench, need_runtime, tmp_path, language):
    need_runtime(RUNTIME_OF[language])
    new("my bot", language=language, game="dynamite")
    (path,) = tmp_path.iterdir()
    report = bench.check(path, "dynamite", {"max_rounds": 60, "dynamite": 2})  # so that it runs out
    assert report.ok, report.steps


def test_new_makes_the_folder_and_says_how_to_try_the_bot(tmp_path, capsys):
    new("bots/my bot.js", language="JS", game="rps")
    assert (tmp_path / "bots/my bot.js").read_text() == starter(
        "x", "javascript", load_game("rps")
    )[1]
    assert "botbout check 'bots/my bot.js' --game rps" in capsys.readouterr().out


def test_the_help_of_new_offers_just_the_languages_that_have_a_starter():
    offered = re.search(r"--language STR(.*?)\.", botbout("new", "--help").stdout, re.DOTALL)[1]
    assert re.findall(r"[a-z-]+", offered) == sorted(STARTER_LANGUAGES)


def test_new_overwrites_nothing(tmp_path):
    (tmp_path / "ada.py").write_text("mine")
    with pytest.raises(InputError, match="exists already"):
        new("ada")
    assert (tmp_path / "ada.py").read_text() == "mine"


@pytest.mark.parametrize(
    ("name", "options", "message"),
    [
        ("ada", {"language": "pyton"}, "Did you mean 'python'"),
        ("ada", {"game": "chess"}, "Did you mean openspiel:chess"),
        ("ada", {"game": "draughts"}, "Choose from: dynamite"),
        *((name, {}, "can't be a bot's name") for name in ["", ".", "..", "/", "\x1b", "a" * 300]),
        ("a" * 300 + "/b", {}, "File name too long"),
    ],
)
def test_a_wrong_call_of_new_writes_nothing(tmp_path, name, options, message):
    with pytest.raises(InputError, match=message):
        new(name, **options)
    assert list(tmp_path.iterdir()) == []
