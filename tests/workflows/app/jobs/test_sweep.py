"""The sweep finds what no event told of, and costs little."""

import json
import time

import pytest

from closeout.workflows.app.jobs import sweep as sweeping
from tests.action import support as action
from tests.support.app import App, wait_for
from tests.support.shop import THREADS, opened, shop
from tests.workflows.app.events.support import ROUNDS, start_periodic_tasks, sweep, unannounced


def test_it_writes_nothing_where_nothing_differs(app, github):
    pr = opened(app, THREADS)
    github.requests.clear()
    sweep(app)
    assert any(request.path == "/graphql" for request in github.reads)
    assert not github.writes
    assert pr.check().state == "success"


def test_it_finds_an_installation_a_repository_and_a_command_that_no_event_told_of(app, github):
    opened(app, THREADS)
    with unannounced(github):
        pulls = [shop(github, THREADS, name=name).open_pull("bob") for name in ("acme/blog", "globex/shop")]
        command = pulls[0].comment("ann", "/closeout help")
    sweep(app)
    assert [pull.check().state for pull in pulls] == ["success", "success"]
    assert command.reactions


def test_it_takes_in_a_bundle_that_was_missed(app, github, tmp_path):
    pr = action.shop(github).open_pull("eve", action.FAILS, fork=True)
    app.settle()
    with unannounced(github):
        action.Actions(github, tmp_path).record(pr)
    assert pr.check().state != "failure"
    sweep(app)
    assert pr.check().state == "failure"


def test_it_follows_the_merge_queue(app, github):
    first = opened(app, THREADS)
    second, gone = first.repository.open_pull("bob"), first.repository.enqueue(first)
    app.settle()
    with unannounced(github):
        gone.destroy()
        group = first.repository.enqueue(second)
    sweep(app)
    assert group.check().state == "success"
    assert app.sql("select subject from watches where subject like 'group/%'") == [(f"group/{group.head}",)]


def test_it_stops_following_what_was_closed_or_uninstalled(app, github):
    closed, removed = opened(app, THREADS), opened(app, THREADS, name="acme/blog").repository
    with unannounced(github):
        closed.close()
        removed.uninstall()
    sweep(app)
    assert not app.sql("select * from topics where repository = ?", (closed.repository.id,))
    assert app.sql("select name from repositories where installed") == [("acme/shop",)]


def test_a_turn_ends_when_its_requests_are_spent_and_a_restart_grants_no_more(app, github, monkeypatch):
    monkeypatch.setattr(sweeping, "TURN", 8)
    monkeypatch.setattr(sweeping, "SECONDS_A_REQUEST", 400)
    repo = shop(github, THREADS)
    app.settle()
    with unannounced(github):
        pulls = [repo.open_pull("bob") for _ in range(5)]
    github.requests.clear()

    def resting():
        return [json.loads(notes) for _, at, notes in app.sql(ROUNDS) if at > time.time() + 1000]

    def spent():
        return sum(bool(request.token and request.token.installation) for request in github.requests)

    start_periodic_tasks(app)
    [round] = wait_for(resting)
    assert 0 < len(round["rest"]) == sum(not pull.check() for pull in pulls)
    assert (before := spent()) == pytest.approx((round["paid_at"] - time.time()) / 400, abs=0.5)

    github.requests.clear()
    app.restart()
    wait_for(lambda: any(request.path == "/app/installations" for request in github.requests) and resting())
    app.stop()
    assert (before >= 8, spent()) == (True, 0)


def test_an_hour_of_turns_is_within_a_fifth_of_the_smallest_limit():
    assert sweeping.TURN + 3600 / sweeping.SECONDS_A_REQUEST < 5000 / 5


def test_it_comes_round_again(github, tmp_path):
    with App(github, tmp_path, sweep_minutes=0.01) as app:
        pr = opened(app, THREADS)
        wait_for(lambda: any(notes for *_, notes in app.sql(ROUNDS)))
        with unannounced(github):
            pr.open_thread("ann")
        wait_for(lambda: pr.check().state != "success", "the green to be withdrawn")


def test_failed_deliveries_are_asked_for_again_but_only_once(app, github):
    pr = opened(app, THREADS)
    with github.webhooks.dropped():
        pr.open_thread("ann")
    lost = {delivery.event.guid for delivery in github.webhooks.deliveries if not delivery.status}
    for _ in range(101):  # They are now on the second page.
        github.webhooks.send(github.webhooks.last("push"))
    github.faults.fail("/app/installations$", times=None)  # So that it is not the sweep's doing.

    for _ in range(2):
        start_periodic_tasks(app)
        wait_for(lambda: app.sql("select * from chores where name = 'redelivery'"))
        app.settle()
    again = [d.event.guid for d in github.webhooks.deliveries if d.event.guid in lost and d.redelivery]
    assert sorted(again) == sorted(lost)
    assert pr.check().state != "success"
