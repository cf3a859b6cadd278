"""The database, whichever it is: its transactions, its locks and its format."""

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
    """The database dropped a lock while it was held, so another process may have had it too."""


class Database(ABC):
    """A transaction is short, and never spans a call to GitHub.

    There is one writer at a time, across all processes. So what a writer has read stays true until it
    commits, and deliveries become visible in the order of their numbers.
    """

    shared = False  # Whether other processes may be using it.

    def __init__(self, name: str, engine: Engine) -> None:
        self.name, self.engine = name, engine  # The name holds no password.
        self._writer = threading.Lock()  # This process's writers wait here, where that costs nothing.
        self._locks: WeakValueDictionary[str, threading.Lock] = WeakValueDictionary()
        self._guard = threading.Lock()

    @contextmanager
    def reading(self) -> Iterator[Connection]:
        """Every statement sees the same moment."""
        with failures(), self._transaction(writes=False) as connection:
            yield connection

    @contextmanager
    def writing(self) -> Iterator[Connection]:
        """On disk when the block ends."""
        with self._writer, failures(), self._transaction(writes=True) as connection:
            yield connection

    @contextmanager
    def lock(self, key: str, *, wait: bool = True) -> Iterator[bool]:
        """Gives whether it was had. It excludes every thread of every process, and dies with its own."""
        with self._guard:
            lock = self._locks.setdefault(key, threading.Lock())
        had = lock.acquire(wait)
        try:
            yield had
        finally:
            if had:
                lock.release()

    def listening(self, channel: str, heard: threading.Event) -> AbstractContextManager[None]:
        """Sets the event when another process announces something. Here there is no other."""
        return nullcontext()

    def migrate(self) -> None:
        known = sorted(script.name.partition("_")[0] for script in _SCRIPTS.glob("versions/[0-9]*.py"))
        with _MIGRATING, self.writing() as connection:
            found = None
            if inspect(connection).has_table("alembic_version"):
                found = connection.scalar(text("SELECT version_num FROM alembic_version"))
            if found is not None and found not in known:
                raise Unreadable(
                    f"{self.name} has format {found}, which is newer than this Closeout; upgrade it"
                )
            if found != known[-1]:
                _upgrade(connection)

    @abstractmethod
    def _transaction(self, *, writes: bool) -> AbstractContextManager[Connection]: ...


_MIGRATING = threading.Lock()  # Alembic keeps its context in a global.
_SCRIPTS = Path(__file__).with_name("migrations")  # A script's name starts with its revision.


def _upgrade(connection: Connection) -> None:
    from alembic import command  # It takes 10 MB, and most starts have no use for it.
    from alembic.config import Config

    config = Config(attributes={"connection": connection})
    config.set_main_option("script_location", str(_SCRIPTS).replace("%", "%%"))
    command.upgrade(config, "head")


@contextmanager
def failures() -> Iterator[None]:
    try:
        yield
    except DBAPIError as error:
        raise unavailable(error.orig) from error


def unavailable(error: BaseException | None) -> Unavailable:
    cause = str(error).partition("\n")[0]
    return Unavailable(f"the database failed: {cause}")
