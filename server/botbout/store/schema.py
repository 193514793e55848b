"""Creates the schema, or brings it up to date."""

from pathlib import Path

import sqlalchemy as sa

from botbout.errors import InputError
from botbout.store import cluster_tables, site_tables  # noqa: F401 (they add to `metadata`)
from botbout.store.tables import REVISION, metadata

_MIGRATIONS = Path(__file__).parent / "migrations"

_version = sa.Table(
    "alembic_version", sa.MetaData(), sa.Column("version_num", sa.String(32), primary_key=True)
)


def stored_revision(connection: sa.Connection, name: str) -> str | None:
    """None for an empty database. Refuses one that this version must not touch."""
    present = set(sa.inspect(connection).get_table_names())
    if _version.name not in present:
        if present & set(metadata.tables):
            raise InputError(f"{name} holds another program's tables. Use an empty database.")
        return None
    revision: str | None = connection.scalar(sa.select(_version))
    if revision != REVISION and revision not in _known_revisions():
        raise InputError(
            f"{name} was written by a newer botbout (schema {revision}; this one knows up to "
            f"{REVISION}). Upgrade botbout."
        )
    return revision


def bring_up_to_date(connection: sa.Connection, name: str) -> None:
    """Call it in a transaction that keeps other writers out."""
    revision = stored_revision(connection, name)
    if revision is None:
        # Alembic takes half a second to load. A test holds the migrations to this same schema.
        metadata.create_all(connection)
        _version.create(connection)
        connection.execute(_version.insert().values(version_num=REVISION))
    elif revision != REVISION:
        migrate(connection)


def migrate(connection: sa.Connection, revision: str = REVISION) -> None:
    from alembic import command
    from alembic.config import Config

    config = Config(attributes={"connection": connection})
    config.set_main_option("script_location", str(_MIGRATIONS).replace("%", "%%"))
    command.upgrade(config, revision)


def _known_revisions() -> set[str]:
    return {path.name.partition("_")[0] for path in (_MIGRATIONS / "versions").glob("*.py")}
