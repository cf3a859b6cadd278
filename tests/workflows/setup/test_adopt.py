"""`closeout init --adopt`: what it changes, what it leaves, and what it refuses."""

import os
import pty
from pathlib import Path

import pytest

from closeout.formats.github.expressions import resolve
from tests.support import workflow_parser
from tests.support.cli import ended
from tests.support.git import POLICY
from tests.workflows.setup.adopting import files, item, steps, workflow
from tests.workflows.setup.support import ACTION, CI, GATE, PINNED, PYTEST, RECORD, load

BEFORE = """\
---
# Our tests.
name:   "Tests"
on:
    push: {branches: [ main ]}
    pull_request:
        paths-ignore: ['docs/**', "**.md"]
permissions:
    contents: read   # for the checkout

jobs:
    test:
        runs-on: ${{ matrix.os || 'ubuntu-latest' }}
        strategy:
            matrix:
                python: ['3.10', 3.12, "3.13"]
                db: [old, new]
                exclude:
                - {python: '3.10', db: new}
                - {python: '3.13', db: old}
                include:
                - {python: 3.12, db: new, os: windows-latest}
        services: {db: {image: "postgres:17"}}
        # In order:
        steps:
        -   uses: actions/checkout@v4  # v4

        # The tests.
        -   name: Test
            shell: bash
            run: make test DB=${{ matrix.db }} # all of them
            timeout-minutes: 7

        -   run: echo done
"""
ADDED = f"""\
        permissions:
            contents: read
            issues: read
            pull-requests: read
        # In order:
        steps:
        -   uses: actions/checkout@v4  # v4
            with:
                ref: ${{{{ github.event.pull_request.head.sha }}}}

        # The tests.
        -   name: Test
            uses: {ACTION} # all of them
            if: runner.os != 'Windows'
            env:
                MATRIX_DB: ${{{{ matrix.db }}}}
            with:
                items: pytest
                part: ${{{{ matrix.python }}}}
                allow-untracked: true
        -   name: Test
            shell: bash
            run: make test DB=${{{{ matrix.db }}}} # all of them
            timeout-minutes: 7
            if: runner.os == 'Windows'

        -   run: echo done
"""
CANCELLING = """\
concurrency:
    group: ci.yml-${{ github.event.number || github.run_id }}
    cancel-in-progress: true

"""
AFTER = BEFORE.replace("jobs:", CANCELLING + "jobs:").partition("        # In order:")[0] + ADDED
MAKE = {"Makefile": "PY = python\ntest: unit\nunit:\n\t@$(PY) -m pytest\n"}
SHARED = ".github/workflows/shared.yml"
CALLS = "name: CI\non: pull_request\njobs:\n  tests:\n    uses: ./.github/workflows/shared.yml\n"


@pytest.fixture
def adopt(project, closeout):
    def run(given, *words):
        project(files=given)
        return closeout("init", "--adopt", *PINNED, *words)

    return run


@pytest.mark.parametrize(("start", "newline"), [("", "\n"), ("\ufeff", "\r\n")])
def test_only_the_step_its_checkout_its_permissions_and_concurrency_change(adopt, closeout, start, newline):
    answer = adopt(PYTEST | MAKE | {CI: (start + BEFORE.replace("\n", newline)).encode()})
    assert Path(CI).read_bytes().decode() == start + AFTER.replace("\n", newline)
    assert (answer.status, answer.json["changed"], Path(RECORD).exists()) == (0, [CI], False)
    assert f"+            uses: {ACTION} # all of them\n" in answer.json["diff"]
    assert item() == {
        "id": "pytest",
        "kind": "command",
        "run": "make test DB=${MATRIX_DB-old}",
        "parts": ["3.10", "3.12", "3.13"],
        "exceptPaths": ["docs/**", "**.md"],
        "timeoutSeconds": 420,
    }
    assert "Makefile" in load()["protect"]
    assert "Tests" in load(GATE)[True]["workflow_run"]["workflows"]
    assert closeout("validate").status == 0


