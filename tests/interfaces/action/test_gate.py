from datetime import UTC, datetime, timedelta

import pytest

from closeout.core.model.errors import Refused
from closeout.workflows.action import gate as gating
from closeout.workflows.action.state import verdict_from_artifact
from tests.action.support import FAILS, GATE, POLICY, REVIEW, TESTS, WAKE, shop

CI = "version: 1\nitems:\n  - {id: ci, kind: ci}\n"


def settle(actions, repo):
    """Runs the gate until it finds nothing to do."""
    assert any(actions.gate(repo=repo).artifact is None for _ in range(4))


def accepted(github, actions):
    pr = shop(github, REVIEW).open_pull("bob")
    pr.approve("ann")
    settle(actions, pr.repository)
    assert pr.status().state == "success"
    return pr


def test_a_quiet_run_writes_and_uploads_nothing(github, actions):
    pr = accepted(github, actions)
    github.requests.clear()
    job = actions.gate(repo=pr.repository)
    assert (job.artifact, github.writes, job.status) == (None, [], 0)
    assert len(github.requests) <= 5


@pytest.mark.parametrize(
    "change", ["push", "dismissal", "issue", "policy", "thread", "resolver", "check", "status"]
)
def test_a_change_is_found_with_no_event(github, actions, change):
    threads = "{id: threads, kind: reviewThreads, resolvedBy: reviewer}"
    policy = f"{REVIEW}  - {{id: ci, kind: ci}}\n  - {threads}\npin: latest\n"
    repo = shop(github, policy)
    issue = repo.open_issue("ann")
    pr = repo.open_pull("bob", closes=issue)
    run, review, thread = pr.workflow_run(), pr.approve("ann"), pr.open_thread("ann")
    thread.resolve("ann")
    settle(actions, repo)
    assert pr.status().state == "success"
    {
        "push": pr.push,
        "dismissal": lambda: review.dismiss("ann"),
        "issue": lambda: issue.edit(body="@bdd-new"),
        "policy": lambda: repo.commit(
            "main", {POLICY: policy.replace("kind: review}", "kind: review, count: 2}")}
        ),
        "thread": lambda: thread.unresolve("ann"),
        "resolver": lambda: (thread.unresolve("ann"), thread.resolve("bob")),
        "check": lambda: run.rerun({"test": "failure"}),
        "status": lambda: pr.report_status("deploy", "failure"),
    }[change]()
    actions.gate(repo=repo)
    assert pr.status().state in ("pending", "failure")


def test_nothing_is_published_unless_the_state_was_uploaded(github, actions):
    pr = shop(github).open_pull("bob")
    actions.gate(pr, upload=False)
    assert github.writes == []


def test_what_was_not_published_is_published_by_the_next_run(github, actions):
    pr = shop(github).open_pull("bob")
    for _ in range(2):
        actions.gate(repo=pr.repository, publish=False)
    actions.gate(repo=pr.repository)
    assert pr.status().state == "pending"


def test_a_dry_run(github, actions):
    pr = shop(github).open_pull("bob")
    job = actions.gate(pr, dry_run="true")
    assert (job.outputs["decision"], job.artifact, github.writes) == ("blocked", None, [])
    assert "Closeout: blocked" in job.summary


def test_it_runs_only_where_a_pull_request_cannot_rewrite_it(github, actions):
    repo = shop(github)
    pr = repo.open_pull("bob")
    for run in (pr.workflow_run(GATE), repo.workflow_run(GATE, event="workflow_dispatch", branch=pr.branch)):
        job = actions.gate(pr, run=run)
        assert (job.status, job.artifact, github.writes) == (1, None, [])


def test_a_dispatched_run_carries_the_state_on(github, actions):
    repo = shop(github)
    pr = repo.open_pull("bob")
    actions.gate(pr, run=repo.workflow_run(GATE, event="workflow_dispatch"))
    repo.commit("main", {"other": "1"})
    assert [item["id"] for item in actions.gate(pr).verdict["items"]] == ["tests"]


def test_a_command_acts_once(github, actions):
    pr = shop(github).open_pull("bob")
    command = pr.comment("bob", "/closeout help")
    settle(actions, pr.repository)
    assert (len(command.reactions), len(pr.our_comments)) == (1, 2)


def test_one_failing_pull_request_shows_why_and_stops_no_other(github, actions):
    repo = shop(github, REVIEW)
    broken, fine = repo.open_pull("bob"), repo.open_pull("bob")
    fine.approve("ann")
    github.faults.fail(f"GET .*/compare/.*{broken.head}", 502)
    job = actions.gate(repo=repo)
    assert (job.status, fine.status().state, broken.status().state) == (0, "success", "pending")
    assert (job.errors, "Do not re-run" in job.log) == ([], True)
    assert "502" in broken.our_comments[0].body
    actions.gate(repo=repo)
    assert broken.status().description.startswith("review:")


def test_a_state_that_cannot_be_fetched_now_is_not_lost(github, actions):
    pr = accepted(github, actions)
    github.faults.fail("GET .*/zip", 502)
    assert actions.gate(pr).status == 1
    assert actions.gate(pr).outputs["decision"] == "accepted"


