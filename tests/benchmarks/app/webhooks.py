"""Webhooks stored and acknowledged, against a Probot app that stores nothing. It needs node, npm and wrk.

The events are pushes to 200 pull requests in turn, and each names another head than the one before it.
The stand-in has those pull requests and answers in 50 ms, so the App also evaluates while it is under load.
To show what that costs, it is also measured with its jobs paused, as they are at a rate limit.
"""

import json
import os
import shutil
import statistics
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from tests.benchmarks.app.support import ROUNDS, serving
from tests.benchmarks.measure import Target, report
from tests.standin.webhooks import Event
from tests.support.shop import CI, THREADS, shop
from tests.support.tools import TOOLS

HERE, INSTALLED = Path(__file__).parent, TOOLS / "benchmarks"
PACKAGES = {"probot": "14.3.2", "@octokit/webhooks-examples": "7.6.1"}
SECONDS, CONNECTIONS, PULLS, HEADS = 10, 32, 200, 5


class Round(NamedTuple):
    answered: int
    rate: float
    p99: float
    megabytes: float


def install():
    if not all((INSTALLED / "node_modules" / name).is_dir() for name in PACKAGES):
        quietly = ["--no-audit", "--no-fund", "--no-update-notifier", "--ignore-scripts", "--loglevel=error"]
        wanted = [f"{name}@{version}" for name, version in PACKAGES.items()]
        subprocess.run(["npm", "install", "--prefix", INSTALLED, *quietly, *wanted], check=True)


def examples(folder, pulls):
    """Files with requests for Octokit's example of a push to a pull request, made to name these in turn."""
    index = INSTALLED / "node_modules/@octokit/webhooks-examples/api.github.com/index.json"
    [kind] = (kind for kind in json.loads(index.read_text()) if kind["name"] == "pull_request")
    payload = next(one for one in kind["examples"] if one["action"] == "synchronize")
    return [example(folder, payload, pr, f"{n:040x}") for n, pr in enumerate(pulls * HEADS)]


def example(folder, payload, pr, head):
    repo = pr.repository
    payload["installation"]["id"] = repo.installation.id
    payload["repository"] |= {"id": repo.id, "full_name": repo.full_name, "default_branch": "main"}
    payload["number"] = payload["pull_request"]["number"] = pr.number
    payload["pull_request"]["head"]["sha"] = head
    payload["pull_request"]["base"]["ref"] = "main"
    event = Event("pull_request", payload)
    event.body = json.dumps(payload, separators=(",", ":")).encode()
    headers = pr.github.webhooks.headers(event)
    headers |= {"Host": "127.0.0.1", "Content-Length": len(event.body), "X-GitHub-Delivery": "@delivery@"}
    lines = ["POST /webhook HTTP/1.1", *(f"{name}: {value}" for name, value in headers.items()), "", ""]
    file = folder / f"{head}.http"
    file.write_bytes("\r\n".join(lines).encode() + event.body)
    return file


@contextmanager
def probot(github):
    script = shutil.copy(HERE / "probot.mjs", INSTALLED)  # Node looks for packages beside the script.
    environment = {"PATH": os.environ["PATH"], "NODE_ENV": "production", **github.settings}
    with subprocess.Popen(["node", script], env=environment, stdout=subprocess.PIPE, text=True) as process:
        try:
            yield process, process.stdout.readline().strip() or sys.exit("Probot did not start")
        finally:
            process.terminate()


def load(process, url, requests):
    options = ["-t1", f"-c{CONNECTIONS}", f"-d{SECONDS}s", "--timeout=10s", "-s", HERE / "deliveries.lua"]
    output = subprocess.check_output(["wrk", *options, url, "--", *requests], text=True)
    answered, errors, microseconds, p99 = json.loads(output.splitlines()[-1])
    assert not errors, output
    kilobytes = int(subprocess.check_output(["ps", "-o", "rss=", "-p", str(process.pid)]))
    return Round(answered, answered / microseconds * 1e6, p99 / 1000, kilobytes / 1024)


@contextmanager
def jobs_paused(app, repo):
    app.sql("insert into pauses values (?, ?)", (repo.installation.id, time.time() + 3600))
    yield
    app.sql("delete from pauses")


def main():
    if missing := [name for name in ("node", "npm", "wrk") if not shutil.which(name)]:
        return f"Install {' and '.join(missing)} first"
    install()
    with serving() as app, probot(app.github) as reference:
        repo = shop(app.github, CI, THREADS)
        requests = examples(app.folder, [repo.open_pull("bob") for _ in range(PULLS)])
        app.restart()  # Only a first start, or an upgrade, loads the migrations.
        app.github.faults.delay(seconds=0.05)
        ours, alone, theirs = [], [], []
        for _ in range(ROUNDS + 1):
            app.settle()  # Or its jobs would slow the reference.
            theirs.append(load(*reference, requests))
            with jobs_paused(app, repo):
                alone.append(load(app.process, app.url, requests))
            ours.append(load(app.process, app.url, requests))
        app.kill()
        [(stored,)] = app.sql("select count(*) from deliveries")
        answered = sum(one.answered for one in ours + alone)
        assert stored >= answered, f"{answered} were acknowledged, and only {stored} stored"
        assert '"level": "error"' not in app.log.read_text()
    print(f"{answered:,} acknowledged, {stored:,} stored after kill -9")
    ours, alone, theirs = (
        Round(*map(statistics.median, zip(*rounds[1:], strict=True))) for rounds in (ours, alone, theirs)
    )
    print(f"with jobs paused: {alone.rate:.0f} a second, p99 {alone.p99:.0f} ms")
    return report(
        [
            Target("webhooks a second, to Probot", ours.rate, theirs.rate, 1, "/s", at_least=True),
            Target("p99, to Probot", ours.p99, theirs.p99, 1, "ms"),
            Target("memory, to Probot", ours.megabytes, theirs.megabytes, 1, "MB"),
        ]
    )


if __name__ == "__main__":
    sys.exit(main())
