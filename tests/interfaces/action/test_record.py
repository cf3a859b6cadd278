import json
import re

import pytest

from tests.action.support import FAILS, POLICY, TESTS, obeyed, shop

SEVERAL = """version: 1
items:
  - {id: unit, kind: command, run: "true"}
  - {id: web, kind: command, run: "true", paths: [web/]}
  - {id: browser, kind: command, run: "true", profile: e2e}
"""
RENAMED = {POLICY: TESTS.replace("test.sh", "check.sh"), "check.sh": "true\n", "test.sh": None}


def runs(job):
    return json.loads(job.artifact.files["bundle.json"])["runs"]


@pytest.mark.parametrize(
    ("inputs", "expected"),
    [
        ({}, ["unit", "browser"]),
        ({"items": "web, unit"}, ["unit", "web"]),
        ({"profile": "e2e"}, ["browser"]),
        ({"run": "echo hello"}, [None]),
    ],
)
def test_what_runs(github, actions, inputs, expected):
    job = actions.record(shop(github, SEVERAL).open_pull("bob"), **inputs)
    assert [run["item"] for run in runs(job)] == expected
    assert (job.status, job.outputs["result"]) == (0, "passed")
    assert job.outputs["command-ids"].split() == [run["id"] for run in runs(job)]
    assert runs(job)[0]["id"] in job.summary


def test_nothing_applies(github, actions):
    job = actions.record(shop(github, SEVERAL).open_pull("bob"), profile="integration")
    assert (job.status, job.outputs["result"], job.artifact) == (0, "skipped", None)
    assert "Nothing to run" in job.summary


@pytest.mark.parametrize(
    ("inputs", "said"),
    [
        ({"mode": "recrod"}, "`mode` is `record`, `gate` or `review`"),
        ({"items": "tets"}, "`tets` is not an item"),
        ({"profile": "fast"}, "no profile `fast`"),
        ({"run": "true", "items": "tests"}, "`run` cannot go with"),
        ({"cucumber": "out.ndjson"}, "goes with `run`"),
        ({"run": "true", "cucumber": "../out.ndjson"}, "from the repository's root"),
        ({"server": "ftp://127.0.0.1"}, "is not an address"),
        ({"allow_untracked": "yes"}, "`allow-untracked` is `true` or `false`"),
    ],
)
def test_wrong_inputs_are_named(github, actions, inputs, said):
    job = actions.record(shop(github).open_pull("bob"), ends=False, **inputs)
    assert (job.status, job.artifact) == (1, None)
    assert said in job.errors[0]


def test_a_failure_fails_the_step_and_is_still_uploaded(github, actions):
    job = actions.record(shop(github).open_pull("bob", FAILS))
    assert (job.status, job.outputs["result"], runs(job)[0]["outcome"]["exitCode"]) == (1, "failed", 1)
    assert any(properties["title"] == "tests failed" for _, properties, _ in obeyed(job.log))


def test_the_command_sees_no_credentials(github, actions):
    pr = shop(github).open_pull("bob", {"test.sh": 'env >"$HOME/seen"\n'})
    run = actions.start(pr, oidc=True)
    job = actions.record(pr, run, variables={"GITHUB_TOKEN": run.token, "ALSO": run.token})
    seen = (job.folder / "seen").read_text()
    assert "GITHUB_RUN_ID" in seen
    assert not [word for word in (run.token, run.oidc_request_token, "ID_TOKEN") if word in seen]
    assert re.findall(r"CLOSEOUT_\w*", seen) == ["CLOSEOUT_MERGE_BASE"]


def test_legs_and_attempts_are_told_apart(github, actions):
    pr = shop(github).open_pull("bob")
    run = actions.start(pr, ["a", "b"])
    a, b = actions.record(pr, run, "a"), actions.record(pr, run, "b")
    again = actions.record(pr, run.rerun({"a": "in_progress"}, failed_only=True), "a")
    assert runs(a)[0]["job"] == runs(again)[0]["job"] != runs(b)[0]["job"]
    assert again.artifact.name.startswith("closeout-run-record-0-attempt-2-")


def test_the_pin_comes_from_the_hint_until_the_head_takes_in_a_newer_policy(github, actions):
    repo = shop(github)
    pr = repo.open_pull("bob")
    actions.gate(pr)
    repo.commit("main", RENAMED)
    assert runs(actions.record(pr))[0]["argv"][-1] == "sh test.sh"
    assert actions.gate(pr).outputs["decision"] == "accepted"

    pr.update_branch()  # The job starts before the gate has renewed the pin.
    assert runs(actions.record(pr))[0]["argv"][-1] == "sh check.sh"
    assert actions.gate(pr).outputs["decision"] == "accepted"


def test_a_hint_off_the_base_branch_is_ignored(github, actions):
    repo = shop(github)
    pr = repo.open_pull("bob", {POLICY: TESTS.replace("sh test.sh", "echo loosened")})
    actions.gate(pr)
    comment = pr.our_comments[0]
    assert f"closeout:pin {repo.tip()}" in comment.body
    comment.edit(comment.body.replace(repo.tip(), pr.head), by="ann")
    assert runs(actions.record(pr))[0]["argv"][-1] == "sh test.sh"


def test_a_job_costs_few_requests(github, actions):
    pr = shop(github).open_pull("bob")
    actions.gate(pr)
    github.requests.clear()
    actions.record(pr)
    assert len(github.requests) <= 3


def test_red_green_from_a_shallow_checkout(github, actions):
    item = {"id": "tests", "kind": "command", "run": "sh tests/total.sh", "reports": {"junit": ["out.xml"]}}
    policy = json.dumps({"version": 1, "items": [item | {"redGreen": {"tests": ["tests/**"]}}]})
    script = """grep -q 5 total || f='<failure type="AssertionError" message="not 5"/>'
echo "<testsuite><testcase file='tests/total.sh' name='total'>$f</testcase></testsuite>" >out.xml
test -z "$f"
"""
    repo = shop(github, policy, {"total": "4\n"})
    pr = repo.open_pull("bob", {"total": "5\n", "tests/total.sh": script})
    repo.commit("main", {"other": "1"})
    job = actions.record(pr)
    assert (job.status, len(runs(job))) == (0, 2), job.log
    gate = actions.gate(pr)
    assert gate.outputs["decision"] == "accepted", gate.item("tests")


def test_a_failed_test_is_annotated_as_text(github, actions):
    item = {"id": "tests", "kind": "command", "run": "sh test.sh", "reports": {"junit": ["out.xml"]}}
    failure = '<failure message="##[error]y"/>'
    case = f'<testcase name="a,b::c&#10;::error::x" file="cart.py" line="3">{failure}</testcase>'
    files = {"test.sh": f"echo '<testsuite>{case}</testsuite>' >out.xml; exit 1\n", "cart.py": ""}
    job = actions.record(shop(github, json.dumps({"version": 1, "items": [item]})).open_pull("bob", files))
    _, test = (command for command in obeyed(job.log) if command[0] == "error")
    assert (test[1]["file"], "a,b::c" in test[1]["title"], "## [error]y" in test[2]) == (
        "cart.py",
        True,
        True,
    )
