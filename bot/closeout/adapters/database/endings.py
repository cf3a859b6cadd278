"""How each merged or closed pull request ended, with its verdict at that moment."""

from collections.abc import Iterator
from datetime import datetime

import msgspec
from sqlalchemy import Connection, delete, exists, insert, select

from closeout.adapters.database.subjects import Subject
from closeout.adapters.database.subscriptions import OPEN
from closeout.adapters.database.tables import endings, watches
from closeout.core.model.audit import PullEnding
from closeout.core.model.verdict import Verdict

_decode = msgspec.json.Decoder(PullEnding).decode
_RECORDED = exists().where(
    endings.c.repository == watches.c.repository, endings.c.subject == watches.c.subject
)


def find(connection: Connection, subject: Subject) -> PullEnding | None:
    data = connection.scalar(select(endings.c.ending).where(subject.rows(endings)))
    return _decode(data) if data else None


def verdict(connection: Connection, subject: Subject) -> Verdict | None:
    """The last verdict while it was open, which may be on an earlier head. None if that was not kept."""
    data = connection.scalar(select(endings.c.verdict).where(subject.rows(endings)))
    return msgspec.json.decode(data, type=Verdict) if data else None


def save(connection: Connection, subject: Subject, ending: PullEnding, last: Verdict | None) -> None:
    forget(connection, subject)
    values = {
        "merged": ending.closure.merged,
        "at": ending.closure.at.timestamp(),
        "merge_commit": ending.closure.merge_commit,
        "ending": msgspec.json.encode(ending),
        "verdict": last and msgspec.json.encode(last),
    }
    connection.execute(insert(endings), {**subject.columns, **values})


def forget(connection: Connection, subject: Subject) -> None:
    connection.execute(delete(endings).where(subject.rows(endings)))


def merged(connection: Connection, repository: int, since: datetime | None) -> Iterator[PullEnding]:
    query = select(endings.c.ending).where(endings.c.repository == repository, endings.c.merged)
    return map(
        _decode, connection.scalars(query.where(endings.c.at >= since.timestamp()) if since else query)
    )


def unrecorded(connection: Connection, repository: int) -> list[Subject]:
    """Pull requests that are no longer open, and whose ending GitHub has not been asked for."""
    query = select(watches.c.subject).where(watches.c.repository == repository, ~OPEN, ~_RECORDED)
    names = connection.scalars(query.where(watches.c.subject.startswith("pull/")))
    return [Subject(repository, name) for name in names]
