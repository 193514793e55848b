import hashlib
from contextlib import ExitStack, contextmanager
from datetime import UTC, datetime

import msgspec
import pytest
import sqlalchemy as sa

from botbout.errors import InputError
from botbout.store import (
    DATABASE_FILE,
    Store,
    contest_tournaments,
    contests,
    drafts,
    entrants,
    open_database,
    people,
    tokens,
)
from botbout.store.postgres import PostgresDatabase
from botbout.store.schema import migrate
from botbout.store.sqlite import SqliteDatabase
from botbout.store.tables import REVISION, metadata, tournaments
from tests.store.examples import PLAN, finished_match
from tests.sweeps import postgresql_is_slow


@contextmanager
def as_it_is(folder, url):
    """The database, with nothing set up or migrated."""
    database = PostgresDatabase(url) if url else SqliteDatabase(folder / DATABASE_FILE)
    try:
        yield database
    finally:
        database.engine.dispose()


def schema_of(database):
    with database.reading() as connection:
        look = sa.inspect(connection)
        assert look.has_table("alembic_version")
        return {
            table: (
                [each | {"type": repr(each["type"])} for each in look.get_columns(table)],
                look.get_pk_constraint(table),
                sorted(look.get_foreign_keys(table), key=str),
                look.get_indexes(table),
                look.get_unique_constraints(table),
                look.get_check_constraints(table),
            )
            for table in look.get_table_names()
            if table != "alembic_version"
        }


def run_sql(database, statement):
    with database.reading() as connection:
        result = connection.exec_driver_sql(statement)
        return result.all() if result.returns_rows else None


def test_the_migrations_give_exactly_the_schema_of_a_new_database(
    database, database_url, request, tmp_path_factory
):
    other = database_url and request.getfixturevalue("postgres_server").new_database()
    with as_it_is(tmp_path_factory.mktemp("migrated"), other) as migrated:
        with migrated.writing() as connection:
            migrate(connection, "head")
        assert run_sql(migrated, "SELECT * FROM alembic_version") == [(REVISION,)]
        assert schema_of(migrated) == schema_of(database)
        assert schema_of(database).keys() == metadata.tables.keys()


def test_an_older_schema_is_migrated_with_its_data_whole(tmp_path, database_url):
    with as_it_is(tmp_path, database_url) as old, ExitStack() as held:
        with old.writing() as connection:
            migrate(connection, "0001")
        store = Store(old)
        store.add_bundle("a", b"files")
        tournament = store.add_tournament(PLAN, held)
        store.add_matches(tournament.id, [finished_match(1)])
        match = store.match(tournament.id, 1)
    with open_database(tmp_path, database_url, create=False) as database:
        store = Store(database)
        assert schema_of(database).keys() == metadata.tables.keys()
        assert (store.bundle("a"), store.tournament()) == (b"files", tournament)
        assert store.match(tournament.id, 1) == match


@postgresql_is_slow
def test_an_older_sites_names_stay_taken_and_no_longer_take_others(tmp_path, database_url):
    with as_it_is(tmp_path, database_url) as old, old.writing() as connection:
        migrate(connection, "0003")
        for statement in (
            "contests VALUES (1, 'Cup', '', '', '', '', 1, NULL, FALSE, NULL, '[]', '', 0)",
            "entrants VALUES (1, 1, 'Li Na', 'lina', 'li@example.org', FALSE, FALSE)",
        ):
            connection.exec_driver_sql(f"INSERT INTO {statement}")
    with open_database(tmp_path, database_url, create=False) as new, new.reading() as connection:
        assert entrants.named(connection, 1, "LI  NA") == (1, 1, "Li Na", False, False)
        assert entrants.named(connection, 1, "Lina") is None


@pytest.mark.parametrize("session", [False, True])
@postgresql_is_slow
def test_an_older_sites_tokens_stand_for_the_same_people(tmp_path, database_url, session):
    held = {"host": ("organiser", 0), "li": ("entrant", 2), "bo": ("entrant", 3)}
    with as_it_is(tmp_path, database_url) as old, old.writing() as connection:
        migrate(connection, "0003")
        for statement in (
            "contests VALUES (1, 'Cup', '', '', '', '', 1, NULL, FALSE, NULL, '[]', '', 0)",
            "entrants VALUES (1, 1, 'House', 'house', '', TRUE, FALSE)",
            "entrants VALUES (2, 1, 'Li', 'li', 'li@example.org', FALSE, FALSE)",
            "entrants VALUES (3, 1, 'Bo', 'bo', '', FALSE, FALSE)",
            *(
                f"tokens VALUES ('{hashlib.sha256(token.encode()).hexdigest()}', '{role}', "
                f"{subject}, {session}, CURRENT_TIMESTAMP)"
                for token, (role, subject) in (held | {"join": ("joiner", 1)}).items()
            ),
        ):
            connection.exec_driver_sql(f"INSERT INTO {statement}")
    with open_database(tmp_path, database_url, create=False) as new, new.reading() as connection:
        holders = [tokens.holder_of(connection, token, session=session) for token in held]
        assert [people.find(connection, each.subject)[1:4] for each in holders] == [
            (None, "Organiser", ""),
            (2, "Li", "li@example.org"),
            (3, "Bo", ""),
        ]
        assert [each.entrant for each in holders] == [None, 2, 3]
        assert tokens.holder_of(connection, "join", session=session) == ("joiner", 1, None)


