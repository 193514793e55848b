"""Coordinators, workers and their deliveries."""

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"


def upgrade() -> None:
    op.create_table(
        "cluster_coordinators",
        sa.Column("id", sa.String(32), primary_key=True),
        sa.Column("seen_at", sa.DateTime(timezone=True), nullable=False),
        sa.Column("queues", sa.Text, nullable=False),
        sa.Column("progress", sa.Text, nullable=False),
    )
    op.create_table(
        "cluster_workers",
        sa.Column("id", sa.BigInteger, primary_key=True, autoincrement=False),
        sa.Column("offer", sa.Text, nullable=False),
    )
    op.create_table(
        "cluster_deliveries",
        sa.Column(
            "coordinator_id",
            sa.String(32),
            sa.ForeignKey("cluster_coordinators.id", ondelete="CASCADE"),
            primary_key=True,
        ),
        sa.Column("batch", sa.BigInteger, primary_key=True),
        sa.Column("data", sa.LargeBinary, nullable=False),
    )
