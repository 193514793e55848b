"""`run --update`, with real stores and schedules. Matches are played in this process."""

import json
import sqlite3
from collections import Counter
from contextlib import closing

import pytest

import botbout
from botbout.commands.earlier_settings import completed
from botbout.errors import HostError, InputError
from tests import helpers
from tests.games.drawn import game_drawing
from tests.helpers import write
from tests.report.stored import replays
from tests.tournament.scripted import SHORT, add, update

pytestmark = pytest.mark.usefixtures("without_pages")


def by_seed(tournament):
    return {(each.seed, *((s.bot, s.score) for s in each.seats)) for each in tournament.matches}


def test_a_late_bot_plays_only_its_own_matches_and_the_earlier_results_stay(hosts, capsys):
    first = botbout.run_tournament("bots", **SHORT, repeats=2)
    add("b2")
    second = update(hosts)
    assert (second.id, second.reused, len(hosts.played)) == (2, 12, 8)
    assert all("b2" in [bot.name for bot in spec.bots] for spec in hosts.played)
    assert by_seed(first) < by_seed(second)
    assert botbout.load_results(tournament=1) == first and botbout.load_results() == second
    assert second.seed != first.seed  # the late bot's author may have seen it
    said = capsys.readouterr().err
    assert "new: b2" in said and "Reused 12 matches of tournament 1, and played 8." in said


def test_bots_may_be_changed_renamed_and_removed(hosts, tmp_path, capsys):
    write(tmp_path / "bots/e/main.sh", "# e")
    botbout.run_tournament("bots", **SHORT)
    (tmp_path / "bots/a.sh").rename("bots/zed.sh")
    write(tmp_path / "bots/e/bot.toml", 'name = "Eve"')
    add("b", "edited")
    (tmp_path / "bots/c.sh").unlink()
    result = update(hosts)
    assert (result.reused, len(hosts.played)) == (3, 3)
    assert {seat.bot for each in result.matches for seat in each.seats} == {"zed", "b", "d", "Eve"}
    said = capsys.readouterr().err
    assert "changed: b; renamed: a to zed and e to Eve; gone: c." in said
    assert "7 had a bot that is changed or gone" in said


def test_more_repeats_give_what_a_longer_run_would_have(hosts):
    botbout.run_tournament("bots", **SHORT, seed=1)
    longer = botbout.run_tournament("bots", **SHORT, seed=1, repeats=3, out="other")
    assert update(hosts, repeats=3).matches == longer.matches
    assert len(hosts.played) == 12


def test_each_pair_keeps_alternating_its_seats_as_the_field_and_the_repeats_grow(hosts):
    botbout.run_tournament("bots", **SHORT, seed=1)
    add("a2")
    matches = update(hosts, repeats=2, seed=1).matches
    assert set(Counter(tuple(seat.bot for seat in each.seats) for each in matches).values()) == {1}


def test_a_deal_is_reused_with_all_its_rotations(hosts):
    botbout.run_tournament("bots", game="highest-card", rules={"deals": 2})
    add("a2")
    result = update(hosts)
    assert (result.reused, len(hosts.played)) == (4 * 3, 6 * 3)
    assert set(Counter(each.seed for each in result.matches).values()) == {3}


def test_other_parameters_make_another_bot(hosts):
    botbout.run_tournament(["bots/a.sh@X=1,Y=2", "bots/a.sh@X=2", "bots/b.sh"], **SHORT)
    assert update(hosts, ["bots/a.sh@Y=2,X=1", "bots/a.sh@X=3", "bots/b.sh"]).reused == 1
    assert update(hosts).reused == 3


@pytest.mark.parametrize(
    ("change", "reason"),
    [
        ({"rules": {"rounds": 31}}, "the rule rounds was 30, and is 31"),
        ({"move_ms": 5}, "the limit move_ms was 1000, and is 5"),
        ({"game": "dynamite", "rules": {"target": 3}}, "it played rps"),
    ],
)
def test_other_terms_reuse_nothing_and_say_why(hosts, capsys, change, reason):
    botbout.run_tournament("bots", **SHORT)
    assert update(hosts, **change).reused == 0
    assert f"No match of tournament 1 can be reused: {reason}" in capsys.readouterr().err


def test_an_edited_game_reuses_nothing(hosts, tmp_path, capsys):
    botbout.run_tournament("bots", game=game_drawing(tmp_path, "pass"))
    assert update(hosts).reused == 6
    game_drawing(tmp_path, "return 'edited'")
    assert update(hosts).reused == 0
    assert "the game has changed" in capsys.readouterr().err


def test_a_format_that_follows_the_results_is_refused(hosts):
    botbout.run_tournament("bots", **SHORT, format="swiss")
    with pytest.raises(InputError, match="--update has no meaning for a swiss"):
        update(hosts)


def test_a_settled_league_is_updated_too(hosts):
    first = botbout.run_tournament("bots", **SHORT, settle=True, max_repeats=3)
    add("e")
    assert update(hosts).reused == len(first.matches)


