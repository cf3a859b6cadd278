"""Taking deliveries."""

import hmac
import json
import logging
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace
from urllib.parse import urlencode

import pytest
import requests
from msgspec.structs import replace

from closeout.adapters.database import subscriptions
from closeout.adapters.database.connection import open_database
from closeout.adapters.database.subjects import Subject
from closeout.formats.github.webhook import read_event
from closeout.interfaces.web.logs import JsonLines
from closeout.workflows.app.events import routing
from tests.standin.webhooks import Event
from tests.support.app import wait_for
from tests.support.shop import THREADS, cost, shop


@pytest.fixture
def pr(app, github):
    """Its events have not been delivered."""
    repo = shop(github, THREADS)
    app.settle()
    with github.webhooks.dropped():
        return repo.open_pull("bob")


def deliver(app, body=None, headers=(), event=None):
    webhooks = app.github.webhooks
    event = event or webhooks.last("pull_request")
    sent = webhooks.headers(event)
    if isinstance(body, bytes):
        sent["X-Hub-Signature-256"] = (
            "sha256=" + hmac.new(webhooks.secret.encode(), body, "sha256").hexdigest()
        )
    return requests.post(f"{app.url}/webhook", body or event.body, headers=sent | dict(headers))


@pytest.mark.parametrize("signature", [None, "sha256=" + "0" * 64, "sha256=é"])
def test_a_wrong_signature_stores_nothing(app, pr, signature):
    before = app.stored()
    assert deliver(app, headers={"X-Hub-Signature-256": signature}).status_code == 401
    assert app.stored() == before


@pytest.mark.parametrize("body", [b"{", b"[]", b"\xff", b'{"pull_request": {"number": "one"}}'])
def test_a_signed_body_that_cannot_be_read(app, pr, body):
    answer = deliver(app, body)
    assert answer.status_code == 400
    assert "cannot be read" in answer.json()["reasons"][0]


@pytest.mark.parametrize("chunked", [False, True])
def test_the_size_limit(app, pr, chunked):
    body = b" " * (25 * 1024**2 + 1)
    answer = deliver(app, iter([body]) if chunked else body)
    assert (answer.status_code, answer.json()) == (
        413,
        {"reasons": ["the request is over the limit of 25 MB"]},
    )


def test_a_form_body_and_its_redelivery(app, github, pr):
    form = urlencode({"payload": github.webhooks.last("pull_request").body}).encode()
    assert deliver(app, form, {"Content-Type": "application/x-www-form-urlencoded"}).status_code == 202
    app.settle()
    assert pr.check().conclusion == "success"
    assert cost(app, lambda: deliver(app).raise_for_status()) == []


def test_what_cannot_be_stored_is_not_acknowledged(app, pr):
    app.sql("create trigger broken before insert on due begin select raise(abort, 'disk is full'); end")
    assert deliver(app).status_code == 503
    app.sql("drop trigger broken")
    assert deliver(app).status_code == 202
    app.settle()
    assert pr.check().conclusion == "success"


def test_a_burst_is_stored_whole_and_merged(app, github, pr):
    payload, before = github.webhooks.last("pull_request").payload, len(app.stored()["deliveries"])
    events, answers = [Event("pull_request", payload) for _ in range(60)], []

    def burst():
        with ThreadPoolExecutor(10) as pool:
            answers.extend(pool.map(lambda event: deliver(app, event=event).status_code, events))

    deliver(app)
    app.settle()
    github.faults.before("POST /graphql", burst)
    assert cost(app, lambda: deliver(app, event=Event("pull_request", payload))) == ["POST /graphql"] * 2
    assert answers == [202] * 60
    assert len(app.stored()["deliveries"]) == before + 62


@pytest.mark.parametrize("blocked", [True, False])
def test_a_stream_of_events_puts_off_a_blocked_pull_request_and_never_an_accepted_one(
    app, github, pr, monkeypatch, blocked
):
    monkeypatch.setattr("closeout.workflows.app.jobs.work.REST", 3600)
    payload = github.webhooks.last("pull_request").payload
    if blocked:
        pr.open_thread("ann")
    deliver(app)
    app.settle()

    def send(times=1):
        for _ in range(times):
            deliver(app, event=Event("pull_request", payload)).raise_for_status()

    def put_off():
        return app.sql("select subject from due where at > ?", [time.time() + 3000])

    github.faults.before("POST /graphql", lambda: send(5))
    send()
    wait_for(lambda: put_off() or not app.sql("select * from due"))
    send()
    assert bool(put_off()) == blocked
    assert app.client(pr, "ann").verdict().decision == ("blocked" if blocked else "accepted")
    assert not put_off()


def test_a_recorder_that_waited_for_a_job_in_a_burst_gets_the_new_head(app, github, pr):
    payload, pins = github.webhooks.last("pull_request").payload, []
    pr.open_thread("ann")
    app.settle()
    recorder = app.client(pr, "ann")

    def asked():
        return app.sql("select asked from due")[0][0]

    def burst():
        with github.webhooks.dropped():
            pr.push()
        for _ in range(5):
            deliver(app, event=Event("pull_request", payload)).raise_for_status()
        before = asked()
        pins.append(pool.submit(recorder.pin))
        wait_for(lambda: asked() > before)

    with ThreadPoolExecutor(1) as pool:
        github.faults.before("(POST|PATCH) .*/(check-runs|comments).*", burst)
        pr.open_thread("dan")
        wait_for(lambda: pins)
    assert pins[0].result().head == pr.head


def test_alike_deliveries_count_as_the_last_and_share_a_log_line(github, pr, tmp_path, caplog):
    first = read_event("pull_request", github.webhooks.last("pull_request").body, 1)
    other = replace(first, hint=replace(first.hint, head="b" * 40))
    with open_database(tmp_path / "own.db") as database, caplog.at_level(logging.INFO, "closeout"):
        context = SimpleNamespace(database=database, wake=threading.Event())
        routing.take(context, {"a": first, "b": other, "c": first})
        with database.reading() as connection:
            assert subscriptions.find(connection, Subject.pull(pr.repository.id, 1)).head == pr.head
    lines = [json.loads(JsonLines([]).format(said)) for said in caplog.records if said.msg == "webhook"]
    assert [(line["delivery"], line.get("also")) for line in lines] == [("b", None), ("c", ["a"])]
    assert (lines[0]["event"], lines[0]["subject"]) == ("pull_request", "pull/1")
