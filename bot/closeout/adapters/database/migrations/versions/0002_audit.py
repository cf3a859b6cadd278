"""How pull requests ended, accepted heads, and the keys that sign for them."""

from alembic import op
from sqlalchemy import BigInteger, Boolean, Column, Double, LargeBinary, Text

revision = "0002"
down_revision = "0001"


def upgrade() -> None:
    op.create_table(
        "endings",
        Column("repository", BigInteger, primary_key=True),
        Column("subject", Text, primary_key=True),
        Column("merged", Boolean, nullable=False),
        Column("at", Double, nullable=False),
        Column("merge_commit", Text, index=True),
        Column("ending", LargeBinary, nullable=False),
        Column("verdict", LargeBinary),
    )
    op.create_table(
        "acceptances",
        Column("repository", BigInteger, primary_key=True),
        Column("subject", Text, primary_key=True),
        Column("head", Text, primary_key=True, index=True),
        Column("acceptance", LargeBinary, nullable=False),
    )
    op.create_table(
        "signing_keys",
        Column("id", Text, primary_key=True),
        Column("public", Text, nullable=False),
        Column("private", LargeBinary),
        Column("created_at", Double, nullable=False),
        Column("retired_at", Double),
    )
