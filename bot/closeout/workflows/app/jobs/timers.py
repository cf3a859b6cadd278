"""Doing chores on a timer. Of all the processes on a database, one does each, and another takes over."""

import logging
import threading
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import NamedTuple

from closeout.core.model.errors import CloseoutError
from closeout.workflows.app.context import Context

log = logging.getLogger("closeout")

TAKE_OVER = 2.0  # Seconds between a process's tries for a chore that another has.


class Chore(NamedTuple):
    name: str
    do: Callable[[Context], float | None]  # It may return the seconds until its next turn.
    every: float


@contextmanager
def doing(context: Context, chores: Iterable[Chore]) -> Iterator[None]:
    """A chore's first turn is at once. A long one should return when `context.stopping` is set."""
    threads = [threading.Thread(target=_keep, args=(context, chore), name=chore.name) for chore in chores]
    for thread in threads:
        thread.start()
    try:
        yield
    finally:
        context.stopping.set()
        for thread in threads:
            thread.join()


def _keep(context: Context, chore: Chore) -> None:
    while not context.stopping.is_set():
        try:
            with context.database.lock(f"chore:{chore.name}", wait=False) as ours:
                if ours:
                    _repeat(context, chore)
        except CloseoutError as error:
            log.warning("%s: %s", chore.name, error)
        context.stopping.wait(TAKE_OVER)


def _repeat(context: Context, chore: Chore) -> None:
    next_turn = time.monotonic()
    while not context.stopping.wait(min(max(next_turn - time.monotonic(), 0), TAKE_OVER)):
        with context.database.reading():  # It fails if the lock has been lost.
            pass
        if time.monotonic() >= next_turn:
            wait = _turn(context, chore)
            next_turn = time.monotonic() + wait


def _turn(context: Context, chore: Chore) -> float:
    try:
        wait = chore.do(context)
        return chore.every if wait is None else wait
    except CloseoutError as error:
        log.warning("%s: %s", chore.name, error)
    except Exception:
        log.exception(chore.name)
    return min(chore.every, 60)
