"""The real App on loopback, wired to the GitHub stand-in.

    with App(github, tmp_path) as app:        # in a thread; `process=True` where it must be killed
        pr = github.repository("acme/shop", files).open_pull("bob")
        app.settle()
        assert pr.check().conclusion == "success"

`app.record(pr, pr.workflow_run(), "tests")` reports a run as the action would, and `app.client(pr, "ann")`
is the product's own client.
"""

import io
import os
import re
import secrets
import sqlite3
import subprocess
import sys
import threading
import time
from contextlib import ExitStack, closing
from datetime import UTC, datetime
from pathlib import Path
from types import SimpleNamespace
from unittest import mock

import msgspec
from msgspec.structs import replace

from closeout.adapters.app_client.hosted import HostingServer
from closeout.adapters.app_client.server import MergeGroup
from closeout.adapters.database import tables
from closeout.adapters.storage.blobs import BlobFolder
from closeout.core.model.records import Outcome, RunRecord, WorkTreeState
from closeout.core.model.reports import Report
from closeout.core.model.verdict import Verdict
from closeout.formats.policy import load_policy
from closeout.interfaces.web.server import listening
from closeout.interfaces.web.settings import read_settings
from tests.support import postgres

DATABASES = ("sqlite", "postgres")
SOON = 0.5  # Longer than the App waits to merge a burst, and shorter than its first back-off.
TIMEOUT = 60


def wait_for(condition, what="it"):
    deadline = time.monotonic() + TIMEOUT
    while not (result := condition()):
        assert time.monotonic() < deadline, f"waited {TIMEOUT} s for {what() if callable(what) else what}"
        time.sleep(0.01)
    return result


