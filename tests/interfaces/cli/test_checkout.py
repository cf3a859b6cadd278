"""Bases, issues, branches and ledgers in a checkout."""

import json

import pytest

from closeout.adapters.git.repository import find_repository
from closeout.core.model.facts import Change
from closeout.core.model.ledger import Ledger
from closeout.workflows.gate.branch import open_branch
from tests.support.cli import command, kept
from tests.support.git import POLICY, Repo


def blocked(answer):
    assert (answer.status, answer.json["decision"]) == (3, "blocked")
    return answer.json["error"]


def test_the_facts_of_a_branch(project):
    repo = project(files={"old": "text\n" * 20, "gone": "x"})
    for setting in ("diff.renames=false", "diff.relative=true", "log.showSignature=true", "color.ui=always"):
        repo.git("config", *setting.split("="))
    message = "Rename\n\nCo-authored-by: Bob <bob@example.invalid>"
    sha = repo.commit({"old": None, "né w": "text\n" * 20, "gone": None}, message)
    repo.switch("main")
    repo.commit({"later": "y"})
    repo.switch("work")
    facts = open_branch(find_repository(repo.path)).gate.source.gather(Ledger())
    assert facts.changes == (Change("gone"), Change("né w", "old"))
    emails = ("ann@example.invalid", "bob@example.invalid")
    assert [(c.sha, c.message, c.emails) for c in facts.commits] == [(sha, message, emails)]
    assert (facts.branch, facts.base, facts.pull, facts.ci) == ("work", "main", None, None)


def test_no_repository_no_commits_and_no_base(closeout, tmp_path):
    assert "not in a git repository" in blocked(closeout("status"))
    repo = Repo.create(tmp_path, branch="trunk")
    assert "no commits" in blocked(closeout("status"))
    repo.commit()
    assert "give `--base REF`" in blocked(closeout("status"))
    for base in ("nope", "--output=x", "t*"):
        assert "is unknown" in blocked(closeout("status", f"--base={base}"))
    assert kept(repo) == {}


def test_a_shallow_clone_says_how_to_deepen_it(project, closeout, tmp_path, monkeypatch):
    repo = project(command())
    repo.commit()
    clone = repo.clone(tmp_path / "clone", "--depth=1", "--no-single-branch")
    monkeypatch.chdir(clone.path)
    assert "git fetch --unshallow" in blocked(closeout("status", "--base", "main"))
    clone.git("fetch", "--unshallow")
    assert closeout("status", "--base", "main").states == {"tests": "missing"}


def test_the_default_base_is_the_remotes(tmp_path, closeout, monkeypatch):
    origin = Repo.create(
        tmp_path / "origin", {POLICY: json.dumps({"version": 1, "items": [command()]})}, "release/1"
    )
    clone = origin.clone(tmp_path / "clone")
    clone.commit({POLICY: None})
    clone.git("branch", "main")
    monkeypatch.chdir(clone.path)
    for answer in (closeout("status"), closeout("status", "--base", "origin/release/1")):
        assert (answer.json["base"], answer.json["policy"]["commit"]) == ("release/1", origin.head)


def test_a_tag_or_a_replacement_cannot_stand_in_for_the_base(project, closeout):
    repo = project(command())
    repo.commit({POLICY: None})
    repo.git("tag", "main")
    repo.git("replace", "refs/heads/main^{tree}", "HEAD^{tree}")
    assert closeout("status", "--base", "main").states == {"tests": "missing"}


def test_base_and_issue_are_remembered_unless_they_were_bad(project, closeout, tmp_path):
    repo = project(command())
    repo.git("branch", "next")
    issue = tmp_path / "issue.md"
    issue.write_text("@bdd-one", encoding="utf-16")
    first = closeout("status", "--base", "next", "--issue", "../issue.md").json
    before = kept(repo)
    assert "is unknown" in blocked(closeout("status", "--base", "nope"))
    assert "--issue none" in blocked(closeout("status", "--base", "main", "--issue", "absent.md"))
    assert kept(repo) == before
    assert closeout("status").json == first

    issue.write_text("@bdd-one @bdd-two")
    assert list(closeout("status").item("bdd")["scenarios"]) == ["one", "two"]
    assert closeout("repin", "--issue", "none").json["base"] == "next"
    assert closeout("status").states == {"tests": "missing"}


def test_the_pin_holds_until_repin(project, closeout):
    repo = project(command())
    closeout("status")
    repo.switch("main")
    tip = repo.commit({POLICY: json.dumps({"version": 1, "items": [command("lint")]})})
    repo.switch("work")
    assert list(closeout("status").states) == ["tests"]
    assert closeout("repin").json["policy"]["commit"] == tip
    assert list(closeout("status").states) == ["lint"]


def test_each_branch_and_detached_commit_has_its_own_ledger(project, closeout):
    repo = project(command())
    for name in ("a/b", "a-b", "é" * 100 + "/" + "x" * 200, None):
        repo.git("switch", "--quiet", *(["--create", name] if name else ["--detach"]))
        assert closeout("run").runs == [("tests", "passed")]


def test_a_linked_work_tree_shares_the_ledger(project, closeout, tmp_path, monkeypatch):
    repo = project(command(run="test -f app.txt"), files={"deep/er/a": ""})
    repo.git("worktree", "add", "-b", "other", tmp_path / "linked")
    monkeypatch.chdir(tmp_path / "linked" / "deep" / "er")
    assert closeout("run").status == 0
    monkeypatch.chdir(repo.path)
    repo.git("worktree", "remove", tmp_path / "linked")
    repo.switch("other")
    assert closeout("status").status == 0


def test_a_hooks_variables_redirect_neither_closeout_nor_the_command(
    project, closeout, tmp_path, monkeypatch
):
    other = Repo.create(tmp_path / "other", {"a": ""})
    project(command(run="git ls-files --error-unmatch app.txt"))
    monkeypatch.setenv("GIT_DIR", str(other.path / ".git"))
    monkeypatch.setenv("GIT_INDEX_FILE", str(other.path / ".git" / "index"))
    assert closeout("run").runs == [("tests", "passed")]


@pytest.mark.parametrize("name", ["status", "run", "repin"])
def test_an_edited_ledger_blocks_and_a_cut_line_is_dropped(project, closeout, name):
    repo = project(command(run="false"))
    closeout("run")
    [ledger] = (repo.path / ".git").rglob("*.jsonl")
    with ledger.open("ab") as file:
        file.write(b'{"v":1,"su')
    assert closeout("status").status == 1

    ledger.write_bytes(ledger.read_bytes().replace(b'"exitCode":1', b'"exitCode":0'))
    before = kept(repo)
    answer = closeout(name)
    assert (answer.status, kept(repo)) == (3, before)
    assert all(text in answer.err for text in (str(ledger), "is damaged", "move that file away"))
