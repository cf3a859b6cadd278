"""Which events cause work, and that none leaves a verdict stale."""

import time

import pytest

from tests.support.shop import CI, TESTS, THREADS, cost, opened, policy, shop


def test_events_that_cannot_matter_cost_nothing(app):
    pr = opened(app, CI)
    run = pr.workflow_run(jobs=dict.fromkeys("abc", "in_progress"))
    pr.comment("ann", "/closeout recheck")

    def chatter():
        pr.comment("ann", "Looks good").edit("Looks fine")
        pr.repository.commit("main", {"other.txt": "x"})
        pr.repository.open_issue("ann").edit("Unlinked")
        run.set_jobs({"a": "success", "b": "success"})

    assert cost(app, chatter) == []
    run.finish()
    app.settle()
    assert pr.check().conclusion == "success"


def test_a_failure_shows_while_others_are_pending(app):
    pr = opened(app, CI)
    run = pr.workflow_run(jobs=dict.fromkeys("ab", "in_progress"))
    pr.comment("ann", "/closeout recheck")
    app.settle()
    run.set_jobs({"a": "failure"})
    app.settle()
    assert pr.check().conclusion == "failure"


def test_a_new_check_withdraws_green(app):
    pr = opened(app, CI)
    pr.report_status("lint")
    app.settle()
    assert pr.check().conclusion == "success"
    pr.report_check("late", "in_progress")
    app.settle()
    assert pr.check().conclusion is None


def test_a_stuck_check_that_nothing_waits_for_hides_no_other(app):
    pr = opened(app, "{id: ci, kind: ci, checks: [build]}")
    pr.report_check("preview", "in_progress")
    pr.comment("ann", "/closeout recheck")
    app.settle()
    pr.report_check("build")
    app.settle()
    assert pr.check().conclusion == "success"


def test_a_forks_events_reversed_and_doubled(app, github):
    pr = shop(github, CI).open_pull("bob", fork=True)
    app.settle()
    github.webhooks.hold()
    pr.workflow_run(jobs=dict.fromkeys("ab", "in_progress")).finish()
    github.webhooks.release(reverse=True, double=True)
    app.settle()
    assert pr.check().conclusion == "success"


def test_a_check_that_ends_during_the_first_evaluation(app, github):
    repo = shop(github, CI)
    app.settle()
    with github.acting():
        pr = repo.open_pull("bob")
        run = pr.workflow_run(jobs={"a": "in_progress"})
        github.faults.before("POST .*/check-runs", run.finish)
    app.settle()
    assert pr.check().conclusion == "success"


def test_a_lost_end_is_found_by_a_timer(app, github):
    github.clock.set(minutes_ago=60)
    pr = opened(app, CI)
    run = pr.workflow_run(jobs={"a": "in_progress"})
    pr.comment("ann", "/closeout recheck")
    app.settle()
    with github.webhooks.dropped():
        run.finish()
    app.fire_timers()
    assert pr.check().conclusion == "success"


def test_a_young_head_sets_a_timer(app, github):
    github.clock.set(minutes_ago=0.5)
    pr = opened(app, CI)
    assert cost(app, pr.workflow_run) == []
    [(at,)] = app.sql("select at from due")
    assert at == app.client(pr).verdict().recheck_at.timestamp()


def test_an_issue_in_another_repository_even_after_its_rename(app, github):
    tracker = github.repository("acme/tracker")
    issue = tracker.open_issue("ann", "Totals", "Add them up.")
    pr = shop(github, THREADS).open_pull("bob", closes=issue)
    pr.link(issue)
    app.settle()
    tracker.rename("plans")
    app.settle()
    assert pr.check().conclusion == "success"
    issue.edit("@bdd-total")
    app.settle()
    assert "bdd" in pr.check().title


def test_a_push_that_brings_a_policy(app, github):
    pr = github.repository().open_pull("bob")
    app.settle()
    assert pr.check() is None
    pr.repository.commit("main", policy(TESTS))
    app.settle()
    assert pr.check().title.startswith("tests:")


def test_our_comment_is_restored_and_our_check_can_be_rerun(app, github):
    pr = opened(app, THREADS)
    pr.our_comments[0].delete("ann")
    app.settle()
    assert len(pr.our_comments) == 1
    with github.webhooks.dropped():
        pr.open_thread("ann")
    pr.check().rerequest("ann")
    app.settle()
    assert pr.check().conclusion != "success"


def test_installing_renaming_and_uninstalling(app, github):
    repo = shop(github, THREADS, installed=False)
    pr = repo.open_pull("bob")
    repo.install()
    app.settle()
    assert pr.check().conclusion == "success"
    pin = app.client(pr).pin()
    repo.commit("main", {"other.txt": "x"})
    repo.rename("store")
    app.settle()
    assert app.client(pr).pin() == pin
    repo.uninstall()
    app.sql("insert into due values (?, 'pull/1', 0, 1, 0, 0, null, null, null)", (repo.id,))
    assert cost(app, app.restart) == []


def test_a_members_change_reaches_its_group(app, github):
    pr = opened(app, THREADS)
    group = pr.repository.enqueue(pr)
    app.settle()
    assert pr.repository.check_runs(group.head, "closeout")[-1].conclusion == "success"
    pr.open_thread("ann")
    app.settle()
    assert pr.repository.check_runs(group.head, "closeout")[-1].conclusion == "failure"


@pytest.mark.slow
def test_a_job_that_keeps_failing_says_why_and_recovers(app, github):
    pr = opened(app, THREADS)
    github.faults.fail("POST /graphql", times=None)
    pr.push()
    app.settle()
    app.fire_timers()
    app.fire_timers()
    assert pr.check().conclusion is None
    assert "502" in pr.check().title
    github.faults.clear()
    app.settle(retries=True)
    assert pr.check().conclusion == "success"


def test_a_rate_limit_holds_up_one_installation_only(app, github):
    limited, free = shop(github, THREADS), shop(github, THREADS, name="other/shop")
    app.settle()
    fault = github.faults.rate_limit(seconds=600, secondary=True, times=None, owner="acme")
    limited.open_pull("bob")
    app.settle()
    limited.open_pull("bob")
    pr = free.open_pull("bob")
    app.settle()
    assert pr.check().conclusion == "success"
    assert fault.hits == 1
    assert app.sql("select until from pauses")[0][0] > time.time() + 500


def test_an_edited_ledger_withdraws_green(app):
    pr = opened(app, THREADS)
    app.sql("update ledger_lines set line = replace(line, 'main', 'mine')")
    pr.comment("ann", "/closeout recheck")
    app.settle()
    assert pr.check().conclusion == "action_required"
    assert "damaged" in pr.check().title


@pytest.mark.slow
def test_a_restack_stays_within_its_budget(app, github):
    """A fifth of 25 pull requests with 32 checks each, with a fifth of the 400 requests."""
    github.clock.set(minutes_ago=30)
    repo, names = shop(github, CI), [f"job-{n}" for n in range(32)]
    pulls = [repo.open_pull("bob") for _ in range(5)]

    def restack():
        for pr in pulls:
            pr.push()
        runs = [pr.workflow_run(jobs=dict.fromkeys(names, "in_progress")) for pr in pulls]
        for name in names:
            for run in runs:
                run.set_jobs({name: "success"})

    spent = cost(app, restack)
    assert len(spent) <= 80
    assert [pr.check().conclusion for pr in pulls] == ["success"] * 5
