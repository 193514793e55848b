import socket
import sys
import threading
import traceback
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

import pytest
import sqlalchemy as sa

from botbout.errors import InputError
from botbout.store import Store, open_database
from botbout.store.database import DatabaseUnavailable
from botbout.store.opening import open_postgres
from tests.helpers import botbout, shell_bot
from tests.store.examples import PLAN, finished_match


def refusal_of(url, tmp_path):
    with pytest.raises(InputError) as raised, open_database(tmp_path / "out", url, create=True):
        pass
    assert not (tmp_path / "out").exists()
    assert "\n" not in str(raised.value)
    shown = "".join(traceback.format_exception(raised.value.with_traceback(None)))
    assert "hunter" not in shown and "127.0.0.1" not in shown
    return str(raised.value)


@pytest.mark.parametrize(
    ("url", "words"),
    [
        ("postgresql://organiser:hunter2@{server}/postgres", "refused the user or the password"),
        ("postgresql://organiser@{server}/postgres", "needs a password"),
        ("postgresql://organiser:{password}@{server}/nowhere", "does not exist"),
        ("postgresql://organiser:hunter2@{closed}/postgres", "does not answer"),
        ("postgresql://organiser:hunter%zz@{server}/postgres", "can't be read"),
        ("postgresql://organiser:x@hunter2@{server}/postgres", "can't be read"),
        ("postgresql://organiser:hunter/2@{server}/postgres", "can't be read"),
        ("mysql://organiser:hunter2@{server}/postgres", "must begin with postgresql://"),
    ],
)
def test_a_wrong_url_gets_one_line_without_address_or_password(
    postgres_server, tmp_path, url, words
):
    with socket.socket() as not_listening:
        not_listening.bind(("127.0.0.1", 0))
        url = url.format(
            server=f"127.0.0.1:{postgres_server.port}",
            closed=f"127.0.0.1:{not_listening.getsockname()[1]}",
            password=postgres_server.password,
        )
        assert words in refusal_of(url, tmp_path)


def test_a_missing_extra_is_named(postgres_url, tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "procrastinate", None)
    assert "pip install '.[cluster]'" in refusal_of(postgres_url, tmp_path)


@pytest.mark.with_tables
def test_a_write_waits_for_a_restart_and_the_locks_are_taken_again(postgres_server, postgres_url):
    with open_postgres(postgres_url) as database, ExitStack() as held:
        store, failed = Store(database), threading.Event()
        number = store.add_tournament(PLAN, held).id
        postgres_server.stop()
        with ThreadPoolExecutor(1) as pool:
            try:
                with pytest.raises(DatabaseUnavailable), database.reading():
                    pass
                sa.event.listen(database.engine, "handle_error", lambda _: failed.set())
                write = pool.submit(store.add_matches, number, [finished_match(1)])
                assert failed.wait(60)
            finally:
                postgres_server.start()
            write.result()
        assert store.count_matches(number) == 1
        assert not database.try_lock(number, held)


@pytest.mark.with_tables
def test_a_tournament_whose_commit_went_unheard_is_not_added_twice(postgres_url, monkeypatch):
    commit = sa.Connection.commit

    def commit_unheard(connection):
        commit(connection)
        monkeypatch.undo()
        raise DatabaseUnavailable

    with open_postgres(postgres_url) as database, ExitStack() as held:
        monkeypatch.setattr(sa.Connection, "commit", commit_unheard)
        tournament = Store(database).add_tournament(PLAN, held)
        assert Store(database).tournament_ids() == [tournament.id]


def test_a_run_on_one_machine_stores_in_postgresql_and_sets_up_the_queue(postgres_url, tmp_path):
    bots = [shell_bot(tmp_path / f"{move}.sh", move) for move in "RP"]
    botbout("run", *bots, "--rule=target=3", "--database", postgres_url, cwd=tmp_path)
    botbout("report", "--database", postgres_url, "--out", tmp_path / "again")
    standings = (tmp_path / "results/standings.csv").read_text()
    assert (tmp_path / "again/standings.csv").read_text() == standings
    assert not list(tmp_path.rglob("*.db"))
    with open_postgres(postgres_url) as database:
        assert sa.inspect(database.engine).has_table("procrastinate_jobs")


@pytest.mark.with_tables
def test_the_server_is_told_to_give_up_on_a_silent_machine(postgres_url):
    wanted = {
        "tcp_keepalives_idle": "10",
        "tcp_keepalives_interval": "5",
        "tcp_keepalives_count": "4",
        "tcp_user_timeout": "30000",
        "idle_in_transaction_session_timeout": "60000",
    }
    with open_postgres(postgres_url) as database, database.reading() as connection:
        found = dict(connection.exec_driver_sql("SELECT name, setting FROM pg_settings").all())
    assert {name: found[name] for name in wanted} == wanted


@pytest.mark.with_tables
def test_a_frozen_writer_loses_its_turn_and_may_try_again(postgres_url):
    with (
        open_postgres(postgres_url) as database,
        pytest.raises(DatabaseUnavailable),
        database.writing() as frozen,
    ):
        frozen.exec_driver_sql("SET idle_in_transaction_session_timeout = 1")
        Store(database).add_bundle("a", b"")  # it waits for its turn
        frozen.exec_driver_sql("SELECT 1")
