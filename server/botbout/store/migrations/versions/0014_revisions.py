"""A draft's text moves into its revisions. Each draft begins with the one that it had."""

import sqlalchemy as sa
from alembic import op

revision = "0014"
down_revision = "0013"

_MOVE = """INSERT INTO revisions
    (draft_id, number, entrant_id, author_id, saved_at, filename, size, forked, data)
    SELECT id, revision, entrant_id, author_id, saved_at, filename, size, FALSE, data FROM drafts"""


def upgrade() -> None:
    op.create_table(
        "revisions",
        sa.Column("draft_id", sa.Integer, sa.ForeignKey("drafts.id"), primary_key=True),
        sa.Column("number", sa.Integer, primary_key=True),
        sa.Column("entrant_id", sa.Integer, sa.ForeignKey("entrants.id"), nullable=False),
        sa.Column("parent", sa.Integer),
        sa.Column("author_id", sa.Integer),
        sa.Column("saved_at", sa.DateTime(timezone=True), nullable=False),
        sa.Column("filename", sa.Text, nullable=False),
        sa.Column("size", sa.Integer, nullable=False),
        sa.Column("save_key", sa.String(64)),
        sa.Column("forked", sa.Boolean, nullable=False),
        sa.Column("try_id", sa.Integer),
        sa.Column("tried", sa.String(16)),
        sa.Column("opponent_id", sa.Integer, sa.ForeignKey("entrants.id")),
        sa.Column("upload_id", sa.Integer, sa.ForeignKey("uploads.id")),
        sa.Column("data", sa.LargeBinary, nullable=False),
        sa.Index("revisions_entrant", "entrant_id", "save_key", "size"),
        sa.Index("revisions_time", "draft_id", "saved_at", "number"),
        sa.Index("revisions_parent", "draft_id", "parent", "saved_at"),
        sa.Index("revisions_try", "try_id"),
    )
    op.execute(_MOVE)
    for column in ("revision", "author_id", "saved_at", "filename", "size", "data"):
        op.drop_column("drafts", column)
