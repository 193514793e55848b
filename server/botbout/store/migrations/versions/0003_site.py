"""The contest site."""

import sqlalchemy as sa
from alembic import op

revision = "0003"
down_revision = "0002"


def upgrade() -> None:
    op.create_table(
        "contests",
        sa.Column("id", sa.Integer, primary_key=True),
        sa.Column("name", sa.Text, nullable=False),
        sa.Column("description", sa.Text, nullable=False),
        sa.Column("terms", sa.Text, nullable=False),
        sa.Column("public_rules", sa.Text, nullable=False),
        sa.Column("format", sa.String(16), nullable=False),
        sa.Column("repeats", sa.Integer, nullable=False),
        sa.Column("deadline", sa.DateTime(timezone=True)),
        sa.Column("frozen", sa.Boolean, nullable=False),
        sa.Column("final_id", sa.Integer, sa.ForeignKey("tournaments.id")),
        sa.Column("finalists", sa.Text, nullable=False),
        sa.Column("problem", sa.Text, nullable=False),
        sa.Column("changes", sa.Integer, nullable=False),
    )
    op.create_table(
        "entrants",
        sa.Column("id", sa.Integer, primary_key=True),
        sa.Column("contest_id", sa.Integer, sa.ForeignKey("contests.id"), nullable=False),
        sa.Column("name", sa.Text, nullable=False),
        sa.Column("name_key", sa.Text, nullable=False),
        sa.Column("email", sa.Text, nullable=False),
        sa.Column("house", sa.Boolean, nullable=False),
        sa.Column("disqualified", sa.Boolean, nullable=False),
        sa.UniqueConstraint("contest_id", "name_key", name="entrants_name"),
    )
    op.create_table(
        "tokens",
        sa.Column("digest", sa.String(64), primary_key=True),
        sa.Column("role", sa.String(16), nullable=False),
        sa.Column("subject", sa.Integer, nullable=False),
        sa.Column("session", sa.Boolean, nullable=False),
        sa.Column("created_at", sa.DateTime(timezone=True), nullable=False),
        sa.Index("tokens_holder", "role", "subject"),
    )
    op.create_table(
        "uploads",
        sa.Column("id", sa.Integer, primary_key=True),
        sa.Column("entrant_id", sa.Integer, sa.ForeignKey("entrants.id"), nullable=False),
        sa.Column("version", sa.Integer, nullable=False),
        sa.Column("filename", sa.Text, nullable=False),
        sa.Column("size", sa.Integer, nullable=False),
        sa.Column("created_at", sa.DateTime(timezone=True), nullable=False),
        sa.Column("state", sa.String(16), nullable=False),
        sa.Column("digest", sa.String(64)),
        sa.Column("steps", sa.Text, nullable=False),
        sa.Column("data", sa.LargeBinary, nullable=False),
        sa.UniqueConstraint("entrant_id", "version", name="uploads_version"),
        sa.Index("uploads_state", "state", "entrant_id"),
    )
    op.create_table(
        "bouts",
        sa.Column("id", sa.Integer, primary_key=True),
        sa.Column("contest_id", sa.Integer, sa.ForeignKey("contests.id"), nullable=False),
        sa.Column("owner_id", sa.Integer, sa.ForeignKey("entrants.id")),
        sa.Column("queued", sa.Boolean, nullable=False),
        sa.Column("report", sa.Text),
        sa.Column("detail", sa.LargeBinary),
        sa.Index("bouts_owner", "contest_id", "owner_id"),
        sa.Index("bouts_queued", "queued"),
    )
    op.create_table(
        "bout_seats",
        sa.Column(
            "bout_id", sa.Integer, sa.ForeignKey("bouts.id", ondelete="CASCADE"), primary_key=True
        ),
        sa.Column("seat", sa.Integer, primary_key=True),
        sa.Column("upload_id", sa.Integer, sa.ForeignKey("uploads.id"), nullable=False),
        sa.Column("rank", sa.Integer),
        sa.Column("difference", sa.Double),
        sa.Column("forfeited", sa.Boolean),
        sa.Index("bout_seats_upload", "upload_id"),
    )
