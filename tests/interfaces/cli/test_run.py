"""What `run` runs and records, and `submit` and `retry`."""

import json

import pytest

from tests.support.cli import PASSING, command, kept
from tests.support.git import POLICY

ONE_ATTEMPT = {"maxFailedAttemptsPerItem": 1}


def test_a_run_proves_one_commit(project, closeout):
    repo = project(command(run="echo hello"))
    assert (closeout("status").status, closeout("status").states) == (3, {"tests": "missing"})
    answer = closeout("run")
    assert (answer.status, answer.runs) == (0, [("tests", "passed")])
    assert "0:00 | hello\n" in answer.err
    assert (closeout("status").status, closeout("status").json["head"]) == (0, repo.head)
    assert closeout("run").runs == []
    repo.commit({"app.txt": "two\n"})
    assert closeout("status").states == {"tests": "stale"}
    assert repo.git("status", "--porcelain", "--ignored") == ""


def test_a_failure_does_not_stop_the_next_item(project, closeout):
    project(command("a", "exit 4"), command("b"), command("web", "false", paths=["web/"]))
    answer = closeout("run")
    assert (answer.status, answer.runs) == (1, [("a", "failed"), ("b", "passed")])
    assert closeout("status").status == 1


def test_the_command_comes_from_the_base(project, closeout):
    project(command(run="false")).commit({POLICY: json.dumps({"version": 1, "items": [command(run="true")]})})
    assert closeout("run", "tests").runs == [("tests", "failed")]


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["test"], "these can be run: `tests`"),
        (["ci"], "is not a command"),
        (["tests", "--part", "x"], "has no part"),
        (["tests", "--", "true"], "cannot go with"),
        (["--"], "no command after"),
        (["--cucumber", "a"], "goes with a command"),
        (["--cucumber", "../a", "--", "true"], "outside the repository"),
        (["--pr", "1"], "needs the App's address"),
        (["--server", "http://127.0.0.1:0"], "needs `--pr"),
        (["--nonsense"], "unrecognized arguments"),
    ],
)
def test_wrong_usage_changes_nothing(project, closeout, words, cause):
    repo = project(command(), {"id": "ci", "kind": "ci"})
    answer = closeout("run", "--base", "main", *words)
    assert (answer.status, answer.runs, kept(repo)) == (2, [], {})
    assert cause in answer.json["error"]


def test_each_part_runs_in_the_items_folder(project, closeout):
    project(
        command(run='cat "$CLOSEOUT_PART"', parts=["a", "b"], cwd="app"), files={"app/a": "A", "app/b": "B"}
    )
    assert "| B" in closeout("run", "tests", "--part", "b").err
    assert closeout("status").states == {"tests": "missing"}
    assert [run["part"] for run in closeout("run").json["runs"]] == ["a", "b"]
    assert closeout("status").status == 0


def test_what_setup_left_stays_excused(project, closeout):
    repo = project(
        command(run="cat deps/lib"), setup=[{"id": "install", "run": "mkdir -p deps; date >deps/lib"}]
    )
    for _ in range(2):
        assert closeout("run", "tests").runs == [("install", "passed"), ("tests", "passed")]
    repo.write({"deps/mine": ""})
    assert closeout("run", "tests").status == 3


@pytest.mark.parametrize("script", ["false", "echo more >> app.txt"])
def test_a_failed_setup_step_stops_the_run_and_spends_its_own_attempt(project, closeout, script):
    project(command(), setup=[{"id": "install", "run": script}], retry=ONE_ATTEMPT)
    assert closeout("run").runs == [("install", "failed")]
    assert closeout("status").states == {"install": "exhausted", "tests": "missing"}


def test_an_exhausted_item_is_refused_before_setup_until_feedback(project, closeout):
    project(command(run="false"), setup=[{"id": "install", "run": "true"}], retry=ONE_ATTEMPT)
    closeout("run")
    for answer in (closeout("run"), closeout("run", "tests")):
        assert (answer.status, answer.runs) == (3, [])
        assert "failed 1 of 1 attempt" in answer.err
    assert closeout("retry", "tests", "--feedback", " ").status == 2
    assert closeout("retry", "other", "--feedback", "Try").status == 2
    assert closeout("retry", "tests", "--feedback", "Mock the clock").status == 0
    assert closeout("status").item("tests")["feedback"] == "Mock the clock"
    assert closeout("run").status == 1


def test_an_invalid_policy_refuses(project, closeout):
    project(command(timeout=1))
    answer = closeout("run")
    assert answer.status == 3
    assert f"the policy is invalid: {POLICY}:1" in answer.err


def test_a_missing_program_is_a_failed_run(project, closeout):
    project()
    answer = closeout("run", "--", "no-such-program")
    assert (answer.status, answer.runs) == (1, [(None, "failed")])
    assert "`no-such-program` was not found" in answer.err
    assert closeout("status").states == {"commands": "failed"}


def test_an_ordinary_command_satisfies_no_item(project, closeout):
    project(command())
    answer = closeout("run", "--", "echo", "--json", "--", "--help", as_json=False)
    assert (answer.status, answer.out[:6]) == (0, "passed")
    assert "| --json -- --help" in answer.err
    assert closeout("status").states == {"tests": "missing"}


def test_a_draft_runs_uncommitted_and_leaves_no_record(project, closeout):
    repo = project(command(run="false"))
    draft = {
        "version": 1,
        "setup": [{"id": "install", "run": "touch left"}],
        "items": [command(), command("b", "touch x")],
    }
    repo.write({POLICY: json.dumps(draft)})
    answer = closeout("run", "--policy", POLICY)
    assert answer.runs == [("install", "passed"), ("tests", "passed"), ("b", "failed")]
    assert kept(repo) == {}


def test_a_submission_is_all_or_nothing(project, closeout, tmp_path):
    repo = project(command(run=f"cp {PASSING} out.ndjson", reports={"cucumber": ["out.ndjson"]}))
    id = closeout("run", "--no-submit").json["runs"][0]["id"]
    assert closeout("status").states == {"tests": "missing"}
    before = kept(repo)
    for words, cause in [
        (["cmd_unknown"], "not a run of this branch"),
        (["--commit", "1234567"], repo.head),
        (["--revision", "old"], "revision `old`"),
        (["--cucumber", "app.txt"], "not a report"),
        (["--cucumber", "absent"], "No such file"),
    ]:
        answer = closeout("submit", id, *words)
        assert (answer.status, answer.json["submitted"], kept(repo)) == (3, [], before)
        assert cause in answer.json["errors"][0]
    assert closeout("submit", id, "--cucumber", "out.ndjson").json == {"submitted": [id], "errors": []}
    assert closeout("status").status == 0
