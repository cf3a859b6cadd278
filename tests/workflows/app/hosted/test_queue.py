"""Waiting, cancelling and restarting."""

import pytest

from closeout.core.hosted.hosting import MOST_CUT_OFF
from tests.support.app import wait_for
from tests.workflows.app.hosted.support import SLEEP, history, ids, item, left, opened, result, shop, sleeping

pytestmark = pytest.mark.slow
ONE_ATTEMPT = {"maxFailedAttemptsPerItem": 1}


def test_a_newer_head_cancels_the_older_run_which_spends_nothing(host, github):
    app = host()
    pr = opened(shop(github, retry=ONE_ATTEMPT), SLEEP)
    old = sleeping(app, pr)
    pr.push({"test.sh": "true"})
    app.settle_runs()

    assert history(app, pr) == [("tests", "cancelled"), ("tests", "passed")]
    assert app.client(pr).progress(old).run.reason == f"cancelled: the head is now {pr.head[:7]}"
    assert pr.check().conclusion == "success"


def test_runs_take_turns_at_the_last_free_attempt(host, github):
    app, setup = host(), [{"id": "build", "run": "sleep 1"}]
    pr = opened(shop(github, item(parts=["a", "b"]), item("lint"), setup=setup, retry=ONE_ATTEMPT))
    app.settle_runs()

    assert {state for _, state in history(app, pr)} == {"passed"}
    assert pr.check().conclusion == "success"


def test_closing_cancels_and_reopening_runs_again(host, github):
    app = host()
    pr = opened(shop(github), SLEEP)
    first = sleeping(app, pr)
    pr.close()
    app.settle_runs()
    assert left(app) == {}

    pr.reopen()
    assert sleeping(app, pr) != first


def test_runs_wait_for_a_slot_and_evaluations_do_not(host, github):
    app, repo = host(hosted_concurrency=1, workers=1), shop(github)
    first = opened(repo, SLEEP)
    running = sleeping(app, first)
    second = opened(repo)
    asked = first.comment("bob", "/closeout help")

    queued = result(app, second)
    assert (queued.state, queued.who, queued.message) == ("pending", "ci", "a hosted run is queued")
    assert "queued" in second.check().summary
    assert asked.reactions
    assert (ids(app, "running"), len(ids(app, "queued"))) == ([running], 1)
    assert left(app)["containers"] == 1

    first.close()
    app.settle_runs()
    assert second.check().conclusion == "success"


def test_a_stopped_app_cancels_its_runs_and_keeps_its_queue(host, github):
    app, repo = host(hosted_concurrency=1), shop(github)
    first = opened(repo, SLEEP)
    sleeping(app, first)
    second = opened(repo)
    app.settle()
    [queued] = ids(app, "queued")
    app.stop()
    assert left(app) == {}

    app.start()
    sleeping(app, first)
    assert result(app, second).runs == (queued,)
    assert history(app, first) == [("tests", "cancelled"), ("tests", "running")]


def test_after_kill_9_the_run_is_queued_again_a_few_times_and_no_container_is_left(host, github):
    app = host(process=True)
    pr = opened(shop(github, retry=ONE_ATTEMPT), SLEEP)
    for _ in range(MOST_CUT_OFF):
        id = sleeping(app, pr)
        app.kill()
        assert left(app)["containers"] == 1
        app.start()
        wait_for(lambda id=id: id in ids(app, "ended"), "the run to be ended")
    app.settle_runs()

    assert left(app) == {}
    assert history(app, pr) == [("tests", "fault")] * MOST_CUT_OFF
    tests = result(app, pr)
    assert "the App stopped while it was running" in tests.message
    assert (tests.attempts.failed, tests.who) == (0, "maintainer")