@postgresql_is_slow
def test_an_older_sites_finals_become_its_tournaments(tmp_path, database_url):
    """One was replaced, one has a damaged plan, and the one that stands is partly revealed."""
    plan, terms = (msgspec.json.encode(each).decode() for each in (PLAN, PLAN.terms))
    with as_it_is(tmp_path, database_url) as old, old.writing() as connection:
        migrate(connection, "0005")
        for number, text in enumerate((plan, "{", plan), start=1):
            row = {"created_at": datetime(2030, 1, number, tzinfo=UTC), "finished": True}
            connection.execute(tournaments.insert().values(id=number, plan=text, **row))
        insert = """INSERT INTO contests VALUES (1, 'Cup', '', :terms, '{}', 'swiss', 7, NULL, TRUE,
            3, '[2, 1]', '', 0, FALSE, FALSE, '[[1, [1, 2]], [2, [1, 3], ["places", 1, 0]]]',
            '["rounds", 1, 2]', 'null', '')"""
        connection.execute(sa.text(insert), {"terms": terms})
    with open_database(tmp_path, database_url, create=False) as new, new.reading() as connection:
        contest, found = contests.find(connection, 1), contest_tournaments.finals(connection, 1)
    assert [(each.stored_id, each.state, each.field, each.held) for each in found] == [
        (1, "finished", [1, 2], None),
        (2, "held", [1, 3], ("places", 1, 0)),
        (3, "held", [2, 1], ("rounds", 1, 2)),
    ]
    assert (contest.state, contest.final, contest.final.was_seen) == ("final", found[2], True)
    assert [each.format for each in found] == [PLAN.format, "swiss", PLAN.format]
    assert (found[0].rules, found[0].starts_at.day) == (PLAN.terms.rules, 1)


@pytest.mark.parametrize("schema", ["0005", "0013"])
@postgresql_is_slow
def test_an_older_sites_draft_becomes_its_own_first_revision(tmp_path, database_url, schema):
    saved_at, data = datetime(2030, 1, 2, 3, 4, tzinfo=UTC), "é\r\n".encode("utf-16")
    with as_it_is(tmp_path, database_url) as old, old.writing() as connection:
        migrate(connection, "0003")
        for statement in (
            "contests VALUES (1, 'Cup', '', '', '', '', 1, NULL, FALSE, NULL, '[]', '', 0)",
            "entrants VALUES (1, 1, 'Li', 'li', '', FALSE, FALSE)",
        ):
            connection.exec_driver_sql(f"INSERT INTO {statement}")
        migrate(connection, schema)
        table = sa.Table("drafts", sa.MetaData(), autoload_with=connection)
        row = {"entrant_id": 1, "revision": 7, "filename": "a.py", "size": 8, "data": data}
        if schema == "0013":
            row["author_id"] = connection.scalar(sa.text("SELECT id FROM people WHERE name = 'Li'"))
        connection.execute(table.insert().values(saved_at=saved_at), [row, row])
        connection.execute(table.delete().filter_by(id=2))
    with open_database(tmp_path, database_url, create=False) as new, new.writing() as connection:
        [found] = drafts.of_entrant(connection, 1)
        assert (found.place, found.filename, found.saved_at) == ((1, 7), "a.py", saved_at)
        assert (found.author, found.conflict) == ("Li" if schema == "0013" else None, False)
        assert (found.size, drafts.data(connection, found.place)) == (8, data)
        assert drafts.begin(connection, 1) == 3


def test_a_newer_schema_is_refused_and_untouched(database, tmp_path, database_url):
    run_sql(database, "UPDATE alembic_version SET version_num = '9999'")
    run_sql(database, "DROP TABLE cluster_workers")
    before = schema_of(database)
    refusal = pytest.raises(InputError, match=r"newer botbout .* Upgrade botbout\.")
    with refusal, open_database(tmp_path, database_url, create=True):
        pass
    assert schema_of(database) == before
    assert run_sql(database, "SELECT * FROM alembic_version") == [("9999",)]


def test_another_programs_tables_are_refused_and_untouched(tmp_path, database_url):
    with as_it_is(tmp_path, database_url) as foreign:
        run_sql(foreign, "CREATE TABLE matches (brand text)")
        refusal = pytest.raises(InputError, match="another program's tables")
        with refusal, open_database(tmp_path, database_url, create=True):
            pass
        assert sa.inspect(foreign.engine).get_table_names() == ["matches"]
