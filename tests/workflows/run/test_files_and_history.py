import pytest

from tests.support.cli import command

FAILED = '<testcase name="a" file="t/a.py"><failure message="assert 0">t/a.py:3: boom</failure></testcase>'


@pytest.mark.parametrize(
    ("cases", "summary"),
    [
        ('<testcase name="a"/>', "exit 0, 1 passed"),
        (FAILED, "exit 0, but `r.xml` has 1 failure"),
        ("", "no test ran"),
        (None, "wrote no report"),
    ],
)
def test_a_declared_junit_report_is_judged(project, closeout, cases, summary):
    run = "true" if cases is None else f"echo '<testsuite>{cases}</testsuite>' > r.xml"
    project(command(run=run, reports={"junit": ["r.xml"]}))
    answer = closeout("run")
    assert summary in answer.json["runs"][0]["summary"]
    assert answer.status == (0 if "passed" in summary else 1)


def test_a_failure_points_at_the_commits_file(project, closeout):
    run = f"echo '<testsuite>{FAILED}</testsuite>' > r.xml"
    project(command(run=run, cwd="api", reports={"junit": ["api/r.xml"]}), files={"api/t/a.py": ""})
    closeout("run")
    (detail,) = closeout("status").item("tests")["details"]
    assert (detail["path"], detail["line"]) == ("api/t/a.py", 3)


def test_captures_are_the_untracked_files_that_this_run_wrote(project, closeout):
    item = command(run="echo new > shots/new.png", captures=["shots/", "videos/*"])
    project(item, files={"shots/tracked.png": "x"}).write({"shots/old.png": "x"})
    assert closeout("run").status == 0
    assert [file["name"] for file in closeout("runs", "show").json["outcome"]["captures"]] == [
        "shots/new.png"
    ]


def test_a_capture_over_the_limit_fails_the_run(project, closeout):
    project(command(run="dd if=/dev/null of=big.webm bs=1048576 seek=101", captures=["*.webm"]))
    (run,) = closeout("run").json["runs"]
    assert run["state"] == "failed"
    assert "`big.webm` cannot be taken: the file is over the limit of 100 MB" in run["summary"]


def test_the_history(project, closeout):
    project(command(run=r"printf '\033[31mred\n::error::x\n'; exit 2"), command("lint"))
    assert (closeout("runs").json, closeout("runs", "show").status) == ({"runs": []}, 3)
    id = closeout("run").json["runs"][0]["id"]
    assert closeout("runs", "list").runs == [("lint", "passed"), ("tests", "failed")]
    assert id in closeout("runs", as_json=False).out
    assert "failed: exit 2" in closeout("runs", "show", id[:12], as_json=False).out
    assert closeout("runs", "logs", id, as_json=False).out == "red\n: :error::x\n"
    assert [closeout("runs", *words).status for words in (["show", "cmd_"], ["logs", "no"], ["rm"])] == [
        2
    ] * 3
