"""Sharing due work between the processes on one PostgreSQL database."""

import logging
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from functools import partial

from procrastinate import App

from closeout.adapters.database import handover, queue
from closeout.adapters.database.postgres import Postgres
from closeout.adapters.database.subjects import Subject
from closeout.workflows.app.context import Context
from closeout.workflows.app.jobs import work

log = logging.getLogger("closeout")

# A process keeps one job waiting for each of its workers, or AHEAD jobs if it has none.
# The rest wait as `due` rows, whose order can still change.
AHEAD = 8


@contextmanager
def sharing(context: Context, workers: int) -> Iterator[Callable[[float], float]]:
    """Yields the dispatch function. Every process dispatches, so a webhook's receiver hands it over."""
    database = context.database
    assert isinstance(database, Postgres)
    with ExitStack() as stack:
        if workers:
            stack.enter_context(handover.working(database, workers, partial(_run, context, database)))
        app = stack.enter_context(database.procrastinate())
        yield partial(_hand_over, database, app, workers or AHEAD)


def _hand_over(database: Postgres, app: App, ahead: int, horizon: float) -> float:
    """A subject counts as running only while its lock is held, so a killed worker's is handed over again."""
    waiting, locked, now = handover.waiting(app), database.locked(), time.time()
    with database.reading() as connection:
        upcoming = queue.upcoming(connection, now, now + horizon, len(locked) + ahead + 1)
    free = [due for due in upcoming if due.subject.key not in waiting and due.subject.key not in locked]
    for subject in [due.subject for due in free if due.at <= now][: max(ahead - len(waiting), 0)]:
        handover.send(app, subject)
    return min((due.at - time.time() for due in free if due.at > now), default=horizon)


def _run(context: Context, database: Postgres, subject: Subject) -> None:
    try:
        if subject.key not in database.locked():  # Otherwise its holder dispatches again when done.
            work.run(context, subject)
            context.wake.set()
    except Exception:
        log.exception("the end of a job could not be recorded, so it will run again")
