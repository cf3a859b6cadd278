"""What SQLite and PostgreSQL share: transactions, locks and migrations."""

import threading
from abc import ABC, abstractmethod
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from pathlib import Path
from weakref import WeakValueDictionary

from sqlalchemy import Connection, Engine, inspect, text
from sqlalchemy.exc import DBAPIError

from closeout.core.model.errors import Unavailable, Unreadable


class LockLost(Unavailable):
    """The database dropped a lock while it was held, so another process may have held it too."""


class Database(ABC):
    """A transaction is short, and never spans a call to GitHub.

    There is one writer at a time, across all processes. So what a writer has read stays true until it
    commits, and deliveries become visible in the order of their numbers.
    """

    shared = False  # Whether other processes may be using it.

    def __init__(self, name: str, engine: Engine) -> None:
        self.name, self.engine = name, engine  # The name holds no password.
        self._writer = threading.Lock()  # Writers of one process queue here, without holding a connection.
        self._locks: WeakValueDictionary[str, threading.Lock] = WeakValueDictionary()
        self._guard = threading.Lock()

    @contextmanager
    def reading(self) -> Iterator[Connection]:
        """A read-only transaction on one snapshot."""
        with failures(), self._transaction(writes=False) as connection:
            yield connection

    @contextmanager
    def writing(self) -> Iterator[Connection]:
        """A write transaction, which is on disk when the block ends."""
        with self._writer, failures(), self._transaction(writes=True) as connection:
            yield connection

    @contextmanager
    def lock(self, key: str, *, wait: bool = True) -> Iterator[bool]:
        """Yields whether the lock was acquired. It holds across processes, and ends if its holder dies."""
        with self._guard:
            lock = self._locks.setdefault(key, threading.Lock())
        acquired = lock.acquire(wait)
        try:
            yield acquired
        finally:
            if acquired:
                lock.release()

    def listening(self, channel: str, heard: threading.Event) -> AbstractContextManager[None]:
        """Sets `heard` when another process notifies the channel. An unshared database never does."""
        return nullcontext()

    def migrate(self) -> None:
        revisions = sorted(script.name.partition("_")[0] for script in _SCRIPTS.glob("versions/[0-9]*.py"))
        with _MIGRATING, self.writing() as connection:
            found = None
            if inspect(connection).has_table("alembic_version"):
                found = connection.scalar(text("SELECT version_num FROM alembic_version"))
            if found is not None and found not in revisions:
                raise Unreadable(
                    f"{self.name} has format {found}, which is newer than this Closeout; upgrade it"
                )
            if found != revisions[-1]:
                _upgrade(connection)

    @abstractmethod
    def _transaction(self, *, writes: bool) -> AbstractContextManager[Connection]: ...


_MIGRATING = threading.Lock()  # Alembic keeps its context in a global.
_SCRIPTS = Path(__file__).with_name("migrations")  # A script's name starts with its revision.


def _upgrade(connection: Connection) -> None:
    from alembic import command  # Imported late: it takes 10 MB, and most starts migrate nothing.
    from alembic.config import Config

    config = Config(attributes={"connection": connection})
    config.set_main_option("script_location", str(_SCRIPTS).replace("%", "%%"))
    command.upgrade(config, "head")


@contextmanager
def failures(*also: type[Exception]) -> Iterator[None]:
    """Turns SQLAlchemy's errors, and these, into Unavailable. The driver's own error names the cause."""
    caught: tuple[type[Exception], ...] = (DBAPIError, *also)
    try:
        yield
    except caught as error:
        cause = str(error.__cause__ or error).partition("\n")[0]
        raise Unavailable(f"the database failed: {cause}") from error
