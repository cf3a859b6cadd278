"""The open format, used from a checkout."""

import json

import pytest

from closeout.adapters.git.commits import GitCommits
from tests.support.cli import command

OPEN = ".agents/closeout.yaml"
REVIEW = {"id": "review", "kind": "review", "skill": "skills/audit/SKILL.md"}
SKILL = {"skills/audit/SKILL.md": "Follow the checklist.", "skills/audit/notes/checklist.md": "Tax."}


def open_policy(*items, **keys):
    return {OPEN: json.dumps({"specVersion": "0.1", "items": items, **keys}), **SKILL}


def finding(severity="P1", location="app.txt:1"):
    return {"severity": severity, "location": location, "explanation": "No tax.", "evidence": "It is 0."}


@pytest.fixture
def file(closeout, tmp_path):
    def receipt(*findings):
        (tmp_path / "findings.json").write_text(json.dumps(findings))
        return closeout("review", "--findings", tmp_path / "findings.json", "--provider", "other")

    return receipt


def change_base(repo, files):
    repo.switch("main")
    repo.commit(files)
    repo.switch("work")


def test_a_setup_step_runs_only_for_its_paths_or_when_named(project, closeout):
    setup = [{"id": "web", "exec": ["false"], "paths": ["web/"]}, {"id": "all", "exec": ["true"]}]
    repo = project(files=open_policy({"id": "tests", "kind": "command", "exec": ["true"]}, setup=setup))
    repo.commit({"app.txt": "two"})
    assert closeout("run").runs == [("all", "passed"), ("tests", "passed")]
    assert closeout("run", "web").runs == [("web", "failed")]
    assert closeout("status").states == {"web": "skipped", "tests": "passed"}
    repo.commit({"web/page.js": ""})
    assert closeout("run").runs == [("web", "failed")]


@pytest.mark.parametrize(("severity", "state"), [("P2", "passed"), ("P1", "failed")])
def test_findings_may_be_a_plain_list(project, closeout, file, severity, state):
    project(files=open_policy(REVIEW))
    file(finding(severity))
    review = closeout("status").item("review")
    assert review["state"] == state
    assert "No tax. It is 0." in review["details"][0]["text"]


@pytest.mark.parametrize("older", [False, True], ids=["pinned now", "pinned by the first release"])
def test_only_a_change_in_the_skills_folder_stales_a_review(project, closeout, file, monkeypatch, older):
    repo = project(files=open_policy(REVIEW))
    with monkeypatch.context() as release:
        if older:
            release.setattr(GitCommits, "list_folder", lambda *_: {})
        file()
    change_base(repo, {"skills/other.md": "Unrelated."})
    closeout("repin")
    status = closeout("status")
    assert (status.states, status.json["notices"]) == ({"review": "passed"}, [])

    change_base(repo, {"skills/audit/notes/checklist.md": "Tax and rounding."})
    status = closeout("status")
    assert status.states == {"review": "passed"}
    assert "has changed since it was pinned" in status.json["notices"][0]
    closeout("repin")
    assert closeout("status").states == {"review": "stale"}


@pytest.mark.parametrize(
    ("limits", "locations", "message"),
    [
        ({}, ["a:1", "b:1"], "failed 2 of 2 reviews"),
        ({"maxFailedReviewAttempts": 3}, ["a:1", "b:1", "c:1"], "failed 3 of 3 reviews"),
        ({"maxFailedReviewAttempts": 3}, ["a:1", "a:9"], "failed in `a` in 2 of 2 reviews"),
    ],
)
def test_failed_reviews_run_out(project, closeout, file, limits, locations, message):
    repo = project(files=open_policy(REVIEW, retry={"maxFailedAttemptsPerItem": 2, **limits}))
    for location in locations:
        assert closeout("status").states == {"review": "missing"}
        file(finding(location=location))
        repo.commit({"app.txt": location})
    assert "ask a maintainer" in file().err
    review = closeout("status").item("review")
    assert (review["state"], review["message"]) == ("exhausted", message)
    closeout("retry", "review", "--feedback", "Round at the end.")
    file()
    assert closeout("status").states == {"review": "passed"}


def test_the_verdict_names_the_policy_file_that_is_ignored(project, closeout):
    project(command(), files=open_policy(REVIEW))
    status = closeout("status")
    assert status.states == {"tests": "missing"}
    assert status.json["notices"] == [f"`{OPEN}` is ignored, because `.acpdash/closeout.yaml` exists"]
