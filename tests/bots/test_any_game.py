"""Starters and samples for games that botbout knows nothing about, in the real sandbox."""

import sys
from functools import partial

import pytest
import trio

from botbout.bots import pack, starter
from botbout.games.registry import find_game, load_game, read_rules
from botbout.games.replays import Replayer
from botbout.games.samples import RANDOM_SAMPLE
from botbout.model.records import BotRef, MatchSpec
from botbout.referee import play
from tests.bots.bench import LIMITS, Bench
from tests.bots.test_starters import COMPILED, RUNTIME_OF
from tests.games.drawn import game_drawing
from tests.games.playing import ROOT
from tests.helpers import write
from tests.sweeps import slow

# Its texts are all that a comment, a string or a careless parser could trip on.
AWKWARD = r'''
from typing import Any
from msgspec import Struct
from botbout.games import Game, Outcome, State, Violation

MOVES = [{"to": [[1], [2]], "say": 'é */ "],[\\'}, "a, b * ", [1, {"x": "}"}], -7]

class Rules(Struct):
    seed: int = 5
    type: str = "turn"

class View(Struct):
    legal: tuple = ("not", "these")
    text: str = '*/ """ \n\u2028\u202e ??/ "legal":[ \\u12 \\'
    long: str = "x" * 393 + "\x1b" * 9

class Awkward(State):
    def __init__(self): self.to_move, self.left = (0, 1), 25
    def view(self, seat): return View()
    def legal_moves(self, seat): return MOVES
    def check(self, seat, move):
        return None if move in (MOVES if SHOWS else [{}]) else Violation(repr(move))
    def apply(self, moves):
        self.left -= 1
        self.to_move = (0, 1) if self.left else ()
    def forfeit(self, seats): self.to_move = ()
    def outcome(self): return Outcome.from_scores([0, 0])

class Odd(Game):
    name, rules_type, move_type = 'odd */ """\\', Rules, Any
    shows_legal_moves = SHOWS
    def max_turns(self, rules): return 25
    def start(self, rules, seed): return Awkward()
'''


def match(bench, reference, programs, seed="1"):
    bots = tuple(BotRef(f"bot{seat}", "") for seat in range(len(programs)))
    spec = MatchSpec(find_game(reference), {}, seed, bots, LIMITS)
    result = trio.run(partial(play, warm=bench.warm), spec, programs, bench.sandbox)
    assert [seat.fault for seat in result.seats if seat.fault] == []
    return result


@pytest.mark.parametrize(
    ("language", "shows"),
    [
        slow(language, shows) if language in COMPILED and language != "c" else (language, shows)
        for language in RUNTIME_OF
        for shows in (True, False)
    ],
)
def test_a_starter_plays_any_game(bench, need_runtime, tmp_path, language, shows):
    need_runtime(RUNTIME_OF[language])
    reference = str(write(tmp_path / "odd.py", AWKWARD.replace("SHOWS", str(shows))))
    name, text = starter("ada", language, load_game(reference))
    assert text.count("CHANGE THIS") == 1 and '"legal": ["not","these"],' in text
    assert ("does not list its legal moves" in text) != shows
    program = bench.build({name: text.encode()}, "odd")
    moves = match(bench, reference, [program] * 2).replay.moves
    assert len({repr(move) for each in moves for move in each}) == (4 if shows else 1)
    assert match(bench, reference, [program] * 2).replay.moves == moves


def test_a_starter_tells_nothing_of_a_private_rule_or_of_moves_that_are_not_shown(tmp_path):
    path = game_drawing(tmp_path, "pass")
    path.write_text(
        path.read_text()
        .replace("return [1, 2]", "return [777]")
        .replace("View(self.round)", "View(self.rules.secret)")
    )
    game = load_game(str(path))
    _, text = starter("ada", "python", game, read_rules(game, {"secret": "WORD"}))
    assert "777" not in text and "WORD" not in text and '{"type":"integer"}' in text


def test_check_plays_a_plug_in_against_the_random_sample(bench):
    bot = ROOT / "examples/connect_four_bots/centre.py"
    result = bench.check(bot, str(ROOT / "examples/connect_four.py"), {})
    assert result.ok and result.steps[-1].message.endswith("of 3 matches")


@pytest.mark.parametrize(
    "name",
    [
        *("goofspiel", "matrix_rps", "universal_poker", "hearts", "sheriff", "social_deduction"),
        *map(slow, ("chess", "go", "backgammon", "skat", "battleship", "snake")),
    ],
)
def test_a_dozen_kinds_of_openspiel_game_play_between_real_bots(bench, name):
    game = load_game(f"openspiel:{name}")
    program = bench.build(pack(RANDOM_SAMPLE).data, game.name)
    result = match(bench, game.name, [program] * game.seats(read_rules(game, {})))
    scores = Replayer(game, result.replay).outcome().scores
    assert list(scores) == [seat.score for seat in result.seats]


@pytest.mark.parametrize(("games", "least"), [(2, 2), slow(20, 19)])
def test_the_searcher_beats_the_random_sample(bench, games, least):
    game, with_pyspiel = "openspiel:connect_four", Bench(bench.sandbox, python=sys.prefix)
    pair = [
        with_pyspiel.build(pack(path).data, game)
        for path in (ROOT / "examples/openspiel_searcher.py", RANDOM_SAMPLE)
    ]
    wins = 0
    for seed in range(games):
        seats = match(bench, game, pair[:: -1 if seed % 2 else 1], str(seed)).seats
        wins += seats[seed % 2].score == 1
    assert wins >= least
