"""Two one-thread `closeout worker` processes against one, on PostgreSQL, with GitHub answering in 200 ms."""

import sys
import time
from contextlib import ExitStack, contextmanager
from functools import partial

from tests.adapters.database.support import worker
from tests.benchmarks.app.support import in_turns, serving
from tests.benchmarks.measure import Target, report
from tests.support import postgres
from tests.support.app import wait_for
from tests.support.shop import CI, shop

PULLS = 8


@contextmanager
def installation(database, workers):
    """Its server only takes webhooks."""
    with serving(database=database, queues="none", workers=1) as app, ExitStack() as stack:
        for n in range(workers):
            stack.enter_context(worker(app, app.folder / f"worker-{n}", "--queue", "checks"))
        repo = shop(app.github, CI)
        pulls = [repo.open_pull("bob") for _ in range(PULLS)]
        app.settle()
        app.github.faults.delay(seconds=0.2)
        yield partial(rate, app, pulls)


def rate(app, pulls):
    """Evaluations a second, when CI changes the verdict of every pull request at once."""
    state = "success" if pulls[0].check().conclusion == "failure" else "failure"
    app.github.webhooks.hold()
    for pr in pulls:
        pr.report_check("test", state)
    start = time.perf_counter()
    app.github.webhooks.release()
    wait_for(lambda: all(pr.check().conclusion == state for pr in pulls), "the checks")
    seconds = time.perf_counter() - start
    app.settle()
    return len(pulls) / seconds


def main():
    with postgres.own() as server, installation(server.new(), 2) as two, installation(server.new(), 1) as one:
        rates = in_turns(two, one)
    return report([Target("evaluations a second, two workers to one", *rates, 1.7, "/s", at_least=True)])


if __name__ == "__main__":
    sys.exit(main())
