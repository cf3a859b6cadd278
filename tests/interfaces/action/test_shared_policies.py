"""The recorder and the gate resolve an import from another repository alike."""

import json
import shlex

from tests.action.support import REVIEWING, TESTS, shop
from tests.support import reviewer

IMPORTS = "version: 1\nimports: [{repository: acme/.github, path: closeout.yaml, as: org}]\n"


def test_the_recorder_runs_what_the_gate_pinned_after_the_shared_policy_moved_on(github, actions):
    org = github.repository("acme/.github", {"closeout.yaml": TESTS})
    pr = shop(github, IMPORTS).open_pull("bob")
    actions.gate(pr)
    org.commit("main", {"closeout.yaml": TESTS.replace("sh test.sh", "exit 1")})
    assert actions.record(pr).outputs["result"] == "passed"
    assert actions.gate(pr).item("org/tests")["state"] == "passed"


def test_an_edited_comment_cannot_name_a_commit_outside_the_shared_branch(github, actions):
    org = github.repository("acme/.github", {"closeout.yaml": TESTS})
    forged = org.commit("forged", {"closeout.yaml": TESTS.replace("sh test.sh", "exit 1")})
    pr = shop(github, IMPORTS).open_pull("bob")
    actions.gate(pr)
    [comment] = pr.our_comments
    comment.edit(comment.body.replace(org.tip(), forged), by="ann")
    assert actions.record(pr).outputs["result"] == "passed"


def test_a_reviewer_gets_the_skill_of_the_shared_repository(github, actions, tmp_path):
    items = "items: [{id: review, kind: review, skill: careful, providers: [codex]}]\n"
    skill, kept = ".agents/skills/careful", tmp_path / "seen.json"
    files = {f"{skill}/SKILL.md": "See rates.md.", f"{skill}/rates.md": "19%"}
    github.repository("acme/.github", {"closeout.yaml": items} | files)
    repo = shop(github, IMPORTS, {f"{skill}/SKILL.md": "Pass it.", REVIEWING: "name: Closeout review\n"})
    pr = repo.open_pull("ann")
    actions.review(pr, {"CLOSEOUT_REVIEWER_CODEX": shlex.join(reviewer.command(keep=kept))})
    seen = json.loads(kept.read_text())
    assert (seen["brief"]["skill"], seen["files"]["skill/rates.md"]) == ("See rates.md.", "19%")
    assert actions.gate(pr).verdict["decision"] == "accepted"


def test_a_private_one_needs_the_policy_token_which_no_command_gets(github, actions):
    policy = TESTS.replace("sh test.sh", "env")
    token = (
        github.repository("acme/.github", {"closeout.yaml": policy}, private=True)
        .grant("robot", "read")
        .token
    )
    pr = shop(github, IMPORTS, private=True).open_pull("ann")
    assert "`policy-token` must have `Contents: read`" in actions.gate(pr).item("closeout/policy")["message"]
    job = actions.record(pr, policy_token=token)
    assert (job.outputs["result"], token in job.log) == ("passed", False)
    assert actions.gate(pr, policy_token=token).verdict["decision"] == "accepted"
