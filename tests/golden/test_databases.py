"""The App carries on from the databases that the release wrote."""

import json
import shutil
import sqlite3
from contextlib import closing

import msgspec
import pytest
import requests

from closeout.core.model.audit import PullEnding
from tests.golden.support import RELEASE, finish_recording, golden, losses, outcome, shop
from tests.support import postgres
from tests.support.app import App, wait_for

pytestmark = pytest.mark.slow


@pytest.fixture(params=["sqlite", "postgres"])
def engine(request):
    return request.param


@pytest.fixture
def world(github):
    built = shop(github)
    assert built.subjects.keys() == golden("sqlite/verdicts.json").keys(), "the stand-in's commits changed"
    finish_recording(built)
    return built


@pytest.fixture
def app(github, world, engine, tmp_path):
    """An App on the release's data. It has not started."""
    app = App(github, tmp_path, process=True, database=engine, retention_days=36500)
    shutil.copytree(RELEASE / "blobs", app.data / "blobs")
    dump = (RELEASE / engine / "dump.sql").read_text()
    if engine == "postgres":
        postgres.sql(app.database_url, dump)
    else:
        with closing(sqlite3.connect(app.data / "closeout.db")) as connection:
            connection.execute("pragma journal_mode = wal")  # As the release left it; a dump omits this.
            connection.executescript(dump)
    return app


def get(app, path, token=None):
    answer = requests.get(app.url + path, headers={"Authorization": f"Bearer {token}"} if token else {})
    assert answer.status_code == 200, (path, answer.text)
    return answer


def verdict(app, subject, token=None):
    path = subject.replace("pull/", "pulls/").replace("group/", "merge-groups/")
    return get(app, f"/api/v1/repos/acme/shop/{path}/verdict", token).json()


def ledger_lines(app):
    return {(*row[:2], bytes(row[2])) for row in app.sql("select subject, position, line from ledger_lines")}


def test_it_serves_the_stored_verdicts_pages_and_logs(app, world, engine, github):
    stored = golden(f"{engine}/verdicts.json")
    app.sql("update due set at = 1e12")
    with app:
        assert losses(stored, {subject: verdict(app, subject) for subject in stored}) == []
        for subject, old in stored.items():
            page = get(app, f"/acme/shop/{subject}").text
            assert all(text in page for text in (old["head"][:7], *(item["id"] for item in old["items"])))
        entries = [json.loads(line)["entry"] for name, _, line in ledger_lines(app) if name == "pull/4"]
        log = next(entry["outcome"]["log"] for entry in entries if entry.get("outcome", {}).get("log"))
        assert get(app, f"/acme/shop/pull/4/files/{log}").text == "output\n"
    assert github.writes == []


def test_it_does_the_due_job_and_follows_the_stored_subscriptions(app, world, engine):
    world.due.approve("ann")  # The release stored this webhook, and stopped before it did the job.
    jobs = "select count(*) from procrastinate_jobs where status != 'succeeded'"
    assert engine == "sqlite" or app.sql(jobs) == [(1,)]
    with app:
        app.settle()
        assert world.due.check().conclusion == "success"
        assert verdict(app, f"pull/{world.due.number}")["decision"] == "accepted"
        wait_for(lambda: engine == "sqlite" or app.sql(jobs) == [(0,)], "the waiting job to end")

        before = verdict(app, "pull/2")["revision"]
        world.accepted.closing_issues[0].edit(body="Shoppers need two carts.")
        app.settle()
        assert verdict(app, "pull/2")["revision"] != before
    assert '"error"' not in app.log.read_text().lower()


def test_the_stored_ledgers_give_the_same_verdicts_again(app, world, engine):
    stored, lines = golden(f"{engine}/verdicts.json"), ledger_lines(app)
    app.sql("update watches set verdict = null")
    with app:
        app.settle()
        for name, subject in world.subjects.items():
            # A recorder's request is answered with a new evaluation.
            recorder = world.recordings[0][1] if subject is world.group else "ann"
            new = verdict(app, name, app.token(recorder))
            assert losses(outcome(stored[name]), outcome(new), name) == []
    assert lines <= ledger_lines(app)


def test_a_merge_from_before_the_upgrade_is_recorded_from_its_ledger(app, world):
    world.accepted.merge("ann")
    # What the release did on a merge: it stopped following the pull request.
    [(watch,)] = app.sql("select watch from watches where subject = 'pull/2'")
    closed = json.dumps(json.loads(bytes(watch)) | {"open": False}).encode()
    app.sql("update watches set watch = :watch where subject = 'pull/2'", {"watch": closed})
    app.sql("delete from topics where subject = 'pull/2'")
    app.sql("update due set at = 1e12")
    with app:
        [(stored,)] = wait_for(lambda: app.sql("select ending from endings"), "the ending")
    ending = msgspec.json.decode(stored, type=PullEnding)
    assert (ending.closure.merged, ending.closure.by, ending.closure.title) == (True, "ann", "accepted")
    assert (ending.standing.decision, ending.standing.from_ledger) == ("accepted", True)
    assert [approver.by for approver in ending.standing.approvals] == ["ann"]
