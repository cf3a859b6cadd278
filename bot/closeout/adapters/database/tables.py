"""The schema as it is now. `migrations/` is how a database gets there. Times are Unix seconds."""

from sqlalchemy import (
    BigInteger,
    Boolean,
    Column,
    Double,
    Index,
    Integer,
    LargeBinary,
    MetaData,
    Table,
    Text,
)

metadata = MetaData()

repositories = Table(
    "repositories",
    metadata,
    Column("id", BigInteger, primary_key=True, autoincrement=False),
    Column("installation", BigInteger, nullable=False, index=True),
    Column("name", Text, nullable=False),
    Column("lower_name", Text, nullable=False, index=True),
    Column("default_branch", Text, nullable=False),
    Column("private", Boolean, nullable=False),
    Column("installed", Boolean, nullable=False),
)

ledger_lines = Table(
    "ledger_lines",
    metadata,
    Column("repository", BigInteger, primary_key=True),
    Column("subject", Text, primary_key=True),
    Column("position", Integer, primary_key=True),
    Column("line", LargeBinary, nullable=False),
)

deliveries = Table(
    "deliveries",
    metadata,
    Column("number", BigInteger().with_variant(Integer, "sqlite"), primary_key=True),
    Column("id", Text, nullable=False, unique=True),
    Column("received_at", Double, nullable=False, index=True),
    Column("event", LargeBinary, nullable=False),
    sqlite_autoincrement=True,  # A number is never used again, also after pruning.
)

# Subscriptions.
watches = Table(
    "watches",
    metadata,
    Column("repository", BigInteger, primary_key=True),
    Column("subject", Text, primary_key=True),
    Column("watch", LargeBinary, nullable=False),
    Column("verdict", LargeBinary),
)

topics = Table(
    "topics",
    metadata,
    Column("repository", BigInteger, primary_key=True),
    Column("subject", Text, primary_key=True),
    Column("topic", Text, primary_key=True),
    Index("ix_topics_topic", "topic"),
)

due = Table(
    "due",
    metadata,
    Column("repository", BigInteger, primary_key=True),
    Column("subject", Text, primary_key=True),
    Column("at", Double, nullable=False, index=True),
    Column("asked", Integer, nullable=False),
    Column("fresh", Boolean, nullable=False),
    Column("failures", Integer, nullable=False),
    Column("cause", Text),
    Column("delivery", Text),
    Column("rests_until", Double),
)

pauses = Table(
    "pauses",
    metadata,
    Column("installation", BigInteger, primary_key=True, autoincrement=False),
    Column("until", Double, nullable=False),
)

live_logs = Table(
    "live_logs",
    metadata,
    Column("run", Text, primary_key=True),
    Column("start", Integer, primary_key=True),
    Column("data", LargeBinary, nullable=False),
)

# Periodic tasks.
chores = Table(
    "chores",
    metadata,
    Column("name", Text, primary_key=True),
    Column("at", Double, nullable=False),
    Column("notes", Text),
)

hosted_runs = Table(
    "hosted_runs",
    metadata,
    Column("id", Text, primary_key=True),
    Column("repository", BigInteger, nullable=False),
    Column("subject", Text, nullable=False),
    Column("work", LargeBinary, nullable=False),
    Column("revision", Text, nullable=False),
    Column("state", Text, nullable=False, index=True),
    Column("queued_at", Double, nullable=False),
    Column("reason", Text),
    Index("ix_hosted_runs_subject", "repository", "subject"),
)

endings = Table(
    "endings",
    metadata,
    Column("repository", BigInteger, primary_key=True),
    Column("subject", Text, primary_key=True),
    Column("merged", Boolean, nullable=False),
    Column("at", Double, nullable=False),
    Column("merge_commit", Text, index=True),
    Column("ending", LargeBinary, nullable=False),
    Column("verdict", LargeBinary),
)

acceptances = Table(
    "acceptances",
    metadata,
    Column("repository", BigInteger, primary_key=True),
    Column("subject", Text, primary_key=True),
    Column("head", Text, primary_key=True, index=True),
    Column("acceptance", LargeBinary, nullable=False),
)

signing_keys = Table(
    "signing_keys",
    metadata,
    Column("id", Text, primary_key=True),
    Column("public", Text, nullable=False),
    Column("private", LargeBinary),  # Erased when the key is retired.
    Column("created_at", Double, nullable=False),
    Column("retired_at", Double),
)

sign_outs = Table(
    "sign_outs", metadata, Column("session", Text, primary_key=True), Column("at", Double, nullable=False)
)

left_groups = Table(
    "left_groups",
    metadata,
    Column("repository", BigInteger, primary_key=True),
    Column("subject", Text, primary_key=True),
    Column("at", Double, nullable=False),
    Column("watch", LargeBinary, nullable=False),
    Column("verdict", LargeBinary, nullable=False),
)

former_names = Table(
    "former_names",
    metadata,
    Column("lower_name", Text, primary_key=True),
    Column("repository", BigInteger, nullable=False),
)
