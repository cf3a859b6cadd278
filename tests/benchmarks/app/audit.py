"""An audit of 10,000 merged pull requests, against one of 1,000, through the API and as CSV."""

import sqlite3
import sys
import time
from contextlib import ExitStack, closing
from datetime import timedelta
from functools import partial

import msgspec
import requests
from msgspec.structs import replace

from closeout.core.model.audit import PullEnding
from tests.benchmarks.app.support import in_turns, serving
from tests.benchmarks.measure import Target, report
from tests.support.shop import CI, TESTS, THREADS, shop


def store_merges(app, count):
    """One accepted and one blocked pull request go through the App. The others are copies of their rows."""
    repo = shop(app.github, TESTS, CI, THREADS)
    accepted, blocked = (repo.open_pull("bob", {name: name}) for name in "ab")
    app.record(accepted, "ann", "tests")
    accepted.report_check("test")
    accepted.approve("ann")
    app.settle()
    for pr in (accepted, blocked):
        pr.merge("ann")
    app.settle()
    stored = app.sql("select ending from endings order by subject")
    endings = [msgspec.json.decode(data, type=PullEnding) for (data,) in stored]
    copies = {
        "watches": "watch, verdict",
        "ledger_lines": "position, line",
        "endings": "merged, :at, merge_commit, :ending, verdict",
    }
    rows = []
    for number in range(3, count + 1):
        ending = endings[number % 2]
        closure = replace(ending.closure, number=number, at=ending.closure.at - timedelta(hours=number))
        data = msgspec.json.encode(replace(ending, closure=closure))
        rows.append(
            {
                "new": f"pull/{number}",
                "old": f"pull/{number % 2 + 1}",
                "at": closure.at.timestamp(),
                "ending": data,
            }
        )
    original = f"repository = {repo.id} and subject = :old"
    with closing(sqlite3.connect(app.data / "closeout.db", timeout=30)) as connection, connection:
        for table, columns in copies.items():
            copied = f"select repository, :new, {columns} from {table} where {original}"
            connection.executemany(f"insert into {table} {copied}", rows)
    assert requests.get(f"{app.url}/api/v1/repos/acme/shop/audit").json()["totals"]["merged"] == count


def milliseconds(app, path):
    app.github.requests.clear()
    start = time.perf_counter()
    requests.get(app.url + path).raise_for_status()
    elapsed = time.perf_counter() - start
    assert not app.github.requests, app.github.requests
    return 1000 * elapsed


def main():
    with ExitStack() as stack:
        apps = {count: stack.enter_context(serving()) for count in (10_000, 1000)}
        for count, app in apps.items():
            store_merges(app, count)
        targets = [
            Target(
                f"10,000 merges to 1,000, as {name}",
                *in_turns(*(partial(milliseconds, app, path) for app in apps.values())),
                12,
                "ms",
            )
            for name, path in (("JSON", "/api/v1/repos/acme/shop/audit"), ("CSV", "/acme/shop/audit.csv"))
        ]
    return report(targets)


if __name__ == "__main__":
    sys.exit(main())
