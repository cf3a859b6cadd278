"""The heads that were accepted, as the App signs for them."""

import msgspec
from msgspec.structs import replace
from sqlalchemy import ColumnElement, Connection, delete, insert, select

from closeout.adapters.database import endings as stored_endings
from closeout.adapters.database.subjects import Subject
from closeout.adapters.database.tables import acceptances, endings
from closeout.core.model.acceptance import Acceptance


def find(connection: Connection, subject: Subject, head: str) -> Acceptance | None:
    return next(iter(_where(connection, _row(subject, head))), None)


def of_commit(connection: Connection, repository: int, commit: str) -> list[Acceptance]:
    """Those of that head, or else of the head whose merge into the accepting base made that commit."""
    ours = acceptances.c.repository == repository
    if found := _where(connection, ours & (acceptances.c.head == commit)):
        return found
    merges = select(endings.c.subject).where(
        endings.c.repository == repository, endings.c.merge_commit == commit
    )
    subjects = [Subject(repository, name) for name in connection.scalars(merges).all()]
    ended = ((subject, stored_endings.find(connection, subject)) for subject in subjects)
    return [
        each
        for subject, ending in ended
        if ending and (each := find(connection, subject, ending.closure.head))
        if each.base == ending.closure.base
    ]


def put(connection: Connection, subject: Subject, head: str, acceptance: Acceptance | None) -> None:
    """None withdraws it. One that says the same as the stored one leaves that, with its earlier time."""
    stored = find(connection, subject, head)
    if stored and acceptance and replace(stored, accepted_at=acceptance.accepted_at) == acceptance:
        return
    if stored:
        connection.execute(delete(acceptances).where(_row(subject, head)))
    if acceptance:
        values = {"head": head, "acceptance": msgspec.json.encode(acceptance)}
        connection.execute(insert(acceptances), {**subject.columns, **values})


def _row(subject: Subject, head: str) -> ColumnElement[bool]:
    return subject.rows(acceptances) & (acceptances.c.head == head)


def _where(connection: Connection, condition: ColumnElement[bool]) -> list[Acceptance]:
    stored = connection.scalars(select(acceptances.c.acceptance).where(condition))
    return [msgspec.json.decode(data, type=Acceptance) for data in stored]
