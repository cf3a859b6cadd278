"""Taking deliveries."""

import hmac
import json
import logging
import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace
from urllib.parse import urlencode

import pytest
import requests
import sqlalchemy

from closeout.adapters.database import queue, subscriptions
from closeout.adapters.database.connection import open_database
from closeout.adapters.database.subjects import Subject
from closeout.formats.github.webhook import Named, PullChanged, Uninstalled, WebhookEvent
from closeout.interfaces.web.logs import JsonLines
from closeout.workflows.app.events import routing
from tests.standin.webhooks import Event
from tests.support import postgres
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


@pytest.fixture(params=["sqlite", pytest.param("postgres", marks=pytest.mark.slow)])
def idle(request, tmp_path):
    """Enough of an App to take events, with nothing that runs their jobs."""
    with open_database(postgres.new() if request.param == "postgres" else tmp_path / "own.db") as database:
        yield SimpleNamespace(database=database, wake=threading.Event())


def happened(hint):
    return WebhookEvent(1, (Named(2**40, "acme/shop", False, "main"),), hint, "pull_request")


def test_events_that_come_together_merge_in_order_and_each_is_logged(idle, caplog):
    hints = {
        "a": PullChanged(1, "a" * 40, "main"),
        "b": PullChanged(1, commanded=True),
        "c": Uninstalled(everywhere=True),
        "d": PullChanged(1, "d" * 40, "next"),
    }
    with caplog.at_level(logging.INFO, "closeout"):
        routing.take(idle, {delivery: happened(hint) for delivery, hint in hints.items()})
    with idle.database.reading() as connection:
        subject = Subject.pull(2**40, 1)
        due, subscription = queue.find(connection, subject), subscriptions.find(connection, subject)
    assert (due.fresh, due.delivery, subscription.head, subscription.base) == (True, "d", "d" * 40, "next")
    lines = [json.loads(JsonLines([]).format(said)) for said in caplog.records if said.msg == "webhook"]
    assert [line["delivery"] for line in lines] == list(hints)
    assert (lines[0]["event"], lines[0]["subject"]) == ("pull_request", "pull/1")


def test_statements_follow_writes_and_not_events(idle):
    statements = []
    sqlalchemy.event.listen(idle.database.engine, "before_cursor_execute", lambda *_: statements.append(1))

    def taking(count):
        statements.clear()
        numbers = range(1, count + 1)
        routing.take(
            idle, {f"{count}-{n}": happened(PullChanged(n, f"{count:040}", "main")) for n in numbers}
        )
        return len(statements)

    taking(1200)  # More parameters than one statement may have.
    assert taking(100) == taking(1)
    with idle.database.reading() as connection:
        heads = [each.head for each in subscriptions.open_in(connection, 2**40).values()]
        assert Counter(map(int, heads)) == {1: 1, 100: 99, 1200: 1100}
        assert queue.backlog(connection, time.time() + 1) == 1200
