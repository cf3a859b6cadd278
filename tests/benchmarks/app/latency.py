"""From an act on GitHub until its verdict is on the check, with GitHub answering in 50 ms.

Each pull request is opened, pushed to, fails CI, passes it and is approved. Each of those changes the check.
"""

import statistics
import sys
import time

from tests.benchmarks.app.support import ROUNDS, serving
from tests.benchmarks.measure import Target, report
from tests.support.app import wait_for
from tests.support.shop import CI, THREADS, shop

REVIEW = "{id: review, kind: review, providers: [human]}"
PULLS = 4  # In each round, for 20 events.


def shown(pr):
    with pr.github.lock:
        return (check := pr.check()) and (check.id, check.state, check.summary)


def until_published(app, pr):
    """Sends the webhooks that were held, and holds later ones. Only the App's answer is timed."""
    before, start = shown(pr), time.perf_counter()
    app.github.webhooks.release()
    wait_for(lambda: shown(pr) != before, "the check to change")
    seconds = time.perf_counter() - start
    app.settle()
    app.github.webhooks.hold()
    return seconds


def life(app, repo):
    pr = repo.open_pull("bob")
    yield "opened", until_published(app, pr)
    pr.push()
    yield "pushed to", until_published(app, pr)
    pr.report_check("test", "failure")
    yield "CI fails", until_published(app, pr)
    pr.report_check("test", "success")
    yield "CI passes", until_published(app, pr)
    pr.approve("ann")
    yield "approved", until_published(app, pr)
    assert pr.check().conclusion == "success", pr.check()


def main():
    with serving() as app:
        repo = shop(app.github, CI, REVIEW, THREADS)
        app.settle()
        app.github.webhooks.hold()
        app.github.faults.delay(seconds=0.05)
        list(life(app, repo))
        rounds = [[event for _ in range(PULLS) for event in life(app, repo)] for _ in range(ROUNDS)]
    for name in dict(rounds[0]):
        times = [seconds for events in rounds for act, seconds in events if act == name]
        print(f"{name}: median {statistics.median(times):.2f} s, slowest {max(times):.2f} s")
    p95s = [statistics.quantiles([s for _, s in events], n=20, method="inclusive")[-1] for events in rounds]
    return report([Target("event to published check, p95", statistics.median(p95s), 1, 1)])


if __name__ == "__main__":
    sys.exit(main())
