"""The requests that a restack costs: 25 pull requests get new heads, and 1,600 check events over a minute.

Five Apps take the same minute, each with its own GitHub, which answers in 50 ms.
"""

import statistics
import sys
import time
from concurrent.futures import ProcessPoolExecutor

from tests.benchmarks.app.support import ROUNDS, serving
from tests.benchmarks.measure import Target, report
from tests.standin import payloads
from tests.support.shop import CI, cost, shop

PULLS, SECONDS, BUDGET = 25, 60, 250
JOBS = [f"job-{n}" for n in range(32)]


def result(pr):
    return "success" if pr.number % 5 else "failure"


def restack(pulls):
    start = time.monotonic()
    for pr in pulls:
        pr.force_push({f"{pr.branch}.txt": "restacked\n"})
    runs = [pr.workflow_run(jobs=dict.fromkeys(JOBS, "in_progress")) for pr in pulls]
    for done, job in enumerate(JOBS, 1):
        time.sleep(max(0, start + SECONDS * done / len(JOBS) - time.monotonic()))
        for run in runs:
            # Half-way, so that the rest of that pull request's events meet a red check.
            run.set_jobs({job: result(run.pull) if done == len(JOBS) // 2 else "success"})
    return time.monotonic() - start


def requests(app):
    repo, took = shop(app.github, CI), []
    pulls = [repo.open_pull("bob") for _ in range(PULLS)]
    app.settle()
    app.github.clock.set(minutes_ago=0)  # Or the new heads would look hours old, and their CI overdue.
    app.github.faults.delay(seconds=0.05)
    spent = cost(app, lambda: took.append(restack(pulls)))
    checks = [event.payload["check_run"] for event in app.github.webhooks.events if event.name == "check_run"]
    assert sum(check["name"] in JOBS for check in checks) == 1600
    assert [pr.check().conclusion for pr in pulls] == [result(pr) for pr in pulls]
    print(f"{len(spent)} requests, {len(app.github.writes)} of them writes, for events over {took[0]:.0f} s")
    return len(spent)


def one_round(_):
    # With every blank field that GitHub's schema requires, five stand-ins could not keep the pace.
    for kind in ("CheckRun", "Account", "Repository"):
        payloads.SHAPES[kind] = None, payloads.SHAPES[kind][1]
    with serving() as app:
        return requests(app)


def main():
    with ProcessPoolExecutor(ROUNDS) as processes:
        counts = list(processes.map(one_round, range(ROUNDS)))
    return report([Target("requests for a restack", statistics.median(counts), BUDGET, 1, "")])


if __name__ == "__main__":
    sys.exit(main())
