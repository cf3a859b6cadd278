"""`validate`, `cucumber`, `demo`, and the manual."""

import re

import pytest

from closeout import __version__
from closeout.interfaces.cli.group import COMMANDS
from tests.support import tools
from tests.support.cli import PASSING, STREAMS, command
from tests.support.git import POLICY


def test_validate_strict_refuses_two_policy_files(project, closeout):
    repo = project(command())
    assert closeout("validate", "--strict").status == 0
    repo.write({".agents/closeout.yaml": 'specVersion: "0.1"'})
    assert closeout("validate").status == 0
    answer = closeout("validate", "--strict")
    assert (answer.status, answer.json["valid"]) == (3, False)
    assert [error["file"] for error in answer.json["errors"]] == [".agents/closeout.yaml"]


def test_validate_reads_the_work_tree_from_any_folder(project, closeout, monkeypatch):
    repo = project(command(), files={"app/a": ""})
    more = "items:\r\n- {id: ci, kind: ci}\r\n".encode("utf-16")
    repo.write({"more.yaml": more, "app/draft.yaml": "version: 1\nimports: [{path: more.yaml, as: q}]"})
    monkeypatch.chdir(repo.path / "app")
    assert closeout("validate").json["items"] == [{"id": "tests", "kind": "command"}]
    answer = closeout("validate", "draft.yaml")
    assert (answer.status, answer.json["valid"], answer.json["items"][0]["id"]) == (0, True, "q/ci")

    repo.write({POLICY: "version: 1\nitmes: []\n"})
    answer = closeout("validate")
    assert (answer.status, answer.json["valid"]) == (3, False)
    assert [(error["file"], error["line"]) for error in answer.json["errors"]] == [(POLICY, 2)]


@pytest.mark.parametrize(
    ("words", "cause"), [([], "no policy"), (["x"], "does not exist"), (["/"], "directory")]
)
def test_validate_without_a_file(closeout, words, cause):
    answer = closeout("validate", *words)
    assert (answer.status, cause in answer.json["errors"][0]["message"]) == (3, True)


@pytest.mark.parametrize(
    ("words", "status"),
    [
        ([PASSING], 0),
        ([STREAMS / "shard-1-of-2.ndjson", STREAMS / "shard-2-of-2.ndjson"], 0),
        ([STREAMS / "killed.ndjson"], 1),
        ([PASSING, "--scenario", "absent"], 1),
        ([PASSING, "--tags", "@absent"], 1),
        ([PASSING, "--tags", "@a and"], 2),
        ([], 2),
        (["absent.ndjson"], 3),
        ([__file__], 3),
    ],
)
def test_cucumber_needs_no_repository(closeout, words, status):
    answer = closeout("cucumber", *words)
    assert (answer.status, answer.json["proof"]) == (status, status == 0)
    assert {"scenarios", "counts", "problems"} <= answer.json.keys()
    assert closeout("cucumber", *words, as_json=False).status == status


def test_the_version_and_an_unknown_command(closeout):
    assert closeout("--version").json == {"version": __version__}
    answer = closeout("stauts")
    assert (answer.status, "stauts" in answer.json["error"]) == (2, True)


@pytest.mark.slow
def test_the_demo_tells_what_the_gate_decided(closeout, tmp_path, monkeypatch):
    (tmp_path / "config").write_text("[commit]\ngpgSign = true\n[core]\nautocrlf = true\n")
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", str(tmp_path / "config"))
    answer = closeout("demo")
    states = [[item["state"] for item in scene["verdict"]["items"]] for scene in answer.json["scenes"]]
    assert states == [
        ["missing", "missing", "missing", "missing"],
        ["passed", "passed", "passed", "failed"],
        ["passed", "passed", "passed", "passed"],
        ["stale", "stale", "stale", "stale"],
        ["failed", "failed", "passed", "passed"],
        ["passed", "failed", "passed", "passed"],
    ]
    assert "`test_an_empty_cart_is_free` has a changed result" in answer.json["comment"]
    assert "### Closeout: rejected" in answer.json["comment"]


@pytest.mark.slow
def test_a_live_run_of_cucumber_js_proves_the_issues_scenario(project, closeout, tmp_path, monkeypatch):
    package, node = tools.npm_package("@cucumber/cucumber"), tools.program("node")
    monkeypatch.setenv("CUCUMBER_PUBLISH_ENABLED", "false")
    scenario = "@bdd-sum\nScenario: Sum\n  Then 2 and 3 make 5\n"
    steps = f"""require('{package}').Then('{{int}} and {{int}} make {{int}}',
        (a, b, sum) => require('assert').equal(a + b, sum))"""
    script = f"{node} {package}/bin/cucumber.js --format message:out.ndjson"
    repo = project(command(run=script, cwd="app", reports={"cucumber": ["app/out.ndjson"]}))
    repo.commit({"app/features/sum.feature": f"Feature: Sums\n{scenario}", "app/features/steps.js": steps})
    (tmp_path / "issue.md").write_text(f"# Sums\n\n```gherkin\n{scenario}```\n")

    assert closeout("status", "--issue", tmp_path / "issue.md").states["bdd"] == "missing"
    assert closeout("run").runs == [("tests", "passed")]
    answer = closeout("status")
    assert (answer.status, answer.item("bdd")["scenarios"]) == (0, {"sum": "passed"})


def test_the_manual_has_every_command_and_flag_and_no_other(closeout):
    manual = (tools.ROOT / "docs" / "reference" / "cli.md").read_text()
    sections = dict(re.findall(r"^## `(\w+)`\n+```\n(.*?)```", manual, re.M | re.S))
    listed = re.findall(r"^  (\w+)  ", closeout("--help", as_json=False).out, re.M)
    assert sections.keys() == set(listed) == set(COMMANDS)
    for name, usage in sections.items():
        flags = re.findall(r"^  (--[a-z-]+)", closeout(name, "--help", as_json=False).out, re.M)
        assert {*re.findall(r"--[a-z-]+", usage), "--json"} == set(flags), name
