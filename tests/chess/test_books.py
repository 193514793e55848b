"""`--openings` from EPD and PGN, judged by python-chess."""

import io
import random
from contextlib import suppress
from pathlib import Path

import chess
import chess.pgn
import pyspiel
import pytest
from hypothesis import given
from hypothesis import strategies as st

import botbout
from botbout.admission.settings import Settings, agree_terms
from botbout.errors import InputError
from botbout.games.openings import open_match
from botbout.games.openspiel import CHESS
from botbout.games.openspiel.chess import at_position
from botbout.games.registry import load_game, read_rules
from tests.helpers import write
from tests.tournament.scripted import update

KIWIPETE = "r3k2r/p1ppqpb1/bn2pnp1/3PN3/1p2P3/2N2Q1p/PPPBBPPP/R3K2R w KQkq -"
PROMOTING = "r3k3/1P6/8/3pP3/8/8/8/RR2K2R w KQq d6 0 30"
PGN = f"""\
% made by hand
{{ A comment before any game, with [Event "no tag"] and ( in it }}
[Event "Sicilian ] \\"B20\\""]
[White "Müller {{"]

1.e4 $1 c5!? {{ the (sharp) reply }} (1... e5 2. Nf3 (2. f4 {{ ) }} exf4) Nc6 1-0)
2. Ngf3 ; the rest of the line is a comment 2... e5
2... d6 += 3. Bb5+ Bd7 4. 0-0 1/2-1/2

[Event "no moves"]
*

[SetUp "1"]
[FEN "{PROMOTING}"]
30. exd6 e.p. Kd7 31. bxa8Q
[FEN "{KIWIPETE.replace(" w ", " b ")} 3 9"]
[FEN "{KIWIPETE} 0 1"]
1. e1g1 O-O-O *
1. d4 d5
"""
EPD = f"""\
# two positions
{KIWIPETE} bm Qxf6; c0 "hmvc 9; is text"; id "one";

{KIWIPETE};hmvc 12; fmvn 40;
\t{PROMOTING.replace(" ", "  ")} ; D1 20
"""


def after(moves, fen=chess.STARTING_FEN):
    board = chess.Board(fen)
    for move in moves.split():
        board.push_san(move)
    return board.fen()


def positions(path, **rules):
    terms = agree_terms(Settings(game=CHESS, openings=str(path), rules=rules))
    game = load_game(CHESS)
    states = [open_match(game, read_rules(game, rules), "1", each).state for each in terms.openings]
    return [state.view(state.to_move[0]).observation for state in states]


@pytest.mark.parametrize(
    ("encoding", "newline"),
    [("utf-8", "\n"), ("utf-8-sig", "\r\n"), ("cp1252", "\r"), ("utf-16", "\n")],
)
def test_books_read_alike_however_they_were_saved(tmp_path, encoding, newline):
    (tmp_path / "a.PGN").write_text(PGN, encoding, newline=newline)
    (tmp_path / "a.epd").write_text(EPD, encoding, newline=newline)
    assert positions(tmp_path / "a.PGN") == [
        after("e4 c5 Nf3 d6 Bb5+ Bd7 O-O"),
        after("exd6 Kd7 bxa8=Q", PROMOTING),
        f"{KIWIPETE.replace(' w ', ' b ')} 3 9",
        after("O-O O-O-O", KIWIPETE),
        after("d4 d5"),
    ]
    assert positions(tmp_path / "a.epd") == [f"{KIWIPETE} 0 1", f"{KIWIPETE} 12 40", PROMOTING]


