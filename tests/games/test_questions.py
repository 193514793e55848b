"""What a person is shown of a position, and how what they type is read."""

import re
from types import SimpleNamespace

import pytest
from msgspec import Struct

from botbout.games import Violation
from botbout.games.questions import Question, Slip
from botbout.games.registry import load_game, read_rules


def asked(name, seat=0, moves=(), **rules):
    game = load_game(name)
    state = game.start(read_rules(game, rules), 1)
    for move in moves:
        state.apply([move])
    return Question(game, state, seat, ["ann", "bob", "cy"][: game.seats(read_rules(game, rules))])


def made_up(legal, move_type, *, view=None, check=lambda seat, move: None, **options):
    usual = {"shows_legal_moves": True, "perfect_information": False, "wire": "json", "name": "x"}
    game = SimpleNamespace(move_type=move_type, **usual | options)
    state = SimpleNamespace(
        view=lambda seat: view or {}, legal_moves=lambda seat: legal, check=check, picture=list
    )
    return Question(game, state, 0, ["ann", "bob"])


def test_in_a_game_of_secrets_a_person_sees_their_own_cards_and_no_others():
    game = load_game("highest-card")
    state = game.start(read_rules(game, {"n_players": 3}), 1)
    question = Question(game, state, 1, ["ann", "bob", "cy"])
    for lines in (question.lines(), question.all_lines()):
        *view, moves = lines
        assert moves.startswith("Moves:  0  1")
        assert set(map(int, re.findall(r"\d+", "".join(view)))) == {0, *state.view(1).cards}


def test_a_library_s_move_is_typed_by_its_name_or_its_number():
    pytest.importorskip("pyspiel")
    question = asked("openspiel:chess", seat=1)
    shown = "\n".join(question.lines())
    number = int(re.search(r"Nf3 \((\d+)\)", shown)[1])
    assert (
        "♞" in shown
        and [question.read(each) for each in ("Nf3", "nf3", f"{number}")] == [number] * 3
    )
    assert question.read("Nf3+") == Slip("Nf3+ is not a legal move. Did you mean Nf3?")
    assert asked("openspiel:kuhn_poker").lines()[-1] == "Moves:  Pass (0)  Bet (1)"


def test_of_thousands_of_moves_a_hundred_are_listed_until_the_person_asks():
    question = made_up(range(5000), int)
    assert "  ".join(question.lines()).endswith("  99  and 4,900 more, which ? lists")
    assert " ".join(question.all_lines()).split()[1:] == list(map(str, range(5000)))
    assert question.read("4999") == 4999


def test_a_list_of_moves_that_bots_are_not_sent_is_neither_shown_nor_hinted_at():
    def check(seat, move):
        return None if move == "treasure" else Violation("there is nothing")

    question = made_up(["treasure"], str, check=check, shows_legal_moves=False)
    assert "treasure" not in "".join(question.all_lines()) and "string" in question.lines()[0]
    assert question.read("treasur") == question.read("Treasure")
    assert question.read("treasur") == Slip("Not allowed: there is nothing.")


class Step(Struct):
    x: int
    y: int


def test_a_move_is_typed_as_json_and_text_needs_no_quotes():
    question = made_up([Step(1, 2)], Step)
    assert question.lines() == ['Moves:  {"x":1,"y":2}']
    assert question.read('{"y": 5, "x": 1}') == {"x": 1, "y": 5}
    assert "missing required field y" in question.read('{"x": 1}').reason
    for slip in ("null", "{", "[" * 100_000, "9" * 5000, "\x1b[2J"):
        assert isinstance(question.read(slip), Slip)
    words = made_up(["?", ""], str)
    typed = ("go north", "12", "null", '"?"', '""')
    assert [words.read(each) for each in typed] == ["go north", "12", "null", "?", ""]
    assert isinstance(made_up([1], int | None).read("null"), Slip)


def test_a_text_game_shows_its_lines_and_takes_a_line_as_it_is():
    question = made_up([], str, view="2 3\n#.\x1b\n", wire="text", shows_legal_moves=False)
    assert question.lines() == ["2 3", "#.\\x1b", "A move is one line, as a bot would print it."]
    assert question.read('"SAY" 1') == '"SAY" 1' and question.read('"a\\nb"') == '"a\\nb"'


def test_the_view_stands_in_for_a_picture_that_fails():
    assert made_up([1], int, view={"a": 1}, perfect_information=True).lines()[0] == "a: 1"


def test_a_chess_move_is_also_typed_as_its_two_squares():
    pytest.importorskip("pyspiel")
    question = asked("openspiel:chess", seat=1)
    assert question.read("g1f3") == question.read("G1F3") == question.read("Nf3")
    assert question.read("g1g3") == Slip("g1g3 is not a legal move.")


def test_a_move_that_is_listed_twice_counts_once_and_no_guess_is_arbitrary():
    legal = ["PLAY 8", "PLAY 1", "PLAY 1"]
    question = made_up(legal, str, check=lambda _, move: None if move in legal else Violation("no"))
    assert question.lines() == ["Moves:  PLAY 8  PLAY 1"] and question.read("play 1") == "PLAY 1"
    assert question.read("PLAY 2") == Slip("Not allowed: no.")
