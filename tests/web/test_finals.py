"""Finals and ladders that are hard to stage with real bots, played here by a stand-in runner."""

import io
import zipfile
from collections import Counter

import pytest
import trio

from botbout.contest import contests, inputs
from botbout.contest.access import Site, Visit
from botbout.contest.engine.dispatch import Dispatcher
from botbout.contest.engine.jobs import Jobs
from botbout.contest.entries import entries
from botbout.contest.options import Options
from botbout.contest.people import people
from botbout.contest.refusals import Refusal
from botbout.contest.results import matches, standings
from botbout.model.records import GameRef
from botbout.store import Store, open_database, uploads
from botbout.store.contest_matches import add_ladder_match
from botbout.store.tables import matches as stored_matches
from botbout.store.tokens import ORGANISER
from botbout.tournament.progress import schedule_for
from botbout.web.api import download_standings
from botbout.web.entries_zip import write_entries
from tests.helpers import wait_until
from tests.store.examples import finished_match
from tests.tournament.scripted import Hosts
from tests.web.acting import csv_rows


@pytest.fixture
def organiser(tmp_path):
    with open_database(tmp_path, create=True) as database:
        options = Options(
            data=str(tmp_path), games={name: GameRef(name) for name in ("rps", "highest-card")}
        )
        yield Visit(Site(database, options, engine=None), ORGANISER)


def frozen_contest(organiser, *names, game="rps", **fields):
    """Its id, and its entrants' ids. Each has a bot that has passed its check."""
    contest, ids = (
        contests.create(organiser, inputs.NewContest(name="Cup", game=game, **fields)).id,
        [],
    )
    for name in names:
        ids.append(people.invite(organiser, contest, inputs.NewEntrant(name=name)).entrant.id)
        upload = entries.submit(organiser, ids[-1], "bot.sh", b"")
        with organiser.database.writing() as connection:
            uploads.finish(connection, upload.id, passed=True, digest=name, steps="[]")
        Store(organiser.database).add_bundle(name, b"")
    contests.change(organiser, contest, inputs.ContestChange(frozen=True))
    return contest, ids


def disqualify(organiser, entrant):
    people.change(organiser, entrant, inputs.EntrantChange(disqualified=True))


class ChoosyCluster:
    """No worker is fit for the bot Odd, so its matches wait."""

    capacity = 10

    def __init__(self):
        self.waiting = Counter()

    async def play(self, spec):
        if "Odd" not in [bot.name for bot in spec.bots]:
            return finished_match(1)[2]
        self.waiting[spec.seed] += 1
        try:
            await trio.sleep_forever()
        finally:
            del self.waiting[spec.seed]


async def until(condition):
    await trio.to_thread.run_sync(wait_until, condition)


async def test_a_final_that_no_worker_can_finish_gives_way_to_another(organiser, nursery):
    contest, (_, _, odd) = frozen_contest(organiser, "Ada", "Grace", "Odd")
    contests.start_final(organiser, contest, inputs.NewFinal())
    cluster = ChoosyCluster()
    nursery.start_soon(
        Dispatcher(
            Jobs(Store(organiser.database), Hosts(), cluster, cluster, organiser.site.options)
        ).run
    )
    await until(lambda: cluster.waiting)
    with pytest.raises(Refusal, match="only under a new edition, or with another field"):
        contests.start_final(organiser, contest, inputs.NewFinal())

    disqualify(organiser, odd)
    contests.start_final(organiser, contest, inputs.NewFinal())
    await until(lambda: contests.get(organiser, contest).state == "finished")
    await until(lambda: not cluster.waiting)
    assert len(matches.newest(organiser, contest, "final")) == 1


def test_a_final_is_not_searched_for_one_who_was_not_in_it(organiser):
    contest, (ada, _, out) = frozen_contest(organiser, "Ada", "Grace", "Out")
    disqualify(organiser, out)
    final = contests.start_final(organiser, contest, inputs.NewFinal()).tournament
    store = Store(organiser.database)
    store.add_matches(final, [finished_match(1)])
    store.finish(final)
    assert len(matches.newest(organiser, contest, "final", entrant=ada)) == 1
    with organiser.database.writing() as connection:
        connection.execute(stored_matches.update().values(report="reading this would raise"))
    assert matches.newest(organiser, contest, "final", entrant=out) == []


