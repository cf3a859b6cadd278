"""`init --adopt` where not every pull request runs the tests yet, and its cancelling of superseded runs."""

from pathlib import Path

import pytest

from closeout.formats.github.expressions import holds, resolve
from tests.support import workflow_parser
from tests.workflows.setup.adopting import files, item, steps
from tests.workflows.setup.support import ACTION, CI, GATE, PINNED, load

ON_MAIN = "{push: {branches: [main]}}"
KEY = "env: {KEY: '${{ secrets.KEY }}'}"


@pytest.fixture
def adopt(project, closeout):
    def run(*words, jobs="", status=0, **parts):
        given = files(*words, **parts)
        given[CI] += "".join(f"  {line}\n" for line in jobs.splitlines())
        project(files=given)
        answer = closeout("init", "--adopt", *PINNED)
        assert answer.status == status, answer.json
        assert (Path(CI).read_text() == given[CI]) == bool(status)
        return answer.json

    return run


def job(id, keys="", step="run: make"):
    return f"{id}: {{runs-on: ubuntu-latest, {keys and keys + ', '}steps: [{{{step}}}]}}\n"


def runs(keys, event, branch="topic", **context):
    github = {"event_name": event, "ref": f"refs/heads/{branch}", "ref_name": branch, "ref_type": "branch"}
    github["event"] = {"repository": {"default_branch": "main"}}
    return holds(keys.get("if", True), {"github": github, **context})


@pytest.mark.parametrize(
    ("on", "push", "pull_request"),
    [
        ("push", {"branches": ["main"], "tags": ["**"]}, None),
        ("[push, workflow_dispatch]", {"branches": ["main"], "tags": ["**"]}, None),
        ("\n  push:\n  # By hand.\n  workflow_dispatch:", {"branches": ["main"], "tags": ["**"]}, None),
        ("\n  workflow_dispatch:\n  push:\n\n# The jobs.", {"branches": ["main"], "tags": ["**"]}, None),
        ("{push: {branches-ignore: [wip]}}", {"branches": ["main"]}, None),
        (
            "\n  push:\n    branches: ['**', v2]\n    tags: [v*]",
            {"branches": ["main", "v2"], "tags": ["v*"]},
            None,
        ),
        (
            "{push: {branches: [main], paths: ['*.py']}}",
            {"branches": ["main"], "paths": ["*.py"]},
            {"paths": ["*.py"]},
        ),
    ],
)
def test_ci_on_pushes_alone_gets_pull_requests_and_no_push_is_tested_twice(adopt, on, push, pull_request):
    answer = adopt(on=on)
    assert (load(CI)[True]["push"], load(CI)[True]["pull_request"]) == (push, pull_request)
    assert ("workflow_dispatch" in load(CI)[True], "#" in Path(CI).read_text()) == (
        "dispatch" in on,
        "#" in on,
    )
    assert any(line.startswith("+") and "pull_request:" in line for line in answer["diff"].splitlines())
    assert (steps()[1]["uses"], answer["checks"]) == (ACTION, [] if pull_request else ["test"])
    assert "CI" in load(GATE)[True]["workflow_run"]["workflows"]


def test_a_branch_that_a_condition_names_keeps_its_pushes(adopt):
    deploy = job("deploy", f"if: \"github.ref == 'refs/heads/staging'\", {KEY}", "run: make deploy")
    adopt(on="push", jobs=deploy + job("beta", "if: \"startsWith(github.ref_name, 'beta/')\""))
    assert load(CI)[True]["push"]["branches"] == ["main", "staging", "beta/**"]


def test_whatever_may_publish_stays_off_pull_requests(adopt):
    after = ".github/workflows/after.yml"
    follows = "on: {workflow_run: {workflows: [CI], branches: [main]}}\njobs:\n  " + job("ship")
    adopt(
        f"- {{run: pip install --deploy -r requirements.txt, {KEY}}}\n- run: pytest\n- run: git push\n"
        f"- {{run: ./upload, {KEY}}}\n"
        "- {uses: codecov/codecov-action@v5, with: {token: '${{ secrets.CODECOV_TOKEN }}'}}",
        on=ON_MAIN,
        jobs=job("lint", step="run: cargo build --release")
        + job("site", "environment: live")
        + job("docs", step="uses: peaceiris/actions-gh-pages@v4")
        + job("image", KEY)
        + job("wheel", "permissions: {id-token: write}, if: always()")
        + "other: {uses: acme/ci/.github/workflows/a.yml@v1}",
        more={after: follows},
    )
    jobs = load(CI)["jobs"]
    assert [id for id, keys in jobs.items() if runs(keys, "pull_request")] == ["test", "lint"]
    assert [runs(keys, "pull_request") for keys in steps()] == [True, True, True, False, False, True]
    assert all(runs(keys, "push", "main") for keys in (*jobs.values(), *steps()))
    assert load(after)["jobs"]["ship"]["if"] == "github.event.workflow_run.event != 'pull_request'"
    assert workflow_parser.problems({path: Path(path).read_text() for path in (CI, after)}) == []


@pytest.mark.parametrize(
    ("parts", "why"),
    [
        ({"on": "{push: {tags: [v*]}}"}, "does not run on `pull_request`"),
        ({"on": "[push, pull_request_target]"}, "`pull_request_target`"),
        ({"on": ON_MAIN, "job": KEY, "steps": "- run: pytest && twine upload dist/*"}, "may publish"),
        ({"on": ON_MAIN, "job": "environment: live"}, "secrets of its `environment`"),
        ({"on": ON_MAIN, "job": "runs-on: [self-hosted]"}, "your own runner"),
        ({"on": ON_MAIN, "top": "concurrency: pages\n"}, "share a `concurrency` group"),
        ({"on": "push", "jobs": job("preview", KEY, "run: make deploy")}, "`preview` needs every branch's"),
        (
            {
                "job": "if: needs.a.outputs.v != '[]'\nstrategy: {matrix: '${{ needs.a.outputs.v }}'}",
                "jobs": job("a"),
            },
            "might be empty",
        ),
    ],
)
def test_where_that_is_not_safe_it_says_why(adopt, parts, why):
    assert why in adopt(status=3, **parts)["errors"][0]


