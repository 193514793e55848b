"""What a tournament may show of the final's secrets, and what it waits for. No engine runs."""

from datetime import UTC, datetime, timedelta

import pytest

from botbout.contest import contests, inputs, private_rules
from botbout.contest.access import Visit
from botbout.contest.engine import beginning
from botbout.contest.entries import entries
from botbout.contest.people import people
from botbout.contest.refusals import Conflict
from botbout.contest.results import reveals, room
from botbout.contest.tournaments import tournaments
from botbout.contest.tournaments.models import NewTournament
from botbout.errors import InputError
from botbout.store import Store, contest_tournaments
from botbout.tournament.progress import schedule_for
from tests.games.fog import GAME
from tests.store.examples import finished_match
from tests.web.test_editions import move_on, new_contest, offering, passes  # noqa: F401

SECRET = {"map": "private/final.txt"}
LATER = datetime(2999, 1, 1, tzinfo=UTC)


@pytest.fixture
def restart(offering):  # noqa: F811
    return offering


def create(visit, contest, **fields):
    return tournaments.create(visit, contest, NewTournament(name="Week 1", **fields))


def play(visit, tournament):
    store = Store(visit.database)
    pairings = schedule_for(store.tournament(tournament.stored_as).plan).next_stage()
    results = [(n, each, finished_match(n)[2]) for n, each in enumerate(pairings, start=1)]
    store.add_matches(tournament.stored_as, results)
    store.finish(tournament.stored_as)


def rules_in_play(visit, tournament):
    return Store(visit.database).tournament(tournament.stored_as).plan.terms.rules


def look_again(visit, tournament, **columns):
    """As the engine does."""
    with visit.database.writing() as connection:
        if columns:
            contest_tournaments.change(connection, tournament.id, **columns)
        beginning.begin_if_ready(connection, tournament.id)
    return tournaments.get(visit, tournament.contest, tournament.id)


def test_a_tournament_plays_the_ladders_rules_and_not_the_finals(restart):
    contest = new_contest(visit := restart(), "A", "B", rounds=7, **SECRET)
    play(visit, made := create(visit, contest))
    assert rules_in_play(visit, made) == {"rounds": 7, "map": "maps/ladder.txt"}
    assert private_rules.known(visit, contest) == []


def test_only_organisers_see_a_tournaments_private_rules(restart):
    contest = new_contest(visit := restart(), "A", "B")
    play(visit, create(visit, contest, rules=SECRET | {"rounds": 9}))
    [own], [public] = (tournaments.every(who, contest) for who in (visit, Visit(visit.site, None)))
    assert (own.rules, public.rules) == (SECRET | {"rounds": 9}, {"rounds": 9})


def test_the_finals_secret_is_played_only_on_request_and_then_counts_as_shown(restart):
    contest = new_contest(visit := restart(), "A", "B", **SECRET)
    with pytest.raises(Conflict, match="would show the final's value of the private rule map"):
        create(visit, contest, rules=SECRET)
    play(visit, create(visit, contest, rules=SECRET, known_rules=True))
    contests.change(visit, contest, inputs.ContestChange(frozen=True))
    with pytest.raises(Conflict, match="the value that the tournament “Week 1” has shown"):
        contests.start_final(visit, contest, inputs.NewFinal())


def test_a_value_that_a_tournament_showed_is_no_secret_in_a_later_edition_or_contest(restart):
    contest = new_contest(visit := restart(), "A", "B")
    play(visit, create(visit, contest, rules=SECRET))
    assert private_rules.known(visit, contest) == []
    move_on(visit, contest, rules=SECRET)
    for each in (contest, new_contest(visit, **SECRET)):
        assert "“Week 1”" in private_rules.known(visit, each)[0]


@pytest.mark.parametrize("on_the_projector", [False, True])
def test_a_held_replay_that_was_once_shown_stays_shown(restart, on_the_projector):
    contest = new_contest(visit := restart(), *"ABCD", **SECRET)
    play(visit, made := create(visit, contest, rules=SECRET, known_rules=True, reveal="rounds"))
    assert private_rules.known(visit, contest) == []
    if on_the_projector:
        for match in ({"stage": "tournament", "id": 1}, None):
            room.change(visit, contest, inputs.ProjectorChange(tournament=made.id, match=match))
    else:
        for shown in (1, 0):
            reveals.reveal(visit, contest, inputs.NewReveal(shown=shown), made.id)
    assert len(private_rules.known(visit, contest)) == 1


def test_a_scheduled_tournament_moves_on_with_the_edition_or_stops_it(restart):
    contest = new_contest(visit := restart(), "A", "B")
    made = create(visit, contest, rules=SECRET, starts_at=LATER)
    with pytest.raises(InputError, match=r"“Week 1”\. Its replays would show the final's value"):
        move_on(visit, contest, rules=SECRET)
    renamed = GAME.replace("map: str", "plan: str").replace("rules.map", "rules.plan")
    with pytest.raises(InputError, match="fog has no rule 'map'"):
        move_on(restart(source=renamed.replace('("map",)', '("plan",)')), contest)

    move_on(visit := restart(), contest, rules={"rounds": 4})
    made = look_again(visit, made, starts_at=datetime.now(UTC) - timedelta(days=1))
    assert (made.edition, made.waiting) == (2, "It waits for 2 bots to be checked.")
    for upload in entries.latest(visit, contest).values():
        passes(visit, upload.id, edition=2)
    assert rules_in_play(visit, look_again(visit, made)) == SECRET | {"rounds": 4}


def test_it_waits_for_uploads_from_before_its_time_but_not_for_ever(restart):
    contest = new_contest(visit := restart(), "A", "B")
    ada, grace = (each.id for each in people.of_contest(visit, contest))
    early = entries.submit(visit, ada, "bot.sh", b"")
    made = create(visit, contest)
    entries.submit(visit, grace, "bot.sh", b"")
    assert look_again(visit, made).waiting == "It waits for 1 bot to be checked."
    passes(visit, early.id)
    assert look_again(visit, made).state == "running"

    stuck = create(visit, contest)
    assert stuck.state == "scheduled"
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(beginning, "CHECK_PATIENCE", timedelta(0))
        assert look_again(visit, stuck).state == "running"


def test_it_begins_neither_before_its_time_nor_after_the_final(restart):
    contest = new_contest(visit := restart(), "A", "B")
    with pytest.raises(InputError, match="That time has passed"):
        create(visit, contest, starts_at=datetime.now(UTC) - timedelta(hours=1))
    assert look_again(visit, made := create(visit, contest, starts_at=LATER)).state == "scheduled"
    contests.change(visit, contest, inputs.ContestChange(frozen=True))
    contests.start_final(visit, contest, inputs.NewFinal())
    assert "The final has begun" in look_again(visit, made, starts_at=datetime.now(UTC)).waiting
    contests.stop_final(visit, contest)
    assert look_again(visit, made).state == "running"
