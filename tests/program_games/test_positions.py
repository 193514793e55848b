"""What a program is asked, and what is made of its answers. A function stands in for it."""

import json
from copy import deepcopy

import pytest

from botbout.errors import GameError
from botbout.games import Grid, Outcome, Violation, check_game
from botbout.games.display.drawing import picture_of
from botbout.games.registry import load_game, read_rules
from tests.helpers import write
from tests.program_games.heaps import PICTURE

FIRST = {"to_move": [2, 0], "views": [{"for": 2}, {"for": 0}], "scores": [0, 0, 0]}


class Dialogue:
    def __init__(self, answer):
        self.answer, self.heard = answer, []

    def ask(self, line):
        self.heard.append(line.decode())
        answer = self.answer(json.loads(line), self.heard)
        return answer if isinstance(answer, bytes | None) else json.dumps(answer).encode()

    def abandon(self):
        return "its \x1b[31mlog"


def game_of(folder, answer, keys=""):
    toml = f'name = "g"\nmain = "x"\nseats = 3\nmax_rounds = 9\n{keys}\n[rules]\nstones = 10'
    dialogues = []

    def opener():
        dialogues.append(Dialogue(answer))
        return dialogues[-1]

    return load_game(str(write(folder / "game.toml", toml).parent)).run_by(opener), dialogues


def start(folder, answer, keys=""):
    game, dialogues = game_of(folder, answer, keys)
    return game.start(read_rules(game, {}), 2**100 + 123), dialogues


def test_the_lines_are_those_of_the_manual(tmp_path):
    def answer(message, heard):
        if message["type"] == "check":
            return {"violation": None if message["move"] == 3 else "it took too many."}
        return FIRST

    state, (dialogue,) = start(tmp_path, answer)
    assert (state.to_move, state.view(0), state.view(2)) == ((2, 0), {"for": 0}, {"for": 2})
    assert state.check(0, 3) is None
    assert state.check(2, "a\nb") == Violation("it took too many")
    state.apply([3, [4]])
    state.forfeit({1})
    assert dialogue.heard == [
        '{"type":"start","seed":123,"rules":{"stones":10},"seats":3}\n',
        '{"type":"check","seat":0,"move":3}\n',
        '{"type":"check","seat":2,"move":"a\\nb"}\n',
        '{"type":"apply","moves":[3,[4]]}\n',
        '{"type":"forfeit","seats":[1]}\n',
    ]


@pytest.mark.parametrize(
    ("keys", "more", "ranks"),
    [
        ("", {}, (1, 3, 2)),
        ("lower_wins = true", {}, (2, 3, 1)),
        ("", {"ranks": [1, 1, 3]}, (1, 1, 3)),
    ],
)
def test_without_ranks_the_scores_decide_and_a_forfeit_comes_last(tmp_path, keys, more, ranks):
    state, _ = start(tmp_path, lambda *_: FIRST | {"scores": [5, 9, 1.5]} | more, keys)
    state.forfeit([1])
    assert state.outcome() == Outcome((5, 9, 1.5), ranks)


@pytest.mark.parametrize(
    ("answer", "keys", "words"),
    [
        (b"Dealing...", "", "not JSON"),
        (b'{"to_move":"\xff"}', "", "It answered"),
        (b'{"views":' + b"[" * 100_000, "", "not JSON"),
        ({"violation": None}, "", "did not answer with a position"),
        (FIRST | {"rank": [1, 2, 3]}, "", "unknown field rank"),
        (FIRST | {"scores": [0, 0]}, "", "3 scores"),
        (FIRST | {"scores": [0, 0, 10**400]}, "", "scores"),
        (FIRST | {"ranks": [0, 1, 2]}, "", "as in 1, 1, 3"),
        (FIRST | {"to_move": [0, 0]}, "", "different seats below 3"),
        (FIRST | {"to_move": [0, -1]}, "", "different seats below 3"),
        (FIRST | {"views": [{}]}, "", "one view for each seat"),
        (FIRST | {"legal": [[1]]}, "", "one list for each seat"),
        (FIRST | {"legal": [[1], []]}, "", '"legal" is empty'),
        (FIRST, "shows_legal_moves = true", '"legal"'),
        (FIRST, "wire = 'text'", "each view as a string"),
    ],
    ids=lambda each: str(each)[-20:],
)
def test_nonsense_is_the_games_failure_with_the_lines_and_its_stderr(tmp_path, answer, keys, words):
    with pytest.raises(GameError) as failure:
        start(tmp_path, lambda *_: answer, keys)
    for part in (words, 'It was sent: {"type":"start"', "It answered: ", "| its \\x1b[31mlog"):
        assert part in str(failure.value)
    assert failure.value.summary == "The game g failed."