def test_a_workflow_that_is_checked_against_its_template_is_left_alone(project, closeout):
    given = files()
    project(files=given | {CI: f"# Added by @npmcli/template-oss. Do not edit.\n\n{given[CI]}"})
    answer = closeout("init", "--adopt", *PINNED).json
    assert (answer["changed"], "template-oss generates" in answer["errors"][0]) == ([], True)


def test_a_filter_that_leaves_out_the_base_gets_it(adopt):
    adopt(on="{pull_request: {branches: [develop]}}")
    assert load(CI)[True]["pull_request"] == {"branches": ["develop", "main"]}


@pytest.mark.parametrize(
    "condition",
    [
        "needs.first.outputs.go",
        "github.event_name == 'push' || github.event.pull_request.head.repo.full_name != github.repository",
    ],
)
def test_tests_that_were_left_to_a_branchs_push_move_to_its_pull_request(adopt, condition):
    later = job("coverage", f'needs: [first, test], if: "{condition}"')
    adopt(job=f"needs: first\nif: {condition}", jobs=job("first") + later)
    jobs, needs = load(CI)["jobs"], {"first": {"outputs": {"go": "true"}}}
    assert [runs(jobs[id], "pull_request") for id in ("test", "coverage")] == [True, True]
    assert [runs(jobs["test"], "push", branch, needs=needs) for branch in ("topic", "main")] == [False, True]


def test_a_path_filter_no_longer_skips_a_pull_requests_tests(project, closeout):
    changed = "if: steps.changed.outputs.src == 'true'"
    given = "- {id: changed, uses: dorny/paths-filter@v3}\n"
    given += f"- run: make\n  {changed}\n- run: pytest\n  {changed}"
    repo = project(files=files(given))
    repo.switch("main")
    written = closeout("init", "--adopt", *PINNED).json["written"]
    unchanged = {"changed": {"outputs": {"src": "false"}}}
    for event, expected in (("pull_request", True), ("push", False)):
        assert [runs(keys, event, steps=unchanged) for keys in steps()[2:]] == [expected] * 2
    repo.commit({path: Path(path).read_text() for path in (CI, *written)})
    found = closeout("doctor", "--base", "main").json["findings"]
    assert [one["state"] for one in found if one["check"] == "recording"] == ["ok"]


COMPOSITE = """\
inputs:
  python: {required: true}
  flags: {default: -q}
runs:
  using: composite
  steps:
    - uses: actions/setup-python@v7
      if: inputs.python != 'v1'
      with: {python-version: "${{ inputs.python }}"}
    - shell: bash
      run: |
        pip install -r requirements.txt

        pytest ${{ inputs.flags }}
"""
USES = (
    "- uses: ./.github/actions/test\n  with: {python: 'v${{ matrix.v }}'}\n  env: {TZ: UTC}\n- run: echo done"
)


def test_the_steps_of_a_local_action_that_tests_move_into_the_job(adopt):
    action = {".github/actions/test/action.yml": COMPOSITE}
    assert adopt(USES, job="strategy: {matrix: {v: [1, 2]}}", on="push", more=action)["changed"] == [CI]
    _, set_up, recording, last = steps()
    assert [holds(set_up["if"], {"matrix": {"v": v}}) for v in (1, 2)] == [False, True]
    assert (set_up["with"], set_up["env"]) == ({"python-version": "v${{ matrix.v }}"}, {"TZ": "UTC"})
    assert (recording["uses"], recording["env"], last) == (ACTION, {"TZ": "UTC"}, {"run": "echo done"})
    assert item()["parts"] == ["1", "2"]
    assert item()["exec"][-1].endswith("\n\npytest -q --junitxml=closeout-pytest.xml")


def test_a_local_action_that_needs_its_own_folder_is_named(project, closeout):
    action = {".github/actions/test/action.yml": COMPOSITE + "        $GITHUB_ACTION_PATH/report\n"}
    project(files=files(USES, more=action))
    assert "inside `./.github/actions/test`" in closeout("init", "--adopt", *PINNED, as_json=False).err


def test_only_a_pull_requests_runs_cancel_each_other(adopt):
    adopt()
    concurrency = load(CI)["concurrency"]

    def groups(event):
        return {resolve(concurrency["group"], {"github": {"event": event, "run_id": id}}) for id in (8, 9)}

    assert concurrency["cancel-in-progress"] is True
    assert (groups({"number": 7}), groups({})) == ({"ci.yml-7"}, {"ci.yml-8", "ci.yml-9"})


@pytest.mark.parametrize(
    ("parts", "why"),
    [
        ({"job": "concurrency: tests"}, None),
        ({"jobs": job("preview", "environment: preview")}, "must not be cut off"),
        ({"on": "{pull_request: {types: [opened, synchronize, labeled]}}"}, "for the same head"),
        ({"on": "[pull_request, workflow_call]"}, "in another way"),
    ],
)
def test_runs_are_not_cancelled_where_that_is_decided_or_unsafe(adopt, parts, why):
    notes = [note for note in adopt(**parts)["notes"] if "Superseded" in note]
    assert "concurrency" not in load(CI)
    assert [why in note for note in notes] == ([True] if why else [])
