"""No policy that `init` writes accepts a failed check, and `doctor` finds those that do."""

from pathlib import Path

import pytest

from tests.support.git import POLICY
from tests.support.story import Story
from tests.workflows.setup.adopting import files, workflow
from tests.workflows.setup.support import PINNED

LINT = {".github/workflows/lint.yml": "name: Lint\non: pull_request\njobs: {lint: {}}\n"}
FILTERED = files(
    on="{pull_request: {paths-ignore: [docs/**]}}",
    job="continue-on-error: ${{ matrix.next || false }}\n"
    "strategy: {matrix: {v: [1, 2], include: [{v: 2, more: x}, {v: 3, next: true}]}}",
    more=LINT,
)


@pytest.mark.parametrize("words", [[], ["--adopt"]])
def test_only_a_check_that_is_ignored_by_name_may_fail(project, closeout, words):
    project(files=FILTERED)
    closeout("init", *PINNED, *words)
    for failed, state in [("test (2)", "failed"), ("another App's", "failed"), ("test (3, true)", "passed")]:
        story = Story(Path(POLICY).read_text())
        story.workflow(1, "success")
        story.check("lint", "success", run=1)
        story.check(failed, "failure", run=1)
        assert story.state("ci") == state


@pytest.mark.parametrize(
    ("item", "state"),
    [
        ({"kind": "ci", "checks": ["lint"]}, "problem"),
        ({"kind": "ci", "checks": ["lint"], "blockOnOthers": True}, None),
        ({"kind": "ci", "checks": ["lint", "test"]}, None),
        ({"kind": "ci", "checks": ["lint"], "ignore": ["CI"]}, None),
        ({"kind": "ci"}, None),
        ({"kind": "ci", "paths": ["web/"]}, "warning"),
        ({"kind": "review"}, "warning"),
    ],
)
def test_the_doctor_finds_a_check_that_may_fail_unheeded(project, closeout, item, state):
    project({"id": "all", **item}, files=LINT | {".github/workflows/ci.yml": workflow()})
    found = [one for one in closeout("doctor", "--base", "main").json["findings"] if one["check"] == "ci"]
    assert [(one["state"], "`CI / test`" in one["message"]) for one in found] == [(state, True)] * bool(state)
