"""The queue of hosted runs. What a run proved is in the ledger; its row says only how far it has got."""

from typing import Literal, NamedTuple

import msgspec
from sqlalchemy import ColumnElement, Connection, delete, func, insert, select, update

from closeout.adapters.database.subjects import Subject
from closeout.adapters.database.tables import hosted_runs, pauses, repositories
from closeout.core.hosted.hosting import Work

HostedRunState = Literal["queued", "running", "cancelling", "ended"]
CHANNEL = "closeout_hosted_runs"  # On PostgreSQL, each change is announced here.
_BEGUN = hosted_runs.c.state.in_(("running", "cancelling"))


class HostedRunRow(NamedTuple):
    id: str  # The command ID of the item's run.
    subject: Subject
    work: Work
    revision: str
    state: HostedRunState = "queued"
    reason: str | None = None  # Why it was cancelled, or could not be carried out.

    @property
    def key(self) -> str:
        """The key of the run's lock."""
        return f"hosted:{self.id}"


def add(connection: Connection, row: HostedRunRow, now: float) -> None:
    values = row._asdict() | row.subject.columns | {"work": msgspec.json.encode(row.work), "queued_at": now}
    connection.execute(insert(hosted_runs), values)
    _announce(connection)


def find(connection: Connection, subject: Subject, id: str) -> HostedRunRow | None:
    return next(iter(_where(connection, subject.rows(hosted_runs) & (hosted_runs.c.id == id))), None)


def active(connection: Connection, subject: Subject) -> list[HostedRunRow]:
    return _where(connection, subject.rows(hosted_runs) & hosted_runs.c.state.in_(("queued", "running")))


def begun(connection: Connection) -> list[HostedRunRow]:
    return _where(connection, _BEGUN)


def waiting(connection: Connection, now: float) -> list[HostedRunRow]:
    """Queued runs, oldest first, except in repositories that are uninstalled or rate-limited."""
    paused = select(pauses.c.installation).where(pauses.c.until > now)
    able = select(repositories.c.id).where(
        repositories.c.installed, repositories.c.installation.not_in(paused)
    )
    return _where(connection, (hosted_runs.c.state == "queued") & hosted_runs.c.repository.in_(able))


def move(connection: Connection, row: HostedRunRow, state: HostedRunState, reason: str | None = None) -> bool:
    """False if the row is no longer in the state in which it was read. The first reason stands."""
    same = (hosted_runs.c.id == row.id) & (hosted_runs.c.state == row.state)
    first = func.coalesce(hosted_runs.c.reason, reason and reason.replace("\0", ""))
    _announce(connection)
    return bool(
        connection.execute(update(hosted_runs).where(same).values(state=state, reason=first)).rowcount
    )


def count(connection: Connection, state: HostedRunState) -> int:
    return connection.scalar(select(func.count()).where(hosted_runs.c.state == state)) or 0


def prune(connection: Connection, before: float) -> list[str]:
    old = (hosted_runs.c.state == "ended") & (hosted_runs.c.queued_at < before)
    return list(connection.scalars(delete(hosted_runs).where(old).returning(hosted_runs.c.id)))


def _announce(connection: Connection) -> None:
    if connection.dialect.name == "postgresql":
        connection.execute(select(func.pg_notify(CHANNEL, "")))


def _where(connection: Connection, condition: ColumnElement[bool]) -> list[HostedRunRow]:
    rows = connection.execute(select(hosted_runs).where(condition).order_by(hosted_runs.c.queued_at))
    return [
        HostedRunRow(
            row.id,
            Subject(row.repository, row.subject),
            msgspec.json.decode(row.work, type=Work),
            row.revision,
            row.state,
            row.reason,
        )
        for row in rows
    ]
