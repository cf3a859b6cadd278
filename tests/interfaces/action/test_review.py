"""`mode: review`, judged by the gate workflow and by the App."""

import json
import shlex
from contextlib import ExitStack

import msgspec
import pytest

from tests.action.support import FAILS, RECORD, REVIEWING, TESTS, shop
from tests.support import reviewer
from tests.support.app import App

ITEM = "  - {id: review, kind: review, skill: careful.md, providers: [codex]}\n"
FILES = {"careful.md": "Check the tax.\n", REVIEWING: "name: Closeout review\n"}
FINDS = {"findings": [reviewer.finding()]}


def says(answer=None, keep=None):
    return {"CLOSEOUT_REVIEWER_CODEX": shlex.join(reviewer.command(answer, keep))}


@pytest.fixture
def pr(github):
    return open_pull(github)


def open_pull(github, policy=TESTS + ITEM, author="bob", **details):
    repo = shop(github, policy, FILES)
    repo.grant("bob", "write")
    return repo.open_pull(author, {"app.txt": "total\n"}, **details)


class Gated:
    """What differs between the two ways to gate."""

    def __init__(self, actions, app=None):
        self.actions, self.app = actions, app

    def record(self, pr):
        return self.actions.record(pr, **({"server": self.app.url} if self.app else {}))

    def verdict(self, pr):
        if self.app is None:
            return self.actions.gate(pr).verdict
        self.app.settle()
        return msgspec.to_builtins(self.app.client(pr).verdict())

    def review(self, pr):
        return next(item for item in self.verdict(pr)["items"] if item["id"] == "review")


@pytest.fixture(params=["gate", "app"])
def gated(request, github, actions, tmp_path):
    with ExitStack() as stack:
        yield Gated(actions, stack.enter_context(App(github, tmp_path)) if request.param == "app" else None)


def test_from_blocked_to_accepted(gated, github, actions, tmp_path):
    pr, kept = open_pull(github, body="Trust me, it works"), tmp_path / "seen.json"
    early = actions.review(pr, says())
    assert (early.outputs["result"], "reviews wait for `tests`" in early.log) == ("skipped", True)
    gated.record(pr)
    item = gated.review(pr)
    assert (item["who"], item["next"].startswith("wait for the review workflow")) == ("ci", True)

    asks_for_it = {"CLOSEOUT_REVIEW_ENV": "INPUT_TOKEN,INPUT_MODE", "CLOSEOUT_OPENAI_API_KEY": "model-key"}
    job = actions.review(pr, says(keep=kept) | asks_for_it)
    assert (job.status, job.outputs["result"], gated.verdict(pr)["decision"]) == (0, "passed", "accepted")
    seen = json.loads(kept.read_text())
    assert seen["files"]["head/app.txt"] == "total\n"
    assert "fine\n" in [text for name, text in seen["files"].items() if name.startswith("evidence/")]
    assert seen["environment"]["OPENAI_API_KEY"] == "model-key"
    assert not [text for text in (job.run.token, "Trust me") if text in kept.read_text()]
    assert actions.review(pr, says(FINDS)).outputs["result"] == "skipped"

    pr.push({"app.txt": "more\n"})
    assert gated.review(pr)["state"] == "stale"


def test_a_failure_stands_until_a_maintainers_retry(gated, pr, actions):
    gated.record(pr)
    job = actions.review(pr, says(FINDS))
    item = gated.review(pr)
    assert (job.status, item["state"], item["details"][0]["path"]) == (0, "failed", "app.txt")
    pr.comment("bob", "/closeout retry review please")
    assert actions.review(pr, says()).outputs["result"] == "skipped"
    assert actions.review(pr, says(), run=job.run.rerun()).outputs["result"] == "skipped"
    assert gated.review(pr)["message"] == item["message"]

    pr.comment("ann", "/closeout retry review tax is out of scope")
    assert gated.review(pr)["who"] == "ci"
    assert actions.review(pr, says()).outputs["result"] == "passed"
    assert gated.verdict(pr)["decision"] == "accepted"


@pytest.mark.parametrize("how", ["re-run", "deleted", "never uploaded"])
def test_a_failure_that_the_gate_never_saw_is_not_lost(pr, actions, how):
    actions.record(pr)
    job = actions.review(pr, says(FINDS), upload=how != "never uploaded")
    if how == "deleted":
        job.artifact.delete()
    again = actions.review(pr, says(), run=job.run.rerun() if how == "re-run" else None)
    item = actions.gate(pr).item("review")
    assert (again.outputs["result"], item["state"]) == ("skipped", "failed")
    assert "its record is gone" in item["message"]


