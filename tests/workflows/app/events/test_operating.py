"""What an operator relies on: honest answers, the log, metrics, retention and a change of secret."""

import json
import logging
import os
import resource
from dataclasses import replace

import pytest
import requests
from prometheus_client.parser import text_string_to_metric_families

from closeout.interfaces.web.logs import JsonLines
from tests.support import postgres
from tests.support.app import TIMEOUT, App, wait_for
from tests.support.shop import TESTS, THREADS, opened


def ask(app, path, event=None, secret=None):
    with requests.Session() as session:
        session.trust_env = False
        if event is None:
            return session.get(app.url + path, timeout=TIMEOUT)
        return session.post(
            app.url + path, event.body, headers=app.github.webhooks.headers(event, secret), timeout=TIMEOUT
        )


def deliver(app, guid, secret=None):
    event = replace(app.github.webhooks.last("pull_request"), guid=guid)
    return ask(app, "/webhook", event, secret).status_code


@pytest.mark.slow
def test_a_disk_that_takes_no_more_gives_503(github, tmp_path):
    with App(github, tmp_path, process=True) as app:
        opened(app, THREADS)
        usual = resource.prlimit(app.process.pid, resource.RLIMIT_FSIZE)
        resource.prlimit(app.process.pid, resource.RLIMIT_FSIZE, (0, usual[1]))
        assert deliver(app, "while-full") == 503
        resource.prlimit(app.process.pid, resource.RLIMIT_FSIZE, usual)
        assert not app.sql("select * from deliveries where id = 'while-full'")
        assert deliver(app, "while-full") == 202
        assert app.sql("select * from deliveries where id = 'while-full'")


@pytest.mark.slow
def test_a_lost_database_gives_503_until_it_is_back(github, tmp_path):
    with postgres.own() as server, App(github, tmp_path, database=server.new()) as app:
        pr = opened(app, THREADS)
        server.stop()
        assert deliver(app, "while-away") == 503
        assert (ask(app, "/readyz").status_code, ask(app, "/healthz").status_code) == (503, 200)
        server.start()
        wait_for(lambda: ask(app, "/readyz").ok and deliver(app, "while-away") == 202)
        pr.open_thread("ann")
        wait_for(lambda: pr.check().state != "success")


def test_it_is_not_ready_on_a_disk_that_is_nearly_full(app, monkeypatch):
    assert ask(app, "/readyz").ok
    monkeypatch.setattr("closeout.interfaces.web.health.LEAST_FREE", 2**70)
    assert ask(app, "/readyz").status_code == 503


def test_both_secrets_count_while_one_replaces_the_other(github, tmp_path):
    with App(github, tmp_path, webhook_secret="new", previous_webhook_secret=github.webhooks.secret) as app:
        assert opened(app, THREADS).check()
        assert [deliver(app, name, name) for name in ("new", "neither")] == [202, 401]


@pytest.mark.slow
def test_the_log_is_json_that_leads_from_a_delivery_to_its_verdict(github, tmp_path):
    with App(github, tmp_path, process=True) as app:
        opened(app, THREADS)
    lines = [json.loads(line) for line in app.log.read_text().splitlines() if "is listening on" not in line]
    about = [(line.get("delivery"), line["result"]) for line in lines if line.get("subject") == "pull/1"]
    delivery = github.webhooks.last("pull_request").guid
    assert about == [(delivery, "stored"), (delivery, "accepted")]


def test_no_secret_reaches_the_log(github):
    repo = github.repository()
    token, jwt = repo.installation.token(), repo.open_pull("bob").workflow_run().oidc_token()
    text = f"s3cret+ {token} {jwt} {github.private_key} postgresql://app:hunter2@db/x\nend"
    record = logging.LogRecord("closeout", logging.ERROR, "", 0, text, (), (OSError, OSError(text), None))
    line = json.loads(JsonLines(["s3cret+"]).format(record))
    for said in (line["message"], line["traceback"].removeprefix("OSError: ")):
        assert said.split() == ["***", "***", "***", "***", "postgresql://***@db/x", "end"]


def test_metrics(app, github):
    def measured():
        families = text_string_to_metric_families(ask(app, "/metrics").text)
        return {(s.name, *s.labels.values()): s.value for family in families for s in family.samples}

    before, pr = measured(), opened(app, THREADS)
    after, installation = measured(), pr.repository.installation.id
    for key in (("closeout_time_to_verdict_seconds_count",), ("closeout_decisions_total", "accepted")):
        assert after[key] > before.get(key, 0)
    assert 4900 < after["closeout_rate_limit_remaining", str(installation), "graphql"] < 5000
    assert after["closeout_queue_age_seconds",] == 0

    app.sql("insert into pauses values (?, 1e12)", (installation,))
    pr.open_thread("ann")
    app.sql("update due set at = at - 100")
    assert measured()["closeout_queue_age_seconds",] > 99


def test_retention_removes_only_old_files_of_closed_pull_requests_and_changes_no_verdict(app):
    old = opened(app, TESTS)
    pulls = {"old": old, "recent": old.repository.open_pull("bob"), "open": old.repository.open_pull("bob")}
    files = {}
    for name, pr in pulls.items():
        log = app.record(pr, "ann", "tests", log=name.encode()).outcome.log
        [files[name]] = (app.data / "blobs").rglob(log.removeprefix("sha256:"))
    for name in ("old", "recent"):
        pulls[name].close()
    for name in ("old", "open"):
        os.utime(files[name], (0, 0))
    app.settle()

    app.restart()
    wait_for(lambda: not files["old"].exists())
    app.restart()
    assert [name for name, file in files.items() if file.exists()] == ["recent", "open"]
    old.reopen()
    assert app.client(old, "ann").verdict().decision == "accepted"
