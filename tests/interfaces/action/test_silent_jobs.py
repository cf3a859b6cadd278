"""One job's pass must not hide a recording job whose result is unknown."""

from datetime import UTC, datetime
from types import SimpleNamespace

import pytest

from closeout.adapters.github import runs
from closeout.workflows.bundles.silent_jobs import silent
from tests.action.support import RECORD, TESTS, shop
from tests.interfaces.action.test_bundles import replace_bundle

CI = ".github/workflows/ci.yml"
OURS = "Run acme/closeout@abc"


@pytest.mark.parametrize("loss", ["the runner", "the bundle"])
def test_a_lost_leg_blocks_until_it_is_run_again(github, actions, loss):
    pr = shop(github).open_pull("bob")
    run = actions.start(pr, ["a", "b"])
    actions.record(pr, run, "a")
    if loss == "the runner":
        run.set_jobs({"b": "failure"})
    else:
        replace_bundle(actions.record(pr, run, "b"), lambda files: b"x")

    for _ in range(2):
        item = actions.gate(pr).item("tests")
        assert (item["state"], item["next"]) == ("missing", f"gh run rerun {run.id}")
        assert item["attempts"]["failed"] == 0
        actions.record(pr, run.rerun({"a": "in_progress", "b": run.jobs["b"].state}, failed_only=True), "a")

    actions.record(pr, run.rerun({"b": "in_progress"}, failed_only=True), "b")
    assert actions.gate(pr).outputs["decision"] == "accepted"


def test_a_lost_job_blocks_the_part_that_it_recorded_on_the_last_head(github, actions):
    pr = shop(github, TESTS.replace("test.sh}", "test.sh, parts: [a]}")).open_pull("bob")
    run = actions.start(pr, ["linux", "mac"])
    actions.record(pr, run, "linux", part="a"), actions.record(pr, run, "mac", part="a")
    pr.push({"cart.py": "2"})
    run = actions.start(pr, ["linux", "mac"])
    actions.record(pr, run, "linux", part="a"), run.set_jobs({"mac": "failure"})
    assert actions.gate(pr).item("tests")["message"].endswith("the job `mac` left no result")
    actions.record(pr, run.rerun(failed_only=True), "mac", part="a")
    assert actions.gate(pr).outputs["decision"] == "accepted"


def test_a_group_whose_only_job_died(github, actions):
    repo = shop(github, f"{TESTS}  - {{id: lint, kind: command, run: 'true'}}\n")
    pr = repo.open_pull("bob")
    actions.record(pr)
    group = repo.enqueue(pr)
    run = actions.start(group)
    run.finish("failure")
    job = actions.gate(repo=repo)
    assert (group.status().state, f"gh run rerun {run.id}" in job.summary) == ("pending", True)
    actions.record(group, run.rerun(), items="tests")
    actions.gate(repo=repo)
    assert group.status().state == "success"


def test_a_job_that_fails_after_its_upload_keeps_its_proof(github, actions):
    pr = shop(github).open_pull("bob")
    actions.record(pr, ends=False).run.finish("failure")
    assert actions.gate(pr).item("tests")["state"] == "passed"


def test_an_unrelated_job_blocks_no_command(github, actions):
    pr = shop(github).open_pull("bob")
    run = pr.workflow_run(CI, jobs={"record": "in_progress", "docs": "failure"})
    actions.record(pr, run)
    assert actions.gate(pr).item("tests")["state"] == "passed"


@pytest.mark.parametrize(
    ("path", "name", "steps", "is_silent"),
    [
        (CI, "e2e", {"Run npm ci": "failure", OURS: "skipped"}, True),
        (CI, "e2e", {"Closeout e2e": None}, True),
        (CI, "e2e", {OURS: "success", "Deploy": "failure"}, False),
        (CI, "test (mac)", {"Test": None}, True),
        (CI, "docs", {"Run closeout validate": "failure"}, False),
        (RECORD, "docs", {"Run make docs": "failure"}, False),
        (RECORD, "e2e", {}, True),
    ],
)
def test_which_failed_jobs_were_recording(path, name, steps, is_silent):
    run = SimpleNamespace(id=1, attempt=1, path=path, started_at=datetime.now(UTC))
    listed = [
        {"name": job, "conclusion": conclusion, "started_at": None, "check_run_url": "check-runs/1"}
        | {"steps": [{"name": n, "conclusion": c} for n, c in ({"Set up job": "success"} | own).items()]}
        for job, conclusion, own in [("test (linux)", "success", {OURS: "success"}), (name, "failure", steps)]
    ]
    jobs = [runs._job(found, run) for found in listed]
    assert [job.name for job in silent(run, jobs, [], {"test/0"})] == [name] * is_silent
