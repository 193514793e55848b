"""Opens the database that the user named."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.util import find_spec
from pathlib import Path

from botbout.errors import HostError, InputError
from botbout.store.database import DATABASE_FILE, Database, make_writable_folder
from botbout.store.sqlite import SqliteDatabase


@contextmanager
def open_database(folder: Path, url: str | None = None, *, create: bool) -> Iterator[Database]:
    """The database at `url`, or else the SQLite file in `folder`, with its schema up to date.

    With `create`, the folder is made if need be, and must be writable.
    """
    if url is None:
        with _open_sqlite(folder, create) as database:
            yield database
    else:
        with open_postgres(url) as database:
            if create:
                make_writable_folder(folder)
            yield database


@contextmanager
def open_postgres(url: str) -> Iterator[Database]:
    if not url.startswith(("postgresql://", "postgres://")):
        raise InputError(
            "The database's URL must begin with postgresql://. For SQLite, give --out alone."
        )
    if not (find_spec("psycopg") and find_spec("procrastinate")):
        raise InputError(
            "PostgreSQL needs the cluster extra. In a clone: pip install '.[cluster]'."
        )
    from botbout.store.postgres import PostgresDatabase

    database = PostgresDatabase(url)
    try:
        try:
            database.set_up()
        except HostError as error:
            raise InputError(str(error)) from None
        yield database
    finally:
        database.engine.dispose()


@contextmanager
def _open_sqlite(folder: Path, create: bool) -> Iterator[Database]:
    path = folder / DATABASE_FILE
    if create:
        make_writable_folder(folder)
    elif not os.path.isfile(path):
        raise InputError(f"There are no results in {str(folder)!r}. Check --out.")
    database = SqliteDatabase(path)
    try:
        try:
            database.set_up()
        except HostError as error:
            raise InputError(f"{error} Choose another --out.") from error
        yield database
    finally:
        database.engine.dispose()
