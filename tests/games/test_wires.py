import pytest

from botbout.errors import GameError
from botbout.games import check_game
from botbout.games.players import Offence
from botbout.games.wires import FunctionWire, JsonWire, TextWire
from botbout_protocol.messages import Turn
from tests.games.heap import Heap, HeapGame


@pytest.mark.parametrize(
    ("view", "sent"), [("é 1\n2", "é 1\n2\n"), ("1\n", "1\n"), ("1\n\n", "1\n\n"), ("", "\n")]
)
def test_a_view_is_sent_as_it_is_with_a_final_newline(view, sent):
    assert TextWire("heap").question(Turn(1, 1000, view)) == sent.encode()


def test_a_view_that_is_no_string_is_the_games_mistake():
    with pytest.raises(GameError, match="must be a string, but in round 4 it is a list"):
        TextWire("heap").question(Turn(4, 1000, [1]))


@pytest.mark.parametrize(("returned", "move"), [(b"3", "3"), (rb'" GO  1\n"', "GO  1")])
def test_what_a_function_returns_counts_as_printed(returned, move):
    assert FunctionWire(b"").move(b'{"move":%b}' % returned, 1) == move


@pytest.mark.parametrize(
    ("wire", "line"),
    [
        (TextWire("heap"), b"GO\r1"),
        (TextWire("heap"), "GO\u20281".encode()),
        (TextWire("heap"), b"GO \xff"),
        (FunctionWire(b""), rb'{"move":"GO\n1"}'),
        (FunctionWire(b""), b'{"move":" "}'),
    ],
)
def test_a_move_is_one_line_of_utf8(wire, line):
    with pytest.raises(Offence, match=r"not one line|not UTF-8"):
        wire.move(line, 1)


@pytest.mark.parametrize(
    ("slip", "complaint"),
    [
        ({"view": lambda self, seat: [1]}, "a view is not a string"),
        ({"legal_moves": lambda self, seat: ["TAKE 1 "]}, "no text bot can play"),
        ({"legal_moves": lambda self, seat: [""]}, "no text bot can play"),
    ],
)
def test_check_game_refuses_what_plain_text_cannot_carry(slip, complaint):
    class Broken(HeapGame):
        def start(self, rules, seed):
            return type("Slipped", (Heap,), slip)(rules.stones)

    check_game(HeapGame, matches=2)
    with pytest.raises(GameError, match=complaint):
        check_game(Broken)


def test_a_rivals_move_in_a_view_can_not_break_a_json_bots_line():
    assert b'"a\\u2028b"' in JsonWire(str).question(Turn(1, 1000, {"last": "a\u2028b"}))


def test_a_text_bots_illegal_move_is_not_taken_for_a_debug_print():
    offence, _ = TextWire("heap").explained(Offence("invalid_move", ""), b"TAKE 5", is_first=True)
    assert offence.hint.startswith("The game's rules say which moves are allowed.")
