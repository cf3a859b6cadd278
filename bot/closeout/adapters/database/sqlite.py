"""SQLite: one file, for one process."""

import fcntl
import sqlite3
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path

from sqlalchemy import URL, Connection, create_engine, event

from closeout.adapters.database.base import Database
from closeout.core.model.errors import Refused, Unavailable, Unreadable


class Sqlite(Database):
    def __init__(self, path: Path) -> None:
        url = URL.create("sqlite", database=str(path))
        engine = create_engine(
            url, max_overflow=-1, pool_size=16, connect_args={"timeout": 5}, hide_parameters=True
        )
        event.listen(engine, "connect", _configure)
        super().__init__(str(path), engine)

    def migrate(self) -> None:
        super().migrate()
        with self.engine.connect() as connection:
            connection.exec_driver_sql("PRAGMA journal_mode=WAL")

    @contextmanager
    def _transaction(self, *, writes: bool) -> Iterator[Connection]:
        with self.engine.begin() as connection:
            connection.exec_driver_sql("BEGIN IMMEDIATE" if writes else "BEGIN")
            yield connection


@contextmanager
def open_sqlite(path: Path) -> Iterator[Sqlite]:
    with alone_at(path), ExitStack() as stack:
        database = Sqlite(path)
        stack.callback(database.engine.dispose)
        try:
            database.migrate()
        except Unavailable as error:
            raise Unreadable(f"{path} cannot be opened; {error}") from None
        yield database


@contextmanager
def share_sqlite(path: Path) -> Iterator[Sqlite]:
    """Transactions hold across processes, but locks do not. It is left to the App to migrate."""
    if not path.is_file():
        raise Refused(f"there is no database at {path}; set CLOSEOUT_DATA_DIR, or start the App once")
    database = Sqlite(path)
    try:
        yield database
    finally:
        database.engine.dispose()


@contextmanager
def alone_at(path: Path) -> Iterator[None]:
    """Keeps other processes away, since this database's locks are in one process's memory."""
    with ExitStack() as stack:
        try:
            path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            lock = stack.enter_context(path.with_name("closeout.lock").open("a"))
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise Refused(f"another `closeout serve` is using {path.parent}; stop it first") from None
        except OSError as error:
            raise Refused(f"{path.parent} cannot hold the App's data: {error.strerror}") from None
        yield


def snapshot(source: Path, target: Path) -> None:
    """Copies one moment of a database, which may be in use, and changes nothing in it."""
    if not source.is_file():
        raise Refused(f"there is no database at {source}")
    try:
        with closing(sqlite3.connect(source, timeout=30)) as connection:
            connection.execute("VACUUM INTO ?", [str(target.absolute())])
    except sqlite3.Error as error:
        raise Unreadable(f"{source} cannot be copied: {error}") from None


def _configure(connection: sqlite3.Connection, _: object) -> None:
    connection.isolation_level = None  # Or the driver would leave reads and DDL outside the transaction.
    connection.execute("PRAGMA synchronous=FULL")
