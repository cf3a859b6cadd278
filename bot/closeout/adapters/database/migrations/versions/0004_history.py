"""Merge groups that have left the queue, and the names that repositories had."""

from alembic import op
from sqlalchemy import BigInteger, Column, Double, LargeBinary, Text

revision = "0004"
down_revision = "0003"


def upgrade() -> None:
    op.create_table(
        "left_groups",
        Column("repository", BigInteger, primary_key=True),
        Column("subject", Text, primary_key=True),
        Column("at", Double, nullable=False),
        Column("watch", LargeBinary, nullable=False),
        Column("verdict", LargeBinary, nullable=False),
    )
    op.create_table(
        "former_names",
        Column("lower_name", Text, primary_key=True),
        Column("repository", BigInteger, nullable=False),
    )
