"""PostgreSQL: one database for any number of processes."""

import hashlib
import threading
from collections.abc import Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager, suppress

import psycopg
from procrastinate import App, SyncPsycopgConnector
from procrastinate.exceptions import ConnectorException
from psycopg.conninfo import conninfo_to_dict, make_conninfo
from sqlalchemy import Connection, create_engine, event

from closeout.adapters.database.base import Database, LockLost, failures
from closeout.adapters.threads import background
from closeout.core.model.errors import Unavailable, WrongUsage

# Client and server each drop a silent peer after about 30 seconds, which frees a dead machine's locks.
_CLIENT = {
    "application_name": "closeout",
    "connect_timeout": 5,
    "keepalives_idle": 15,
    "keepalives_interval": 5,
    "keepalives_count": 3,
    "tcp_user_timeout": 30_000,
}
_SESSION = """SET tcp_keepalives_idle = 15; SET tcp_keepalives_interval = 5; SET tcp_keepalives_count = 3;
    SET tcp_user_timeout = 30000; SET idle_in_transaction_session_timeout = '30s'"""
_READ = "BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY"
# Read committed, so that a writer sees what was committed while it waited for the write lock.
# That lock has a two-part key, which cannot collide with the one-part keys of `Postgres.lock`.
_WRITE = """BEGIN ISOLATION LEVEL READ COMMITTED; SET LOCAL lock_timeout = '8s';
    SELECT pg_advisory_xact_lock(1668050803, 1)"""
_HELD = """SELECT (classid::bigint << 32) | objid::bigint FROM pg_locks WHERE locktype = 'advisory'
    AND objsubid = 1 AND database = (SELECT oid FROM pg_database WHERE datname = current_database())"""


class _Held(threading.local):
    connection: Connection | None = None


class Postgres(Database):
    """A thread that holds a lock runs every statement on the lock's connection, so both are lost together."""

    shared = True

    def __init__(self, url: str) -> None:
        try:
            given = conninfo_to_dict(url)
        except psycopg.Error:  # Its message can quote the password.
            raise WrongUsage("the database's URL is not a valid postgresql:// URL") from None
        # An unescaped `/` or `@` puts part of the password in the host, port or name, which errors quote.
        ports = str(given.get("port", "")).replace(",", "")
        if "@" in f"{given.get('host')}{given.get('dbname')}" or (ports and not ports.isdigit()):
            raise WrongUsage("the database's URL cannot be read; percent-encode its password")
        self.conninfo = make_conninfo("", **(_CLIENT | given))  # type: ignore[arg-type]
        engine = create_engine(
            "postgresql+psycopg://",
            creator=lambda: psycopg.connect(self.conninfo, autocommit=True),
            pool_size=10,
            max_overflow=-1,
            pool_pre_ping=True,
            hide_parameters=True,  # An error would show them, and one can be a private key.
        )
        event.listen(engine, "connect", lambda connection, _: connection.execute(_SESSION))
        super().__init__(f"the PostgreSQL database {given.get('dbname', '')}".strip(), engine)
        self._held = _Held()

    def migrate(self) -> None:
        super().migrate()
        # The write lock keeps a process that starts at the same time from applying the schema too.
        with self.writing(), self.procrastinate() as app:
            if not app.check_connection():
                app.schema_manager.apply_schema()

    @contextmanager
    def procrastinate(self) -> Iterator[App]:
        """Procrastinate's synchronous API, on one connection of its own."""
        # The pool's waits between attempts to reconnect double, so it gives up early and starts over.
        connector = SyncPsycopgConnector(conninfo=self.conninfo, min_size=1, timeout=5, reconnect_timeout=3)
        with failures(ConnectorException, psycopg.Error), App(connector=connector).open() as app:
            yield app

    @contextmanager
    def lock(self, key: str, *, wait: bool = True) -> Iterator[bool]:
        with ExitStack() as stack:
            acquired = stack.enter_context(super().lock(key, wait=wait))
            if acquired:
                connection = stack.enter_context(self._holding())
                if wait:
                    _call(connection, "pg_advisory_lock", key)
                elif not _call(connection, "pg_try_advisory_lock", key):
                    acquired = False
            if acquired:
                stack.callback(_unlock, connection, key)
            yield acquired

    def locked(self) -> "Locked":
        with self.reading() as connection:
            return Locked(frozenset(connection.exec_driver_sql(_HELD).scalars()))

    def listening(self, channel: str, heard: threading.Event) -> AbstractContextManager[None]:
        """Sets the event at each notification, and whenever some may have been missed."""
        stopping = threading.Event()

        def listen() -> None:
            while not stopping.is_set():
                with suppress(psycopg.Error), psycopg.connect(self.conninfo, autocommit=True) as connection:
                    connection.execute(f"LISTEN {channel}".encode())
                    heard.set()
                    while not stopping.is_set():
                        for _ in connection.notifies(timeout=0.2):
                            heard.set()
                stopping.wait(1)

        return background("listener", listen, stopping.set)

    @contextmanager
    def _transaction(self, *, writes: bool) -> Iterator[Connection]:
        with self._holding() as connection, connection.begin():
            connection.exec_driver_sql(_WRITE if writes else _READ)
            yield connection

    @contextmanager
    def _holding(self) -> Iterator[Connection]:
        """The thread's connection, which is kept until the outermost block ends."""
        if (held := self._held.connection) and not held.in_transaction():
            if held.invalidated:
                raise LockLost("the connection to the database was lost")
            yield held
            return
        with failures():
            connection = self.engine.connect()
        self._held.connection = connection
        try:
            yield connection
        finally:
            self._held.connection = held
            with failures():
                connection.close()


class Locked:
    """The keys of the locks that any process held at one moment."""

    def __init__(self, numbers: frozenset[int]) -> None:
        self._numbers = numbers

    def __contains__(self, key: str) -> bool:
        return _number(key) in self._numbers

    def __len__(self) -> int:
        return len(self._numbers)


@contextmanager
def open_postgres(url: str) -> Iterator[Postgres]:
    database = Postgres(url)
    try:
        database.migrate()
        yield database
    finally:
        database.engine.dispose()


def _call(connection: Connection, function: str, key: str) -> object:
    with failures(), connection.begin():
        return connection.exec_driver_sql(f"SELECT {function}(%s::bigint)", (_number(key),)).scalar()


def _unlock(connection: Connection, key: str) -> None:
    with suppress(Unavailable):
        if not connection.invalidated and _call(connection, "pg_advisory_unlock", key):
            return
    connection.invalidate()  # It must not go back to the pool with the lock.
    raise LockLost("the connection to the database was lost")


def _number(key: str) -> int:
    return int.from_bytes(hashlib.sha256(key.encode()).digest()[:8]) >> 1