@pytest.mark.parametrize("going_on", [{"resume": True}, {"update": True}])
def test_a_stopped_update_goes_on_with_nothing_played_twice(hosts, going_on):
    botbout.run_tournament("bots", **SHORT)
    add("e")
    hosts.most = 1
    with pytest.raises(HostError):
        update(hosts)
    hosts.most = None
    assert len(botbout.run_tournament(**going_on).matches) == 10
    botbout.run_tournament(resume=True)  # an unfinished one that was updated stays as it is
    assert len(hosts.played) == 4


@pytest.mark.with_pages
def test_a_reused_match_takes_no_room_again_and_still_replays(hosts, tmp_path):
    botbout.run_tournament("bots", game="rps")
    (tmp_path / "bots/a.sh").rename("bots/z.sh")
    for _ in range(2):
        last = update(hosts).matches[0]
    with closing(sqlite3.connect("results/botbout.db")) as database:
        query = "SELECT sum(length(report) + length(detail)) FROM matches GROUP BY tournament_id"
        first, second, third = (size for (size,) in database.execute(query))
    assert second == third < first / 10
    shown = replays(tmp_path / "results", 3)[1]
    assert shown["play"] is None and shown["play_in"][0] == 1
    replay = botbout.load_replay(1)
    assert replay.history == botbout.load_replay(shown["play_in"][1], tournament=1).history
    assert replay.seats == last.seats


def test_a_damaged_match_is_not_reused(hosts):
    botbout.run_tournament("bots", **SHORT)
    with closing(sqlite3.connect("results/botbout.db")) as database, database:
        database.execute("UPDATE matches SET detail = x'00' WHERE number = 2")
    assert update(hosts).reused == 5


def test_resume_on_a_finished_league_points_to_update(hosts, capsys):
    botbout.run_tournament("bots", **SHORT)
    add("late")
    botbout.run_tournament(resume=True)
    assert "It does not have late.sh. To play new or changed" in capsys.readouterr().err


def test_listed_bots_come_back_once_mended_and_may_be_deleted(hosts, tmp_path):
    write(tmp_path / "bots/c.sh", "")
    assert (
        len(botbout.run_tournament([f"bots/{name}.sh" for name in "abcd"], **SHORT).rejected) == 1
    )
    add("c")
    (tmp_path / "bots/d.sh").unlink()
    assert {row.bot for row in update(hosts).standings} == set("abc")


def test_a_gauntlet_keeps_its_challenger(hosts):
    botbout.run_tournament("bots", **SHORT, format="gauntlet")
    add("0")
    assert (update(hosts).reused, len(hosts.played)) == (3, 1)


def test_a_weaker_sandbox_is_not_handed_on(hosts):
    botbout.run_tournament("bots", **SHORT, sandbox="none")
    assert "sandbox" not in completed({"update": True})


def test_no_match_counts_twice_when_the_deals_are_numbered_anew(hosts, tmp_path):
    first = botbout.run_tournament("bots", **SHORT, seed=1, settle=True, max_repeats=3)
    (tmp_path / "bots/a.sh").unlink()
    update(hosts, seed=1, max_repeats=6)
    assert hosts.played and not {spec.seed for spec in hosts.played} & {
        each.seed for each in first.matches
    }


def test_an_edited_package_of_a_game_reuses_nothing(hosts, tmp_path, monkeypatch):
    game = game_drawing(tmp_path / "site", "pass")
    write(tmp_path / "site/c-1.dist-info/METADATA", "Name: c\nVersion: 1")
    write(tmp_path / "site/c-1.dist-info/entry_points.txt", "[botbout.games]\ncounted = counting")
    monkeypatch.syspath_prepend(game.parent)
    botbout.run_tournament("bots", game="counted")
    assert update(hosts).reused == 6
    game_drawing(game.parent, "return 'edited'")
    assert update(hosts).reused == 0


def test_an_update_of_nothing_is_refused(hosts):
    with pytest.raises(InputError, match="no league to update in 'result'"):
        update(hosts, out="result")


def edit_first_plan(change):
    with closing(sqlite3.connect("results/botbout.db")) as database, database:
        (text,) = database.execute("SELECT plan FROM tournaments WHERE id = 1").fetchone()
        change(plan := json.loads(text))
        database.execute("UPDATE tournaments SET plan = ? WHERE id = 1", [json.dumps(plan)])


def test_a_league_that_does_not_say_where_its_bots_are_needs_them_named(hosts):
    botbout.run_tournament("bots", game="rps")
    edit_first_plan(lambda plan: plan.pop("named"))
    with pytest.raises(botbout.InputError, match="does not say where its bots are"):
        botbout.run_tournament(update=True)
    assert botbout.run_tournament("bots", update=True).reused


@pytest.mark.with_pages
def test_a_report_does_not_lean_on_the_replay_files_of_an_earlier_release(hosts, tmp_path):
    botbout.run_tournament("bots", game="rps")
    update(hosts)
    edit_first_plan(lambda plan: plan["terms"].pop("environments"))
    helpers.botbout("report")
    assert replays(tmp_path / "results", 2)[1]["play"] is not None
