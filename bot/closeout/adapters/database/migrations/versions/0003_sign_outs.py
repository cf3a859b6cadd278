"""Sessions that were ended before their cookies expire."""

from alembic import op
from sqlalchemy import Column, Double, Text

revision = "0003"
down_revision = "0002"


def upgrade() -> None:
    op.create_table(
        "sign_outs", Column("session", Text, primary_key=True), Column("at", Double, nullable=False)
    )