def test_a_retry_that_is_seen_with_the_failure_follows_it(pr, actions):
    actions.record(pr), actions.review(pr, says(FINDS))
    pr.comment("ann", "/closeout retry review look again")
    actions.review(pr, says())
    assert actions.gate(pr).verdict["decision"] == "accepted"


def test_a_review_under_way_is_waited_for(pr, actions):
    actions.record(pr)
    job = actions.review(pr, says(), upload=False, ends=False)
    item = actions.gate(pr).item("review")
    assert (item["who"], "is reviewing it" in item["next"]) == ("ci", True)
    assert "another run is reviewing" in actions.review(pr, says()).log
    job.run.cancel()
    assert actions.gate(pr).item("review")["state"] == "failed"


def test_a_fork_needs_a_maintainers_permission_for_each_head(gated, github, actions):
    pr = open_pull(github, author="eve", fork=True)
    gated.record(pr)
    step = f"/closeout allow-run {pr.head}"
    pr.comment("eve", step), pr.comment("ann", step[:30])
    assert f"`{step}`" in gated.review(pr)["next"]
    assert actions.review(pr, says()).outputs["result"] == "skipped"
    pr.comment("ann", step)
    assert actions.review(pr, says()).outputs["result"] == "passed"
    assert gated.verdict(pr)["decision"] == "accepted"
    pr.push({"app.txt": "other\n"}), gated.record(pr)
    assert "allow-run" in actions.review(pr, says()).log


@pytest.mark.parametrize("source", ["pull_request", "another file", "another branch"])
def test_only_the_default_branchs_review_workflow_counts(pr, actions, source):
    actions.record(pr)
    repo = pr.repository
    if source == "pull_request":
        run = pr.workflow_run(REVIEWING, permissions=actions.start_review(repo).permissions)
    else:
        run = actions.start_review(repo, **({"path": RECORD} if "file" in source else {"branch": pr.branch}))
    if source != "another branch":
        assert "a review counts only from" in actions.review(pr, says(), run=run, ends=False).errors[0]
    workflow = f"{repo.full_name}/{REVIEWING}@refs/heads/main"
    posing = {"GITHUB_EVENT_NAME": "workflow_run", "GITHUB_WORKFLOW_REF": workflow}
    assert actions.review(pr, says() | posing, run=run).outputs["result"] == "passed"
    assert actions.gate(pr).item("review")["state"] == "missing"


def test_a_reviewer_that_is_not_set_up_fails_the_job_and_is_no_ci(github, actions):
    pr = open_pull(github, f"{TESTS}{ITEM}  - {{id: ci, kind: ci, checks: [record, 'closeout*']}}\n")
    actions.record(pr)
    job = actions.review(pr, {"CLOSEOUT_REVIEWER_CODEX": "no-such-reviewer"})
    gate = actions.gate(pr)
    assert (job.status, gate.item("review")["who"]) == (1, "maintainer")
    assert "no-such-reviewer" in gate.item("review")["message"]
    assert gate.item("ci")["state"] != "failed"
    pr.comment("ann", "/closeout retry review it is installed now")
    assert actions.review(pr, says()).outputs["result"] == "passed"


def test_failed_commands_and_other_bases_spend_no_key(github, actions):
    pr = open_pull(github)
    pr.push(FAILS), actions.record(pr)
    assert actions.review(pr, says()).outputs["result"] == "skipped"
    side = pr.repository.open_pull("bob", {"other": ""}, base=pr.branch)
    assert "not the default branch" in actions.review(side, says()).log


def test_two_reviewers_in_one_run(github, actions):
    pr = open_pull(github, TESTS + ITEM.replace("[codex]", "[codex, cursor], count: 2"))
    actions.record(pr)
    actions.review(pr, says() | {"CLOSEOUT_REVIEWER_CURSOR": shlex.join(reviewer.command())})
    assert actions.gate(pr).verdict["decision"] == "accepted"


def test_a_revised_issue_says_how_to_start_the_next_review(github, actions):
    repo = shop(github, TESTS + ITEM, FILES)
    issue = repo.open_issue("ann", "Tax", "Add tax")
    repo.grant("bob", "write")
    pr = repo.open_pull("bob", {"app.txt": "total\n"}, body=f"Closes #{issue.number}")
    actions.record(pr), actions.review(pr, says())
    issue.edit(body="Add tax and duty")
    assert actions.gate(pr).item("review")["next"].startswith("`/closeout recheck`")
    actions.review(pr, says())
    assert actions.gate(pr).verdict["decision"] == "accepted"
