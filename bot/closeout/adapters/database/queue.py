"""Work that is due. A subject has one row, so a burst is one job, and the row outlives the job's process."""

from collections.abc import Mapping
from functools import cache
from typing import NamedTuple

from sqlalchemy import Connection, Executable, bindparam, case, delete, func, insert, select, update

from closeout.adapters.database import bulk
from closeout.adapters.database.subjects import Subject
from closeout.adapters.database.tables import due, pauses, repositories


class Due(NamedTuple):
    subject: Subject
    at: float
    asked: int  # Goes up with each request, which tells a job that another came while it ran.
    fresh: bool  # Someone asked for a recheck, so no remembered permission is believed.
    failures: int
    cause: str | None  # Of the last failure.
    delivery: str | None  # The id of the last webhook that asked for it.
    resting: bool | None  # Postponed by `rest`, and for no other reason.


class Wanted(NamedTuple):
    """A request for a job. See the fields of the same names in `Due`."""

    at: float
    fresh: bool
    delivery: str | None


_AT = case((pauses.c.until > due.c.at, pauses.c.until), else_=due.c.at)
_JOBS = (
    select(due.c.repository, due.c.subject, _AT, *due.c["asked", "fresh", "failures", "cause", "delivery"])
    .add_columns(due.c.rests_until == _AT)
    .join(repositories, repositories.c.id == due.c.repository)
    .outerjoin(pauses, pauses.c.installation == repositories.c.installation)
    .where(repositories.c.installed)
)
# A webhook cannot end a rest, and no request postpones a job.
_WANTED_AT = """CASE WHEN excluded.delivery IS NOT NULL AND due.rests_until > excluded.at
    THEN due.rests_until ELSE excluded.at END"""
_ASK = f"""INSERT INTO due (repository, subject, at, fresh, delivery, asked, failures) VALUES {{rows}}
    ON CONFLICT (repository, subject) DO UPDATE SET
    at = CASE WHEN due.at > {_WANTED_AT} THEN {_WANTED_AT} ELSE due.at END,
    asked = due.asked + 1,
    fresh = due.fresh OR excluded.fresh,
    delivery = coalesce(excluded.delivery, due.delivery)"""


def add(
    connection: Connection, subject: Subject, at: float, fresh: bool = False, delivery: str | None = None
) -> None:
    add_all(connection, {subject: Wanted(at, fresh, delivery)})


def add_all(connection: Connection, wanted: Mapping[Subject, Wanted]) -> None:
    bulk.execute(connection, _ASK, [(*subject, *each, 1, 0) for subject, each in wanted.items()])


def find(connection: Connection, subject: Subject) -> Due | None:
    row = connection.execute(_JOBS.where(subject.rows(due))).first()
    return Due(subject, *row[2:]) if row else None


def upcoming(connection: Connection, now: float, before: float, limit: int) -> list[Due]:
    """What is due, with installations taking turns, and then what will be, soonest first.

    A running job keeps its row, so it counts as a turn. A paused installation's jobs wait out the pause.
    """
    rows = connection.execute(_upcoming(), {"now": now, "before": before, "limit": limit})
    return [Due(Subject(*row[:2]), *row[2:]) for row in rows]


@cache
def _upcoming() -> Executable:
    before, later = bindparam("before", type_=due.c.at.type), bindparam("now", type_=due.c.at.type) < _AT
    turn = func.row_number().over(partition_by=repositories.c.installation, order_by=_AT)
    busy = func.count().over(partition_by=repositories.c.installation)  # On a tie, fewer jobs go first.
    fairly = (case((later, 0), else_=key) for key in (turn, busy))
    query = _JOBS.where(due.c.at <= before, before >= _AT).order_by(later, *fairly, _AT)
    return query.limit(bindparam("limit"))


def done(connection: Connection, job: Due, again_at: float | None) -> None:
    """Removes the job, unless it was requested again while it ran."""
    mine = job.subject.rows(due)
    connection.execute(delete(due).where(mine, due.c.asked == job.asked))
    connection.execute(update(due).where(mine).values(failures=0, cause=None))
    if again_at is not None:
        add(connection, job.subject, again_at)


def rest(connection: Connection, job: Due, asked: int, until: float) -> None:
    """Postpones a job that was requested `asked` times while it ran. Webhooks cannot bring it forward."""
    often = due.c.asked >= job.asked + asked
    connection.execute(update(due).where(job.subject.rows(due), often).values(at=until, rests_until=until))


def failed(connection: Connection, job: Due, cause: str, again_at: float) -> None:
    """Schedules the retry. A job that was requested again while it ran keeps that request's time."""
    at = case((due.c.asked == job.asked, again_at), else_=due.c.at)
    values = {"at": at, "failures": job.failures + 1, "cause": cause.replace("\0", "")}
    connection.execute(update(due).where(job.subject.rows(due)).values(values))


def bring_forward(connection: Connection, before: float, now: float) -> None:
    """Makes every job that was scheduled for `before` or earlier due now."""
    connection.execute(update(due).where(due.c.at > now, due.c.at <= before).values(at=now, rests_until=None))


def pause(connection: Connection, installation: int, until: float) -> None:
    until = max(until, paused_until(connection, installation))
    connection.execute(delete(pauses).where(pauses.c.installation == installation))
    connection.execute(insert(pauses), {"installation": installation, "until": until})


def paused_until(connection: Connection, installation: int) -> float:
    return connection.scalar(select(pauses.c.until).where(pauses.c.installation == installation)) or 0.0


def backlog(connection: Connection, now: float) -> int:
    return connection.scalar(select(func.count()).where(due.c.at <= now)) or 0
