"""The example of a game that is a program, with a fog of war and text bots."""

import random
import shutil

import pytest

from botbout import load_game
from botbout.games import check_game
from tests.games.playing import ROOT
from tests.helpers import botbout_json, play, write

LANTERNS, BOTS = ROOT / "examples/lanterns", ROOT / "examples/lanterns_bots"


def test_a_view_tells_nothing_of_what_the_lantern_does_not_light(tmp_path):
    """Two mines that are alike around seat 0, with rivals that start and walk differently."""
    folder = shutil.copytree(LANTERNS, tmp_path / "lanterns")
    write(folder / "maps/one.txt", "#########\n#0.#1...#\n#..#....#\n#########\n")
    write(folder / "private/other.txt", "#########\n#0.#.#.1#\n#..#....#\n#########\n")
    game, chance = load_game(folder), random.Random(1)
    one, other = (
        game.start(game.rules_type(map=name, gold=99, rounds=20), 1) for name in ("one", "other")
    )
    assert one.view(0).splitlines()[4:8] == ["???##??", "??#@$#?", "??#$$#?", "???##??"]
    while one.to_move:
        assert one.view(0) == other.view(0) and one.view(1) != other.view(1)
        mine, *rivals = chance.choices(one.legal_moves(0), k=3)
        one.apply([mine, rivals[0]])
        other.apply([mine, rivals[1]])


def test_its_best_bot_beats_its_weakest():
    seats = play(BOTS / "surveyor.py", BOTS / "bumper.js", game=str(LANTERNS), seed="1").seats
    assert [(seat.fault, seat.rank) for seat in seats] == [(None, 1), (None, 2)]


@pytest.mark.slow
@pytest.mark.parametrize("name", ["halls", "warren", "final"])
def test_each_map_passes_the_check_and_sorts_the_bots(tmp_path, name):
    check_game(LANTERNS, {"map": name}, matches=4)
    flags = ("--game", LANTERNS, "--rule", f"map={name}", "--seed", 1, "--out", tmp_path / "out")
    standings = botbout_json("run", BOTS, *flags)["standings"]
    assert [each["bot"] for each in standings] == ["surveyor", "magpie", "bumper"]