class App:
    """Further keywords are settings, such as `workers=1`. It keeps its address and data across restarts.

    `database` is one of `DATABASES`, or a PostgreSQL URL, such as another App's `database_url`.
    """

    def __init__(self, github, folder, *, process=False, database="sqlite", **settings):
        self.github, self.folder, self.in_process = github, Path(folder), not process
        self.data = self.folder / "closeout-data"
        self.log = self.folder / "closeout.log"
        self.blobs = BlobFolder(self.folder / "client-blobs")
        self.settings = github.settings | {"CLOSEOUT_SWEEP_MINUTES": "0", "CLOSEOUT_DATA_DIR": str(self.data)}
        self.settings |= {f"CLOSEOUT_{name.upper()}": str(value) for name, value in settings.items()}
        self.database_url = {"sqlite": lambda: None, "postgres": postgres.new}.get(
            database, lambda: database
        )()
        if self.database_url:
            self.settings["CLOSEOUT_DATABASE_URL"] = self.database_url
        self.port, self.url, self.process = 0, None, None
        self._running = ExitStack()

    def __enter__(self):
        return self.start()

    def __exit__(self, *_):
        self.stop()
        self.github.webhooks.url = None

    @property
    def environment(self):
        return {k: v for k, v in os.environ.items() if not k.startswith("CLOSEOUT_")} | self.settings

    def start(self):
        self.url = self._start_thread() if self.in_process else self._start_process()
        self.port = int(self.url.rpartition(":")[2])
        self.github.webhooks.url = f"{self.url}/webhook"
        return self

    def stop(self):
        """As SIGTERM does."""
        self._running.close()

    def kill(self):
        assert self.process, "only an App with process=True can be killed"
        self.process.kill()
        self.stop()

    def restart(self):
        self.stop()
        return self.start()

    def settle(self, *, retries=False):
        """Waits until nothing is due. With `retries`, failed jobs are hurried on until they succeed."""
        self.github.webhooks.wait()
        pending = """select due.* from due join repositories on id = repository
            left join pauses using (installation) where installed and
            (((at < :soon or at = rests_until) and coalesce(until, 0) < :soon)
            or (:retries and (failures > 0 or at < :soon)))"""

        def due():
            return self.sql(pending, {"soon": time.time() + SOON, "retries": retries})

        def quiet():
            if retries:
                self.sql("update due set at = 0 where failures > 0")
            if due():
                return False
            self.github.webhooks.wait()  # What the App wrote comes back to it as events.
            return not due()

        wait_for(quiet, lambda: f"these jobs: {due()}")

    def settle_runs(self):
        """Waits for hosted runs too."""

        def left():
            return self.sql("select id, state from hosted_runs where state != 'ended'")

        def quiet():
            self.settle()
            if left():
                return False
            self.settle()  # A run that has just ended can make another due.
            return not left()

        wait_for(quiet, lambda: f"these hosted runs: {left()}")

    def fire_timers(self):
        """Runs now what was to run later: timers and retries. The App's clock does not move."""
        self.sql("update due set at = 0")
        self.settle()

    def sql(self, statement, parameters=()):
        if self.database_url:
            return postgres.sql(self.database_url, statement, parameters)
        with closing(sqlite3.connect(self.data / "closeout.db", timeout=30)) as connection, connection:
            return connection.execute(statement, parameters).fetchall()

    def stored(self):
        """Everything that it keeps, to show that a refused request stored nothing."""
        files = sorted(path for path in (self.data / "blobs").rglob("*") if path.is_file())
        return {table: self.sql(f"select * from {table}") for table in tables.metadata.tables} | {
            "files": files
        }

    def token(self, by, **claims):
        """Of a login or an account, or the OIDC token of a workflow run."""
        if hasattr(by, "oidc_token"):
            return by.oidc_token(self.settings.get("CLOSEOUT_PUBLIC_URL", self.url), **claims)
        return by and self.github.user(by).token

    def client(self, subject, by=None, **claims):
        """For a pull request or a merge group. Anonymous, unless `by` is given."""
        number = getattr(subject, "number", None) or MergeGroup(subject.head)
        return HostingServer(self.url, lambda: self.token(by, **claims), subject.repository.full_name, number)

    def new_run(self, subject, item=None, **fields):
        """The record of a run that is about to start on the head. With no item, of an ordinary command."""
        self.settle()
        pin, repository = self._pin(subject), subject.repository
        digests = _policy(repository, pin.commit).item_digests if item else {}
        record = RunRecord(
            id=f"cmd_{secrets.token_hex(10)}",
            repository=repository.full_name,
            pull=getattr(subject, "number", None),
            revision=pin.revision,
            item=item,
            item_digest=digests.get(item),
            argv=("sh", "-c", item or "true"),
            timeout_seconds=1800,
            started_at=datetime.now(UTC),
            checkout=WorkTreeState(subject.head),
        )
        return replace(record, **fields)

    def ended(self, record, exit_code=0, *, log=b"output\n", cucumber=None, ending="exited"):
        """The record with an outcome, whose files are in `blobs`. `cucumber` is a stream's bytes."""
        digests = [self.blobs.put(io.BytesIO(cucumber))] if cucumber is not None else []
        outcome = Outcome(
            ending=ending,
            finished_at=datetime.now(UTC),
            checkout=record.checkout,
            exit_code=exit_code,
            log=self.blobs.put(io.BytesIO(log)),
            reports=tuple(Report(path="out/cucumber.ndjson", format="cucumber", digest=d) for d in digests),
        )
        return replace(record, outcome=outcome)

    def record(self, subject, by, item=None, exit_code=0, *, submit=True, part=None, job="", **outcome):
        """Admits, finishes and submits a run through the API, without running a command."""
        client, record = self.client(subject, by), self.new_run(subject, item, part=part, job=job)
        client.admit(record)
        record = client.finish(self.ended(record, exit_code, **outcome), self.blobs)
        if submit:
            client.submit([record.id])
        return record

    def _pin(self, subject):
        """From the stored verdict, which costs no request and needs no access."""
        name = f"pull/{subject.number}" if hasattr(subject, "number") else f"group/{subject.head}"
        query = "select verdict from watches where repository = ? and subject = ? and verdict is not null"
        rows = self.sql(query, (subject.repository.id, name))
        assert rows, f"the App has not evaluated {name}"
        verdict = msgspec.json.decode(rows[0][0], type=Verdict)
        return SimpleNamespace(commit=verdict.policy.commit, revision=verdict.revision)

    def _start_thread(self):
        with mock.patch.dict(os.environ, self.environment, clear=True):
            settings = read_settings()
        app = self._running.enter_context(listening(settings, "127.0.0.1", self.port))
        thread = threading.Thread(target=app.run, daemon=True)
        thread.start()
        self._running.callback(thread.join)
        self._running.callback(app.stop)
        wait_for(lambda: app.server.started, "the App to start")
        return app.url

    def _start_process(self):
        self.folder.mkdir(parents=True, exist_ok=True)
        command = [Path(sys.executable).with_name("closeout"), "serve", "--port", str(self.port)]
        with self.log.open("w") as log:
            self.process = subprocess.Popen(command, env=self.environment, stdout=log, stderr=log)
        self._running.callback(self.process.wait, TIMEOUT)
        self._running.callback(self.process.terminate)

        def address():
            assert self.process.poll() is None, self.log.read_text()
            return re.search(r"listening on (\S+)\n", self.log.read_text())

        return wait_for(address, "the App to start")[1]


def _policy(repository, commit):
    def show(path):
        found = subprocess.run(
            ["git", "cat-file", "blob", f"{commit}:{path}"], cwd=repository.path, capture_output=True
        )
        return None if found.returncode else found.stdout

    return load_policy(show)
