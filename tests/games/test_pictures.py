import json

import pytest

from botbout.cli.flags import StoredFlags
from botbout.cli.replay import replay
from botbout.errors import GameError
from botbout.games import Caption, Card, Cell, Grid, Meter, Picture, Row, Token, check_game
from botbout.games.display.picture_text import picture_lines
from botbout.report import pictures
from tests.games.drawn import game_drawing
from tests.games.playing import ROOT, cycling, play, start
from tests.report.stored import everything, replays, report, store


@pytest.mark.parametrize(
    ("picture", "complaint"),
    [
        ("return [[1, 2]]", r"it is \[\[1, 2\]\]. Return a str, a Grid"),
        ("return Grid([[None], [None, None]])", "rows of one length"),
        ("return Grid([])", "rows of one length"),
        ("return Grid([['x']])", r"Expected object \| null, got str - at \$.rows\[0\]\[0\]"),
        ("return Grid([[None]], column_labels=['a', 'b'])", "1 columns, but 2 column_labels"),
        ("return Row([Card(7)])", "Expected str, got int"),
        ("return Picture([Row([Token('a', seat=2)])])", "seat 2, and the seats are 0 to 1"),
        ("return 'x' * 2_000_000", "over 1,000,000 bytes"),
        ("return str(1 / (self.round - 2))", r"counting.py, line \d+\): ZeroDivisionError"),
        ("self.drawn = True; return ''", "picture changed the state"),
        ("return str(id(self))", "two different pictures"),
    ],
)
def test_check_game_refuses_a_wrong_picture(tmp_path, picture, complaint):
    with pytest.raises(GameError, match=complaint):
        check_game(game_drawing(tmp_path, picture))


def test_a_drawing_is_only_an_outline(tmp_path):
    game = game_drawing(tmp_path, "return Row([Token('a')])", "drawings = {'a': '<script>'}")
    with pytest.raises(GameError, match="wrong drawings"):
        check_game(game)


@pytest.mark.parametrize("players", [2, 3, 4])
def test_the_light_cycles_conform_on_a_map_of_the_seed(players):
    game = str(ROOT / "examples/light_cycles.py")
    check_game(game, {"players": players, "size": 9}, matches=6)
    assert start(game, 1).picture() == start(game, 1).picture() != start(game, 2).picture()


def test_dynamite_draws_the_moves_the_pot_and_the_sticks():
    state = play(start("dynamite", dynamite=5), "DD", "RR", "dP")
    assert state.picture().parts == [
        Row([Token("Dynamite", 0, highlight=True), Token("Paper", 1)]),
        Caption("wins 3", 0),
        Caption("The pot is now 1"),
        Meter("Sticks left", 3, 5, 0),
        Meter("Sticks left", 4, 5, 1),
    ]


def test_the_terminal_draws_every_kind_of_part_and_no_control_code():
    cells = [[Cell(seat=1, disc=True, highlight=True), None], [Cell(wall=True), Cell("♞", 0)]]
    picture = Picture(
        [
            Grid(cells, column_labels=["a", "b"], row_labels=["10", "9"]),
            Row([Card("K", highlight=True), Card(), Token("5", 1)], "holds", 0),
            Meter("Fuel", 3, 9, 1),
            Caption("\x1b[2J"),
            "a\tb\nc",
        ]
    )
    assert picture_lines(picture, ["ann", "bob"]) == [
        "10[ B]  .",
        " 9  #  A♞",
        "    a   b",
        "A is ann, B is bob",
        "ann holds [K] (##) (bob: 5)",
        "bob Fuel 3/9",
        "\\x1b[2J",
        "a   b",
        "c",
    ]


def stored(tmp_path, picture, rules=None, **plan):
    bots = {"ann": cycling([1]), "bob": cycling([2])}
    store(tmp_path, bots, game_drawing(tmp_path, picture), rules, **plan)


