"""Copies a whole store into PostgreSQL."""

from datetime import UTC, datetime

import sqlalchemy as sa

from botbout.errors import InputError
from botbout.store.cluster_tables import coordinators, deliveries, workers
from botbout.store.database import Database
from botbout.store.tables import metadata

_MOST_ROWS, _MOST_BYTES = 1000, 16_000_000  # in one insert


def copy_store(source: Database, target: Database) -> dict[str, int]:
    """Copies all or nothing, and gives each table's number of rows."""
    # The source's writers wait too, so that the copy is of one moment.
    with source.writing() as reader, target.writing() as writer:
        # Workers that have started early do no harm.
        for table in set(metadata.sorted_tables) - {coordinators, deliveries, workers}:
            if writer.scalar(sa.select(sa.exists().select_from(table))):
                raise InputError(f"{target.name} already holds data. Copy into an empty one.")
        return {table.name: _copy(table, reader, writer) for table in metadata.sorted_tables}


def _copy(table: sa.Table, reader: sa.Connection, writer: sa.Connection) -> int:
    rows: list[dict[str, object]] = []
    count = size = 0
    for row in reader.execute(table.select().order_by(*table.primary_key)).mappings():
        rows.append({name: _with_time_zone(value) for name, value in row.items()})
        count += 1
        size += sum(len(value) for value in row.values() if isinstance(value, str | bytes))
        if len(rows) >= _MOST_ROWS or size >= _MOST_BYTES:
            writer.execute(table.insert(), rows)
            rows, size = [], 0
    if rows:
        writer.execute(table.insert(), rows)
    if count and (column := table.autoincrement_column) is not None:
        sequence = sa.func.pg_get_serial_sequence(table.name, column.name)
        writer.execute(sa.select(sa.func.setval(sequence, sa.func.max(column))))
    return count


def _with_time_zone(value: object) -> object:
    """SQLite holds UTC without saying so, and PostgreSQL would take that for its local time."""
    return value.replace(tzinfo=UTC) if isinstance(value, datetime) and not value.tzinfo else value
