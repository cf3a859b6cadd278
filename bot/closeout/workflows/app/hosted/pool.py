"""Handing queued runs to threads of their own, so that no evaluation waits for one."""

import logging
import threading
import time
from collections import Counter
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from queue import SimpleQueue

from closeout.adapters.containers import RunnerFault, remove_leftovers
from closeout.adapters.database import hosted_runs
from closeout.adapters.database.hosted_runs import HostedRunRow
from closeout.adapters.threads import background
from closeout.core.model.errors import Unreadable
from closeout.workflows.app.context import Context
from closeout.workflows.app.hosted import ending, running

log = logging.getLogger("closeout")

LONGEST_SLEEP = 1.0
TIDY_EVERY = 600
KEPT = 8 * 24 * 3600  # An ended run's row and live log. The ledger keeps its record and its log for good.


@contextmanager
def hosting(context: Context) -> Iterator[None]:
    """On exit, runs are cancelled. They are due again at the next start."""
    pool = _RunPool(context)
    with (
        background("hosting", pool.loop, pool.stopping.set, context.host.wake.set),
        context.database.listening(hosted_runs.CHANNEL, context.host.wake),
    ):
        yield


class _RunPool:
    def __init__(self, context: Context) -> None:
        self.stopping = threading.Event()
        self._context, self._host = context, context.host
        self._running: dict[str, threading.Event] = {}  # The event that cancels each run, by its ID.
        self._tidied = 0.0

    def loop(self) -> None:
        with ThreadPoolExecutor(self._host.slots or 1, "hosted") as threads:
            while not self.stopping.is_set():
                self._host.wake.clear()
                try:
                    self._tidy()
                    self._dispatch(threads)
                except Exception:
                    log.exception("hosted runs cannot be started")
                    self.stopping.wait(LONGEST_SLEEP)
                else:
                    self._host.wake.wait(LONGEST_SLEEP if self._host.slots else TIDY_EVERY)
            for cancelled in list(self._running.values()):
                cancelled.set()

    def _dispatch(self, threads: ThreadPoolExecutor) -> None:
        ours = dict(self._running)  # Read first: a thread ends its row before it leaves `_running`.
        with self._context.database.reading() as connection:
            begun, waiting = hosted_runs.begun(connection), hosted_runs.waiting(connection, time.time())
        for row in begun:
            if row.id not in ours:
                self._recover(row)
        for id in ours.keys() - {row.id for row in begun if row.state == "running"}:
            ours[id].set()  # It is being cancelled, or another machine has given it up for lost.
        busy = Counter(row.subject.repository for row in begun)
        while waiting and len(self._running) < self._host.slots:
            row = min(waiting, key=lambda row: busy[row.subject.repository])  # No repository starves another.
            waiting.remove(row)
            claimed: SimpleQueue[bool] = SimpleQueue()
            threads.submit(self._run, row, claimed)
            busy[row.subject.repository] += claimed.get()

    def _recover(self, row: HostedRunRow) -> None:
        """Whoever carries out a run holds its lock, so one whose lock is free was cut off."""
        with self._context.database.lock(row.key, wait=False) as free:
            if not free:
                return
            with self._context.database.reading() as connection:
                if row not in hosted_runs.begun(connection):  # It has just ended by itself.
                    return
            try:
                ending.end(self._context, row, fault="the App stopped while it was running", cut_off=True)
            except Unreadable as error:  # A run with a damaged ledger must not hold up the rest.
                ending.release(self._context, row, str(error))

    def _run(self, row: HostedRunRow, claimed: SimpleQueue[bool]) -> None:
        cancelled, ours = threading.Event(), False
        try:
            with self._context.database.lock(row.key, wait=False) as free:
                with self._context.database.writing() as connection:
                    moved = free and hosted_runs.move(connection, row, "running")
                if ours := moved:
                    self._running[row.id] = cancelled
                    claimed.put(True)
                    running.carry_out(self._context, row, cancelled)
        except Exception:
            log.exception("the hosted run %s could not be recorded", row.id)
        finally:
            if ours:
                del self._running[row.id]
                self._host.wake.set()
            else:
                claimed.put(False)

    def _tidy(self) -> None:
        if (now := time.time()) - self._tidied < TIDY_EVERY:
            return
        self._tidied = now
        with self._context.database.writing() as connection:
            old = hosted_runs.prune(connection, now - KEPT)
        for id in old:
            self._host.logs.store.remove(id)
        if self._host.engine.owner.exists():  # Only then can this data folder have left containers.
            try:
                remove_leftovers(self._host.engine)
            except RunnerFault as fault:
                log.warning("leftover containers cannot be removed yet: %s", fault)
