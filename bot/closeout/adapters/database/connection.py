"""Opening the database that the settings name."""

from contextlib import AbstractContextManager
from pathlib import Path

from closeout.adapters.database.base import Database, LockLost
from closeout.adapters.database.sqlite import open_sqlite, share_sqlite
from closeout.adapters.extras import needing

__all__ = ["Database", "LockLost", "open_beside_app", "open_database"]


def open_database(place: Path | str) -> AbstractContextManager[Database]:
    """Opens an SQLite file or a PostgreSQL URL, and migrates it. A newer format is refused."""
    if isinstance(place, Path):
        return open_sqlite(place)
    with needing("postgres", "PostgreSQL"):
        from closeout.adapters.database.postgres import open_postgres
    return open_postgres(place)


def open_beside_app(place: Path | str) -> AbstractContextManager[Database]:
    """For a command that only makes short transactions, while the App may be running."""
    return share_sqlite(place) if isinstance(place, Path) else open_database(place)
