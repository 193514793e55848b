"""A PostgreSQL lock ends with its session. Whoever has lost one to another must stop."""

import time
from contextlib import ExitStack

import psycopg
import pytest
from msgspec.structs import replace
from psycopg.sql import SQL, Identifier

from botbout.errors import HostError
from botbout.store import Store
from botbout.store.opening import open_postgres
from botbout.tournament.playing import play_tournament
from tests.helpers import wait_until
from tests.store.examples import PLAN, finished_match
from tests.web.sites import running_site

pytestmark = pytest.mark.with_tables


LOCKS = (
    "FROM pg_locks JOIN pg_stat_activity USING (pid) "
    "WHERE locktype = 'advisory' AND datname = current_database()"
)
KEY = "classid::int8 << 32 | objid::int8"


def first_row(url, query):
    with psycopg.connect(url, autocommit=True) as connection:
        return connection.execute(query).fetchone()


def drop_locks(url, which="state = 'idle'"):
    first_row(url, f"SELECT pg_terminate_backend(pid, 9000) {LOCKS} AND {which}")


def test_an_idle_session_timeout_does_not_end_a_lock(postgres_url):
    with psycopg.connect(postgres_url, autocommit=True) as connection:
        name = Identifier(connection.info.dbname)
        connection.execute(SQL("ALTER DATABASE {} SET idle_session_timeout = 2000").format(name))
    with open_postgres(postgres_url) as database, ExitStack() as held:
        assert database.try_lock(7, held)
        time.sleep(3)
        with open_postgres(postgres_url) as rival, ExitStack() as rivals:
            assert not rival.try_lock(7, rivals)


def test_whoever_has_lost_its_lock_stores_nothing_more(postgres_url):
    with (
        open_postgres(postgres_url) as database,
        open_postgres(postgres_url) as rival,
        ExitStack() as held,
    ):
        number = Store(database).add_tournament(PLAN, held).id
        drop_locks(postgres_url)
        assert rival.try_lock(number, held)
        with pytest.raises(HostError, match="another botbout has taken over"):
            Store(database).add_matches(number, [finished_match(1)])
        assert Store(rival).count_matches(number) == 0


async def test_whoever_finds_anothers_results_after_a_lost_lock_stops(postgres_url):
    class Overtaken:
        capacity = 1

        async def play(self, spec):
            drop_locks(postgres_url)
            Store(rival).add_matches(tournament.id, [finished_match(20)])
            return finished_match(1)[2]

    with (
        open_postgres(postgres_url) as database,
        open_postgres(postgres_url) as rival,
        ExitStack() as held,
    ):
        tournament = Store(database).add_tournament(replace(PLAN, repeats=20), held)
        with pytest.RaisesGroup(pytest.RaisesExc(HostError, match="has taken over")):
            await play_tournament(Store(database), tournament, Overtaken(), lambda *counts: None)
        assert Store(rival).count_matches(tournament.id) < 20


def test_an_idle_engine_that_has_lost_its_lock_stops(postgres_url, tmp_path):
    with running_site(tmp_path, "--jobs=1", "--database", postgres_url, whole=True) as site:
        engines_lock = f"SELECT {KEY} {LOCKS} AND state = 'idle'"
        (key,), engine = wait_until(lambda: first_row(postgres_url, engines_lock)), site.engine
        with psycopg.connect(postgres_url, autocommit=True) as rival:
            # Sent without waiting, so that it is next in line when the engine's session ends.
            rival.pgconn.send_query(f"SELECT pg_advisory_lock({key})".encode())
            wait_until(lambda: first_row(postgres_url, f"SELECT {KEY} {LOCKS} AND NOT granted"))
            drop_locks(postgres_url, f"granted AND {KEY} = {key}")
            wait_until(lambda: site.engine != engine)
            wait_until(lambda: "another botbout has taken over" in site.log.read_text())
            rival.close()
