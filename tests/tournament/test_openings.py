"""`--openings`, with real stores and schedules. Most matches are played in this process."""

import json
import shlex
from collections import Counter
from pathlib import Path

import msgspec
import pytest
from msgspec.structs import replace

import botbout
from botbout.admission.settings import Settings, agree_terms
from botbout.commands.watching import Watcher
from botbout.errors import HostError, InputError
from botbout.games.lines import start_line
from botbout.games.openings import open_match
from botbout.games.registry import load_game, read_rules
from botbout.grading.likeness import is_varied_play
from botbout.grading.uncounted import _without_secrets
from botbout.model.records import BotRef, Limits, MatchSpec
from botbout.report.plays import play_of
from botbout.runners.cluster.messages import PackedResult
from botbout_protocol.messages import Start
from tests import helpers
from tests.games.playing import ROOT, cycling
from tests.helpers import botbout_json, python_bot, write
from tests.report.stored import at_random, play
from tests.tournament.scripted import add, update

FOUR = str(ROOT / "examples/connect_four.py")
PAIR = ["bots/a.sh", "bots/b.sh"]
LINES = [[3, 3], [0, 1, 2], [6]]


def book(lines=LINES, path="book.jsonl"):
    return write(Path(path), "".join(f"{line}\n" for line in lines))


def openings_of(tournament):
    return [each.opening for each in tournament.matches]


def twice(lines):
    return [line for line in lines for _ in range(2)]


def opened_match(opening):
    terms = agree_terms(Settings(game=FOUR))
    return play(terms, "seed", [("a", at_random), ("b", at_random)], opening)


def test_each_repeat_has_a_random_opening_that_is_played_from_every_seat(hosts):
    league = botbout.run_tournament(PAIR, game=FOUR, openings=4, repeats=5, seed=1)
    drawn = openings_of(league)
    assert drawn == twice(drawn[::2]) and [len(each) for each in drawn] == [4] * 10
    assert len(set(map(tuple, drawn))) == 5
    assert len({(str(each.opening), each.seats[0].bot) for each in league.matches}) == 10
    again = botbout.run_tournament(PAIR, game=FOUR, openings=4, repeats=5, seed=1, out="other")
    assert again.matches == league.matches


def test_repeats_take_a_files_lines_in_turn_and_begin_again(hosts, capsys):
    league = botbout.run_tournament(PAIR, game=FOUR, openings=book(), repeats=4)
    assert openings_of(league) == twice([*LINES, LINES[0]])
    assert "To play them all" not in capsys.readouterr().err
    botbout.run_tournament(PAIR, game=FOUR, openings=LINES)
    assert "plays 1 of the 3. To play them all, give --repeats 3" in capsys.readouterr().err


@pytest.mark.parametrize("format", ["round-robin", "swiss", "knockout", "gauntlet"])
def test_every_format_plays_each_opening_from_both_seats(hosts, format):
    league = botbout.run_tournament("bots", game=FOUR, openings=LINES, repeats=2, format=format)
    played = Counter((str(e.opening), e.seats[0].bot, e.seats[1].bot) for e in league.matches)
    assert all(played[line, b, a] == count for (line, a, b), count in played.items())
    assert openings_of(league)[0] == LINES[0] and LINES[1] in openings_of(league)


def test_play_that_may_stop_early_takes_the_lines_by_lot(hosts):
    lines = [[first, second] for first in range(7) for second in range(7)]
    options = {"settle": True, "repeats": 8, "max_repeats": 8, "seed": 1}
    played = openings_of(botbout.run_tournament(PAIR, game=FOUR, openings=lines, **options))[::2]
    assert len(set(map(tuple, played))) == 8 and len({first for first, _ in played}) > 2


def test_a_game_that_is_not_dealt_is_with_openings_and_may_move_all_seats_at_once(hosts):
    source = (ROOT / "examples/light_cycles.py").read_text()
    game = write(Path("cycles.py"), source.replace("dealt = True", "perfect_information = True"))
    league = botbout.run_tournament(PAIR, game=game, rules={"players": 2}, openings=2)
    first, second = openings_of(league)
    assert first == second and len(first) == 4
    with pytest.raises(InputError, match="stops within round 1, in which several seats move"):
        botbout.run_tournament(PAIR, game=game, rules={"players": 2}, openings=[["up"]])


def test_the_opening_is_in_the_history_and_in_start_and_verifies(hosts):
    botbout.run_tournament(PAIR, game=FOUR, openings=[[0, 1, 2]])
    replay = botbout.load_replay(1)
    assert [each.moves for each in replay.history[:3]] == [[0, None], [None, 1], [2, None]]
    assert [each.views for each in replay.history[:3]] == [[None, None]] * 3
    assert replay.history[3].views == [None, {"columns": [[0], [1], [0], [], [], [], []]}]
    sent = helpers.botbout("replay", 1, "--inputs", 1).stdout.splitlines()
    assert json.loads(sent[0])["opening"] == [0, 1, 2] and json.loads(sent[1])["round"] == 4
    assert botbout_json("replay", "--verify") == {"checked": 2, "differing": []}
    rows = helpers.botbout("replay", 1).stdout.splitlines()
    assert [row.split()[0] for row in rows if row.endswith("(opening)")] == ["1", "2", "3"]


