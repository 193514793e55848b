"""The schema as it stands. Each change also needs a migration, and REVISION moved on to it."""

from sqlalchemy import (
    Boolean,
    Column,
    DateTime,
    ForeignKey,
    Integer,
    LargeBinary,
    MetaData,
    String,
    Table,
    Text,
)

REVISION = "0014"

metadata = MetaData()

bundles = Table(
    "bundles",
    metadata,
    Column("digest", String(64), primary_key=True),
    Column("data", LargeBinary, nullable=False),
)

tournaments = Table(
    "tournaments",
    metadata,
    Column("id", Integer, primary_key=True),
    Column("created_at", DateTime(timezone=True), nullable=False),
    # A Plan, as JSON. An erased final's is empty: the row stays, as a job may still hold its id.
    Column("plan", Text, nullable=False),
    Column("finished", Boolean, nullable=False),
)

matches = Table(
    "matches",
    metadata,
    Column("tournament_id", ForeignKey("tournaments.id"), primary_key=True),
    Column("number", Integer, primary_key=True),
    Column("report", Text, nullable=False),  # a StoredMatch or a Reference, as JSON
    Column("detail", LargeBinary, nullable=False),  # the replay and the logs, as deflated JSON
)
