"""Opens a database, and hides how SQLite and PostgreSQL differ."""

import fcntl
import os
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

import sqlalchemy as sa
from sqlalchemy.dialects import sqlite

from botbout.errors import HostError, InputError
from botbout.store import schema
from botbout.store.tables import REVISION

DATABASE_FILE = "botbout.db"
_BUSY_SECONDS = 60


class Database:
    """Its calls block, and may be made from any thread. A failure raises HostError."""

    def __init__(self, path: Path) -> None:
        self.name = str(path)
        self._path = path
        self.engine = sa.create_engine(
            sa.URL.create("sqlite", database=str(path)),
            connect_args={"timeout": _BUSY_SECONDS},
            hide_parameters=True,
        )
        sa.event.listen(self.engine, "connect", _configure_sqlite)

    @contextmanager
    def reading(self) -> Iterator[sa.Connection]:
        try:
            with self.engine.connect() as connection:
                yield connection
        except sa.exc.DBAPIError as error:
            if isinstance(error, sa.exc.IntegrityError):
                raise
            raise HostError(f"The database {self.name} failed: {error.orig}.") from error

    @contextmanager
    def writing(self) -> Iterator[sa.Connection]:
        """One transaction."""
        with self.reading() as connection:
            # A transaction that reads first and takes the write lock later can't wait for it.
            connection.exec_driver_sql("BEGIN IMMEDIATE")
            yield connection
            connection.commit()

    def insert_once(self, table: sa.Table) -> sa.Insert:
        """An insert that passes over rows whose key is there already."""
        return sqlite.insert(table).on_conflict_do_nothing()

    def try_lock(self, key: int, stack: ExitStack) -> bool:
        """Takes a lock that lasts until `stack` closes or this process dies."""
        path = self._path.with_name(f".{self._path.name}-lock-{key}")
        descriptor = os.open(path, os.O_CREAT | os.O_RDWR, 0o600)
        stack.callback(os.close, descriptor)
        try:
            fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            return False
        stack.callback(path.unlink, missing_ok=True)
        return True

    def set_up(self) -> None:
        with self.reading() as connection:
            if schema.stored_revision(connection, self.name) == REVISION:
                return
        with ExitStack() as stack:
            # SQLite does not wait its turn to change the journal mode, so we take turns first.
            folder = os.open(self._path.parent, os.O_RDONLY)
            stack.callback(os.close, folder)
            fcntl.flock(folder, fcntl.LOCK_EX)
            with self.reading() as connection:
                # Several matches fit in a large page; in a small one, half of it would lie empty.
                connection.exec_driver_sql("PRAGMA page_size = 16384")
                connection.exec_driver_sql("PRAGMA journal_mode = WAL")
            with self.writing() as connection:
                schema.bring_up_to_date(connection, self.name)


@contextmanager
def open_database(folder: Path, url: str | None = None, *, create: bool) -> Iterator[Database]:
    """The database at `url`, or else the SQLite file in `folder`, with its schema up to date."""
    if url is not None:
        raise InputError("--database is not supported.")
    path = folder / DATABASE_FILE
    if create:
        make_writable_folder(folder)
    elif not os.path.isfile(path):
        raise InputError(f"There are no results in {str(folder)!r}. Check --out.")
    database = Database(path)
    try:
        try:
            database.set_up()
        except HostError as error:
            raise InputError(f"{error} Choose another --out.") from error
        yield database
    finally:
        database.engine.dispose()


def make_writable_folder(folder: Path) -> None:
    advice = "Choose another --out."
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        cause = "it is a file" if isinstance(error, FileExistsError) else error.strerror
        raise InputError(f"Can't write to {str(folder)!r}: {cause}. {advice}") from None
    for path in (folder, folder / DATABASE_FILE):
        if os.path.exists(path) and not os.access(path, os.W_OK):
            raise InputError(f"Can't write to {str(path)!r}: it is read-only. {advice}")


def _configure_sqlite(connection: Any, _record: object) -> None:
    connection.isolation_level = None  # `writing` begins its own transactions
    connection.execute("PRAGMA foreign_keys = ON")
    # With a write-ahead log, a commit then survives any crash of ours without a wait for the disk.
    connection.execute("PRAGMA synchronous = NORMAL")
