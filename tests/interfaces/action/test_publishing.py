"""What the gate gives out, and what it leaves when something goes wrong on the way."""

from datetime import UTC, datetime, timedelta
from pathlib import Path

import pytest

from closeout.workflows.action import gate as gating
from tests.action.support import FAILS, PASSES, REVIEW, limited, shop
from tests.interfaces.action.test_gate import accepted, settle


def test_the_outputs_are_never_about_another_pull_request(github, actions):
    repo = shop(github, REVIEW)
    closed, other = repo.open_pull("bob"), repo.open_pull("bob")
    closed.close()
    other.approve("ann")
    job = actions.gate(repo=repo, pr=str(closed.number))
    assert (other.status().state, "decision" in job.outputs) == ("success", False)


def test_a_dismissal_during_the_upload_gets_no_green(github, actions, monkeypatch):
    repo = shop(github, REVIEW)
    pr, other = repo.open_pull("bob"), repo.open_pull("bob")
    review, upload = pr.approve("ann"), actions._upload
    other.approve("ann")
    group = repo.enqueue(pr)
    with monkeypatch.context() as patch:
        patch.setattr(actions, "_upload", lambda job: (review.dismiss("ann"), upload(job)))
        actions.gate(repo=repo)
    assert (pr.status(), group.status(), other.status().state) == (None, None, "success")
    actions.gate(repo=repo)
    assert (pr.status().state, group.status().state) == ("pending", "failure")


def test_a_failed_upload_still_withdraws_a_green(github, actions):
    repo = shop(github, REVIEW)
    pr, other = repo.open_pull("bob"), repo.open_pull("bob")
    review = pr.approve("ann")
    other.approve("ann")
    settle(actions, repo)
    review.dismiss("ann")
    other.comment("bob", "Thanks.")
    assert actions.gate(pr, upload=False).status == 1
    assert (pr.status().state, other.status().state) == ("pending", "success")
    assert "could not upload" in pr.status().description
    pr.approve("ann")
    actions.gate(pr)
    assert pr.status().state == "success"


def test_the_time_alone_is_uploaded_only_for_a_refresh(github, actions, monkeypatch):
    pr = accepted(github, actions)
    job = actions.gate(pr)
    assert (job.outputs["decision"], job.artifact) == ("accepted", None)
    monkeypatch.setattr(gating, "now", lambda: datetime.now(UTC) + timedelta(hours=7))
    assert actions.gate(repo=pr.repository).artifact
    assert "Nothing has changed" in actions.gate(repo=pr.repository).log


def test_a_late_failure_on_an_earlier_head_withdraws_the_green(github, actions):
    pr = shop(github, limited(1)).open_pull("bob", FAILS)
    slow = actions.record(pr, ends=False)
    pr.push(PASSES)
    actions.record(pr)
    settle(actions, pr.repository)
    assert pr.status().state == "success"
    slow.run.finish("failure")
    actions.gate(repo=pr.repository)
    assert "failed 1 of 1" in pr.status().description


def test_an_outage_does_not_hide_a_lost_ledger(github, actions):
    pr = accepted(github, actions)
    for artifact in pr.repository.artifacts:
        artifact.expire()
    pr.our_comments[0].delete()
    github.faults.fail("GET .*/compare/.*", 502)
    assert "502" in actions.gate(pr).log
    assert actions.gate(pr).item("closeout/ledger")["state"] == "invalid"


@pytest.mark.parametrize("mode", ["gate", "review"])
def test_a_personal_token_is_refused(github, actions, mode):
    repo = shop(github, REVIEW)
    repo.open_pull("bob")
    job = actions._job(actions.start_review(repo), {})
    (job.folder / "work").mkdir()
    actions._step(job, "run", {"mode": mode, "token": github.user("ann").token})
    assert (job.status, github.writes) == (1, [])
    assert "the job's own token" in job.errors[0]


def test_a_dry_run_in_another_workflow_reads_the_gates_state(github, actions):
    pr = accepted(github, actions)
    run = pr.repository.workflow_run(".github/workflows/preview.yml", event="workflow_dispatch")
    assert actions.gate(pr, run=run, dry_run="true").outputs["decision"] == "accepted"


def test_a_named_pull_request_gets_a_proof_page_when_its_verdict_changes(github, actions):
    repo = shop(github, REVIEW)
    pr, _ = repo.open_pull("bob"), repo.open_pull("bob")
    (page,) = Path(actions.gate(pr).outputs["pages"]).iterdir()
    assert page.name == f"pull-{pr.number}.html"
    assert "<title>Blocked: " in page.read_text()
    assert f'/pull/{pr.number}"' in page.read_text()
    assert "pages" not in actions.gate(pr).outputs
