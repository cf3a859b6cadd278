"""Whatever can change a verdict causes an evaluation, and the API then says what the check says."""

import time

import pytest

from closeout.workflows.app.jobs import scheduler
from tests.action.support import Actions
from tests.support.app import wait_for
from tests.support.shop import CI, POLICY, TESTS, THREADS, cost, opened, shop

WEB = "{id: web, kind: manual, paths: [web/]}"


def item(app, pr):
    app.settle()
    return app.client(pr).verdict().items[0]


def cost_of_merging(app, pr):
    """Less the reads of the policy at the new tip, which all pull requests share."""
    return sum("/git/trees/" not in request for request in cost(app, lambda: pr.merge("ann")))


@pytest.mark.parametrize(("page", "before", "after"), [(None, "success", None), ("1\n", None, "success")])
def test_a_merge_that_changes_a_diff_changes_its_verdict(app, github, page, before, after):
    repo = shop(github, WEB)
    parent = repo.open_pull("dan", {"web/a.js": "1\n"})
    child = repo.open_pull("bob", {"web/a.js": page, "b.txt": "b\n"}, head=parent.head)
    app.settle()
    assert (child.check().conclusion == "success") == (before == "success")
    parent.merge("ann")
    app.settle()
    assert (child.check().conclusion == "success") == (after == "success")


def test_a_merge_costs_nothing_for_the_green_pull_requests_that_it_leaves_alone(app, github):
    repo = shop(github, THREADS)
    merged, *others = (repo.open_pull("bob") for _ in range(4))
    assert cost_of_merging(app, merged) == 1  # The merged one's own evaluation.
    assert {pr.check().conclusion for pr in others} == {"success"}


def test_a_merge_costs_two_requests_for_each_green_pull_request_whose_merge_base_it_moves(app, github):
    repo = shop(github, THREADS)
    parent = repo.open_pull("dan")
    children = [repo.open_pull("bob", {f"{n}.txt": "b\n"}, head=parent.head) for n in range(3)]
    assert cost_of_merging(app, parent) <= 1 + 2 * len(children)
    assert {pr.check().conclusion for pr in children} == {"success"}


@pytest.mark.parametrize("required", [CI, TESTS])
def test_a_run_that_is_approved_is_no_longer_asked_for(app, github, required):
    repo = github.repository("acme/shop", {POLICY: f"version: 1\nitems: [{required}]\n"})
    pr = repo.open_pull("rita", fork=True)
    run = pr.workflow_run(jobs={"test": "in_progress"}, awaiting_approval=True)
    assert item(app, pr).action.type == "approveWorkflow"
    run.approve()
    assert item(app, pr).who == "ci"


def test_a_failed_check_that_starts_again_is_waited_for(app):
    pr = opened(app, CI)
    pr.report_check("slow", "in_progress"), pr.report_check("lint", "failure")
    assert item(app, pr).state == "failed"
    assert cost(app, lambda: pr.report_check("docs", "in_progress")) == []
    pr.report_check("lint", "in_progress")
    assert item(app, pr).who == "ci"


def test_a_missing_check_that_starts_late_is_waited_for(app, github):
    github.clock.set(minutes_ago=30)
    pr = opened(app, "{id: ci, kind: ci, checks: [build]}")
    assert item(app, pr).state == "missing"
    pr.report_status("build", "pending")
    assert item(app, pr).who == "ci"


@pytest.mark.parametrize(("command", "conclusion"), [("exit 1", "failure"), ("exit 0", "success")])
def test_a_forks_bundle_is_read_where_there_is_no_policy(app, github, tmp_path, command, conclusion):
    pr = github.repository("acme/shop", {"README.md": "Shop\n"}).open_pull("rita", fork=True)
    app.settle()
    Actions(github, tmp_path).record(pr, run=command)
    app.settle()
    assert pr.check().conclusion == conclusion


def test_the_api_holds_a_pull_request_back_as_the_check_does(app, github):
    repo = shop(github, "{id: review, kind: review}")
    first = repo.open_pull("bob")
    second = repo.open_pull("bob", head=first.head)
    second.approve("ann")
    app.settle()
    verdict = app.client(second).verdict()
    assert (verdict.decision, verdict.blockers[0].id) == ("blocked", "closeout/shared-head")
    first.close("bob")
    app.settle()
    assert (app.client(second).verdict().decision, second.check().conclusion) == ("accepted", "success")


def test_a_job_does_not_wait_out_a_step_back_of_the_clock(app, github, monkeypatch):
    pr = opened(app, THREADS)
    with github.webhooks.dropped():
        pr.open_thread("ann")
    # The job is queued by a clock that is an hour fast, which is then put right.
    follow, fast = scheduler._follow_clock, time.time() + 3600
    row = "insert into due (repository, subject, at, asked, fresh, failures) values (?, ?, ?, 1, false, 0)"
    app.sql(row, (pr.repository.id, f"pull/{pr.number}", fast))
    monkeypatch.setattr(scheduler, "_follow_clock", lambda context, _: follow(context, fast))
    wait_for(lambda: pr.check().conclusion != "success")
