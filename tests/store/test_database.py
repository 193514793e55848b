from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

import pytest
import sqlalchemy as sa

from botbout.errors import HostError, InputError
from botbout.store import DATABASE_FILE, open_database
from botbout.store.tables import bundles


def stored_bundles(database):
    with database.reading() as connection:
        return dict(connection.execute(bundles.select()).all())


@pytest.mark.with_tables
def test_a_transaction_that_fails_writes_nothing(database):
    with pytest.raises(ZeroDivisionError), database.writing() as connection:
        connection.execute(bundles.insert(), {"digest": "a", "data": b"1"})
        raise ZeroDivisionError
    assert stored_bundles(database) == {}


@pytest.mark.with_tables
def test_insert_once_keeps_the_first_row(database):
    for data in (b"first", b"second"):
        with database.writing() as connection:
            connection.execute(database.insert_once(bundles), {"digest": "a", "data": data})
    assert stored_bundles(database) == {"a": b"first"}


@pytest.mark.with_tables
def test_what_a_writer_reads_stays_true_until_it_commits(database):
    def add_the_next(_):
        with database.writing() as connection:
            count = connection.scalar(sa.select(sa.func.count()).select_from(bundles))
            connection.execute(bundles.insert(), {"digest": str(count), "data": b""})

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(add_the_next, range(40)))
    assert set(stored_bundles(database)) == set(map(str, range(40)))


@pytest.mark.parametrize("key", [1, -1])
@pytest.mark.with_tables
def test_a_lock_has_one_holder_at_a_time(database, tmp_path, database_url, key):
    with open_database(tmp_path, database_url, create=False) as rival, ExitStack() as rivals:
        with ExitStack() as held:
            assert database.try_lock(key, held)
            assert not database.try_lock(key, held)
            assert not rival.try_lock(key, rivals)
            assert rival.try_lock(-key, rivals)
        assert rival.try_lock(key, rivals)


def test_several_programs_may_open_an_empty_database_at_once(tmp_path, database_url):
    def open_and_read(_):
        with open_database(tmp_path, database_url, create=True) as database:
            return stored_bundles(database)

    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(open_and_read, range(4))) == [{}] * 4


def test_a_file_that_is_no_database_is_refused_and_untouched(tmp_path):
    path = tmp_path / DATABASE_FILE
    path.write_text("Dear diary,\n" * 100)
    refusal = pytest.raises(InputError, match=r"not a database\. Choose another --out")
    with refusal, open_database(tmp_path, create=True):
        pass
    assert path.read_text() == "Dear diary,\n" * 100
    assert list(tmp_path.iterdir()) == [path]


@pytest.mark.with_tables
def test_running_out_of_connections_is_the_hosts_failure(database, monkeypatch):
    monkeypatch.setattr(database.engine.pool, "_timeout", 0)
    with ExitStack() as held, pytest.raises(HostError, match="too busy"):
        for _ in range(50):
            held.enter_context(database.reading())