def test_the_viewer_counts_no_move_of_an_opening_as_a_bots():
    result = opened_match([0, 1, 2])
    scores = [seat.score for seat in result.seats]
    shown = play_of(load_game(FOUR), result.replay, scores, secret=False)
    assert sum(sum(each.values()) for each in shown.moves()) == result.rounds - 3
    assert msgspec.json.encode(shown).count(b"(opening)") == 3


def test_an_opening_travels_to_a_worker_and_back():
    terms = agree_terms(Settings(game=FOUR, openings=LINES))
    spec = terms.match([BotRef("a", ""), BotRef("b", "")], "seed", repeat=1)
    sent = msgspec.json.decode(msgspec.json.encode(spec), type=MatchSpec)
    packed = msgspec.json.encode(PackedResult.of(opened_match(sent.opening)))
    assert msgspec.json.decode(packed, type=PackedResult).unpack().replay.opening == LINES[1]


def test_a_resumed_tournament_keeps_its_openings_though_their_file_is_gone(hosts):
    hosts.most = 3
    with pytest.raises(HostError):
        botbout.run_tournament(PAIR, game=FOUR, openings=book(), repeats=3)
    hosts.most = None
    for other in (2, book([[5]])):
        with pytest.raises(InputError, match="differs in openings"):
            botbout.run_tournament(resume=True, openings=other)
    Path("book.jsonl").unlink()
    assert openings_of(botbout.run_tournament(resume=True)) == twice(LINES)


def test_an_update_reads_the_file_again_and_plays_only_its_new_lines(hosts):
    botbout.run_tournament(PAIR, game=FOUR, openings=book(), repeats=3)
    book(edited := [[6], [4, 4], [3, 3]])
    result = update(hosts)
    assert openings_of(result) == twice(edited)
    assert [spec.opening for spec in hosts.played] == twice([[4, 4]])


def test_an_update_keeps_random_openings_and_reuses_nothing_under_others(hosts, capsys):
    botbout.run_tournament("bots", game=FOUR, openings=2)
    add("e")
    result = update(hosts)
    assert result.reused == 12 and {len(each) for each in openings_of(result)} == {2}
    assert update(hosts, openings=3).reused == 0
    assert "it had --openings 2, and this has --openings 3" in capsys.readouterr().err
    result = update(hosts, openings=0)
    assert result.reused == 0 and not any(openings_of(result))


def test_watch_notices_a_change_to_the_file(hosts):
    watcher = Watcher(Settings(bots="bots", openings=str(book())), [])
    before = watcher._stamps()
    book([[1]])
    assert watcher._stamps() != before


@pytest.mark.parametrize(
    ("value", "lengths"), [('"book.jsonl"', [2, 3]), ("[[1], [2, 2]]", [1, 2]), ("4", [4, 4])]
)
def test_a_config_file_gives_a_file_beside_it_or_lines_or_a_number(hosts, value, lengths):
    book(path="club/book.jsonl")
    text = f'bots = ["../bots/a.sh", "../bots/b.sh"]\ngame = "{FOUR}"\nopenings = {value}'
    league = botbout_json("run", write(Path("club/tournament.toml"), text), "--repeats", 2)
    assert [len(each["opening"]) for each in league["matches"]] == twice(lengths)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_may_come_from_windows_and_have_empty_lines(tmp_path, encoding):
    (file := tmp_path / "book").write_bytes("\r\n[3, 3]\r\n \r\n[6]".encode(encoding))
    assert agree_terms(Settings(game=FOUR, openings=str(file))).openings == [[3, 3], [6]]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("[3]\n\n[9]", r"Line 3 of .*\[9\] can't be played: column 9 is full or off the board"),
        ('["3"]', 'Line 1 of .*"3" is not a move'),
        ("[0,1,0,1,0,1,0]", "the match is over after round 7"),
        ("[3]\n3 4", r"Line 2 of .*JSON list of moves, such as \[3, 4\], not 3 4"),
        ("[NaN]", r"JSON list of moves, such as \[3, 4\], not \[NaN\]"),
        ("[]", "Line 1 of .*JSON list of moves"),
        ("\n", "needs an opening"),
    ],
)
def test_a_wrong_file_is_refused_with_its_line(tmp_path, text, message):
    (file := tmp_path / "book").write_text(text)
    with pytest.raises(InputError, match=message):
        agree_terms(Settings(game=FOUR, openings=str(file)))


