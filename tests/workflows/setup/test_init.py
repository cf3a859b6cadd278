"""What `closeout init` writes, keeps, asks and says."""

import json
import os
import pty
from pathlib import Path

import pytest

from tests.support import workflow_parser
from tests.support.cli import ended
from tests.support.git import POLICY, Repo
from tests.workflows.setup.support import (
    ACTION,
    CI,
    GATE,
    PINNED,
    PYTEST,
    RECORD,
    SCHEDULE,
    SHA,
    WAKE,
    commands,
    load,
    package,
)


def test_it_writes_five_files_from_any_folder_and_says_to_merge_first(project, closeout, monkeypatch):
    repo = project(files=PYTEST)
    monkeypatch.chdir("tests")
    answer = closeout("init", *PINNED, as_json=False)
    assert answer.status == 0
    assert sorted(repo.git("ls-files", "--others").split()) == sorted([POLICY, RECORD, WAKE, GATE, SCHEDULE])
    assert answer.out.index("merge them into main") < answer.out.index("Only then require")
    assert all(f"uses: {ACTION}\n" in (repo.path / path).read_text() for path in (RECORD, GATE))


def test_it_works_before_the_first_commit(closeout, tmp_path):
    Repo.create(tmp_path, branch="trunk").write(PYTEST)
    assert "merge them into trunk" in closeout("init", *PINNED, as_json=False).out


@pytest.mark.parametrize("policy", [POLICY, ".agents/closeout.yaml"])
def test_it_never_overwrites_or_hides_a_file(project, closeout, policy):
    repo = project(files={policy: "mine", GATE: "mine"})
    Path(WAKE).symlink_to("nowhere")
    answer = closeout("init", *PINNED)
    assert (answer.json["written"], answer.json["kept"]) == ([RECORD, SCHEDULE], [policy, WAKE, GATE])
    assert repo.git("diff") == ""
    assert closeout("init").json["written"] == []


def test_a_folder_that_cannot_take_a_file_leaves_nothing_behind(project, closeout):
    repo = project(files=PYTEST | {".github": "a file"})
    assert (closeout("init", *PINNED).status, repo.git("status", "--short")) == (3, "")


def test_it_writes_through_no_link(project, closeout, tmp_path):
    project(files=PYTEST)
    (tmp_path / "outside").mkdir()
    Path(".github").symlink_to(tmp_path / "outside")
    assert "is a link" in closeout("init", *PINNED).err
    assert not any((tmp_path / "outside").iterdir())


def test_with_no_runner_it_lists_what_it_looked_for(project, closeout):
    repo = project(files={"examples/Cargo.toml": "", "package.json": "{}"})
    answer = closeout("init", *PINNED)
    assert (answer.status, repo.git("status", "--short")) == (3, "")
    runners = ("pytest", "behave", "vitest", "jest", "mocha", "playwright", "cucumber-js", "go", "cargo")
    assert all(f"  {runner}: " in answer.err for runner in runners)

    run = "make test # a: '$b'\necho done"
    assert closeout("init", *PINNED, "--run", run).status == closeout("validate").status == 0
    assert commands()["tests"]["run"] == run


@pytest.mark.parametrize(("name", "content"), [("package.json", "{"), ("pyproject.toml", b"\xe9")])
def test_a_damaged_manifest_is_named(project, closeout, name, content):
    project(files={name: content})
    answer = closeout("init", *PINNED)
    assert (answer.status, name in answer.err) == (3, True)


@pytest.mark.parametrize(
    "words",
    [
        ["--solo", "--team"],
        ["--agents", "--solo"],
        ["--action-ref", "acme/closeout@v1"],
        ["--server", "http://closeout.example.invalid"],
        ["--run", " "],
    ],
)
def test_wrong_usage_writes_nothing(project, closeout, words):
    repo = project(files=PYTEST)
    assert (closeout("init", *words).status, repo.git("status", "--short")) == (2, "")


@pytest.mark.parametrize(("words", "solo"), [(["--solo"], True), (["--team"], False), ([], False)])
def test_without_a_terminal_it_asks_nothing(project, closeout, words, solo):
    project(files=PYTEST)
    answer = closeout("init", *PINNED, *words, as_json=False)
    assert (answer.err, load()["maintainers"]["allowAuthor"]) == ("", solo)
    assert ("only maintainer" in answer.out) == (not words)


