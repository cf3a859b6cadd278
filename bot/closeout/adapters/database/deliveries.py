"""The webhooks that were accepted, in order, each reduced to the subject or topic that it names."""

from collections.abc import Mapping

import msgspec
from sqlalchemy import Connection, delete, func, select

from closeout.adapters.database import bulk
from closeout.adapters.database.tables import deliveries
from closeout.formats.github.webhook import WebhookEvent


def add(connection: Connection, events: Mapping[str, WebhookEvent], now: float) -> dict[str, WebhookEvent]:
    """Takes events by delivery id, and returns those that had not come before."""
    found = bulk.execute(
        connection, "SELECT id FROM deliveries WHERE id IN ({rows})", [(id,) for id in events]
    )
    seen = {row.id for row in found}
    new = {id: event for id, event in events.items() if id not in seen}
    rows = [(id, now, msgspec.json.encode(event)) for id, event in new.items()]
    bulk.execute(connection, "INSERT INTO deliveries (id, received_at, event) VALUES {rows}", rows)
    return new


def latest(connection: Connection) -> int:
    return connection.scalar(select(func.max(deliveries.c.number))) or 0


def since(connection: Connection, number: int) -> dict[str, WebhookEvent]:
    query = select(deliveries.c.id, deliveries.c.event).where(deliveries.c.number > number)
    rows = connection.execute(query.order_by(deliveries.c.number))
    return {id: msgspec.json.decode(data, type=WebhookEvent) for id, data in rows}


def prune(connection: Connection, before: float) -> None:
    connection.execute(delete(deliveries).where(deliveries.c.received_at < before))
