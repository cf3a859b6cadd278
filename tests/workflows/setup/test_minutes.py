"""How many jobs the workflows that `init` writes start, and that each change to a green starts the gate."""

import shutil
from collections import Counter
from pathlib import Path

import pytest

from tests.golden.support import RELEASE
from tests.support.triggers import Trigger, jobs_started
from tests.workflows.setup.support import CI, PINNED, PYTEST

FOLDER = Path(".github/workflows")
TESTED = """\
name: CI
on:
  push:
    branches: [main]
  pull_request:
jobs:
  test:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v7
      - run: pip install -r requirements.txt
      - run: python -m pytest
"""


def on_pull(name, action):
    return Trigger(name, {"action": action}, "work", (7,))


def comment(body, action="created", by="User"):
    said = {"body": body, "user": {"type": by}}
    return Trigger("issue_comment", {"action": action, "issue": {"pull_request": {}}, "comment": said})


def push(branch, pulls=()):
    return Trigger("push", {}, branch, pulls)


PULL_REQUEST = [
    *(push("work"), on_pull("pull_request", "opened")),
    *(push("work", (7,)), on_pull("pull_request", "synchronize")) * 3,
    on_pull("pull_request_review", "submitted"),
    *(comment("Why this way?"), comment("It is simpler.")),
    *(on_pull("pull_request", "closed"), push("main")),
]
MONTH = [Trigger("schedule", {"hour": hour}) for hour in range(24)] * 31


@pytest.fixture
def adopt(project, closeout):
    def adopt(*words, ci=TESTED):
        project(files=PYTEST | {CI: ci})
        assert closeout("init", "--adopt", *PINNED, *words).status == 0

    return adopt


def count(events):
    return Counter(jobs_started(FOLDER, events))


def test_the_releases_workflows_start_27_jobs(project):
    project(files={CI: TESTED})
    shutil.copytree(RELEASE / "init/gate", FOLDER, dirs_exist_ok=True)
    gate = FOLDER / "closeout-gate.yml"
    gate.write_text(gate.read_text().replace("- Closeout review", "- CI"))
    assert count(PULL_REQUEST) == {"test": 5, "record": 4, "wake": 6, "gate": 17}


def test_an_adopted_repository_starts_12_jobs_for_a_pull_request_and_31_in_an_idle_month(adopt):
    adopt()
    assert count(PULL_REQUEST) == {"test": 5, "gate": 12}
    assert count(MONTH) == {"gate": 31}


def test_review_threads_keep_the_hourly_run(project, closeout):
    project({"id": "threads", "kind": "reviewThreads"})
    closeout("init", *PINNED)
    assert count(MONTH) == {"gate": 744}


def test_whatever_can_withdraw_a_green_starts_the_gate_without_waiting_for_ci(adopt):
    adopt()
    Path(CI).unlink()
    events = [
        *(on_pull("pull_request", action) for action in ("opened", "reopened", "synchronize", "edited")),
        *(on_pull("pull_request_review", action) for action in ("submitted", "edited", "dismissed")),
        *(on_pull("pull_request_review_comment", action) for action in ("created", "deleted")),
        *(push(base) for base in ("main", "any/other")),
        *(comment("Fine.", "edited"), comment("Fine.", "deleted"), comment("/Closeout recheck")),
        *(comment("A bug.", by="Bot"), comment("[bug] Reviewed commit: 1a2b3c4")),
        Trigger("issues", {"action": "edited"}),
        Trigger("status", {"context": "buildkite"}),
    ]
    assert count(events) == {"gate": len(events)}
    assert count([push("work", (7,)), comment("Thanks!"), Trigger("status", {"context": "closeout"})]) == {}


def test_ci_on_the_default_branch_starts_the_gate_if_that_is_a_pull_requests_head(adopt):
    adopt()
    assert count([push("main", (7,))]) == {"test": 1, "gate": 2}


@pytest.mark.parametrize(("pushes", "gates"), [(True, 1), (False, 0)])
def test_a_workflows_own_push_starts_the_gate_when_that_run_ends(project, closeout, pushes, gates):
    bump = "name: Bump\non: {workflow_dispatch: , schedule: [{cron: 0 9 * * *}]}\njobs: {bump: {steps: []}}\n"
    project(files=PYTEST | {CI: TESTED, f"{FOLDER}/bump.yml": bump})
    closeout("init", "--adopt", *PINNED)
    assert count([Trigger("schedule", {"hour": 9}, pushes=pushes)]) == Counter(bump=1, gate=gates)


def test_adopted_ci_starts_the_reviewer_and_a_skipped_review_starts_nothing(adopt):
    adopt("--review", "codex")
    assert count([on_pull("pull_request", "synchronize")]) == {"test": 1, "review": 2, "gate": 4}
    assert count([comment("Thanks!"), push("main")]) == {"test": 1, "gate": 1}