def knockout_seeds(organiser, ladder=()):
    """The names in seed order. `ladder` has the winner and the loser of each ladder match."""
    contest, _ = frozen_contest(organiser, *"abcd", format="knockout")
    with organiser.database.writing() as connection:
        field = dict(zip("abcd", uploads.active(connection, contest), strict=True))
        for pair in ladder:
            add_ladder_match(
                connection, contest, [field[name] for name in pair], finished_match(1)[2]
            )
    contests.start_final(organiser, contest, inputs.NewFinal())
    store = Store(organiser.database)
    return "".join(bot.bot.name for bot in store.tournament(store.tournament_ids()[-1]).plan.bots)


def test_a_knockout_is_seeded_by_the_ladder_or_else_by_lot(organiser):
    assert knockout_seeds(organiser, ["cb", "cd", "db"]) == "cdba"
    assert len({knockout_seeds(organiser) for _ in range(12)}) > 2


@pytest.mark.parametrize(("format", "tables"), [("swiss", 6), ("knockout", 4)])
def test_a_final_of_three_seats_takes_any_format(organiser, format, tables):
    contest, _ = frozen_contest(organiser, *"abcdef", game="highest-card", format=format)
    contests.start_final(organiser, contest, inputs.NewFinal())
    live = standings.current(organiser, contest)
    assert live.shown.expected_matches == 3 * tables
    assert [len(tie.bots) for tie in live.rounds[0].ties] == [3, 3]


def start(organiser, contest):
    return contests.start_final(organiser, contest, inputs.NewFinal()).tournament


def play_first_match(organiser, final, *, finish):
    store = Store(organiser.database)
    pairing = next(iter(schedule_for(store.tournament(final).plan).next_stage()))
    store.add_matches(final, [(1, pairing, finished_match(1)[2])])
    if finish:
        store.finish(final)


def test_a_final_does_not_run_unasked_on_hands_that_another_contest_has_shown(organiser):
    def with_hands(cards):
        return {"m_cards": 1, "cards_distribution": {n: [int(cards[n])] for n in range(3)}}

    first, same, other = (
        frozen_contest(organiser, *"abc", game="highest-card", rules=rules)[0]
        for rules in map(with_hands, ("012", "012", "210"))
    )
    play_first_match(organiser, start(organiser, first), finish=True)
    with pytest.raises(Refusal, match="cards_distribution has the value that the final of “Cup”"):
        start(organiser, same)
    assert start(organiser, other)
    assert contests.start_final(organiser, same, inputs.NewFinal(known_rules=True)).tournament


def results_file(organiser, contest, *columns):
    response = download_standings(organiser, contest, public=True)
    rows = [tuple(row[each] for each in columns) for row in csv_rows(response.body)]
    return response.headers["content-disposition"].split('"')[1], rows


def test_a_disqualified_winner_is_marked_and_a_renamed_one_has_the_new_name(organiser):
    contest, _ = frozen_contest(organiser, "Ada", "Grace")
    play_first_match(organiser, start(organiser, contest), finish=True)
    winner, loser = standings.current(organiser, contest).shown.standings
    people.change(organiser, winner.entrant, inputs.EntrantChange(name="Cheat", disqualified=True))
    assert standings.current(organiser, contest).shown.verdict == (
        f"Cheat is disqualified. Of the others, {loser.bot} is placed highest."
    )
    assert results_file(organiser, contest, "bot", "disqualified", "result") == (
        f"contest-{contest}-final.csv",
        [("Cheat", "True", "final"), (loser.bot, "False", "final")],
    )
    people.remove(organiser, winner.entrant)
    assert results_file(organiser, contest, "rank", "bot", "disqualified")[1] == [
        ("1", "(removed)", "True"),
        ("2", loser.bot, "False"),
    ]


