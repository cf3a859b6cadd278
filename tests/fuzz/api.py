"""The real App on loopback, under schemathesis (as a writer, and with no token) and under `near_misses`."""

import os
import random
import subprocess
import sys
import tempfile
import threading
import time
from collections import Counter

from tests.fuzz.near_misses import ITEMS, near_misses
from tests.standin import GitHub
from tests.support.app import App
from tests.support.shop import opened

CHECKS = "not_a_server_error,status_code_conformance,content_type_conformance,response_schema_conformance"
# Random values would name nothing, and never get past the first refusal.
CONFIG = """
[parameters]
"path.owner" = "acme"
"path.name" = "shop"
"path.number" = "{pull.number}"
"path.head" = "{group.head}"
"path.id" = "{run.id}"
"""


def fuzz(seconds, folder):
    folder.mkdir(parents=True, exist_ok=True)
    with GitHub() as github, tempfile.TemporaryDirectory() as data, App(github, data) as app:
        threading.Thread(target=_renew_rate_limits, args=(github,), daemon=True).start()
        pull = opened(app, *ITEMS)
        queued = pull.repository.open_pull("bob")
        group, run = pull.repository.enqueue(queued), app.new_run(pull, "tests")
        app.client(pull, "ann").admit(run)
        (folder / "schemathesis.toml").write_text(CONFIG.format(pull=pull, group=group, run=run))
        writer = ["--header", f"Authorization: Bearer {app.token('ann')}"]
        failed = max(_run(app, folder, seconds // 2, *writer), _run(app, folder, seconds // 6))
        statuses, end = Counter(), time.monotonic() + seconds // 3
        while time.monotonic() < end:
            statuses.update(near_misses(app, pull.repository.open_pull("bob"), random.Random(), rounds=15))
        print(f"{statuses.total()} near misses were answered {dict(statuses)}")
        return failed or int(503 in statuses)


def _renew_rate_limits(github):
    """A run uses up an hour's requests in minutes, and the App would answer all the rest with 503."""
    while True:
        for token in list(github.tokens.values()):
            token.used.update(core=0, graphql=0)
        time.sleep(1)


def _run(app, folder, examples, *options):
    """Counts examples of each operation: a time limit would go on preparing the schemas."""
    command = [sys.executable, "-m", "schemathesis.cli", "run", f"{app.url}/api/v1/openapi.json"]
    command += [
        f"--checks={CHECKS}",
        "--phases=fuzzing",
        f"--max-examples={max(examples, 1)}",
    ]
    command += ["--suppress-health-check=all", "--no-shrink", "--max-redirects=0", "--continue-on-failure"]
    command += ["--generation-with-security-parameters=false", "--generation-database=none", *options]
    return subprocess.call(command, cwd=folder, env=os.environ | {"NO_PROXY": "127.0.0.1"})
