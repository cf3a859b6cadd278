"""The App's timed work. Each chore has a thread of its own, so it takes no worker from an event."""

import time

from closeout.adapters.database import deliveries
from closeout.workflows.app.context import Context
from closeout.workflows.app.events import redelivery
from closeout.workflows.app.jobs import retention, sweep
from closeout.workflows.app.jobs.timers import Chore

HOUR = 3600
DELIVERIES_KEPT = 8 * 24 * HOUR  # GitHub can deliver again for up to seven days.


def chores(context: Context) -> list[Chore]:
    listed = [Chore("deliveries", _prune_deliveries, HOUR)]
    if context.retention_days:
        listed.append(Chore("retention", retention.remove_old_files, 24 * HOUR))
    if interval := context.sweep_minutes * 60:
        listed.append(Chore("redelivery", redelivery.redeliver, interval / 5))
        listed.append(Chore("rounds", sweep.start_rounds, interval))
        listed.append(Chore("sweep", sweep.take_next_turn, sweep.POLL))
    return listed


def _prune_deliveries(context: Context) -> None:
    with context.database.writing() as connection:
        deliveries.prune(connection, time.time() - DELIVERIES_KEPT)
