"""The gate workflow carries on from the artifact that the release uploaded."""

import json
import os

import pytest

from tests.action.support import GATE, Actions
from tests.golden.support import RELEASE, closeout, finish_recording, golden, losses, outcome, shop

pytestmark = pytest.mark.slow

STORED = {name: known["verdict"] for name, known in golden("gate/index.json")["subjects"].items()}


@pytest.fixture
def world(github):
    """The recording workflows' bundles are absent, so only the state knows of their runs."""
    built = shop(github)
    assert built.subjects.keys() == STORED.keys(), "the stand-in's commits changed"
    finish_recording(built)
    run = built.repo.workflow_run(GATE, event="schedule")
    run.upload("closeout-state", RELEASE / "gate")
    run.finish()
    return built


def test_the_gate_resumes(github, world, tmp_path):
    for subject in world.subjects.values():
        subject.repository.report_status(subject.head, "wake-up", "success")
    github.requests.clear()
    job = Actions(github, tmp_path).gate(repo=world.repo)
    assert (job.status, job.errors) == (0, [])

    files = job.artifact.files
    subjects = json.loads(files["index.json"])["subjects"]
    for name, old in STORED.items():
        assert losses(outcome(old), outcome(subjects[name]["verdict"]), name) == []
        assert files[f"{name}.jsonl"].startswith((RELEASE / "gate" / f"{name}.jsonl").read_bytes())
        assert (world.subjects[name].status().state == "success") == (old["decision"] == "accepted")

    # Another version drops the cache. The same version must find the diffs in it.
    if json.loads(files["cache.json"])["version"] == golden("gate/cache.json")["version"]:
        assert [str(request) for request in github.requests if "/compare/" in str(request)] == []


def test_status_reads_the_stored_verdicts(github, world, alone):
    os.environ.update(CLOSEOUT_GITHUB_API_URL=github.url, GH_TOKEN=github.user("ann").token)
    for pr in world.repo.pulls:
        answer = closeout("status", "--json", "--repo", "acme/shop", "--pr", pr.number)
        assert losses(STORED[f"pull/{pr.number}"], json.loads(answer.out)) == []
