"""Dirt is found whatever git has been told, and only a run's own reports count."""

import os
import subprocess

import pytest

from tests.support.cli import PASSING, command, kept
from tests.support.git import Repo

EDIT = "echo two > app.txt"


@pytest.mark.parametrize(
    ("script", "path"),
    [
        (EDIT, "app.txt"),
        ("rm app.txt", "app.txt"),
        (f"git update-index --assume-unchanged app.txt; {EDIT}", "app.txt"),
        (f"git update-index --skip-worktree app.txt; {EDIT}", "app.txt"),
        (f"{EDIT}; git add app.txt; echo one > app.txt", "app.txt"),
        ("git config core.fileMode false; chmod +x app.txt", "app.txt"),
        (f"git config core.trustctime false; cp -p app.txt ../t; {EDIT}; touch -r ../t app.txt", "app.txt"),
        (f"git config core.fsmonitor true; {EDIT}", "app.txt"),
        (
            f"h=$(git rev-parse @); {EDIT}; git commit -qam x; git replace $h @; git reset -q --soft $h",
            "app.txt",
        ),
        ("git config status.showUntrackedFiles no; touch new", "new"),
        ("echo new > ../ignore; git config core.excludesFile $PWD/../ignore; touch new", "new"),
        ("mkdir -p .git/info; echo new > .git/info/exclude; touch new", "new"),
        ("git config core.quotepath true; touch 'café 1'", "café 1"),
        ("git init -q inner", "inner/"),
    ],
)
def test_a_dirty_tree_is_refused(project, closeout, script, path):
    repo = project(command())
    subprocess.run(["sh", "-ec", script], check=True)
    index = (repo.path / ".git" / "index").read_bytes()
    answer = closeout("run")
    assert (answer.status, answer.runs, kept(repo)) == (3, [], {})
    assert f"`{path}`" in answer.err
    assert (repo.path / ".git" / "index").read_bytes() == index


def test_the_refusal_gives_a_gitignore_line_that_works(project, closeout):
    repo = project(command(), files={"src/a": ""})
    repo.write({"src/build/deep/a.o": "", "src/[id].log": "", os.fsdecode(b"src/build/\xff"): ""})
    lines = [error.split("`")[3] for error in closeout("run").json["errors"][1:]]
    assert set(lines) == {"/src/build/", r"/src/\[id].log"}
    repo.commit({".gitignore": "\n".join(lines)})
    assert closeout("run").status == 0


def test_only_untracked_files_are_excused(project, closeout):
    repo = project(command(), ignore=["build/"], files={"build/kept": ""})
    repo.write(dict.fromkeys(["build/a", "a/__pycache__/a.pyc", "a.egg-info/b", ".coverage"], ""))
    assert closeout("run").status == 0
    repo.write({"build/kept": "edited"})
    assert closeout("run", "tests").status == 3


@pytest.mark.parametrize(
    ("script", "cause"),
    [
        (EDIT, "`app.txt`"),
        ("touch new", "`new`"),
        ("git commit -q --allow-empty -m x", "HEAD moved"),
        ("git switch -q --orphan nothing", "`.git`"),
    ],
)
def test_a_run_that_changes_the_checkout_fails(project, closeout, script, cause):
    project(command(run=script))
    answer = closeout("run")
    assert (answer.status, answer.runs) == (1, [("tests", "failed")])
    assert cause in answer.json["runs"][0]["summary"]


def test_dirt_in_a_submodule_counts(project, closeout, tmp_path):
    library = Repo.create(tmp_path / "library", {"lib.txt": "one\n"})
    repo = project(command())
    repo.git("-c", "protocol.file.allow=always", "submodule", "add", library.path, "lib")
    repo.commit()
    repo.git("config", "submodule.lib.ignore", "all")
    assert closeout("run").status == 0

    inner = Repo(repo.path / "lib")
    inner.git("update-index", "--assume-unchanged", "lib.txt")
    inner.write({"lib.txt": "two\n"})
    assert "`lib/lib.txt` has changed" in closeout("run", "tests").err
    inner.write({"lib.txt": "one\n"})
    inner.commit()
    assert "`lib` has changed" in closeout("run", "tests").err