def test_the_doctor_and_githubs_parser_accept_it(project, closeout):
    repo = project(files=PYTEST | MAKE | {CI: BEFORE})
    repo.switch("main")
    written = closeout("init", "--adopt", *PINNED).json["written"]
    repo.commit({path: Path(path).read_text() for path in (CI, *written)})
    found = closeout("doctor", "--base", "main").json["findings"]
    faults = [one["message"] for one in found if one["state"] != "ok" and one["check"] != "required"]
    assert faults == []
    texts = {path: Path(path).read_text() for path in (CI, *written) if path.startswith(".github")}
    assert workflow_parser.problems(texts) == []


@pytest.mark.parametrize("words", [["--adopt"], []])
def test_a_second_init_changes_nothing(adopt, closeout, words):
    adopt(files())
    once = Path(CI).read_text()
    again = closeout("init", *PINNED, *words)
    assert (again.status, again.json["written"], Path(CI).read_text()) == (0, [], once)


def test_plain_init_changes_no_workflow_and_names_what_it_did_not_copy(project, closeout):
    given = files(
        "- {name: Build, run: make}\n- run: pytest", job="services: {db: {image: a}}\nenv: {TZ: UTC}"
    )
    project(files=given)
    notes = " ".join(closeout("init", *PINNED).json["notes"])
    assert (Path(CI).read_text(), Path(RECORD).exists()) == (given[CI], True)
    assert "not copied: the service `db`, the variable `TZ`, the step `Build`" in notes


@pytest.mark.parametrize(("typed", "adopted"), [(b"y\n", True), (b"\n", False)])
def test_a_terminal_is_offered_the_diff(project, spawn, typed, adopted):
    project(files=files())
    ours, theirs = pty.openpty()
    os.write(ours, typed)
    assert ended(spawn("init", "--team", *PINNED, stdin=theirs, stderr=theirs)).status == 0
    os.close(theirs)
    with open(ours, "rb", buffering=0) as terminal:  # noqa: PTH123
        assert b"-      - run: pytest" in terminal.read(4096)
    assert (ACTION in Path(CI).read_text(), Path(RECORD).exists()) == (adopted, not adopted)


@pytest.mark.parametrize(
    ("job", "step", "parts", "kept_where"),
    [
        ("strategy: {matrix: {v: [3.10, 20.0]}}", "", ["3.1", "20"], None),
        ("strategy: {matrix: {c: [{v: 1, w: a}, {v: 2, w: a}]}}", "", ["1", "2"], None),
        ("strategy: {matrix: {v: [1, 2, 3]}}", "if: matrix.v > 1", ["2", "3"], None),
        ("strategy: {matrix: {v: '${{ fromJSON(vars.V) }}'}}", "", None, None),
        ("strategy: {matrix: {v: [1]}}", "", None, None),
        ("runs-on: ${{ vars.RUNNER }}", "", None, "runner.os == 'Windows'"),
        (
            "continue-on-error: ${{ matrix.v == 'next' }}\nstrategy: {matrix: {v: [1, 2, next]}}",
            "",
            ["1", "2"],
            "matrix.v == 'next'",
        ),
    ],
)
def test_the_legs_that_are_recorded_become_parts(adopt, job, step, parts, kept_where):
    assert adopt(files(f"- run: pytest\n  {step}", job=job)).status == 0
    assert item().get("parts") == parts
    assert [one["if"] for one in steps() if "run" in one] == ([kept_where] if kept_where else [])


@pytest.mark.parametrize(
    "condition",
    [
        "github.repository == 'acme/shop'",
        "${{ !github.event.pull_request.draft }}",
        "\"!contains(github.event.head_commit.message, 'skip')\"",
        "github.event_name != 'schedule' || vars.NIGHTLY",
    ],
)
def test_a_condition_that_ordinary_pull_requests_meet_is_no_obstacle(adopt, condition):
    assert adopt(files(job=f"if: {condition}")).json["changed"] == [CI]