@pytest.mark.parametrize(("typed", "solo"), [(b"what\nYes\n", True), (b"\n", False)])
def test_at_a_terminal_it_asks(project, spawn, typed, solo):
    project(files=PYTEST)
    ours, theirs = pty.openpty()
    os.write(ours, typed)
    assert ended(spawn("init", *PINNED, stdin=theirs, stderr=theirs)).status == 0
    os.close(theirs)
    with open(ours, "rb", buffering=0) as terminal:  # noqa: PTH123
        assert b"Does one person maintain" in terminal.read(4096)
    assert load()["maintainers"]["allowAuthor"] is solo


def test_for_the_app_there_is_no_gate(project, closeout):
    project(files=PYTEST)
    answer = closeout("init", *PINNED, "--server", "https://closeout.example.invalid")
    assert answer.json["written"] == [POLICY, RECORD]
    job = load(RECORD)["jobs"]["record"]
    assert job["permissions"]["id-token"] == "write"
    assert job["steps"][-1]["with"] == {"server": "https://closeout.example.invalid"}


def test_ci_is_named_in_the_policy_and_wakes_the_gate(project, closeout):
    ci = "name: C++ CI\non: pull_request\njobs: {build: {}, deploy: {if: 'false'}}\n"
    others = {".github/workflows/nightly.yml": "on: schedule\n", ".github/workflows/broken.yaml": "on: ["}
    project(files=PYTEST | {CI: ci} | others)
    notes = "\n".join(closeout("init", *PINNED).json["notes"])
    assert load()["items"][-1] == {"id": "ci", "kind": "ci", "checks": ["build"], "blockOnOthers": True}
    wakers = load(GATE)[True]["workflow_run"]["workflows"]
    assert [name for name in wakers if not name.startswith("Closeout ")] == [
        r"C\+\+ CI",
        ".github/workflows/nightly.yml",
    ]
    assert "`C++ CI / deploy` out of `checks`: it has a condition" in notes
    assert "broken.yaml:1" in notes


@pytest.fixture
def installed_from(tmp_path, monkeypatch):
    """Puts an installer's record of Closeout ahead of the real one."""

    def record(**source):
        folder = tmp_path / "site" / "closeout_bot-1.dist-info"
        folder.mkdir(parents=True)
        (folder / "METADATA").write_text("Name: closeout-bot\nVersion: 1\n")
        if source:
            (folder / "direct_url.json").write_text(json.dumps(source))
        monkeypatch.syspath_prepend(folder.parent)

    return record


@pytest.mark.parametrize(
    "url", ["https://example.invalid/acme/gate", "ssh://git@example.invalid/acme/gate.git"]
)
def test_it_pins_the_commit_that_was_installed(project, closeout, installed_from, url):
    project(files=PYTEST)
    installed_from(url=url, vcs_info={"vcs": "git", "commit_id": SHA})
    assert closeout("init").json["action"] == f"acme/gate@{SHA}"
    assert load(GATE)["jobs"]["gate"]["steps"][0]["uses"] == f"acme/gate@{SHA}"


def test_an_editable_install_is_its_checkout(project, closeout, installed_from, tmp_path):
    project(files=PYTEST)
    copy = Repo.create(tmp_path / "my copy", {"action.yml": ""})
    installed_from(url=copy.path.as_uri(), dir_info={"editable": True})
    assert f"--action-ref OWNER/REPO@{copy.head}" in closeout("init").err

    copy.git("remote", "add", "origin", "git@example.invalid:acme/closeout.git")
    answer = closeout("init").json
    assert answer["action"] == f"acme/closeout@{copy.head}"
    assert "Push Closeout's commit" in answer["notes"][0]


def test_from_a_wheel_it_writes_the_policy_and_says_what_to_pass(project, closeout, installed_from):
    project(files=PYTEST)
    installed_from()
    answer = closeout("init")
    assert (answer.status, answer.json["written"]) == (3, [POLICY])
    assert "--action-ref OWNER/REPO@SHA" in answer.err
    assert closeout("init", *PINNED).json["written"] == [RECORD, WAKE, GATE, SCHEDULE]


def test_setup_node_has_no_cache_to_fail_on_without_a_lock_file(project, closeout):
    project(files={"package.json": package("vitest", packageManager="npm@11.0.0")})
    written = closeout("init", *PINNED).json["written"]
    [step] = [step for step in load(RECORD)["jobs"]["record"]["steps"] if "setup-node" in step["uses"]]
    assert step["with"]["package-manager-cache"] == "false"
    assert workflow_parser.problems({path: Path(path).read_text() for path in written[1:]}) == []