@pytest.mark.parametrize("verdict", [{}, {"violation": ""}, {"violation": False}, FIRST])
def test_nonsense_about_a_move_is_no_violation(tmp_path, verdict):
    state, _ = start(tmp_path, lambda message, _: verdict if "move" in message else FIRST)
    with pytest.raises(GameError, match="violation"):
        state.check(0, 1)


def test_only_the_very_moves_that_a_position_lists_go_unchecked(tmp_path):
    answer = one_round(lambda _: {"violation": "no"}, legal=[[1, "a", [1]], [2]])
    state, _ = start(tmp_path, answer)
    assert [state.check(2, move) for move in (1, "a", [1])] == [None] * 3
    assert all(state.check(2, move) for move in (2, True, 1.0, [True]))
    with pytest.raises(GameError, match="but check refuses it"):
        check_game(game_of(tmp_path, answer)[0])


def test_a_seat_that_has_forfeited_may_not_be_asked_again(tmp_path):
    with pytest.raises(GameError, match="has forfeited"):
        start(tmp_path, lambda *_: FIRST)[0].forfeit([0])


def test_the_manuals_picture_is_drawn_and_a_wrong_one_costs_only_the_picture(tmp_path):
    pictures = iter([json.loads(PICTURE), {"type": "board"}])
    game, _ = game_of(tmp_path, lambda *_: FIRST | {"picture": next(pictures)})
    state = game.start(read_rules(game, {}), 1)
    assert isinstance(picture_of(game, state, 3).parts[0], Grid)
    state.apply([1, 1])
    with pytest.raises(GameError, match="wrong picture"):
        state.picture()


def adding(message, heard):
    total = sum(json.loads(line).get("moves", [0])[0] for line in heard)
    return FIRST | {"scores": [total, 0, 0]}


def test_a_copy_plays_on_by_itself(tmp_path):
    state, dialogues = start(tmp_path, adding)
    state.apply([1, 0])
    twin = deepcopy(state)
    assert twin.outcome() == state.outcome() and len(dialogues) == 1
    state.apply([10, 0])
    twin.apply([100, 0])
    assert (state.outcome().scores[0], twin.outcome().scores[0]) == (11, 101)


def test_a_match_that_lost_its_process_goes_on_only_from_the_same_position(tmp_path):
    scores = iter(range(9))
    state, dialogues = start(tmp_path, lambda *_: FIRST | {"scores": [next(scores), 0, 0]})
    dialogues[0].answer = lambda *_: None
    with pytest.raises(GameError, match="two different positions"):
        state.apply([1, 1])


def one_round(check, **more):
    def answer(message, heard):
        if message["type"] == "check":
            return check(message["move"])
        return FIRST | more if len(heard) == 1 else {"to_move": [], "scores": [0, 0, 0]}

    return answer


def test_check_game_tries_every_kind_of_move_that_could_reach_the_program(tmp_path):
    answer = one_round(lambda move: {"violation": None} if move != [] else b"", legal=[[1], [1]])
    with pytest.raises(GameError, match=r'"move":\[\]'):
        check_game(game_of(tmp_path, answer)[0])
    check_game(game_of(tmp_path, answer, "move_type = 'integer'")[0])


def test_a_program_that_lists_no_moves_is_checked_as_far_as_it_can_be(tmp_path):
    game, dialogues = game_of(tmp_path, one_round(lambda _: {"violation": "no"}), "order = 'score'")
    check_game(game)
    asked = {json.loads(line)["type"] for each in dialogues for line in each.heard}
    assert asked == {"start", "check", "forfeit"}


def test_nothing_that_some_reader_takes_for_a_line_break_is_sent_raw(tmp_path):
    state, (dialogue,) = start(tmp_path, lambda *_: FIRST)
    state.apply(moves := ["é\x85\u2028", {"\u2029": 1}])
    (line,) = dialogue.heard[-1].splitlines()
    assert json.loads(line)["moves"] == moves


@pytest.mark.parametrize(
    "picture",
    [
        {"type": "grid", "rows": [[{"disk": True}]]},
        {"type": "grid", "rows": [], "columnLabels": []},
        {"type": "row", "items": [{"type": "card", "colour": 1}]},
        {"type": "picture", "parts": [], "title": ""},
    ],
)
def test_a_misspelt_key_in_a_picture_is_refused(tmp_path, picture):
    state, _ = start(tmp_path, lambda *_: FIRST | {"picture": picture})
    with pytest.raises(GameError, match="unknown field"):
        state.picture()
