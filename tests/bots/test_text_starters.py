"""Starters and samples for a game whose bots speak plain text, in the real sandbox."""

import pytest
import trio

from botbout.bots import starter
from botbout.games.registry import load_game
from tests.bots.bench import bundle
from tests.bots.test_any_game import match
from tests.bots.test_starters import COMPILED, RUNTIME_OF
from tests.games.playing import ROOT
from tests.helpers import write
from tests.sweeps import slow

HEAP = ROOT / "tests/games/heap.py"
# Its views differ in length, and hold what a comment could trip on.
AWKWARD = r"""("x\\\n*/ é \\u12 \u2028\n\n" * self.stones)"""


@pytest.fixture
def awkward(tmp_path):
    source = HEAP.read_text().replace(r'f"{self.stones} {seat}\n{self.last}"', AWKWARD)
    source = source.replace("TAKE 1", r"\"TAKE' 1") + "    shows_legal_moves = True\n"
    return str(write(tmp_path / "awkward.py", source))


@pytest.mark.parametrize(
    ("language", "bare"),
    [slow(each, False) if each in COMPILED else (each, False) for each in RUNTIME_OF]
    + [("python", True), ("javascript", True)],
)
def test_a_starter_plays_a_text_game(bench, need_runtime, awkward, language, bare):
    need_runtime(RUNTIME_OF[language])
    name, text = starter("ada", language, load_game(awkward), bare=bare)
    assert text.count("CHANGE THIS") == 1 and "The very first looks like this" in text
    program = trio.run(bench.builder.build, bundle({name: text.encode()}), "heap", 512, None, True)
    assert program.wire == ("json" if bare else "")
    assert match(bench, awkward, [program] * 2).rounds >= 3


def test_a_starter_shows_the_first_view_and_no_move_of_a_game_that_lists_none():
    _, text = starter("ada", "python", load_game(str(HEAP)))
    assert "    # 5 0\n    # NONE\n" in text and "TAKE" not in text


def test_check_plays_a_text_bot_against_the_random_sample(bench, awkward, tmp_path):
    _, text = starter("ada", "sh", load_game(awkward))
    result = bench.check(write(tmp_path / "ada.sh", text), awkward, {})
    assert result.ok and result.steps[-1].message.endswith("of 3 matches")
