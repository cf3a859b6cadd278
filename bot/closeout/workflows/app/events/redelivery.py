"""Asking GitHub again for the webhooks that did not get in."""

import logging
import time
from contextlib import suppress
from itertools import islice, takewhile

from closeout.adapters.database import periodic
from closeout.adapters.github import deliveries
from closeout.adapters.github.client import Denied, Missing
from closeout.workflows.app import metrics
from closeout.workflows.app.context import Context

log = logging.getLogger("closeout")

NAME = "redelivery"
WINDOW = 3 * 24 * 3600  # How long GitHub keeps deliveries.
OVERLAP = 60  # An attempt is listed only once it has ended.
MOST_READ = 2000
# In one turn: each costs 5 of the 900 points that GitHub allows a minute. The sweep makes up for whatever
# these two leave out.
MOST_SENT = 150
_HOPELESS = (400, 413)  # The App refused the body itself, and would refuse it again.


def redeliver(context: Context) -> None:
    """An attempt that fails again is a new line of GitHub's log, so the next turn finds it."""
    now = time.time()
    with context.database.reading() as connection:
        since = max(float(periodic.notes(connection, NAME) or 0), now - WINDOW) - OVERLAP
    with context.github.own_client() as client:
        recent = takewhile(lambda attempt: attempt.at >= since, deliveries.newest_first(client))
        attempts = list(islice(recent, MOST_READ))[::-1]
        settled = {each.guid for each in attempts if 200 <= each.status < 300 or each.status in _HOPELESS}
        failed = list({each.guid: each for each in attempts if each.guid not in settled}.values())
        for attempt in failed[:MOST_SENT]:
            with suppress(Denied, Missing):  # The delivery has just left GitHub's window.
                deliveries.send_again(client, attempt)
                metrics.REDELIVERIES.inc()
                log.info("asked for a failed delivery again", extra={"delivery": attempt.guid})
    with context.database.writing() as connection:
        periodic.ensure(connection, NAME, now)
        periodic.note(connection, NAME, str(min((each.at for each in failed[MOST_SENT:]), default=now)))
