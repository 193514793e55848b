"""Real engines, in the real sandbox."""

from pathlib import Path

import pytest

import botbout as api
from botbout.bots import Room
from botbout.bots.packing.archives import write_zip
from botbout.errors import InputError
from botbout.games.openspiel import CHESS
from botbout.model.notes import log_by_round
from tests.chess.engines import stockfish, toy
from tests.helpers import botbout, botbout_json, play, python_bot, write
from tests.web.sites import running_site

GAME = ("--game", CHESS)


@pytest.fixture(autouse=True)
def here(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write(tmp_path / "toy.sh", toy())


def against_toy(thinking, **limits):
    """The seat of an engine that plays Black, and so wins unless it forfeits."""
    write(Path("other.sh"), toy(thinking))
    return play("uci:other.sh", "uci:toy.sh", game=CHESS, **limits).seats[0]


def test_engines_named_either_way_play_and_their_lines_are_logged_by_round():
    write(Path("league/folder/toy.sh"), toy())
    write(Path("league/folder/bot.toml"), 'format = "UCI"\nrun = "sh toy.sh"\n')
    config = 'bots = ["folder@nodes=7", "uci:../toy.sh@Skill Level=3"]\nout = "../results"\n'
    write(Path("league/tournament.toml"), f'{config}game = "{CHESS}"\njobs = 1\nlogs = true\n')
    league = botbout_json("run", "--config", "league/tournament.toml")
    match = next(each for each in league["matches"] if "toy" in each["seats"][0]["bot"])
    assert [(seat["score"], seat["fault"]) for seat in match["seats"]] == [(1, None), (-1, None)]
    stored = api.load_replay(match["id"])
    assert "info string name Skill Level value 3\n" in stored.logs[0]
    assert "info string nodes 7\n" in stored.history[2].logs[1]
    inputs = botbout("replay", match["id"], "--inputs", 0).stdout.splitlines()
    assert inputs[:6] == [
        "uci",
        "setoption name Skill Level value 3",
        "ucinewgame",
        "isready",
        "position startpos moves f2f3",
        "go movetime 749",
    ]
    assert botbout_json("run", "--update")["reused"] == 2


def test_a_forfeit_comes_with_the_command_that_plays_the_engines_again():
    write(Path("bad.sh"), toy("move=a1a1"))
    botbout("match", "uci:toy.sh@Skill Level=3", "uci:bad.sh", *GAME, "--out", "results")
    fault = api.load_replay(1).seats[1].fault
    assert (fault.kind, fault.message) == ("invalid_move", "a1a1 is not a legal move")
    assert fault.command.startswith("botbout match uci:toy.sh@Skill_Level=3 uci:bad.sh --seed")


def test_an_option_that_the_engine_lacks_and_another_game_are_errors_before_play():
    with pytest.raises(InputError, match="toy@Hash=1 can't play: The engine has no option Hash"):
        play("uci:toy.sh@Hash=1", "uci:toy.sh", game=CHESS)
    with pytest.raises(InputError, match="Play it with --game openspiel:chess"):
        play("uci:toy.sh", "uci:toy.sh")


def test_a_flood_of_info_neither_blocks_an_engine_nor_fills_its_log():
    flood = (
        "yes info depth 1 pv e2e4 | head -c 9000000; head -c 200000 /dev/zero; echo; echo info end"
    )
    seat = against_toy(flood, log_kb=8)
    assert (seat.fault, seat.score) == (None, 1)
    assert len(seat.log) <= 8 * 1024 and "info end" in log_by_round(seat.log, seat.notes)[4]


def test_an_engine_on_the_clock_is_stopped_before_its_move_is_over_the_limit():
    seat = against_toy('read -r told; echo "info $told"', move_ms=300, increment_ms=1)
    assert (seat.fault, seat.log.count("info stop")) == (None, 2)


def test_an_engine_that_never_moves_times_out_with_advice_about_uci():
    fault = against_toy("continue", move_ms=50).fault
    assert (fault.kind, fault.round) == ("timeout", 2) and "the times in go" in fault.hint


@pytest.mark.parametrize("banner", ["echo 'Toy 1.0'", ""])
def test_check_recognises_an_engine_and_says_how_to_name_it(banner):
    write(Path("toy.sh"), toy().replace("echo 'Toy 1.0'", banner))
    said = botbout("check", "toy.sh", "--startup-ms", 300, status=1).stdout
    assert "speaks UCI" in said and "uci:PATH" in said and "debug print" not in said


def test_a_bot_of_the_protocol_is_told_a_books_position_apart_from_its_moves():
    bot = python_bot(
        Path("a.py"),
        "print(start['position'], start['opening'], view['actions'], file=sys.stderr); move = -1",
    )
    fen = "4k3/8/8/8/8/8/P7/4K3 w - - 0 1"
    write(Path("book.pgn"), f'[FEN "{fen}"]\n1. a3')
    seat = play(bot, "uci:toy.sh", game=CHESS, openings="book.pgn").seats[0]
    assert seat.log == f"{fen} [89] [89]\n"


@pytest.mark.slow
def test_stockfish_plays_on_the_clock_from_a_book_without_a_forfeit():
    write(Path("book.epd"), "8/8/8/4k3/8/8/4P3/RR2K3 b - - id 'soon over';")
    limits = {"match_ms": 300, "increment_ms": 10, "move_ms": 300}
    result = play(*[f"uci:{stockfish()}"] * 2, game=CHESS, openings="book.epd", **limits)
    assert [(seat.fault, seat.score) for seat in result.seats] == [(None, -1), (None, 1)]
    assert " score mate " in result.seats[1].log


@pytest.mark.slow
def test_stockfish_plays_100_games_against_itself_without_a_forfeit():
    whites = ["e4", "d4", "c4", "Nf3", "g3", "b3", "f4", "Nc3", "e3", "d3"]
    lines = [
        f"1. {white} {black} *" for white in whites for black in ("e5", "d5", "c5", "Nf6", "g6")
    ]
    write(Path("book.pgn"), "\n".join(lines))
    limits = {"match_ms": 500, "increment_ms": 10, "move_ms": 500}
    pair = [f"uci:{stockfish()}"] * 2
    league = api.run_tournament(pair, game=CHESS, openings="book.pgn", repeats=50, **limits)
    assert len(league.matches) == 100 and league.matches[0].sandbox != "none"
    assert [seat.fault for match in league.matches for seat in match.seats if seat.fault] == []


@pytest.mark.slow
def test_an_uploaded_engine_passes_its_check_and_plays_on_a_site(tmp_path):
    files = {"engine": Path(stockfish()).read_bytes(), "bot.toml": b'format = "uci"'}
    with running_site(tmp_path, "--jobs", "1", *GAME) as site:
        contest = site.contest(game=CHESS, rules={}, limits={"match_ms": 500, "increment_ms": 10})
        upload = site.upload(site.invite(contest), write_zip(files, Room()), "engine.zip")
    assert {step["status"] for step in upload["steps"]} == {"passed"}, upload


@pytest.mark.slow
def test_a_clusters_worker_asks_an_engine_for_its_options_and_plays_it(rig):
    rig.worker()
    bots = [
        f"uci:{Path('toy.sh').absolute()}@{each}" for each in ("Skill_Level=1", "depth=1", "Hash=1")
    ]
    league = api.run_tournament(bots, game=CHESS, database=rig.url, cluster=True)
    assert [each.bot for each in league.rejected] == ["toy@Hash=1"]
    assert [[seat.score for seat in each.seats] for each in league.matches] == [[1, -1]] * 2
    assert not any(seat.fault for each in league.matches for seat in each.seats)
