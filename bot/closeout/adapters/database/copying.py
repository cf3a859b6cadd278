"""Copying every row from SQLite to an empty PostgreSQL database."""

from itertools import zip_longest

from sqlalchemy import Connection, func, insert, inspect, select

from closeout.adapters.database import tables
from closeout.adapters.database.base import Database
from closeout.adapters.database.ledgers import LINES_AT_ONCE, LedgerRows, lines_of
from closeout.adapters.database.subjects import Subject
from closeout.core.model.errors import Refused, Unreadable

_BATCH = 1000


def subjects(database: Database) -> list[Subject]:
    """The subjects that have a ledger."""
    query = select(tables.ledger_lines.c.repository, tables.ledger_lines.c.subject).distinct()
    with database.reading() as connection:
        return [Subject(*row) for row in connection.execute(query)]


def verify(database: Database) -> int:
    """Reads every ledger, which checks its chain of checksums, and returns how many there are."""
    for subject in (found := subjects(database)):
        try:
            LedgerRows(database, subject).read()
        except Unreadable as error:
            raise Unreadable(f"in repository {subject.repository}, {error}") from None
    return len(found)


def prepare(target: Database) -> None:
    """Creates the tables. A database that already holds data is refused."""
    with target.reading() as connection:
        _check_empty(target, connection)
    target.migrate()


def copy(source: Database, target: Database) -> None:
    """All or nothing. The ledgers are read back and compared before it is committed."""
    with source.reading() as old, target.writing() as new:
        _check_empty(target, new)
        for table in tables.metadata.sorted_tables:
            batch = LINES_AT_ONCE if table is tables.ledger_lines else _BATCH
            for rows in old.execute(select(table)).mappings().partitions(batch):
                new.execute(insert(table), [dict(row) for row in rows])
        numbers = func.pg_get_serial_sequence("deliveries", "number")
        new.execute(select(func.setval(numbers, func.max(tables.deliveries.c.number))))
        for subject in subjects(source):
            if any(a != b for a, b in zip_longest(lines_of(old, subject), lines_of(new, subject))):
                raise Unreadable(f"the copy of the ledger of {subject.name} differs, so nothing was kept")


def _check_empty(target: Database, connection: Connection) -> None:
    for name in inspect(connection).get_table_names():
        if name == "alembic_version" or name.startswith("procrastinate_"):
            continue
        table = tables.metadata.tables.get(name)
        if table is None or connection.execute(select(1).select_from(table).limit(1)).first():
            raise Refused(f"{target.name} is not empty: it has `{name}`; copy into a new database")
