"""The editor's drafts and tries, a final that is held back, and what the projector shows."""

import sqlalchemy as sa
from alembic import op

revision = "0005"
down_revision = "0004"


def upgrade() -> None:
    for name, empty in (("held", "null"), ("projected", "null"), ("join_code", "")):
        op.add_column("contests", sa.Column(name, sa.Text, nullable=False, server_default=empty))
    op.create_table(
        "drafts",
        sa.Column("id", sa.Integer, primary_key=True),
        sa.Column("entrant_id", sa.Integer, sa.ForeignKey("entrants.id"), nullable=False),
        sa.Column("revision", sa.Integer, nullable=False),
        sa.Column("filename", sa.Text, nullable=False),
        sa.Column("size", sa.Integer, nullable=False),
        sa.Column("saved_at", sa.DateTime(timezone=True), nullable=False),
        sa.Column("data", sa.LargeBinary, nullable=False),
        sa.Index("drafts_entrant", "entrant_id"),
        sqlite_autoincrement=True,
    )
    op.create_table(
        "tries",
        sa.Column("id", sa.Integer, primary_key=True),
        sa.Column("entrant_id", sa.Integer, sa.ForeignKey("entrants.id"), nullable=False),
        sa.Column("opponent_id", sa.Integer, sa.ForeignKey("uploads.id")),
        sa.Column("filename", sa.Text, nullable=False),
        sa.Column("queued", sa.Boolean, nullable=False),
        sa.Column("problem", sa.Text, nullable=False),
        sa.Column("report", sa.Text),
        sa.Column("detail", sa.LargeBinary),
        sa.Column("data", sa.LargeBinary, nullable=False),
        sa.Index("tries_entrant", "entrant_id"),
        sa.Index("tries_queued", "queued"),
        sqlite_autoincrement=True,
    )
