"""The games that `botbout new-game --language` writes, built and run in the real sandbox."""

import json

import pytest

from botbout import load_game
from botbout.cli.new_game import new_game
from botbout.errors import InputError
from botbout.games import check_game
from tests.programs import need
from tests.sweeps import slow

TOOLS = {"javascript": "node", "java": "javac", "cpp": "c++", "rust": "rustc"}
NOTE = 'é "x" \\ \n\t\x01 [,:]{ \\u12 😀'
# For each language: its violation, and code that gives a field of the move in its place.
ECHOES = {
    "java": ('"square " + move + " is taken or off the board"', 'move.get("b").asString()'),
    "cpp": ('"square " + move.text + " is taken or off the board"', 'move["b"].as_string()'),
    "rust": (
        'format!("square {} is taken or off the board", chosen.text)',
        'chosen.get("b").as_string()',
    ),
}


def written(tmp_path, language):
    need(TOOLS[language])
    new_game(str(tmp_path / "My Maze"), language=language)
    return tmp_path / "My Maze"


@pytest.mark.parametrize("language", ["javascript", *map(slow, ECHOES)])
def test_a_new_game_passes_the_check_and_is_noughts_and_crosses(tmp_path, language):
    check_game(folder := written(tmp_path, language), {"size": 4}, matches=4)
    game = load_game(folder)
    for squares in ((0, 3, 1, 4, 2), (1, 0, 4, 2, 7), (0, 1, 4, 2, 8), (2, 0, 4, 1, 6)):
        state = game.start(game.rules_type(), seed=2**53 - 1)
        for square in squares:
            assert state.check(*state.to_move, 2**32 + square)
            state.apply([square])
        assert (state.to_move, state.outcome().ranks) == ((), (1, 2))
    assert state.picture().rows[2][0].seat == 0


@pytest.mark.slow
@pytest.mark.parametrize("language", ECHOES)
def test_its_json_reads_and_writes_any_text(tmp_path, language):
    folder = written(tmp_path, language)
    [main] = (each for each in folder.glob("[gG]ame.*") if each.suffix != ".toml")
    source = main.read_text().replace(*ECHOES[language])
    # A move is no longer a number, so none is legal.
    for number in ("move.asInt()", "move.as_int()", "chosen.as_int()"):
        source = source.replace(number, "-1")
    main.write_text(source)
    game = load_game(folder)
    move = {"a": [[], {}, {"b": json.dumps(NOTE)}], "b": NOTE}
    assert game.start(game.rules_type(), seed=1).check(0, move).message == NOTE


@pytest.mark.parametrize(("language", "message"), [("go", "no template"), ("C++", "exists")])
def test_a_wrong_call_writes_nothing(tmp_path, language, message):
    (tmp_path / "maze").mkdir()
    with pytest.raises(InputError, match=message):
        new_game(str(tmp_path / "maze"), language=language)
    assert [each.name for each in tmp_path.rglob("*")] == ["maze"]
