"""Handing due work to a bounded pool of threads: this process's own or, on PostgreSQL, any machine's."""

import logging
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from functools import partial

from closeout.adapters.database import queue
from closeout.adapters.database.subjects import Subject
from closeout.adapters.threads import background
from closeout.core.model.errors import Unavailable
from closeout.workflows.app.context import Context
from closeout.workflows.app.jobs import periodic, work

log = logging.getLogger("closeout")

LONGEST_SLEEP = 1.0
SHORTEST_SLEEP = 0.05  # So that a burst of webhooks causes one read of the queue, not one for each.


@contextmanager
def scheduling(context: Context, workers: int) -> Iterator[None]:
    """On exit, running jobs finish and the rest stay due. With no workers, other machines run the jobs."""
    with ExitStack() as stack:
        if context.database.shared:
            from closeout.workflows.app.jobs.sharing import sharing

            dispatch = stack.enter_context(sharing(context, workers))
        else:
            threads = stack.enter_context(ThreadPoolExecutor(workers, "job"))
            dispatch = _Pool(context, threads, workers).dispatch
        loop = partial(_keep_dispatching, context, dispatch)
        stack.enter_context(background("scheduler", loop, context.stopping.set, context.wake.set))
        for task in periodic.tasks(context) if workers else ():
            repeat = partial(periodic.run, context, task)
            stack.enter_context(background(task.name, repeat, context.stopping.set))
        yield


def _keep_dispatching(context: Context, dispatch: Callable[[float], float]) -> None:
    """`dispatch(horizon)` starts what is due, and returns the seconds until more is, at most `horizon`."""
    stopping, last = context.stopping, time.time()
    while not stopping.is_set():
        context.wake.clear()
        try:
            last = _follow_clock(context, last)
            if context.wake.wait(0 if stopping.is_set() else dispatch(LONGEST_SLEEP)):
                stopping.wait(SHORTEST_SLEEP)
            continue
        except Unavailable as error:
            log.warning("no job can be started: %s", error)
        except Exception:
            log.exception("no job can be started")
        stopping.wait(LONGEST_SLEEP)


def _follow_clock(context: Context, last: float) -> float:
    """Returns the time. If the clock has stepped back since `last`, jobs that were about to run run now.

    They would otherwise wait out the step, while a green check that they are to withdraw stands.
    """
    now = time.time()
    if now < last:
        with context.database.writing() as connection:
            queue.bring_forward(connection, last + work.SOON, now)
    return now


class _Pool:
    def __init__(self, context: Context, threads: ThreadPoolExecutor, workers: int) -> None:
        self._context, self._threads, self._workers = context, threads, workers
        self._running: set[Subject] = set()

    def dispatch(self, horizon: float) -> float:
        now = time.time()
        with self._context.database.reading() as connection:
            upcoming = queue.upcoming(connection, now, now + horizon, self._workers + 1)
        for due in upcoming:
            if due.at > now:
                return due.at - now
            if due.subject not in self._running and len(self._running) < self._workers:
                self._running.add(due.subject)
                self._threads.submit(self._run, due.subject)
        return horizon

    def _run(self, subject: Subject) -> None:
        try:
            work.run(self._context, subject)
        except Exception:
            log.exception("the end of a job could not be recorded, so it will run again")
            time.sleep(LONGEST_SLEEP)
        finally:
            self._running.remove(subject)
            self._context.wake.set()