@pytest.mark.parametrize("ignored", ["", "out/"])
def test_a_report_is_found_from_the_root_and_may_be_rewritten(project, closeout, ignored):
    script = f"mkdir -p ../out; cat {PASSING} > ../out/a.ndjson"
    item = command(run=script, cwd="app", reports={"cucumber": ["**/*.ndjson"]})
    project(item, files={"app/a": "", ".gitignore": ignored})
    for _ in range(2):
        [run] = closeout("run", "tests").json["runs"]
        assert (run["state"], " passed, " in run["summary"]) == ("passed", True)


@pytest.mark.parametrize(
    ("before", "script", "cause"),
    [
        ("true", "true", "wrote no report"),
        (f"cp {PASSING} out/r", "true", "from before this run"),
        ("true", f"ln -s {PASSING} out/r", "leaves the repository"),
        ("true", "mkfifo out/r", "not a regular file"),
        ("true", "echo nonsense > out/r", "no Cucumber Messages"),
    ],
)
def test_a_report_that_is_not_the_runs_own_fails_it(project, closeout, before, script, cause):
    project(command(run=script, reports={"cucumber": ["out/r"]}), files={"out/.keep": ""})
    subprocess.run(["sh", "-ec", before], check=True)
    [run] = closeout("run").json["runs"]
    assert run["state"] == "failed"
    assert cause in run["summary"]


def test_an_ordinary_report_starts_at_the_current_folder_and_stays_excused(project, closeout, monkeypatch):
    repo = project(command(), files={"app/a": ""})
    monkeypatch.chdir(repo.path / "app")
    assert closeout("run", "--cucumber", "r.ndjson", "--", "cp", PASSING, "r.ndjson").status == 0
    assert closeout("run", "tests").status == 0


AGE = "touch -d 2020-01-01 run.bat app.txt; git update-index --refresh"  # Git rereads a file that is new.


@pytest.mark.parametrize(
    ("script", "cause", "step", "rest"),
    [
        (
            "git sparse-checkout set .acpdash",
            "sparse checkout leaves out `a/x`",
            "git sparse-checkout disable",
            "",
        ),
        (
            f"{AGE}; echo '*.bat text eol=crlf' > .gitattributes; git add .gitattributes; git commit -qm x",
            "line ends",
            "git add --renormalize .",
            "; git commit -qm x",
        ),
        (
            f"git config core.autocrlf true; rm app.txt; git restore .; {AGE};"
            " git config core.autocrlf false",
            "line ends",
            "restore",
            None,
        ),
        (
            f"git update-index --skip-worktree app.txt; {EDIT}",
            "overlook",
            "git update-index --no-skip-worktree",
            " app.txt; git restore app.txt",
        ),
        (
            f"git update-index --assume-unchanged app.txt; {EDIT}",
            "overlook",
            "git update-index --no-assume-unchanged",
            " app.txt; git restore app.txt",
        ),
        ("git config core.fileMode false; chmod +x app.txt", "executable bit", "chmod", " -x app.txt"),
    ],
)
def test_where_git_status_is_clean_the_advice_names_the_cause_and_works(
    project, closeout, script, cause, step, rest
):
    repo = project(command(), files={"a/x": "", "run.bat": "a\r\nb\r\n"})
    subprocess.run(["sh", "-ec", script], check=True)
    assert not repo.git("status", "--short")
    [_, advice] = closeout("run").json["errors"]
    assert cause in advice
    assert step in advice
    subprocess.run(
        ["sh", "-ec", "rm app.txt; git restore app.txt" if rest is None else step + rest], check=True
    )
    assert closeout("run").status == 0


@pytest.mark.parametrize(
    ("files", "cause"),
    [({"lib/node_modules/index.js": ""}, "has 1 failure"), ({}, "name that folder in the pattern")],
)
def test_a_report_in_a_folder_named_node_modules(project, closeout, files, cause):
    report = "<testsuite><testcase name='a'><failure/></testcase></testsuite>"
    run = f'mkdir -p lib/node_modules; echo "{report}" > lib/node_modules/r.xml'
    project(command(run=run, reports={"junit": ["**/r.xml"]}), files=files)
    assert cause in closeout("run").json["runs"][0]["summary"]
