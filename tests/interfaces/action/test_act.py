import json
import re

import pytest

from tests.action.support import FAILS, GATE, REVIEWING, TESTS, event_of, shop
from tests.support import reviewer
from tests.support.act import TEMPLATES, act

SHOW = """      - if: always()
        env:
          SAID: ${{ steps.closeout.outputs.result }}${{ steps.closeout.outputs.decision }}
        run: |
          echo "said $SAID"
          case "$PATH" in *closeout-install*) exit 1 ;; esac
"""


@pytest.mark.slow
def test_from_blocked_to_accepted_to_stale(github, actions, tmp_path):
    repo = shop(github)
    pr = repo.open_pull("bob", FAILS)

    def record():
        return act(tmp_path, actions.start(pr), event_of(pr), SHOW)

    def gate():
        job = act(tmp_path, repo.workflow_run(GATE), {"workflow_run": {"head_sha": pr.head}}, SHOW)
        assert job.status == 0, job.log
        return job

    failed = record()
    assert (failed.status, "said failed" in failed.log, len(repo.artifacts)) == (1, True, 1), failed.log
    pr.push({"test.sh": "echo fixed\n"})
    assert "said blocked" in gate().log
    assert pr.status().state == "pending"

    passed = record()
    assert (passed.status, "said passed" in passed.log) == (0, True), passed.log
    assert "exit 0" in passed.summary
    assert "said accepted" in gate().log
    assert pr.status().state == "success"

    pr.push()
    assert "said blocked" in gate().log
    assert (pr.status().state, pr.status().description[:17]) == ("pending", "tests: passed on ")
    assert len(pr.our_comments) == 1


@pytest.mark.slow
def test_a_review_is_uploaded_and_announced(github, actions, tmp_path):
    kept = tmp_path / "seen.json"
    item = {"id": "review", "kind": "review", "reviewer": reviewer.command(keep=kept)}
    # The policy's reviewer needs no installing.
    workflow = re.sub(r"npm install .*", '"true"', (TEMPLATES / "closeout-review.yml").read_text())
    workflow = workflow.replace("${{ secrets.ANTHROPIC_API_KEY }}", "model-key")
    repo = shop(github, f"{TESTS}  - {json.dumps(item)}\n", {REVIEWING: workflow})
    pr = repo.open_pull("ann")
    actions.record(pr)
    event = {"workflow_run": {"event": "pull_request", "head_sha": pr.head}}
    job = act(tmp_path, actions.start_review(repo), event, SHOW)
    assert (job.status, "said passed" in job.log) == (0, True), job.log
    assert json.loads(kept.read_text())["environment"]["ANTHROPIC_API_KEY"] == "model-key"
    assert [s.state for s in repo.statuses if s.context == "closeout-review/review"] == ["pending", "success"]
    assert actions.gate(pr).outputs["decision"] == "accepted"
