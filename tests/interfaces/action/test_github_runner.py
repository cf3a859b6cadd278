"""The action under GitHub's own runner, which masks secrets and cancels jobs as act does not."""

import json
import os

import pytest

from closeout.formats.bundle import NOTE_TITLE
from tests.action.support import FAILS, GATE, REVIEWING, TESTS, event_of, limited, shop
from tests.support import reviewer
from tests.support.actions_runner import GitHubRunner

pytestmark = pytest.mark.slow

SHOW = {
    "if": "always()",
    "env": {"SAID": "${{ steps.closeout.outputs.result || steps.closeout.outputs.decision }}"},
    "run": 'echo "said $SAID"',
}


@pytest.fixture(scope="module")
def runner(tmp_path_factory):
    return GitHubRunner(tmp_path_factory.mktemp("runner"))


def test_record_review_and_gate(github, actions, runner, tmp_path):
    kept = tmp_path / "seen.json"
    item = {"id": "review", "kind": "review", "reviewer": reviewer.command(keep=kept)}
    repo = shop(github, f"{TESTS}  - {json.dumps(item)}\n", {REVIEWING: "on: workflow_run\n"})
    pr = repo.open_pull("ann", {"test.sh": "echo '::error::obeyed'; echo '##[error]obeyed'\n"})
    woken = {"workflow_run": {"event": "pull_request", "head_sha": pr.head}}

    recorded = runner.job(actions.start(pr), event_of(pr), edit=lambda steps: [*steps, SHOW])
    assert (recorded.conclusion, "said passed" in recorded.log) == ("success", True), recorded.log
    assert recorded.annotations == []

    # The policy's reviewer needs no installing.
    reviewed = runner.job(
        actions.start_review(repo),
        woken,
        edit=lambda steps: [steps[-1], SHOW],
        secrets={"ANTHROPIC_API_KEY": "model-key"},
    )
    assert (reviewed.conclusion, "said passed" in reviewed.log) == ("success", True), reviewed.log
    assert json.loads(kept.read_text())["environment"]["ANTHROPIC_API_KEY"] == "model-key"

    run = repo.workflow_run(GATE, jobs={"gate": "in_progress"})
    judged = runner.job(run, woken, edit=lambda steps: [*steps, SHOW])
    assert (judged.conclusion, "said accepted" in judged.log) == ("success", True), judged.log
    assert pr.status().state == "success"
    assert {artifact.name for artifact in run.artifacts} == {"closeout-state", "closeout-proof"}


def test_a_json_secret_does_not_hide_a_spent_attempt(github, actions, runner):
    """The runner masks each line of a secret, so here every brace and bracket in an annotation."""
    pr = shop(github, limited(1)).open_pull("bob", FAILS)
    run = actions.start(pr)
    failed = runner.job(run, event_of(pr), secrets={"ACCOUNT": json.dumps([{"key": "k" * 20}], indent=2)})
    assert failed.conclusion == "failure", failed.log
    [note] = [message for level, message in failed.annotations if level == "notice"]
    place = {"path": ".github", "start_line": 1, "end_line": 1, "annotation_level": "notice"}
    run.jobs["record"].annotations.append(place | {"title": NOTE_TITLE, "message": note})
    [bundle] = run.artifacts
    bundle.delete()
    assert actions.gate(pr).item("tests")["state"] == "exhausted"


def test_a_cancelled_job_still_uploads_its_record(github, actions, runner, tmp_path):
    """A job's `timeout-minutes` cancels it in the same way."""
    pr = shop(github).open_pull("bob", {"test.sh": f"touch {tmp_path}/started; sleep 500\n"})
    run = actions.start(pr)
    job = runner.job(run, event_of(pr), edit=lambda steps: [*steps, SHOW], cancel_when=tmp_path / "started")
    assert (job.conclusion, "said cancelled" in job.log) == ("cancelled", True), job.log
    assert len(run.artifacts) == 1
    assert actions.gate(pr).outputs["decision"] == "blocked"


@pytest.mark.skipif(os.geteuid() != 0, reason="only root can give a folder to another user")
def test_a_workspace_with_another_owner(github, actions, runner):
    """In a `container:` job the steps run as root, and the workspace belongs to the runner's user."""
    pr = shop(github).open_pull("bob", {"test.sh": "git log -1\n"})
    give_away = {"run": "chown 1001 ."}
    job = runner.job(actions.start(pr), event_of(pr), edit=lambda steps: [steps[0], give_away, steps[1]])
    assert job.conclusion == "success", job.log
    assert actions.gate(pr).outputs["decision"] == "accepted"
