"""A ledger as rows, each holding the line that a ledger file would."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

from sqlalchemy import Connection, bindparam, insert, select

from closeout.adapters.database.base import Database
from closeout.adapters.database.subjects import Subject
from closeout.adapters.database.tables import ledger_lines
from closeout.core.model.errors import Conflict
from closeout.core.model.ledger import Entry, Ledger
from closeout.formats import ledger as ledger_format

LINES_AT_ONCE = 32  # A line can be megabytes long, and a PostgreSQL client holds a whole result in memory.


@dataclass(frozen=True)
class LedgerRows:
    database: Database
    subject: Subject
    also: Callable[[Connection], None] = lambda _: None  # Done in the transaction of each append.

    def read(self, head: str | None = None) -> Ledger:
        with self.database.reading() as connection:
            query = select(ledger_lines.c.line).where(self.subject.rows(ledger_lines))

            def line_at(number: int) -> bytes:
                return as_bytes(connection.scalar(query.order_by("position").offset(number - 1).limit(1)))

            lines = lines_of(connection, self.subject)
            return ledger_format.read(lines, line_at, f"the ledger of {self.subject.name}", head)

    def append(self, entries: Sequence[Entry], expected_length: int) -> None:
        query = select(ledger_lines.c.position, ledger_lines.c.line).where(self.subject.rows(ledger_lines))
        with self.database.writing() as connection:
            last = connection.execute(query.order_by(ledger_lines.c.position.desc()).limit(1)).first()
            if (last.position if last else 0) != expected_length:
                raise Conflict(f"the ledger of {self.subject.name} was changed meanwhile")
            lines = enumerate(ledger_format.encode(entries, last.line if last else None), expected_length + 1)
            if rows := [{**self.subject.columns, "position": n, "line": line} for n, line in lines]:
                connection.execute(insert(ledger_lines), rows)
                self.also(connection)


def lines_of(connection: Connection, subject: Subject) -> Iterator[bytes]:
    """The ledger's lines in order, fetched a few at a time."""
    query = select(ledger_lines.c.position, ledger_lines.c.line).where(subject.rows(ledger_lines))
    first = query.order_by(ledger_lines.c.position).limit(LINES_AT_ONCE)
    following = first.where(ledger_lines.c.position > bindparam("after"))
    rows = connection.execute(first).all()
    while rows:
        yield from (as_bytes(row.line) for row in rows)
        is_full = len(rows) == LINES_AT_ONCE
        rows = connection.execute(following, {"after": rows[-1].position}).all() if is_full else []


def as_bytes(line: object) -> bytes:
    """An SQLite client that edits a line can turn it into text."""
    return line if isinstance(line, bytes) else str(line).encode()
