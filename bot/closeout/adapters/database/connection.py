"""Opening the database that the settings name."""

from contextlib import AbstractContextManager
from pathlib import Path

from closeout.adapters.database.base import Database, LockLost
from closeout.adapters.database.sqlite import open_sqlite
from closeout.adapters.extras import needing

__all__ = ["Database", "LockLost", "open_database"]


def open_database(place: Path | str) -> AbstractContextManager[Database]:
    """An SQLite file, or PostgreSQL's URL. It is brought up to date, unless its format is newer."""
    if isinstance(place, Path):
        return open_sqlite(place)
    with needing("postgres", "PostgreSQL"):
        from closeout.adapters.database.postgres import open_postgres
    return open_postgres(place)
