"""The keys that sign acceptances. The oldest one that is not retired signs."""

from datetime import UTC, datetime

from sqlalchemy import Connection, delete, func, insert, select, update

from closeout.adapters.database.tables import signing_keys as keys
from closeout.core.model.acceptance import PublishedKey

_OLDEST_FIRST = keys.c.created_at, keys.c.id


def published(connection: Connection) -> list[PublishedKey]:
    query = select(keys.c.id, keys.c.public, keys.c.created_at, keys.c.retired_at).order_by(*_OLDEST_FIRST)
    rows = connection.execute(query).all()
    signer = next((row.id for row in rows if row.retired_at is None), None)
    return [
        PublishedKey(
            id=row.id,
            state="retired" if row.retired_at else "signing" if row.id == signer else "next",
            public_key=row.public,
            created_at=_moment(row.created_at),
            retired_at=_moment(row.retired_at) if row.retired_at else None,
        )
        for row in rows
    ]


def private_key(connection: Connection) -> bytes | None:
    query = select(keys.c.private).where(keys.c.retired_at.is_(None)).order_by(*_OLDEST_FIRST).limit(1)
    found: bytes | None = connection.scalar(query)
    return found


def add(connection: Connection, id: str, public: str, private: bytes, now: float) -> None:
    """It comes after every other key, even if this machine's clock is behind."""
    latest = connection.scalar(select(func.max(keys.c.created_at))) or 0
    values = {"id": id, "public": public, "private": private, "created_at": max(now, latest + 0.001)}
    connection.execute(insert(keys), values)


def retire(connection: Connection, id: str, now: float) -> None:
    connection.execute(update(keys).where(keys.c.id == id).values(private=None, retired_at=now))


def remove(connection: Connection, id: str) -> None:
    connection.execute(delete(keys).where(keys.c.id == id))


def _moment(seconds: float) -> datetime:
    return datetime.fromtimestamp(int(seconds), UTC)