def test_a_reusable_workflow_is_adopted_and_its_callers_grant_what_it_needs(adopt):
    calls = CALLS + "    strategy: {matrix: {v: [a, b]}}\n    with: {v: '${{ matrix.v }}'}\n"
    release = CALLS.replace("CI\non: pull_request", "Release\non: release") + "    permissions: {}\n"
    shared = workflow(on="{workflow_call: {inputs: {v: {type: string}}}}", top="permissions: {}\n")
    adopt(PYTEST | {CI: calls, SHARED: shared.replace("name: CI\n", ""), ".github/workflows/r.yml": release})
    assert (item()["parts"], steps(SHARED)[1]["with"]["part"]) == (["a", "b"], "${{ inputs.v }}")
    for path in (CI, SHARED, ".github/workflows/r.yml"):
        [job] = load(path)["jobs"].values()
        assert job["permissions"] == dict.fromkeys(["contents", "issues", "pull-requests"], "read")
    assert "CI" in load(GATE)[True]["workflow_run"]["workflows"]


@pytest.mark.parametrize(("event", "ref"), [("pull_request", "abc"), ("pull_request_target", "")])
def test_a_privileged_event_does_not_get_the_pull_requests_code(adopt, event, ref):
    adopt(files(on="[pull_request, pull_request_target]"))
    github = {"event_name": event, "event": {"pull_request": {"head": {"sha": "abc"}}}}
    assert resolve(steps()[0]["with"]["ref"], {"github": github}) == ref


def test_a_job_keeps_the_permission_that_its_reporter_had_by_default(adopt):
    adopt(
        files("- run: pytest\n- uses: dorny/test-reporter@v2"), "--server", "https://closeout.example.invalid"
    )
    granted = load(CI)["jobs"]["test"]["permissions"]
    assert (granted["checks"], granted["id-token"], Path(GATE).exists()) == ("write", "write", False)


@pytest.mark.parametrize(
    ("parts", "why"),
    [
        ({"on": "workflow_dispatch"}, "does not run on `pull_request`"),
        ({"job": "if: vars.RUN_TESTS"}, "`vars.RUN_TESTS`"),
        ({"job": "if: '!github.event.pull_request.head.repo.fork'"}, "would never be recorded"),
        ({"job": "runs-on: windows-latest"}, "does not run on Windows"),
        ({"job": "container: node:22-alpine"}, "container may lack"),
        ({"steps": "- {run: pytest, continue-on-error: true}"}, "allowed to fail"),
        ({"steps": "- run: pytest || true"}, "passes even if the tests fail"),
        ({"steps": "- {run: pytest, shell: pwsh}"}, "neither bash nor sh"),
        ({"steps": "- run: rm shop.py\n- run: pytest"}, "changes `shop.py`"),
        ({"steps": "- {run: pytest, id: t}\n- run: echo ${{ steps.t.outputs.n }}"}, "read its outputs"),
        ({"steps": "- &tests\n  run: pytest\n- *tests"}, "YAML anchor"),
    ],
)
def test_where_it_is_not_safe_it_says_why_and_prints_the_lines(project, closeout, parts, why):
    project(files=(given := files(**parts)))
    answer = closeout("init", "--adopt", *PINNED, as_json=False)
    assert (answer.status, Path(CI).read_text(), Path(RECORD).exists()) == (3, given[CI], False)
    assert why in answer.err
    assert f"  - uses: {ACTION}\n    with:\n      items: {item()['id']}\n" in answer.out


@pytest.mark.parametrize(
    ("given", "why"),
    [
        (files("- run: ./verify"), "`--run COMMAND`"),
        (PYTEST | {CI: CALLS.replace("./", "acme/ci/").replace(".yml", ".yml@v1")}, "in another repository"),
        (files(more={POLICY: "version: 1\n"}), f"delete {POLICY}"),
    ],
)
def test_with_nothing_to_adopt_nothing_is_written(project, closeout, given, why):
    repo = project(files=given)
    answer = closeout("init", "--adopt", *PINNED, as_json=False)
    assert (answer.status, repo.git("status", "--porcelain")) == (3, "")
    assert why in answer.err
    assert f"uses: {ACTION}" in answer.err


def test_run_names_a_step_that_is_not_recognised(adopt):
    adopt(files("- run: pytest --version\n- run: ./verify --all"), "--run", "./verify")
    assert (item()["run"], steps()[2]["uses"]) == ("./verify --all", ACTION)
