"""Handing due subjects to the workers of every machine, through Procrastinate.

A job there says only "look at this subject", and the `due` row outlives it. So a job that is lost, doubled
or stranded by a dead worker does no harm, and none is ever retried.
"""

import asyncio
import logging
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager, suppress
from functools import partial

from procrastinate import App, PsycopgConnector
from procrastinate.exceptions import AlreadyEnqueued, ConnectorException
from procrastinate.jobs import Status

from closeout.adapters.database.base import failures
from closeout.adapters.database.postgres import Postgres
from closeout.adapters.database.subjects import Subject
from closeout.adapters.threads import background

log = logging.getLogger("closeout")
logging.getLogger("procrastinate").setLevel(logging.ERROR)  # Or it would log each job twice.

_TASK, _QUEUE = "look", "checks"
_POLL = 0.25  # Seconds. A worker drops a notification that arrives while it is fetching a job.


def waiting(app: App) -> set[str | None]:
    """The keys of the subjects that have been handed over, and that no worker has taken yet."""
    with failures(ConnectorException):
        return {job.queueing_lock for job in app.job_manager.list_jobs(status=Status.TODO.value)}


def send(app: App, subject: Subject) -> None:
    job = app.configure_task(_TASK, queue=_QUEUE, queueing_lock=subject.key)
    with failures(ConnectorException), suppress(AlreadyEnqueued):
        job.defer(repository=subject.repository, name=subject.name)


@contextmanager
def working(database: Postgres, threads: int, run: Callable[[Subject], None]) -> Iterator[None]:
    """Runs a worker in the background, and restarts it if it fails. On exit, running jobs finish."""
    loop, stopping = asyncio.new_event_loop(), asyncio.Event()
    stop_soon = partial(loop.call_soon_threadsafe, stopping.set)
    with closing(loop), ThreadPoolExecutor(threads, "job") as pool:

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

        with background("worker", lambda: loop.run_until_complete(work()), stop_soon):
            yield


async def _until_it_fails(app: App, threads: int) -> None:
    """A worker ends when it loses the database."""
    try:
        await asyncio.wait_for(app.connector.open_async(), 3)  # The pool's own retries back off for too long.
        for job in await app.job_manager.get_stalled_jobs():  # Dead workers left these behind.
            with suppress(ConnectorException):  # Another worker that is starting has deleted it first.
                await app.job_manager.finish_job(job, Status.ABORTED, delete_job=True)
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
