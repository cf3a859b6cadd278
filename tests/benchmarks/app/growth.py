"""An evaluation with ten times the stored pull requests, and with a ledger ten times as long.

The time is the App's own for a whole job, from `/metrics`. GitHub answers at once, so it hides little.
"""

import re
import sys
from contextlib import ExitStack
from functools import partial
from urllib.request import urlopen

from msgspec.structs import replace

from closeout.formats import ledger
from tests.benchmarks.app.support import in_turns, serving
from tests.benchmarks.measure import Target, report
from tests.support.shop import CI, TESTS, THREADS, opened

EVALUATIONS = 6  # In each round.


def proven(app):
    pr = opened(app, TESTS, CI, THREADS)
    app.record(pr, "ann", "tests")
    pr.report_check("test")
    app.settle()
    assert pr.check().conclusion == "success", pr.check()
    return pr


def store_pulls(app, count):
    """Copies of the one pull request's rows, in its repository. All are open, each with its own head."""
    numbers = "with recursive numbers(n) as (select 2 union all select n + 1 from numbers where n < ?)"
    copied = {
        "ledger_lines": "position, line",
        "watches": "watch, verdict",
        "topics": "case when topic like 'head:%' then topic || n else topic end",
    }
    for table, columns in copied.items():
        rows = f"select repository, 'pull/' || n, {columns} from numbers, {table} where subject = 'pull/1'"
        app.sql(f"{numbers} insert into {table} {rows}", [count])
    assert app.sql("select count(*) from watches") == [(count,)]


def lengthen_ledger(app, count):
    """Repeats the one run, with its end and its submission, until the ledger has that many entries."""
    lines = [line for (line,) in app.sql("select line from ledger_lines order by position")]
    entries = list(ledger.decode(lines, "the ledger"))
    start, end, submission = (
        next(entry for entry in entries if type(entry).__name__ == kind)
        for kind in ("RunStarted", "RunFinished", "Submission")
    )
    more = []
    while len(lines) + len(more) < count:
        id = f"cmd_{len(more):020}"
        more.append(replace(start, key=f"{start.key}:{id}", record=replace(start.record, id=id)))
        more.append(replace(end, key=f"{end.key}:{id}", id=id))
        more.append(replace(submission, key=f"{submission.key}:{id}", ids=(id,)))
    [(repository,)] = app.sql("select id from repositories")
    rows = [(repository, n, line) for n, line in enumerate(ledger.encode(more, lines[-1]), len(lines) + 1)]
    values = ", ".join(["(?, 'pull/1', ?, ?)"] * len(rows))
    app.sql(f"insert into ledger_lines values {values}", [value for row in rows for value in row])


def jobs_so_far(app):
    with urlopen(f"{app.url}/metrics") as reply:
        text = reply.read().decode()
    return [
        float(re.search(rf"^closeout_job_seconds_{part} (.+)", text, re.M)[1]) for part in ("sum", "count")
    ]


def milliseconds(app, pr):
    """The mean of evaluations that each change the verdict, so they append to the ledger and publish."""
    seconds, count = jobs_so_far(app)
    for state in ("failure", "success") * (EVALUATIONS // 2):
        pr.report_check("test", state)
        app.settle()
        assert pr.check().conclusion == state, pr.check()
    later_seconds, later_count = jobs_so_far(app)
    return 1000 * (later_seconds - seconds) / (later_count - count)


def compare(what, grow, size, limit):
    with ExitStack() as stack:
        measures = []
        for count in (size * 10, size):
            app = stack.enter_context(serving())
            measures.append(partial(milliseconds, app, proven(app)))
            grow(app, count)
        return Target(f"{size * 10:,} {what}, to {size:,}", *in_turns(*measures), limit, "ms")


def main():
    return report(
        [
            compare("stored pull requests", store_pulls, 10_000, 1.2),
            compare("ledger entries", lengthen_ledger, 1000, 10),
        ]
    )


if __name__ == "__main__":
    sys.exit(main())