def test_results_say_that_a_final_is_unfinished_and_put_bots_with_no_match_last(organiser):
    contest, _ = frozen_contest(organiser, *"abcd")
    with organiser.database.writing() as connection:
        field = uploads.active(connection, contest)
        add_ladder_match(connection, contest, field[2:], finished_match(1)[2])
    order = [("1", "1"), ("2", "1"), ("3", "0"), ("3", "0")]
    assert results_file(organiser, contest, "rank", "played")[1] == order
    play_first_match(organiser, start(organiser, contest), finish=False)
    assert results_file(organiser, contest, "rank", "played", "result") == (
        f"contest-{contest}-final-unfinished.csv",
        [(*row, "unfinished: 1 of 6 matches played") for row in order],
    )


def test_the_zip_holds_the_version_that_played(organiser):
    contest, (ada, grace, out) = frozen_contest(organiser, "Ada", "Grace", "Out")
    contests.change(organiser, contest, inputs.ContestChange(frozen=False))
    later = {who: entries.submit(organiser, who, "later.sh", b"") for who in (ada, grace, out)}
    contests.change(organiser, contest, inputs.ContestChange(frozen=True))
    disqualify(organiser, out)
    final = contests.start_final(organiser, contest, inputs.NewFinal(wait_for_checks=False))
    with organiser.database.writing() as connection:
        for who, upload in later.items():
            uploads.finish(connection, upload.id, passed=who == grace, digest="new", steps="[]")
    play_first_match(organiser, final.tournament, finish=True)
    disqualify(organiser, ada)
    write_entries(organiser, contest, archive := io.BytesIO())
    assert zipfile.ZipFile(archive).namelist() == [
        "ada/bot.sh",
        "grace/bot.sh",
        "out/bot.sh",
        "people.csv",
    ]
    [match] = matches.newest(organiser, contest, "final")
    assert [seat.version for seat in match.seats] == [1, 1]


async def test_a_stopped_final_ends_and_the_result_before_it_stands_again(organiser, nursery):
    contest, (_, _, odd) = frozen_contest(organiser, "Ada", "Grace", "Odd")
    disqualify(organiser, odd)
    play_first_match(organiser, first := start(organiser, contest), finish=True)
    people.change(organiser, odd, inputs.EntrantChange(disqualified=False))
    start(organiser, contest)
    cluster = ChoosyCluster()
    jobs = Jobs(Store(organiser.database), Hosts(), cluster, cluster, organiser.site.options)
    nursery.start_soon(Dispatcher(jobs).run)
    await until(lambda: cluster.waiting)
    [earlier] = standings.replaced(organiser, contest)
    assert sorted(earlier.names) == ["Ada", "Grace"]
    with pytest.raises(Refusal, match="Nothing was stopped"):
        contests.stop_final(organiser, contest, first)

    contests.stop_final(organiser, contest)
    await until(lambda: not cluster.waiting)
    now = contests.get(organiser, contest)
    assert (now.state, now.tournament, standings.replaced(organiser, contest)) == (
        "finished",
        first,
        [],
    )


async def test_the_ladder_reads_its_field_again_only_after_anothers_write(
    organiser, nursery, monkeypatch
):
    _, (_, _, out) = frozen_contest(organiser, "Ada", "Grace", "Out")
    reads, tables, active = [], [], uploads.active

    def read_field(connection, contest):
        reads.append(len(tables))
        return active(connection, contest)

    class Runner:
        capacity = 1

        async def play(self, spec):
            tables.append({bot.name for bot in spec.bots})
            if len(tables) == 5:
                disqualify(organiser, out)
            return finished_match(1)[2]

    monkeypatch.setattr(uploads, "active", read_field)
    jobs = Jobs(
        Store(organiser.database), Hosts(), runner := Runner(), runner, organiser.site.options
    )
    nursery.start_soon(Dispatcher(jobs).run)
    await until(lambda: len(tables) >= 15)
    assert set(reads) == {0, 5}
    assert set().union(*tables[5:]) == {"Ada", "Grace"}
