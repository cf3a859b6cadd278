"""What a run makes stays out of the user's commits."""

import subprocess
from pathlib import Path

import pytest

from tests.support.cli import PASSING, command, kept

INSTALL = {"id": "install", "run": "mkdir -p .closeout-venv/bin deps; touch .closeout-venv/bin/a deps/a"}


def reporting(pattern):
    return command(run=f"cp {PASSING} 'out/r [1].ndjson'", reports={"cucumber": [pattern]})


def test_git_ignores_what_a_run_leaves_and_nothing_else(project, closeout):
    files = {"out/.keep": ""}
    repo = project(reporting("**/*.ndjson"), setup=[INSTALL], ignore=["deps/", "src/"], files=files)
    repo.write({"src/new": ""})
    assert closeout("run").status == 0
    excluded = (repo.path / ".git/info/exclude").read_text()
    repo.write({"mine.ndjson": ""})
    assert repo.git("status", "--short", "-uall").split() == ["??", "mine.ndjson", "??", "src/new"]
    assert closeout("run", "tests").status == 0
    assert (repo.path / ".git/info/exclude").read_text() == excluded


@pytest.mark.parametrize("pattern", ["out/r [1].ndjson", "out/*.ndjson"])
def test_a_tracked_report_is_refused_with_steps_that_work(project, closeout, pattern):
    files = {"out/r [1].ndjson": "old", ".closeout-venv/bin/a": "old"}
    repo = project(reporting(pattern), setup=[INSTALL], ignore=[".closeout-venv/"], files=files)
    answer = closeout("run")
    assert (answer.status, answer.runs, kept(repo)) == (3, [], {})
    for error in answer.json["errors"]:
        step = error.split("`")[3]
        assert step.startswith("git rm --cached")
        subprocess.run(["sh", "-ec", step], check=True)
    repo.git("add", "-A")
    repo.git("commit", "-m", "Untrack")
    assert closeout("run").status == 0


@pytest.mark.parametrize(("fixture", "status"), [("fixture.ndjson", 0), ("out/r [1].ndjson", 1)])
def test_a_wide_pattern_may_match_tracked_files_which_never_count(project, closeout, fixture, status):
    project(reporting("**/*.ndjson"), files={"out/.keep": "", fixture: Path(PASSING).read_text()})
    answer = closeout("run", as_json=False)
    assert (answer.status, "is committed" in answer.out + answer.err) == (status, bool(status))
