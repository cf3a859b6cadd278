"""The App's periodic tasks. Each has its own thread, so it takes no worker from an event.

Of the processes on one database, the one that holds a task's lock runs it. Another takes over if it dies.
"""

import logging
import time
from collections.abc import Callable
from typing import NamedTuple

from closeout.adapters.database import deliveries
from closeout.core.model.errors import CloseoutError
from closeout.workflows.app.context import Context
from closeout.workflows.app.events import redelivery
from closeout.workflows.app.jobs import endings, retention, sweep

log = logging.getLogger("closeout")

HOUR = 3600
DELIVERIES_KEPT = 8 * 24 * HOUR  # GitHub can deliver again for up to seven days.
TAKE_OVER = 2.0  # Seconds between attempts on a lock that another process holds.


class PeriodicTask(NamedTuple):
    name: str
    do: Callable[[Context], float | None]  # May return the seconds until its next turn, in place of `every`.
    every: float


def tasks(context: Context) -> list[PeriodicTask]:
    listed = [
        PeriodicTask("deliveries", _prune_deliveries, HOUR),
        PeriodicTask("endings", endings.catch_up, HOUR),
        PeriodicTask("partial uploads", retention.remove_partial_uploads, HOUR),
    ]
    if context.retention_days:
        listed.append(PeriodicTask("retention", retention.remove_old_files, 24 * HOUR))
    if interval := context.sweep_minutes * 60:
        listed.append(PeriodicTask("redelivery", redelivery.redeliver, interval / 5))
        listed.append(PeriodicTask("rounds", sweep.start_rounds, interval))
        listed.append(PeriodicTask("sweep", sweep.take_next_turn, sweep.POLL))
    return listed


def _prune_deliveries(context: Context) -> None:
    with context.database.writing() as connection:
        deliveries.prune(connection, time.time() - DELIVERIES_KEPT)


def run(context: Context, task: PeriodicTask) -> None:
    """Repeats the task, starting at once, until `context.stopping`. A long turn should heed that too."""
    while not context.stopping.is_set():
        try:
            with context.database.lock(f"chore:{task.name}", wait=False) as ours:
                if ours:
                    _repeat(context, task)
        except CloseoutError as error:
            log.warning("%s: %s", task.name, error)
        context.stopping.wait(TAKE_OVER)


def _repeat(context: Context, task: PeriodicTask) -> None:
    next_turn = time.monotonic()
    while not context.stopping.wait(min(max(next_turn - time.monotonic(), 0), TAKE_OVER)):
        with context.database.reading():  # Raises LockLost if the lock's connection is gone.
            pass
        if time.monotonic() >= next_turn:
            wait = _turn(context, task)
            next_turn = time.monotonic() + wait


def _turn(context: Context, task: PeriodicTask) -> float:
    try:
        wait = task.do(context)
        return task.every if wait is None else wait
    except CloseoutError as error:
        log.warning("%s: %s", task.name, error)
    except Exception:
        log.exception(task.name)
    return min(task.every, 60)
