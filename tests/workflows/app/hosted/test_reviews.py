"""Reviewers that the App starts itself."""

import json
import shlex
import subprocess

import pytest

from closeout.core.model.errors import WrongUsage
from tests.support import reviewer, tools
from tests.support.app import App, wait_for
from tests.workflows.app.hosted.support import POLICY, closeout, ids, item, opened, result, shop, verdict

pytestmark = pytest.mark.slow
KEY = "sk-not-a-real-model-key"
SKILL = {".agents/skills/acpdash-review/SKILL.md": "Check each criterion against the evidence.\n"}
REVIEW = {"id": "review", "kind": "review", "skill": "acpdash-review", "providers": ["codex"]}


def settings(command):
    return {"hosted_reviewers": "codex", "reviewer_codex": shlex.join(command), "openai_api_key": KEY}


def test_the_review_follows_the_commands_and_each_side_lacks_the_others_secrets(host, github, tmp_path):
    seen = tmp_path / "seen.json"
    app = host(**settings(reviewer.command(keep=seen)), review_env="WEBHOOK_SECRET PRIVATE_KEY")
    pr = opened(shop(github, item(), REVIEW, files=SKILL), "exit 1")
    app.settle_runs()
    assert not seen.exists()
    assert result(app, pr, "review").who == "ci"

    pr.push({"test.sh": "env"})
    app.settle_runs()
    assert pr.check().conclusion == "success"
    [run] = result(app, pr).runs
    assert "API_KEY" not in app.client(pr).progress(run).log
    given = json.loads(seen.read_text())
    assert run in [piece["id"] for piece in given["brief"]["evidence"]]
    assert given["environment"]["OPENAI_API_KEY"] == KEY
    assert app.settings["CLOSEOUT_WEBHOOK_SECRET"] not in seen.read_text()
    assert "PRIVATE_KEY" not in seen.read_text()


def test_a_fault_can_be_asked_again_and_a_failure_cannot(host, github, tmp_path):
    mended, failing = tmp_path / "mended", reviewer.command({"findings": [reviewer.finding(location="")]})
    app = host(**settings(["sh", "-c", 'test -e "$0" && exec "$@"', str(mended), *failing]))
    pr = opened(shop(github, REVIEW, files=SKILL))
    app.settle_runs()
    assert "`/closeout run review`" in result(app, pr, "review").next

    mended.touch()
    for _ in range(2):
        pr.comment("bob", "/closeout run review")
        app.settle_runs()
    assert result(app, pr, "review").state == "failed"
    assert len(ids(app, "ended")) == 2
    assert any("failed on this head" in comment.body for comment in pr.our_comments)


def test_a_strangers_head_is_reviewed_only_once_allowed(host, github):
    app = host(**settings(reviewer.command()))
    pr = opened(shop(github, REVIEW, files=SKILL), author="eve", fork=True)
    app.settle_runs()
    assert result(app, pr, "review").next == f"/closeout allow-run {pr.head[:7]}"

    pr.comment("ann", f"/closeout allow-run {pr.head}")
    app.settle_runs()
    assert pr.check().conclusion == "success"


def test_a_newer_head_cancels_a_review(host, github, tmp_path):
    began = tmp_path / "began"
    script = 'test -e "$0" && exec "$@"; touch "$0"; sleep 600'
    app = host(**settings(["sh", "-c", script, str(began), *reviewer.command()]))
    pr = opened(shop(github, REVIEW, files=SKILL))
    wait_for(began.exists, "the reviewer to start")
    pr.push()
    app.settle_runs()
    assert pr.check().conclusion == "success"


def test_no_review_starts_unless_the_operator_names_its_provider(host, github):
    app = host(**settings(reviewer.command()) | {"hosted_reviewers": "claude"})
    pr = opened(shop(github, REVIEW, files=SKILL))
    app.settle_runs()
    assert app.sql("select id from hosted_runs") == []
    assert result(app, pr, "review").who == "author"


@pytest.mark.parametrize(
    ("co_author", "review", "decision"),
    [
        ("Claude <noreply@anthropic.com>", "passed", "accepted"),
        ("Codex <codex@openai.com>", "independence", "blocked"),
    ],
)
def test_a_published_policy_goes_through_all_its_five_items(github, tmp_path, co_author, review, decision):
    policy = tools.shared("policies/barkvisor.closeout.yaml").read_text()
    programs, clone = tmp_path / "bin", tmp_path / "clone"
    programs.mkdir()
    for name, script in {"mise": "grep -q tax Total.swift", "bun": "test -f package.json"}.items():
        (programs / name).write_text(f"#!/bin/sh\n{script}\n")
        (programs / name).chmod(0o755)

    with App(github, tmp_path, hosted_runs=True, **settings(reviewer.command())) as app:
        github.clock.set(minutes_ago=30)
        repo = github.repository("acme/bark", {POLICY: policy, "frontend/package.json": "{}", **SKILL})
        repo.grant("bob", "write")
        issue = repo.open_issue("ann", "Totals", "## Acceptance criteria\n- The total includes tax.")
        message = f"Add tax\n\nCo-authored-by: {co_author}"
        pr = repo.open_pull("bob", {"Total.swift": "// tax\n"}, closes=issue, message=message)
        run = pr.workflow_run(jobs={"test": "in_progress"})
        thread = pr.open_thread("ann")
        app.settle_runs()
        assert [item.satisfied for item in verdict(app, pr).items] == [False] * 5

        subprocess.run(["git", "clone", "--quiet", "--branch", pr.branch, repo.path, clone], check=True)
        path = f"{programs}:{app.environment['PATH']}"
        recorded = closeout(app, pr, "run", cwd=clone, PATH=path, **run.env)
        assert recorded.returncode == 0, recorded.stderr
        run.finish()
        thread.resolve("ann")
        app.settle_runs()

        final = verdict(app, pr)
        assert {run.recorder for run in final.history} == {"actions"}
        assert {item.id: item.state for item in final.items} == {
            "swift-tests": "passed",
            "frontend-tests": "passed",
            "independent-review": review,
            "ci": "passed",
            "review-threads": "passed",
        }
        assert (final.decision, pr.check().conclusion == "success") == (decision, decision == "accepted")


def test_reviewers_need_hosted_runs(github, tmp_path):
    with pytest.raises(WrongUsage, match="CLOSEOUT_HOSTED_REVIEWERS: it needs CLOSEOUT_HOSTED_RUNS"):
        App(github, tmp_path, hosted_reviewers="codex").start()


def test_a_review_that_a_crash_cut_off_is_started_again(host, github, tmp_path):
    began = tmp_path / "began"
    script = 'test -e "$0" && exec "$@"; touch "$0"; while test -d "/proc/$PPID"; do sleep 0.1; done'
    app = host(process=True, **settings(["sh", "-c", script, str(began), *reviewer.command()]))
    pr = opened(shop(github, REVIEW, files=SKILL))
    wait_for(began.exists, "the reviewer to start")
    app.kill()
    app.start().settle_runs()
    assert pr.check().conclusion == "success"


def test_a_policys_reviewer_never_runs_from_a_branch_that_nobody_approved(host, github, tmp_path):
    app = host(**settings(reviewer.command()), policy_reviewers="true")
    repo = shop(github, REVIEW | {"reviewer": ["touch", str(tmp_path / "ran")]}, files=SKILL)
    repo.branch("part-1")
    repo.grant("bob", "write")
    pr = repo.open_pull("bob", base="part-1")
    app.settle_runs()
    assert "only from the default branch" in result(app, pr, "review").message
    assert not (tmp_path / "ran").exists()
