"""The progress of periodic tasks, so that a restart or another machine resumes them."""

from sqlalchemy import Connection, delete, insert, select, update

from closeout.adapters.database.tables import chores


def ensure(connection: Connection, name: str, at: float) -> None:
    """Creates the task, or brings it forward, so that it is due by `at`."""
    if connection.scalar(select(chores.c.name).where(chores.c.name == name)) is None:
        connection.execute(insert(chores), {"name": name, "at": at})
    connection.execute(update(chores).where(chores.c.name == name, chores.c.at > at).values(at=at))


def next_due(connection: Connection, prefix: str, now: float) -> str | None:
    query = select(chores.c.name).where(chores.c.name.startswith(prefix), chores.c.at <= now)
    name: str | None = connection.scalar(query.order_by(chores.c.at).limit(1))
    return name


def postpone(connection: Connection, name: str, until: float) -> None:
    connection.execute(update(chores).where(chores.c.name == name).values(at=until))


def notes(connection: Connection, name: str) -> str | None:
    """The state that the task saved for its next turn."""
    text: str | None = connection.scalar(select(chores.c.notes).where(chores.c.name == name))
    return text


def note(connection: Connection, name: str, text: str) -> None:
    connection.execute(update(chores).where(chores.c.name == name).values(notes=text))


def drop_others(connection: Connection, prefix: str, kept: set[str]) -> None:
    query = select(chores.c.name).where(chores.c.name.startswith(prefix))
    connection.execute(delete(chores).where(chores.c.name.in_(set(connection.scalars(query)) - kept)))