@pytest.mark.parametrize("chess960", [False, True])
def test_random_games_that_python_chess_wrote_lead_to_its_positions(tmp_path, chess960):
    chance, text, expected = random.Random(3), io.StringIO(), []
    while len(expected) < 12:
        board = chess.Board.from_chess960_pos(chance.randrange(960)) if chess960 else chess.Board()
        while board.ply() < 90 and (moves := list(board.legal_moves)):
            board.push(chance.choice([*filter(board.is_castling, moves)] or moves))
        if not board.is_game_over():
            print(chess.pgn.Game.from_board(board), file=text, end="\n\n")
            expected.append(board.fen())
    found = positions(write(tmp_path / "a.pgn", text.getvalue()), chess960=chess960)
    assert [chess.Board(fen, chess960=chess960).fen() for fen in found] == expected


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("a.pgn", "1. e4 e5\n2. Ke3", "Line 2 of .*: Ke3 is not a legal move"),
        ("a.pgn", "1. Nf3 a6 2. d3 a5 3. Nd2", "Nd2 is ambiguous"),
        ("a.pgn", "1. e4 -- 2. d4", "-- is not a legal move"),
        ("a.pgn", "1. f3 e5 2. g4 Qh4# 0-1", "the game is over"),
        ("a.pgn", "1. e4\n{ never closed\n", "Line 2 .* is not closed"),
        ("a.pgn", '1. e4 (1. d4\n\n[Event "b"]\n1. c4 )', "Line 1 .* variation is not closed"),
        ("a.pgn", "\n{ nothing }\n", "holds no opening"),
        ("a.epd", "\n4k3/8/8/8/8/8/4K2R w - -", "Line 2 .* is not a position in FEN"),
        ("a.epd", "4k3/8/8/8/8/8/8/4K2RR w - -", "eight squares"),
        ("a.epd", "8/8/8/8/8/8/8/4K2R w - -", "one king"),
        ("a.epd", "P3k3/8/8/8/8/8/8/4K3 w - -", "a pawn stands"),
        ("a.epd", "4k3/4R3/8/8/8/8/8/4K3 w - -", "not to move is in check"),
        ("a.epd", "4k3/8/8/8/8/8/8/4K2R w Q -", "Q has no king and rook"),
        ("a.epd", "4k3/8/8/8/8/8/8/3K3R w K -", "needs --rule chess960=true"),
        ("a.epd", "4k3/8/8/8/8/8/8/4K2R w - e6", "no pawn has just passed e6"),
        ("a.epd", "4k3/8/8/8/8/8/8/4K3 w - -", "the game is over"),
        ("a.txt", KIWIPETE, r"must end in \.epd or \.pgn"),
    ],
)
def test_a_bad_book_is_refused_with_its_line_and_nothing_else(tmp_path, capfd, name, text, message):
    (tmp_path / name).write_text(text)
    with pytest.raises(InputError, match=message):
        positions(tmp_path / name)
    assert capfd.readouterr() == ("", "")


def test_a_book_is_for_chess_alone_and_has_a_limit(tmp_path):
    book = write(tmp_path / "a.epd", KIWIPETE)
    with pytest.raises(InputError, match="Add --game openspiel:chess"):
        agree_terms(Settings(game="openspiel:othello", openings=str(book)))
    with book.open("ab") as file:
        file.truncate(32 * 2**20 + 1)
    with pytest.raises(InputError, match="larger than 32 MiB"):
        positions(book)


@given(st.integers(0, len(PROMOTING)), st.integers(0, 3), st.text("KkRrPp18/ -wbQHa3", max_size=3))
def test_no_damaged_fen_reaches_the_library_which_would_crash(place, cut, patch):
    fen = PROMOTING[:place] + patch + PROMOTING[place + cut :]
    with suppress(ValueError):
        assert chess.Board(str(at_position(pyspiel.load_game("chess"), fen))).is_valid()


def test_an_update_reuses_only_the_matches_of_the_same_position_and_increment(hosts):
    short = "7k/8/8/8/8/8/8/R3K3 {} - - 94 1\n".format
    write(Path("a.epd"), short("w") + short("b"))
    first = botbout.run_tournament(
        ["bots/a.sh", "bots/b.sh"], game=CHESS, openings="a.epd", repeats=2, increment_ms=5
    )
    assert [each.opening for each in first.matches[::2]] == [[short(side).strip()] for side in "wb"]
    write(Path("a.epd"), short("w") + short("b").replace("R3K3", "1R2K3"))
    assert update(hosts).reused == 2
    assert {each.limits.increment_ms for each in hosts.played} == {5}
    assert update(hosts, increment_ms=6).reused == 0
