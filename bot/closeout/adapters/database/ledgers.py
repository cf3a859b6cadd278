"""A ledger as rows, each holding the line that a ledger file would."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from sqlalchemy import Connection, insert, select

from closeout.adapters.database.base import Database
from closeout.adapters.database.subjects import Subject
from closeout.adapters.database.tables import ledger_lines
from closeout.core.model.errors import Conflict
from closeout.core.model.ledger import Entry, Ledger
from closeout.formats import ledger as ledger_format


@dataclass(frozen=True)
class LedgerRows:
    database: Database
    subject: Subject
    also: Callable[[Connection], None] = lambda _: None  # Done in the transaction of each append.

    def read(self) -> Ledger:
        query = select(ledger_lines.c.line).where(self.subject.rows(ledger_lines))
        with self.database.reading() as connection:
            lines = connection.scalars(query.order_by(ledger_lines.c.position)).all()
        return Ledger(ledger_format.decode(map(as_bytes, lines), f"the ledger of {self.subject.name}"))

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


def as_bytes(line: object) -> bytes:
    """An SQLite client that edits a line can turn it into text."""
    return line if isinstance(line, bytes) else str(line).encode()
