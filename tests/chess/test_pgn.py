"""`export pgn`, as python-chess reads it back."""

import io
from itertools import chain
from pathlib import Path

import chess.pgn
import pytest

import botbout as api
from botbout.games.openspiel import CHESS
from botbout.games.registry import load_game
from botbout.games.replays import Replayer
from botbout.model.records import Fault
from botbout.store import Store, open_database
from tests.helpers import botbout, write
from tests.report.stored import failing

pytestmark = pytest.mark.usefixtures("hosts")

BOOK = """\
1. e4 a6 2. e5 d5 3. exd6 Nf6 4. dxc7 e6 5. cxb8=N Be7 6. Nf3 O-O *
[FEN "r3k3/8/8/8/8/8/6p1/4K3 b q - 80 57"]
57... O-O-O *
"""


def positions(number):
    with open_database(Path("results"), create=False) as database:
        replayer = Replayer(load_game(CHESS), Store(database).match(1, number)[1].replay)
    return [str(replayer.state._state) for _ in chain([None], replayer.steps())]


def exported():
    text = botbout("export", "pgn").stdout
    assert all(len(line) < 80 for line in text.split("\n") if not line.startswith("["))
    file = io.StringIO(text)
    games = list(iter(lambda: chess.pgn.read_game(file), None))
    assert not any(game.errors for game in games)
    return games


@pytest.mark.parametrize(
    "terms",
    [{"openings": "book.pgn", "repeats": 2}, {"rules": {"chess960": True}, "openings": 3}],
    ids=["a book", "chess960"],
)
def test_each_game_reads_back_to_the_same_positions_and_result(terms):
    write(Path("book.pgn"), BOOK)
    pair = ["bots/a.sh", "bots/b.sh"]
    league = api.run_tournament(pair, game=CHESS, seed=2, increment_ms=50, **terms)
    for game, match in zip(exported(), league.matches, strict=True):
        boards = [game.board()]
        for move in game.mainline_moves():
            boards.append(boards[-1].copy(stack=False))
            boards[-1].push(move)
        theirs = [chess.Board(fen, chess960=boards[0].chess960) for fen in positions(match.id)]
        assert [each.fen() for each in boards] == [each.fen() for each in theirs]
        black, white = match.seats
        assert (game.headers["White"], game.headers["Black"]) == (white.bot, black.bot)
        assert game.headers["Result"] == game.end().board().result(claim_draw=True)
        assert game.headers["Result"] == {1: "1-0", 0: "1/2-1/2", -1: "0-1"}[white.score]
        assert (game.headers["TimeControl"], game.headers["Termination"]) == ("30+0.05", "normal")


@pytest.mark.parametrize(
    ("kind", "round_number", "termination"),
    [
        ("timeout", 5, "time forfeit"),
        ("invalid_move", 1, "rules infraction"),
        ("resigned", 3, "normal"),
    ],
)
def test_a_forfeit_loses_and_no_bots_text_becomes_a_tag_or_a_move(
    hosts, kind, round_number, termination
):
    hostile = '@x="] [Result "1-0 {é\\'
    hosts.scripts[f"a{hostile}"] = failing(Fault(kind, round_number, "} 1. e4 1-0\n"))
    api.run_tournament([f"bots/a.sh{hostile}", "bots/b.sh"], game=CHESS, seed=1)
    games = exported()
    assert len(games) == 2
    for game in games:
        side = "Black" if game.headers["White"] == "b" else "White"
        assert game.headers["Result"] == {"White": "0-1", "Black": "1-0"}[side]
        assert game.headers[side] == f"a{hostile}"
        assert game.headers["Termination"] == termination
        end = "resigns" if kind == "resigned" else f"forfeits: {kind}"
        assert game.end().comments == [f"{side} {end}"]


def test_another_game_has_no_pgn():
    api.run_tournament("bots", game="rps", rules={"rounds": 2})
    assert "Use export replays" in botbout("export", "pgn", status=2).stderr
