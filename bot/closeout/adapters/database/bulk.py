"""Statements about many rows, in SQL that SQLite and PostgreSQL share.

They go straight to the driver: SQLAlchemy compiles so many parameters slower than they run.
"""

from collections.abc import Iterator, Sequence
from typing import Any

from sqlalchemy import Connection, Row

_MOST_PARAMETERS = 999  # Of an older SQLite.


def execute(connection: Connection, sql: str, rows: Sequence[tuple[object, ...]]) -> list[Row[Any]]:
    """Runs `sql` with the rows in place of `{rows}`, in as few statements as fit."""
    found: list[Row[Any]] = []
    mark = "?" if connection.dialect.paramstyle == "qmark" else "%s"
    for part in _parts(rows):
        marks = ", ".join([f"({', '.join([mark] * len(part[0]))})"] * len(part))
        result = connection.exec_driver_sql(sql.format(rows=marks), tuple(v for row in part for v in row))
        found += result.all() if result.returns_rows else ()
    return found


def _parts(rows: Sequence[tuple[object, ...]]) -> Iterator[Sequence[tuple[object, ...]]]:
    size = _MOST_PARAMETERS // len(rows[0]) if rows else 1
    return (rows[start : start + size] for start in range(0, len(rows), size))
