from contextlib import ExitStack

import pytest
from msgspec.structs import replace

from botbout.commands.reusing import earlier_locks
from botbout.errors import HostError, InputError
from botbout.model.packages import Lock
from botbout.model.plan import PlannedBot
from botbout.model.records import BotRef, EntryPoint
from botbout.store import Store
from tests.store.examples import PLAN, finished_match

pytestmark = pytest.mark.with_tables


@pytest.fixture
def store(database):
    return Store(database)


@pytest.fixture
def tournament(store):
    with ExitStack() as held:
        yield store.add_tournament(PLAN, held)


def test_a_tournament_comes_back_as_it_was_stored(store, tournament):
    assert store.tournament() == tournament
    store.finish(tournament.id)
    assert store.tournament_ids(finished=False) == []
    assert store.tournament(tournament.id).finished


def test_a_bots_latest_locks_are_found_without_reading_the_plans_that_have_none(store):
    first, second = ((Lock("python", version),) for version in ("3.11", "3.12"))
    with ExitStack() as held:
        for locks in (first, (), second, ()):
            bot = BotRef('"locks":', "a", entry_point=EntryPoint("a.py", "wire", locks=locks))
            store.add_tournament(replace(PLAN, bots=[PlannedBot(bot)]), held)
    assert store.ids_with_locks() == [1, 3]
    assert earlier_locks(store) == {"a": second}


def test_a_new_tournament_is_held_by_whoever_began_it(store, tournament):
    with ExitStack() as rival:
        assert not store.database.try_lock(tournament.id, rival)


def test_a_result_is_written_once(store, tournament):
    store.add_matches(tournament.id, [finished_match(1, score=10)])
    store.add_matches(tournament.id, [finished_match(1, score=99), finished_match(2, score=20)])
    assert [match.seats[0].score for match in store.matches(tournament.id)] == [10, 20]


def test_matches_come_in_schedule_order_across_pages(store, tournament):
    store.add_matches(tournament.id, map(finished_match, range(1100, 0, -1)))
    assert [match.number for match in store.matches(tournament.id)] == list(range(1, 1101))
    assert store.count_matches(tournament.id) == 1100


def test_a_match_keeps_its_replay_and_whatever_its_bots_wrote(store, tournament):
    stored = finished_match(1)
    store.add_matches(tournament.id, [stored])
    match, detail = store.match(tournament.id, 1)
    assert (detail.replay, detail.logs[0]) == (stored[2].replay, stored[2].seats[0].log)
    assert match.seats[1] == stored[2].seats[1]


def test_a_bot_is_found_by_its_hash(store):
    store.add_bundle("a", bytes(range(256)))
    assert store.bundle("a") == bytes(range(256))
    with pytest.raises(HostError, match="no bot or game with the hash b"):
        store.bundle("b")


def test_asking_for_what_is_not_there_says_what_is(store, tournament):
    with pytest.raises(InputError, match="The latest is 1"):
        store.tournament(2**70)
    with pytest.raises(InputError, match="It has 0"):
        store.match(tournament.id, 2**70)
