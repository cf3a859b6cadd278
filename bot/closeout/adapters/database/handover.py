"""Handing due subjects to the workers of every machine, through Procrastinate.

A job there says only "look at this subject", and the `due` row outlives it. So a job that is lost, doubled
or stranded by a dead worker does no harm, and none is ever retried.
"""

import asyncio
import logging
import threading
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress

from procrastinate import App, PsycopgConnector, SyncPsycopgConnector
from procrastinate.exceptions import AlreadyEnqueued
from sqlalchemy import text

from closeout.adapters.database.base import failures
from closeout.adapters.database.postgres import Postgres
from closeout.adapters.database.subjects import Subject

log = logging.getLogger("closeout")
logging.getLogger("procrastinate").setLevel(logging.ERROR)  # Or it would log each job twice.

_TASK, _QUEUE = "look", "checks"
_POLL = 0.25  # For a notification that comes while a worker is asking for a job, which it drops.
_SENDER = App(connector=SyncPsycopgConnector())  # It is lent a connection for each job.


def waiting(database: Postgres) -> set[str]:
    """The keys of the subjects that have been handed over, and that no worker has taken yet."""
    with database.reading() as connection:
        return set(
            connection.scalars(text("SELECT queueing_lock FROM procrastinate_jobs WHERE status = 'todo'"))
        )


def send(database: Postgres, subjects: Iterable[Subject]) -> None:
    with failures(), database.engine.connect() as connection:
        lent = connection.connection.driver_connection
        for subject in subjects:
            job = _SENDER.configure_task(_TASK, queue=_QUEUE, queueing_lock=subject.key, connection=lent)
            with suppress(AlreadyEnqueued):
                job.defer(repository=subject.repository, name=subject.name)


def forget_stranded(database: Postgres) -> None:
    """Procrastinate clears a job's worker when it finds that worker dead."""
    with database.writing() as connection:
        connection.execute(
            text("DELETE FROM procrastinate_jobs WHERE status = 'doing' AND worker_id IS NULL")
        )


@contextmanager
def working(database: Postgres, threads: int, run: Callable[[Subject], None]) -> Iterator[None]:
    """On the way out, running jobs finish."""
    loop, stopping = asyncio.new_event_loop(), asyncio.Event()
    with ThreadPoolExecutor(threads, "job") as pool:

        async def look(repository: int, name: str) -> None:
            await loop.run_in_executor(pool, run, Subject(repository, name))

        async def work() -> None:
            stop = asyncio.create_task(stopping.wait())
            while not stopping.is_set():
                connector = PsycopgConnector(conninfo=database.conninfo, min_size=1, max_size=3, timeout=3)
                app = App(connector=connector)
                app.task(name=_TASK)(look)
                worker = asyncio.create_task(_until_it_fails(app, threads))
                await asyncio.wait([worker, stop], return_when=asyncio.FIRST_COMPLETED)
                worker.cancel()
                await asyncio.wait([worker])
                await asyncio.wait([stop], timeout=1)

        thread = threading.Thread(target=loop.run_until_complete, args=[work()], name="worker")
        thread.start()
        try:
            yield
        finally:
            loop.call_soon_threadsafe(stopping.set)
            thread.join()
            loop.close()


async def _until_it_fails(app: App, threads: int) -> None:
    """A worker ends when it loses the database."""
    try:
        await asyncio.wait_for(app.connector.open_async(), 3)  # Its own waits between tries grow long.
        await app.run_worker_async(
            queues=[_QUEUE],
            concurrency=threads,
            delete_jobs="always",
            fetch_job_polling_interval=_POLL,
            install_signal_handlers=False,
        )
    except Exception as error:
        log.warning("the worker cannot use the database, and will try again: %r", error)
    finally:
        await app.connector.close_async()
