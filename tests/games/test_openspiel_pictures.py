import random

import pytest

from botbout.games import Caption, Grid, Row
from tests.games.openspiel_examples import EXAMPLES, played
from tests.games.playing import start


def in_words(state):
    """Each part but a grid. A seat's number stands where its bot's name will."""
    return [
        " ".join(
            [str(part.seat)] * (part.seat is not None)
            + ([part.label, *(c.text for c in part.items)] if type(part) is Row else [part.text])
        ).replace("\N{VARIATION SELECTOR-15}", "")
        for part in state.picture().parts
        if not isinstance(part, Grid)
    ]


@pytest.mark.parametrize(
    ("name", "words"),
    [
        ("chess", ["0 Black", "1 White", "e4"]),
        ("go", ["0 Black", "1 White", "W d4"]),
        ("othello", ["0 Black, 4 discs", "1 White, 1 disc", "d3"]),
        ("checkers", ["0 12 pieces", "1 12 pieces", "a3b4"]),
        ("connect_four", ["0 plays x", "1 plays o", "x4"]),
        ("tic_tac_toe", ["0 plays x", "1 plays o", "o(0,0)"]),
        ("kuhn_poker", ["0 put in 2 K", "1 put in 1 J", "Pot: 3", "0 bets"]),
        ("leduc_poker", ["0 put in 7 J♠", "1 put in 3 K♥", "Pot: 10 K♠", "0 raises"]),
        ("universal_poker", ["0 put in 300 3♠", "1 put in 100 6♠", "Pot: 400 6♥", "0 raises"]),
    ],
)
def test_a_picture_says_which_bot_has_what(name, words):
    rules, chance, moves = EXAMPLES[name]
    assert in_words(played(name, moves, chance, **rules)) == words


@pytest.mark.parametrize(
    ("name", "move", "size", "lit", "pieces"),
    [
        ("chess", "e4", (8, 8), {(4, 4): 1}, 32),
        ("go", "B j2", (19, 19), {(17, 8): 0}, 1),
        ("othello", "d3", (8, 8), {(2, 3): 0}, 5),
        ("checkers", "a3b4", (8, 8), {(5, 0): None, (4, 1): 0}, 24),
        ("connect_four", "x5", (6, 7), {(5, 5): 0}, 1),
        ("tic_tac_toe", "x(1,2)", (3, 3), {(1, 2): 0}, 1),
    ],
)
def test_a_board_lights_the_last_move(name, move, size, lit, pieces):
    grid, *_, caption = played(name, [move]).picture().parts
    assert caption == Caption(move)
    assert (len(grid.rows), len(grid.rows[0])) == size
    cells = {(y, x): cell for y, row in enumerate(grid.rows) for x, cell in enumerate(row) if cell}
    assert {at: cell.seat for at, cell in cells.items() if cell.highlight} == lit
    assert sum(cell.seat is not None for cell in cells.values()) == pieces


@pytest.mark.parametrize("name", EXAMPLES)
def test_every_position_of_a_random_match_is_drawn_to_the_very_end(name):
    rules = {"board_size": 5} if name == "go" else {}
    for seed in (0, 1, 35, 39):  # with the last two, backgammon ends in the middle of a double
        state, chance = start(f"openspiel:{name}", seed, **rules), random.Random(seed)
        while state.to_move:
            assert state.picture().parts
            state.apply([chance.choice(state.legal_moves(*state.to_move))])
        assert state.picture().parts


def test_backgammon_is_drawn_as_its_view_lies():
    state = played("backgammon", ["432 - 8/7 8/6"], [0, 3])
    drawn = [
        "".join("." if not c else "|" if c.wall else c.glyph or "xo"[c.seat] for c in row)
        for row in state.picture().parts[0].rows
    ]
    lines = state.view(1).observation.replace(" ", ".").splitlines()
    assert drawn == [line[1:-1] for line in lines[1:12]]
    assert "6" in drawn[0]
    assert in_words(state)[1:] == ["1 plays o, 0 on the bar, 0 off", "8/7 8/6. Now o has 1 and 3."]


def test_hearts_shows_the_trick_and_each_hand():
    _, deal, moves = EXAMPLES["hearts"]
    assert in_words(played("hearts", [], deal))[0] == "Passing left"
    assert in_words(played("hearts", moves, deal))[:3] == [
        "Trick 2 A♠",
        "0 North, 0 points 9♠ 2♠ 9♥ 8♥ 4♥ A♦ K♦ Q♦ 7♦ 6♦ 10♣ 5♣",
        "1 East, 0 points 4♠ K♥ Q♥ J♥ 10♥ J♦ 10♦ 5♦ 4♦ 3♦ 7♣ 4♣",
    ]
    over = played("hearts", [None] * 64, deal)
    points = [int(line.split()[2]) for line in in_words(over)[1:]]
    assert [26 - each for each in points] == list(over.outcome().scores)


def test_a_hand_of_poker_ends_with_who_folded_and_who_won():
    state = played("leduc_poker", [0, 2, 0], [0, 2], action_mapping=True, suit_isomorphism=True)
    assert in_words(state)[:2] == ["0 put in 1, folded, loses 1 J", "1 put in 3, wins 1 K"]
    assert in_words(played("leduc_poker", [0], action_mapping=True))[-1] == "0 calls"


@pytest.mark.parametrize(
    ("position", "moves", "ending"),
    [
        ("7k/8/6K1/8/8/8/8/R7 w - - 99 80", "Ra8#", "Checkmate."),
        ("7k/8/6K1/8/8/8/8/5Q2 w - - 0 1", "Qf7", "A draw by stalemate."),
        ("7k/8/8/8/8/8/8/R3K3 w - - 0 1", "Ra2 Kg8 Ra1 Kh8 " * 2, "A draw: the same position"),
        ("7k/8/8/8/8/8/8/R3K3 w - - 99 80", "Ra2", "A draw: 50 moves each"),
        ("7k/8/8/8/8/8/4r3/N3K3 w - - 0 1", "Kxe2", "A draw: too few pieces"),
    ],
)
def test_chess_says_why_it_ended(position, moves, ending):
    (state := start("openspiel:chess")).set_up(position)
    for move in moves.split():
        view = state.view(*state.to_move)
        state.apply([view.legal[view.names.index(move)]])
    assert in_words(state)[-1].startswith(f"{move}. {ending}")
    assert state.outcome().scores == ((-1, 1) if ending == "Checkmate." else (0, 0))
