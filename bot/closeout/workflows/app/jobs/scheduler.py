"""Handing due work to a bounded pool of threads: this process's own or, on PostgreSQL, any machine's."""

import logging
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager

from closeout.adapters.database import queue
from closeout.adapters.database.subjects import Subject
from closeout.core.model.errors import Unavailable
from closeout.workflows.app.context import Context
from closeout.workflows.app.jobs import work
from closeout.workflows.app.jobs.periodic import chores
from closeout.workflows.app.jobs.timers import doing

log = logging.getLogger("closeout")

LONGEST_SLEEP = 1.0
SHORTEST_SLEEP = 0.05  # Or a burst would have the queue read after each of its writes.


@contextmanager
def scheduling(context: Context, workers: int) -> Iterator[None]:
    """On the way out, running jobs finish. The rest stay due. With no workers, other machines do them."""
    with ExitStack() as stack:
        if context.database.shared:
            from closeout.workflows.app.jobs.sharing import sharing

            dispatch = stack.enter_context(sharing(context, workers))
        else:
            threads = stack.enter_context(ThreadPoolExecutor(workers, "job"))
            dispatch = _Pool(context, threads, workers).dispatch
        stack.enter_context(_dispatching(context, dispatch))
        stack.enter_context(doing(context, chores(context) if workers else ()))
        yield


@contextmanager
def _dispatching(context: Context, dispatch: Callable[[float], float]) -> Iterator[None]:
    """`dispatch` starts what is due, and returns the seconds until more is, at most its argument."""
    stopping = context.stopping

    def loop() -> None:
        while not stopping.is_set():
            context.wake.clear()
            try:
                if context.wake.wait(0 if stopping.is_set() else dispatch(LONGEST_SLEEP)):
                    stopping.wait(SHORTEST_SLEEP)
                continue
            except Unavailable as error:
                log.warning("no job can be started: %s", error)
            except Exception:
                log.exception("no job can be started")
            stopping.wait(LONGEST_SLEEP)

    thread = threading.Thread(target=loop, name="scheduler")
    thread.start()
    try:
        yield
    finally:
        stopping.set()
        context.wake.set()
        thread.join()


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