@pytest.mark.parametrize(
    ("game", "openings", "message"),
    [
        ("highest-card", "1", "can't have openings"),
        ("dynamite", '["R", "R"]', "can't have openings"),
        (FOUR, "-1", "takes 0 to 1000 rounds"),
        (FOUR, "42", "leaves the bots nothing to play"),
        (FOUR, "nowhere", "Can't read the openings in 'nowhere'"),
    ],
)
def test_openings_that_a_game_cannot_have_are_refused(game, openings, message):
    with pytest.raises(InputError, match=message):
        agree_terms(Settings(game=game, openings=openings))


def test_an_openspiel_bots_first_view_has_every_action_of_the_opening(hosts):
    botbout.run_tournament(PAIR, game="openspiel:tic_tac_toe", openings=[[4, 0, 8]])
    fourth, fifth = botbout.load_replay(1).history[3:5]
    assert fourth.views[1]["actions"] == [4, 0, 8]
    assert fifth.views[0]["actions"] == [4, 0, 8, fourth.moves[1]]
    assert list(botbout.load_states(1))[3].view(1).actions == [4, 0, 8]


def test_rules_that_hide_moves_allow_no_opening():
    settings = Settings(game="openspiel:laser_tag", openings=1)
    assert agree_terms(settings).openings == 1
    game = load_game(settings.game)
    with pytest.raises(InputError, match="hides moves"):
        open_match(game, read_rules(game, {"fully_obs": False}), "seed", 1)


def test_no_key_of_a_move_comes_after_the_seed_that_starters_look_for():
    game = load_game(FOUR)
    line = start_line(game, read_rules(game, {}), "1", Limits(), 0, 2, [{"seed": 5}])
    start = msgspec.json.decode(line, type=Start)
    assert start.opening == [{"seed": 5}]
    assert line.rpartition(b'"seed":')[2].startswith(b"%d," % start.seed)


def test_a_line_that_chance_can_make_illegal_is_refused_for_a_league_but_not_for_its_match():
    drawn = agree_terms(Settings(game="openspiel:backgammon", seed="1"))
    line = play(drawn, "1", [("a", at_random), ("b", at_random)], 4).replay.opening
    settings = Settings(game="openspiel:backgammon", seed="1", openings=[line])
    assert agree_terms(settings, is_one_match=True).openings == [line]
    with pytest.raises(InputError, match="can't be played"):
        agree_terms(settings)


def test_the_referees_moves_do_not_make_a_students_play_varied():
    terms = agree_terms(Settings(game=FOUR))
    matches = [play(terms, str(n), [("a", at_random)] * 2, 16).replay for n in range(6)]
    assert is_varied_play(terms, [(replace(each, opening_rounds=0), 0) for each in matches])
    all_opening = [replace(each, opening_rounds=len(each.moves) - 2) for each in matches]
    assert not is_varied_play(terms, [(each, 0) for each in all_opening])


def test_a_real_bot_is_told_the_opening_and_its_forfeit_can_be_played_again(tmp_path):
    bot = python_bot(tmp_path / "tells.py", "move = [round, *start['opening']]")
    match = botbout_json("match", bot, bot, "--game", FOUR, "--openings", 4)
    fault = match["seats"][0]["fault"]
    assert json.loads(fault["reply"])["move"] == [5, *match["opening"]]
    again = botbout_json(*shlex.split(fault["command"])[1:])
    assert (again["opening"], again["seats"][0]["fault"]) == (match["opening"], fault)


def test_check_knows_a_bots_first_turn_after_an_opening(tmp_path):
    bot = write(tmp_path / "echo.sh", 'read -r start; echo "$start"; echo {}; cat >/dev/null')
    steps = botbout_json("check", bot, "--game", FOUR, "--openings", 2, status=1)["steps"]
    assert any("round 3: it printed the line" in step.get("message", "") for step in steps)
    bot = python_bot(tmp_path / "quits.py", "sys.exit(3)")
    steps = botbout_json("check", bot, "--game", FOUR, "--openings", 2, status=1)["steps"]
    assert [step["name"] for step in steps if step["status"] == "failed"] == ["answers"]


def test_a_text_game_is_refused_openings_and_is_never_given_or_advised_any(hosts):
    source = (ROOT / "tests/games/heap.py").read_text() + "    perfect_information = True\n"
    game = write(Path("heap.py"), source)
    for openings in (1, [["TAKE 1"]]):
        with pytest.raises(InputError, match="speak plain text"):
            botbout.run_tournament(PAIR, game=game, openings=openings)
    hosts.scripts = dict.fromkeys("ab", cycling(["TAKE 1"]))
    assert botbout.compare_bots(*PAIR, game=game, max_matches=100).opening_rounds == 0
    assert "--openings" not in helpers.botbout("run", *PAIR, "--game", game, "--repeats=20").stderr
    assert _without_secrets(agree_terms(Settings(game=str(game)))).openings == 0
