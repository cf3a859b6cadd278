"""The repositories that the App is, or was, installed in."""

from typing import NamedTuple

from sqlalchemy import ColumnElement, Connection, bindparam, delete, insert, select, true, update

from closeout.adapters.database.tables import former_names, repositories


class InstalledRepository(NamedTuple):
    id: int
    installation: int
    name: str
    default_branch: str
    private: bool
    installed: bool = True


_ALL = select(*(repositories.c[field] for field in InstalledRepository._fields))
_FIND = _ALL.where(repositories.c.id == bindparam("id"))


def find(connection: Connection, id: int) -> InstalledRepository | None:
    row = connection.execute(_FIND, {"id": id}).first()
    return InstalledRepository(*row) if row else None


def named(connection: Connection, name: str) -> InstalledRepository | None:
    """None if two repositories have the name, which happens while the event of a rename is late."""
    if "\0" in name:  # PostgreSQL refuses a NUL in any text parameter.
        return None
    found = _where(connection, (repositories.c.lower_name == name.lower()) & repositories.c.installed)
    return found[0] if len(found) == 1 else None


def formerly_named(connection: Connection, name: str) -> InstalledRepository | None:
    """The repository that last gave up the name, by a rename or a transfer."""
    id = select(former_names.c.repository).where(former_names.c.lower_name == name.lower()).scalar_subquery()
    return next(iter(_where(connection, (repositories.c.id == id) & repositories.c.installed)), None)


def every(connection: Connection) -> list[InstalledRepository]:
    return _where(connection, true())


def of_installation(connection: Connection, installation: int) -> list[InstalledRepository]:
    return _where(connection, repositories.c.installation == installation)


def save(connection: Connection, repository: InstalledRepository) -> None:
    before = find(connection, repository.id)
    if before and (former := before.name.lower()) != repository.name.lower():
        connection.execute(delete(former_names).where(former_names.c.lower_name == former))
        connection.execute(insert(former_names), {"lower_name": former, "repository": repository.id})
    values = {**repository._asdict(), "lower_name": repository.name.lower()}
    if not connection.execute(
        update(repositories).where(repositories.c.id == repository.id), values
    ).rowcount:
        connection.execute(insert(repositories), values)


def _where(connection: Connection, condition: ColumnElement[bool]) -> list[InstalledRepository]:
    return [InstalledRepository(*row) for row in connection.execute(_ALL.where(condition))]
