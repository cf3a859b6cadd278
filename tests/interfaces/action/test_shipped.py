"""The files that users paste, and what the action installs."""

import re
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest
import yaml
from packaging.markers import Marker
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from closeout.adapters.github.checks import (
    GATE_EVENTS,
    GATE_WORKFLOW,
    REVIEW_EVENTS,
    REVIEW_WORKFLOW,
    SCHEDULE_WORKFLOW,
    WAKE_EVENTS,
    WAKE_WORKFLOW,
)
from tests.action.support import RECORD, RECORD_PERMISSIONS, REVIEW_PERMISSIONS
from tests.standin.model.actions import GATE_PERMISSIONS
from tests.support import tools, workflow_parser

TEMPLATES = tools.ROOT / "bot/closeout/templates/workflows"
OURS = tools.ROOT / ".github/workflows"
WORKFLOWS = [*sorted(TEMPLATES.glob("*.yml")), *sorted(OURS.glob("*.yml"))]


def load(folder, path):
    return yaml.load((folder / Path(path).name).read_text(), yaml.BaseLoader)


def granted(job):
    return {name.replace("-", "_"): level for name, level in job["permissions"].items()}


def test_actionlint():
    done = subprocess.run([tools.program("actionlint"), *WORKFLOWS], capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr


def test_githubs_own_parser():
    files = {path: path.read_text() for path in (tools.ROOT / "action.yml", *WORKFLOWS)}
    broken = {"a/action.yml": "name: a\ndescription: a\nruns: {using: composite, steps: [{run: b}]}\n"}
    broken["b.yml"] = (OURS / "ci.yml").read_text().replace("merge_group", "pull_request_review_thread")
    problems = workflow_parser.problems(files | broken)
    assert {problem.partition(":")[0] for problem in problems} == set(broken), problems


def test_zizmor(monkeypatch):
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=":")
    argv = [
        tools.program("zizmor"),
        "--offline",
        "--strict-collection",
        tools.ROOT / "action.yml",
        *WORKFLOWS,
    ]
    done = subprocess.run(argv, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr


@pytest.mark.parametrize("folder", [TEMPLATES, OURS])
def test_the_workflows_fit_together(folder):
    gate, wake, record = (load(folder, path) for path in (GATE_WORKFLOW, WAKE_WORKFLOW, RECORD))
    assert (set(gate["on"]), set(wake["on"])) == (set(GATE_EVENTS) - {"schedule"}, {*WAKE_EVENTS, "push"})
    wakers = gate["on"]["workflow_run"]["workflows"]
    assert {wake["name"], record["name"]} <= set(wakers)
    assert gate["name"] not in wakers
    # The other tests run with just these.
    assert granted(gate["jobs"]["gate"]) == GATE_PERMISSIONS
    assert granted(record["jobs"]["record"]) == RECORD_PERMISSIONS


@pytest.mark.parametrize("folder", [TEMPLATES, OURS])
def test_an_idle_repository_loses_only_the_schedule(folder):
    workflows = {path.name: load(folder, path) for path in folder.glob("*.yml")}
    [scheduled] = [workflow for workflow in workflows.values() if "schedule" in workflow["on"]]
    assert (scheduled, list(scheduled["on"])) == (load(folder, SCHEDULE_WORKFLOW), ["schedule"])
    assert scheduled["name"] in load(folder, GATE_WORKFLOW)["on"]["workflow_run"]["workflows"]


@pytest.mark.parametrize("path", [WAKE_WORKFLOW, SCHEDULE_WORKFLOW])
def test_waking_the_gate_takes_no_runner(path):
    assert [job["if"] for job in load(TEMPLATES, path)["jobs"].values()] == ["github.event_name == 'never'"]


def test_the_review_workflow_wakes_the_gate_and_never_itself():
    paths = (REVIEW_WORKFLOW, GATE_WORKFLOW, WAKE_WORKFLOW, RECORD)
    review, gate, wake, record = (load(TEMPLATES, path) for path in paths)
    assert set(review["on"]) == set(REVIEW_EVENTS)
    assert set(review["on"]["workflow_run"]["workflows"]) == {wake["name"], record["name"]}
    assert review["name"] in gate["on"]["workflow_run"]["workflows"]
    assert granted(review["jobs"]["review"]) == REVIEW_PERMISSIONS
    assert not any("checkout" in step.get("uses", "") for step in review["jobs"]["review"]["steps"])


@pytest.mark.slow
@pytest.mark.parametrize(
    "platform", ["x86_64-apple-darwin", "aarch64-apple-darwin", "aarch64-manylinux_2_28"]
)
def test_each_kind_of_runner_has_wheels(platform, tmp_path):
    """The action builds nothing from source."""
    argv = [Path(sys.executable).with_name("uv"), "pip", "install", "--dry-run", "--target", tmp_path]
    argv += ["--python-platform", platform, "--only-binary", ":all:", "--require-hashes"]
    done = subprocess.run(
        [*argv, "-r", tools.ROOT / "action/requirements.txt"], capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr


@pytest.mark.parametrize("system", ["linux", "darwin"])
def test_the_pinned_requirements_are_those_of_the_package(system):
    """To renew them, see docs/contributing/development.md."""
    machine = {"sys_platform": system, "platform_machine": "x86_64"}
    wanted = tomllib.loads((tools.ROOT / "pyproject.toml").read_text())["project"]["dependencies"]
    wanted = [each for each in map(Requirement, wanted) if not each.marker or each.marker.evaluate(machine)]
    wanted = {canonicalize_name(each.name): each.specifier for each in wanted}
    direct = set()
    for block in re.split(r"\n(?=\S)", (tools.ROOT / "action/requirements.txt").read_text()):
        name, version, marker = re.match(r"([\w.-]+)==(\S+)(?: ; (.*) \\)?", block).groups()
        if marker and not Marker(marker).evaluate(machine):
            continue
        assert "--hash=sha256:" in block
        assert name not in wanted or version in wanted[name]
        direct |= {name} if "(pyproject.toml)" in block else set()
    assert direct == set(wanted)
