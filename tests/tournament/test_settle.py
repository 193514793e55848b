"""`--settle` plays on only the tables that can decide first place. Functions play these."""

import hashlib
import random
import shutil
import sqlite3
from collections import defaultdict
from contextlib import ExitStack, closing
from itertools import groupby
from math import comb

import pytest

from benchmarks.fields import result
from botbout import load_results
from botbout.admission.settings import Settings, agree_terms
from botbout.cli.output.results import show_results
from botbout.model.plan import SCHEDULE_VERSION, Plan, PlannedBot
from botbout.model.records import BotRef, Played
from botbout.pairing import make_schedule
from botbout.ranking import Tally, how_ordered, settled_winner, standings
from botbout.store import Store, open_database
from botbout.tournament.progress import Progress
from botbout.tournament.results import open_results
from botbout.tournament.settle import deciding_stage
from tests.games.playing import cycling
from tests.report.stored import play, report

STRENGTHS = (9, 8, 5, 4, 2, 1, 0)


def by_strength(pairing):
    """Luck is a whole number that follows from the pairing, so it is the same everywhere."""
    luck = hashlib.sha256(repr((pairing.seats, pairing.deal)).encode()).digest()
    scores = [STRENGTHS[bot] + luck[seat] % 8 for seat, bot in enumerate(pairing.seats)]
    return tuple(1 + sum(other > score for other in scores) for score in scores)


def turning(pairing):
    """Of seven bots, the lower number wins in the first three repeats, and the higher after."""
    early = pairing.deal <= 3 * comb(7, len(pairing.seats))
    best_first = sorted(pairing.seats, reverse=not early)
    return tuple(best_first.index(bot) + 1 for bot in pairing.seats)


def settle(*, seats=2, dealt=False, order="wins", cap=30, bots=7, ranks=by_strength, shuffle=None):
    schedule = make_schedule("round-robin", bots, seats=seats, dealt=dealt, repeats=1, seed="s")
    tally, stages = Tally(bots, seats, order), []
    while stage := schedule.next_stage() or deciding_stage(schedule, tally, cap):
        stages.append([])
        results = []
        for pairing in stage:
            stages[-1].append(pairing)
            results.append(result(0, pairing.seats, ranks(pairing)))
            if not shuffle:  # results come in while the stage is still being read
                tally.add(results.pop())
        for played in shuffle.sample(results, len(results)) if shuffle else ():
            tally.add(played)
        assert schedule.expected_matches == tally.matches
    return tally, stages


@pytest.mark.parametrize(
    ("seats", "dealt", "order", "digest"),
    [
        (2, False, "wins", "307930061dd6"),
        (2, True, "points", "30800f09082c"),
        (3, False, "points", "820e12a74fa9"),
        (3, True, "wins", "e5b11cdab27f"),
    ],
)
def test_the_schedule_is_pinned_whichever_match_ends_first(seats, dealt, order, digest):
    """If this fails, stored runs can't be read. A new rule needs a new SCHEDULE_VERSION."""
    how = {"seats": seats, "dealt": dealt, "order": order}
    tally, stages = settle(**how)
    assert settle(**how, shuffle=random.Random(1))[1] == stages
    assert tally.in_full
    plain = [(pairing.seats, pairing.deal) for stage in stages for pairing in stage]
    assert hashlib.sha256(repr(plain).encode()).hexdigest()[:12] == digest


@pytest.mark.parametrize("seats", [2, 3])
def test_a_sitting_has_its_own_deal_and_every_rotation(seats):
    pairings = [pairing for stage in settle(seats=seats, dealt=True)[1] for pairing in stage]
    sittings = [list(group) for _, group in groupby(pairings, key=lambda each: each.deal)]
    assert len(sittings) == len({pairing.deal for pairing in pairings})
    for sitting in sittings:
        assert sorted(pairing.seats[0] for pairing in sitting) == sorted(sitting[0].seats)


@pytest.mark.parametrize("seats", [2, 3])
def test_seats_move_on_by_one_however_many_repeats_a_table_missed(seats):
    last, returns = {}, 0
    for repeat, stage in enumerate(settle(seats=seats, ranks=turning)[1]):
        for pairing in stage:
            if before := last.get(frozenset(pairing.seats)):
                when, table = before
                assert pairing.seats == table[1:] + table[:1]
                returns += repeat - when > 1
            last[frozenset(pairing.seats)] = repeat, pairing.seats
    assert returns


def test_those_behind_stop_meeting_and_no_pair_passes_the_cap():
    tally, stages = settle(cap=40)
    assert tally.met[5, 6] < 10
    assert tally.met.max() == tally.met[0, 1] == len(stages) == 40


