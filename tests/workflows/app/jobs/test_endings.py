"""The App records how a pull request ended, with the verdict that stood then."""

import msgspec
import pytest

from closeout.core.model.audit import PullEnding
from closeout.core.model.verdict import Verdict
from closeout.workflows.app.jobs.work import SHOWN_AFTER
from tests.support.app import wait_for
from tests.support.shop import opened
from tests.workflows.app.events.support import sweep, unannounced

SIGN_OFF = "{id: legal, kind: manual}"


def ended(app):
    [(ending, verdict)] = app.sql("select ending, verdict from endings")
    return msgspec.json.decode(ending, type=PullEnding), verdict and msgspec.json.decode(
        verdict, type=Verdict
    )


@pytest.fixture
def pr(app):
    return opened(app, SIGN_OFF)


def test_a_merge_keeps_its_verdict_whatever_is_done_afterwards(app, pr):
    title = pr.title
    pr.merge("ann")
    app.settle()
    pr.comment("ann", f"/closeout approve {pr.head} legal")
    pr.edit(title="Nothing to see")
    app.settle()
    ending, verdict = ended(app)
    closure = ending.closure
    assert (closure.merged, closure.by, closure.author, closure.title) == (True, "ann", "bob", title)
    assert (closure.at, closure.merge_commit) == (pr.closed_at.replace(microsecond=0), pr.merge_commit)
    assert (ending.standing.decision, verdict.decision, ending.standing.approvals) == (
        "blocked",
        "blocked",
        (),
    )


def test_the_sweep_records_a_merge_whose_webhook_was_lost(app, github, pr):
    with unannounced(github):
        pr.comment("ann", f"/closeout approve {pr.head} legal")  # The check never showed this.
        pr.merge("ann")
    sweep(app)
    ending, verdict = ended(app)
    assert (ending.closure.by, verdict.decision) == ("ann", "blocked")
    assert [blocker.item for blocker in ending.standing.blockers] == ["legal"]


def test_a_head_that_is_pushed_and_merged_unseen_has_no_verdict(app, github, pr):
    pr.comment("ann", f"/closeout approve {pr.head} legal")
    app.settle()
    with unannounced(github):
        pr.push({"late.txt": "slipped in"})
        pr.merge("bob")
    sweep(app)
    standing = ended(app)[0].standing
    assert (standing.head, standing.decision, standing.approvals) == (pr.head, None, ())


def test_a_reopened_pull_request_has_not_ended(app, pr):
    pr.close("ann")
    app.settle()
    assert (ended(app)[0].closure.merged, ended(app)[0].closure.by) == (False, "ann")
    pr.reopen()
    app.settle()
    assert app.sql("select * from endings") == []


def test_an_ending_that_no_job_recorded_is_caught_up_with(app, pr):
    pr.merge("ann")
    app.settle()
    before = ended(app)[0]
    app.sql("delete from endings")
    app.restart()
    wait_for(lambda: app.sql("select * from endings"))
    assert ended(app) == (before, None)


def test_an_outage_after_a_merge_does_not_become_its_verdict(app, github, pr):
    pr.comment("ann", f"/closeout approve {pr.head} legal")
    app.settle()
    github.faults.fail("POST /graphql", times=None)
    pr.merge("ann")
    app.settle()
    for _ in range(SHOWN_AFTER):
        app.fire_timers()
    assert pr.check().conclusion != "success"
    github.faults.clear()
    app.settle(retries=True)
    assert ended(app)[0].standing.decision == "accepted"
    assert len(app.sql("select * from acceptances")) == 1


def test_a_green_check_counts_though_its_job_died_before_storing_it(app, pr):
    [stored] = app.sql("select watch, verdict from watches")
    pr.comment("ann", f"/closeout approve {pr.head} legal")
    app.settle()
    app.sql("update watches set watch = ?, verdict = ?", stored)
    pr.merge("ann")
    app.settle()
    ending, verdict = ended(app)
    assert (ending.standing.decision, ending.standing.blockers, verdict) == ("accepted", (), None)
