"""Live logs as rows, so that any machine can show what another is running."""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass

from sqlalchemy import BigInteger, delete, func, insert, literal, select

from closeout.adapters.database.base import Database
from closeout.adapters.database.tables import live_logs
from closeout.adapters.threads import background
from closeout.core.model.errors import Unavailable

_EVERY = 0.25  # However much a command prints, it costs one write in this many seconds.


@dataclass(frozen=True)
class LogRows:
    database: Database

    @contextmanager
    def appending(self, id: str) -> Iterator[Callable[[bytes], object]]:
        written, ended = bytearray(), threading.Event()

        def keep_storing() -> None:
            stored, last = 0, False
            while not last:
                last = ended.wait(_EVERY)
                if data := bytes(written[stored:]):
                    with suppress(Unavailable):  # Tried again next time. The run's stored log is separate.
                        self._store(id, stored, data)
                        stored += len(data)

        with background("live log", keep_storing, ended.set):
            yield written.extend

    def since(self, id: str, offset: int) -> bytes:
        after = live_logs.c.start + func.length(live_logs.c.data) > literal(min(offset, 2**62), BigInteger)
        query = select(live_logs.c.start, live_logs.c.data).where(live_logs.c.run == id, after)
        with self.database.reading() as connection:
            rows = connection.execute(query.order_by(live_logs.c.start))
            return b"".join(data[max(offset - start, 0) :] for start, data in rows)

    def remove(self, id: str) -> None:
        with self.database.writing() as connection:
            connection.execute(delete(live_logs).where(live_logs.c.run == id))

    def _store(self, id: str, start: int, data: bytes) -> None:
        with self.database.writing() as connection:
            # An earlier try may have been stored although its answer was lost.
            connection.execute(delete(live_logs).where(live_logs.c.run == id, live_logs.c.start == start))
            connection.execute(insert(live_logs), {"run": id, "start": start, "data": data})
