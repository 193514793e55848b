"""Tournaments of more than two seats, from the store to what users see."""

import pytest

from botbout import load_results
from botbout.model.plan import SCHEDULE_VERSION
from tests.helpers import botbout, botbout_json, shell_bot
from tests.report.stored import report, store


def betting(share):
    return lambda legal, round, chance: legal[int(share * len(legal))]


def stored(out, format, **plan):
    plan |= {"format": format, "schedule_version": SCHEDULE_VERSION}
    bots = {f"bot{each}": betting(each / 10) for each in range(10)}
    store(out, bots, "highest-card", {"n_players": 4, "deals": 3}, **plan)
    return load_results(out)


@pytest.mark.parametrize(
    ("format", "so_far"),
    [("swiss", "so far"), ("knockout", "8 bots are still in"), ("gauntlet", "Nobody has won yet")],
)
def test_the_verdict_names_a_winner_only_at_the_end(tmp_path, format, so_far):
    assert so_far in stored(tmp_path / "part", format, stop_after=5).verdict
    whole = stored(tmp_path / "whole", format)
    assert whole.verdict.startswith(f"{whole.standings[0].bot} wins")


def test_the_report_marks_all_who_go_on_and_those_who_sit_out(tmp_path):
    knockout = stored(tmp_path, "knockout")
    going_on = [bot for each in knockout.rounds for tie in each.ties for bot in tie.advancing]
    assert report(tmp_path).front_page.read_text().count("side won") == len(going_on) == 6 + 4 + 1
    stored(tmp_path, "swiss")
    assert report(tmp_path).front_page.read_text().count("Sits out") == 2 * 4


def test_a_knockout_of_real_bots_shows_its_tables_and_is_exported(tmp_path):
    bots = [shell_bot(tmp_path / f"bet{bet}.sh", bet) for bet in range(4)]
    terms = ("--game", "highest-card", "--rule=deals=5", "--seed", "1", "--out", tmp_path)
    shown = botbout("run", *bots, *terms, "--format", "knockout").stdout
    assert (shown.count("has a bye"), shown.count("; behind: ")) == (1, 2)
    exported = botbout_json("export", "--out", tmp_path)
    (final,) = exported["rounds"][-1]["ties"]
    assert final["bots"] == [row["bot"] for row in exported["standings"][:3]]
    assert final["advancing"] == [final["winner"]]
