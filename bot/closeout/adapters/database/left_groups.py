"""The last verdict of each merge group that has left the queue, for the page that its check links to."""

import time
from datetime import UTC, datetime
from typing import NamedTuple

import msgspec
from sqlalchemy import Connection, delete, insert, select

from closeout.adapters.database import subscriptions
from closeout.adapters.database.subjects import Subject
from closeout.adapters.database.subscriptions import Subscription
from closeout.adapters.database.tables import left_groups
from closeout.core.model.verdict import Verdict


class LeftGroup(NamedTuple):
    at: datetime
    subscription: Subscription
    verdict: Verdict


def leave(connection: Connection, group: Subject) -> None:
    """Stops following the group, and keeps its verdict if it has one."""
    subscription, verdict = subscriptions.find(connection, group), subscriptions.verdict(connection, group)
    if subscription and verdict:
        save(connection, group, subscription, verdict)
    subscriptions.forget(connection, group)


def save(connection: Connection, group: Subject, subscription: Subscription, verdict: Verdict) -> None:
    connection.execute(delete(left_groups).where(group.rows(left_groups)))
    values = {"watch": msgspec.json.encode(subscription), "verdict": msgspec.json.encode(verdict)}
    connection.execute(insert(left_groups), {**group.columns, "at": time.time(), **values})


def find(connection: Connection, group: Subject) -> LeftGroup | None:
    row = connection.execute(select(left_groups).where(group.rows(left_groups))).first()
    if row is None:
        return None
    return LeftGroup(
        datetime.fromtimestamp(row.at, UTC),
        msgspec.json.decode(row.watch, type=Subscription),
        msgspec.json.decode(row.verdict, type=Verdict),
    )