@pytest.mark.parametrize("loss", ["expired", "damaged", "with the comment"])
def test_other_ways_to_lose_the_ledger(github, actions, loss):
    pr = accepted(github, actions)
    for artifact in pr.repository.artifacts:
        if loss == "damaged":
            files = artifact.files | {f"pull/{pr.number}.jsonl": "{}\n"}
            artifact.data = artifact.run.upload("scratch", files).data
        else:
            artifact.expire()
    if loss == "with the comment":
        pr.our_comments[0].delete()
    assert actions.gate(pr).item("closeout/ledger")["state"] == "invalid"
    assert pr.status().state == "pending"


def test_an_ageing_state_is_uploaded_again_and_closed_pull_requests_go_in_time(github, actions, monkeypatch):
    pr = accepted(github, actions)
    pr.close()
    ledger = f"pull/{pr.number}.jsonl"
    assert ledger in actions.gate(repo=pr.repository).artifact.files
    for days, kept in ((20, True), (31, False)):
        monkeypatch.setattr(gating, "now", lambda days=days: datetime.now(UTC) + timedelta(days=days))
        assert (ledger in actions.gate(repo=pr.repository).artifact.files) == kept


@pytest.mark.slow
def test_the_first_minute_is_waited_out(github, actions):
    pr = shop(github, CI).open_pull("bob")
    github.clock.now = datetime.now(UTC).replace(microsecond=0) - timedelta(seconds=58)
    pr.push()
    pr.workflow_run()
    assert actions.gate(pr).outputs["decision"] == "accepted"


def test_the_waking_workflow_is_not_ci(github, actions):
    pr = shop(github, CI).open_pull("bob")
    pr.workflow_run(WAKE)
    assert actions.gate(pr).outputs["decision"] == "blocked"


def test_a_thread_says_to_recheck(github, actions):
    pr = shop(github, "version: 1\nitems: [{id: threads, kind: reviewThreads}]").open_pull("bob")
    thread = pr.open_thread("ann")
    assert "/closeout recheck" in actions.gate(pr).item("threads")["next"]
    thread.resolve("bob")
    pr.comment("bob", "/closeout recheck")
    actions.gate(repo=pr.repository)
    assert pr.status().state == "success"


def test_a_shared_head(github, actions):
    pr = accepted(github, actions)
    other = pr.repository.open_pull("eve", head=pr.head, fork=True)
    settle(actions, pr.repository)
    assert pr.status().state == "pending"
    assert actions.gate(pr, pr=str(pr.number)).outputs["decision"] == "blocked"
    other.close()
    actions.gate(repo=pr.repository)
    assert pr.status().state == "success"


def test_observing(github, actions):
    pr = shop(github, f"{TESTS}mode: observe\n").open_pull("bob", FAILS)
    actions.record(pr)
    assert actions.gate(pr).outputs["decision"] == "rejected"
    assert (pr.status(), pr.status("closeout-observe").state) == (None, "success")


def test_a_retarget_withdraws_the_green(github, actions):
    repo = shop(github)
    repo.branch("release")
    pr = repo.open_pull("bob")
    actions.record(pr)
    actions.gate(pr)
    pr.retarget("release")
    actions.gate(repo=repo)
    assert (pr.status().state, pr.status("closeout: release").state) == ("error", "pending")


def test_a_merge_queue(github, actions):
    repo = shop(github, f"{TESTS}  - {{id: review, kind: review}}\n")
    pulls = [repo.open_pull("bob"), repo.open_pull("bob")]
    reviews = [pr.approve("ann") for pr in pulls]
    for pr in pulls:
        actions.record(pr)
    first, second = (repo.enqueue(pr) for pr in pulls)
    actions.record(first)
    actions.record(second)
    settle(actions, repo)
    assert (first.status().state, second.status().state) == ("success", "success")

    reviews[1].dismiss("ann")
    actions.gate(repo=repo)
    assert (first.status().state, second.status().state) == ("success", "failure")


def test_a_command_that_fails_on_the_group_spends_no_members_attempt(github, actions):
    repo = shop(github)
    pr = repo.open_pull("bob", {"test.sh": "test ! -e late\n"})
    actions.record(pr)
    repo.commit("main", {"late": ""})
    group = repo.enqueue(pr)
    actions.record(group)
    assert actions.gate(pr).item("tests")["attempts"]["failed"] == 0
    assert (pr.status().state, group.status().state) == ("success", "failure")


def test_status_reads_the_artifact(github, actions):
    repo = shop(github)
    pr = repo.open_pull("bob")

    def status():
        return verdict_from_artifact(github.url, github.user("ann").token, repo.full_name, pr.number)

    with pytest.raises(Refused, match="has left no verdict"):
        status()
    actions.record(pr)
    actions.gate(pr)
    assert status().decision == "accepted"
    pr.push()
    assert (status().decision, status().head) == ("blocked", pr.head)
