from contextlib import ExitStack
from datetime import UTC, datetime

import pytest
import sqlalchemy as sa

from botbout.errors import HostError, InputError
from botbout.store import Store, open_database
from botbout.store.copying import copy_store
from botbout.store.opening import open_postgres
from botbout.store.tables import bundles, metadata
from tests.helpers import botbout
from tests.store.examples import PLAN, finished_match

pytestmark = pytest.mark.with_tables

NOON = datetime(2030, 1, 1, 12, tzinfo=UTC)
VALUES = {int: 7, str: "é", bytes: b"\0\xff", bool: True, float: 0.1, datetime: NOON}


def row_for(table):
    """Every column is filled, and equal types get equal values, so each foreign key holds."""
    kinds = {column.name: getattr(column.type, "impl", column.type) for column in table.columns}
    return {name: VALUES[kind.python_type] for name, kind in kinds.items()}


def rows_of(database):
    with database.reading() as connection:
        return {
            table.name: [dict(row) for row in connection.execute(table.select()).mappings()]
            for table in metadata.sorted_tables
        }


@pytest.fixture
def source(tmp_path):
    with open_database(tmp_path, create=True) as database:
        yield database


@pytest.fixture
def target(postgres_url):
    with open_postgres(f"{postgres_url}?options=-c%20timezone%3DAsia/Tokyo") as database:
        yield database


def test_every_table_is_copied_and_new_ids_follow_the_old(source, target):
    with source.writing() as connection:
        for table in metadata.sorted_tables:
            connection.execute(table.insert(), row_for(table))
    copy_store(source, target)
    assert rows_of(target) == {name: [row_for(table)] for name, table in metadata.tables.items()}
    with target.reading() as connection:
        query = "SELECT nextval(sequencename::text) FROM pg_sequences"
        assert set(connection.scalars(sa.text(query))) == {8}


def test_the_command_copies_a_tournament(source, target, tmp_path, postgres_url):
    with ExitStack() as held:
        tournament = Store(source).add_tournament(PLAN, held)
    Store(source).add_matches(tournament.id, map(finished_match, range(1, 1201)))
    assert "1200 matches" in botbout("copy", tmp_path, "--database", postgres_url).stdout
    assert Store(target).tournament() == tournament
    assert list(Store(target).matches(1)) == list(Store(source).matches(1))


def test_a_database_with_data_is_refused_and_untouched(source, target):
    Store(source).add_bundle("new", b"")
    Store(target).add_bundle("old", b"")
    before = rows_of(target)
    with pytest.raises(InputError, match="already holds data"):
        copy_store(source, target)
    assert rows_of(target) == before


def test_a_copy_that_fails_leaves_nothing(source, target):
    with source.writing() as connection:
        connection.execute(bundles.insert(), row_for(bundles))
        tournaments = metadata.tables["tournaments"]
        connection.execute(tournaments.insert(), row_for(tournaments) | {"plan": "\0"})
    with pytest.raises(HostError, match="NUL"):
        copy_store(source, target)
    assert not any(rows_of(target).values())