def test_replay_draws_from_the_first_position_to_the_last(tmp_path, capsys):
    stored(tmp_path, "return f'at {self.round}'")
    replay(1, flags=StoredFlags(out=tmp_path))
    rows = capsys.readouterr().out.splitlines()[1:5]
    assert [(row.split()[0], row[-4:]) for row in rows] == [
        ("Start", "at 0"),
        *((f"{n}", f"at {n}") for n in (1, 2, 3)),
    ]
    replay(1, json=True, flags=StoredFlags(out=tmp_path))
    history = json.loads(capsys.readouterr().out)["history"]
    assert [each["picture"] for each in history] == ["at 1", "at 2", "at 3"]


def test_a_picture_that_fails_costs_only_the_pictures(tmp_path, capsys):
    stored(tmp_path, "return 'fine' if self.round < 2 else open('/HOST' + '-PATH')")
    replay(1, json=True, flags=StoredFlags(out=tmp_path))
    printed = capsys.readouterr()
    assert ["picture" in each for each in json.loads(printed.out)["history"]] == [
        True,
        False,
        False,
    ]
    assert "the pictures stop at round 2" in printed.err
    assert report(tmp_path).unplayable == 0
    assert "failed to draw" in replays(tmp_path)[1]["play"]["pictures"]["why_missing"]
    assert "HOST-PATH" not in everything(tmp_path)


@pytest.mark.parametrize("finished", [False, True])
def test_a_picture_waits_for_the_end_if_a_rule_is_private(tmp_path, finished):
    rules, stop = {"secret": "WORD"}, None if finished else 1
    stored(tmp_path, "return self.rules.secret.lower() * 2", rules, repeats=2, stop_after=stop)
    report(tmp_path)
    assert ("wordword" in everything(tmp_path)) == finished


def frames(out):
    ((rounds, _),) = replays(out)[1]["play"]["tracks"].values()
    return [each[-1] for each in rounds]


def test_a_large_board_is_sent_as_its_changes(tmp_path):
    picture = """
        cells = [Cell(seat=0) if place < self.round else None for place in range(2500)]
        return Grid([cells[start : start + 50] for start in range(0, 2500, 50)])
    """
    stored(tmp_path, picture)
    report(tmp_path)
    assert frames(tmp_path)[-1] == [{"size": 2500, "changes": {"2": {"seat": 0}}}]


def test_past_the_limit_only_the_last_position_is_sent(tmp_path, monkeypatch):
    monkeypatch.setattr(pictures, "MOST_FRAME_BYTES", 2500)
    stored(tmp_path, "return str(self.round) * 1000", {"rounds": 6})
    report(tmp_path)
    assert [frame is not None for frame in frames(tmp_path)] == [
        True,
        True,
        False,
        False,
        False,
        True,
    ]


def test_a_picture_method_that_needs_an_argument_is_refused(tmp_path):
    game = game_drawing(tmp_path, "return seat")
    game.write_text(game.read_text().replace("def picture(self)", "def picture(self, seat)"))
    with pytest.raises(GameError, match=r"picture\(\) missing 1 required"):
        check_game(game)


@pytest.mark.parametrize(
    ("old", "new", "complaint"),
    [
        ("move): return None", "move): return 'no' if move < 0 else None", "check gives 'no'"),
        ("self.round += 1", "self.round += [1, 1, 1][moves[0]]", "IndexError"),
    ],
)
def test_check_game_tries_moves_that_are_not_listed(tmp_path, old, new, complaint):
    game = game_drawing(tmp_path, "pass")
    game.write_text(game.read_text().replace(old, new))
    with pytest.raises(GameError, match=complaint):
        check_game(game, {"rounds": 30})


def test_a_game_that_was_edited_is_shown_as_it_played(tmp_path):
    stored(tmp_path, "pass")
    report(tmp_path)
    before = replays(tmp_path)
    game = tmp_path / "counting.py"
    game.write_text(game.read_text().replace("from_scores([0]", "from_scores([7]"))
    assert report(tmp_path).unplayable == 0
    assert replays(tmp_path) == before
