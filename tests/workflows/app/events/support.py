"""Losing events, and running the App's periodic tasks without waiting for their time."""

import json
import math
from contextlib import contextmanager

from tests.support.app import wait_for

ROUNDS = "select name, at, notes from chores where name like 'sweep/%'"


@contextmanager
def unannounced(github):
    """GitHub does not even try to send the events, so they cannot be delivered again."""
    github.webhooks.wait()
    url, github.webhooks.url = github.webhooks.url, None
    try:
        yield
    finally:
        github.webhooks.url = url


def start_periodic_tasks(app):
    """Restarts the App with the sweep on, which tests leave off. Each task runs once at the start."""
    app.stop()
    app.sql("delete from chores")
    app.settings["CLOSEOUT_SWEEP_MINUTES"] = "600"
    app.start()


def hurry(app):
    """Grants each round that is waiting its next turn. Returns whether every round is complete."""
    rounds = app.sql(ROUNDS)
    for name, at, notes in rounds:
        if notes and at != math.inf:
            paid = json.dumps(json.loads(notes) | {"paid_at": 0})
            app.sql(
                "update chores set at = 0, notes = ? where name = ? and at = ? and at > 0", (paid, name, at)
            )
    return len(rounds) == len(app.github.installations) and all(at == math.inf for _, at, _ in rounds)


def sweep(app):
    """One whole round, and all that follows from it."""
    start_periodic_tasks(app)
    wait_for(lambda: hurry(app), lambda: f"these rounds: {app.sql(ROUNDS)}")
    app.settle()