def test_a_pair_that_always_ends_alike_plays_less_than_one_in_doubt():
    def ranks(pairing):
        """Bot 3 always loses. Among the others the first seat wins."""
        return (2, 1) if pairing.seats[0] == 3 else (1, 2)

    tally, _ = settle(bots=4, ranks=ranks, cap=100)
    assert (tally.met[0, 1], settled_winner(tally)) == (100, None)
    assert tally.met[0, 3] < 50


def test_a_bot_that_was_left_behind_returns_when_the_leader_slips():
    tally, stages = settle(ranks=turning, cap=100)
    assert {5, 6} not in [set(pairing.seats) for pairing in stages[2]]
    assert settled_winner(tally) == 6


@pytest.mark.parametrize(
    ("order", "means"), [("wins", [0.5, 0.25, 0]), ("points", [0.75, 0.625, 0.125])]
)
def test_each_opponent_counts_alike_however_often_it_was_met(order, means):
    tally = Tally(3, 2, order)
    for table, ranks in [((0, 1), (1, 1)), ((0, 2), (1, 2)), ((1, 2), (1, 1))]:
        tally.add(result(0, table, ranks))
    assert how_ordered(tally) == ""
    tally.begin_repeat({0, 1, 2})
    for ranks in [(1, 2)] * 5 + [(1, 1)] * 4:
        tally.add(result(0, (1, 2), ranks))
    rows = standings(tally, "abc", seed="s")
    assert rows[1].wins > rows[0].wins
    assert [(bot, row.mean_result) for bot, row in rows.items()] == list(enumerate(means))


def test_with_more_seats_a_bot_is_not_judged_by_its_extra_matches_against_the_leaders():
    tally, stages = settle(seats=3)
    wins = defaultdict(list)
    for stage in stages:
        tables = [pairing for pairing in stage if 3 in pairing.seats]
        for pairing in tables:
            ranks = by_strength(pairing)
            won = ranks[pairing.seats.index(3)] == 1 == ranks.count(1)
            wins[len(tables) == 15].append(won)
    assert wins[False]
    mean = standings(tally, "abcdefg", seed="s")[3].mean_result
    assert mean == pytest.approx(sum(wins[True]) / len(wins[True]), abs=1e-6)


BOTS = [(name, cycling(name[0])) for name in ("P", "R1", "R2", "R3", "P2")]


def play_on(out, version=None):
    """Plays a new `--settle` run, or without a version, what the stored one lacks."""
    with open_database(out, create=True) as database, ExitStack() as held:
        store = Store(database)
        if version:
            terms = agree_terms(Settings(game="rps", rules={"rounds": 1}, seed="s"))
            bots = [PlannedBot(BotRef(name, "")) for name, _ in BOTS]
            plan = Plan(terms=terms, bots=bots, max_repeats=8, schedule_version=version)
            store.add_tournament(plan, held)
        tournament = store.tournament(None)
        progress, done = Progress(store, tournament), []
        while stage := progress.next_stage():
            for number, pairing in progress.unplayed(stage):
                match = play(tournament.plan.terms, "s", [BOTS[bot] for bot in pairing.seats])
                progress.record(Played.of(number, pairing.seats, match))
                done.append((number, pairing, match))
        store.add_matches(tournament.id, done)
        store.finish(tournament.id)
    return load_results(out)


def test_an_uneven_table_says_how_it_is_ordered(tmp_path, capsys):
    league = play_on(tmp_path, SCHEDULE_VERSION)
    assert len(league.matches) < 80
    rows = [(row.rank, row.mean_result) for row in league.standings]
    assert rows == [(1, 0.75)] * 2 + [(3, 0)] * 3
    assert league.verdict.startswith("P and P2 share first place, level on mean result and mean")
    says = "ordered by the mean result against each opponent"
    assert says in league.verdict
    page = report(tmp_path).front_page.read_text()
    assert says in page and "Mean<br>result" in page
    with open_results(tmp_path, None, None) as results:
        show_results(results, results.timing(0))
    shown = " ".join(capsys.readouterr().out.split())
    assert says in shown and "1 P 0.750" in shown


def test_an_older_plan_still_gets_whole_repeats(tmp_path):
    league = play_on(tmp_path, 2)
    assert len(league.matches) == 80
    assert {row.mean_result for row in league.standings} == {None}
    assert "mean" not in league.verdict


def test_a_run_that_broke_off_in_a_partial_repeat_resumes_to_the_same_end(tmp_path):
    whole = play_on(tmp_path / "whole", SCHEDULE_VERSION)
    last = len(whole.matches)
    shutil.copytree(tmp_path / "whole", tmp_path / "broken")
    with closing(sqlite3.connect(tmp_path / "broken/botbout.db")) as database, database:
        database.execute("DELETE FROM matches WHERE number IN (?, ?)", (last - 2, last))
    assert play_on(tmp_path / "broken") == whole
