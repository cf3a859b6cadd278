"""docs/getting-started.md, from `closeout init` to an accepted pull request, with no hand edit."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

from tests.action.support import RECORD_PERMISSIONS, event_of
from tests.support import tools
from tests.support.act import act
from tests.support.git import Repo
from tests.workflows.setup.support import ACTION, CI, CUCUMBER, GATE, PYTEST, RECORD

TESTED = """\
name: CI
on: pull_request
jobs:
  test:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v7
      - run: python3 -m venv .venv && .venv/bin/pip install -r requirements.txt
      - run: echo "$PWD/.venv/bin" >> "$GITHUB_PATH"
      - run: python -m pytest
"""
PROJECTS = {
    "pytest": (PYTEST | {CI: TESTED}, "shop.py", "A total."),
    "cucumber-js": (CUCUMBER, "shop.js", "@bdd-cart-total"),
}


def follow(step, folder):
    """Runs the commands of that numbered step of the guide."""
    guide = (tools.ROOT / "docs" / "getting-started.md").read_text()
    script = re.search(rf"^## {step}\. .*?```sh\n(.*?)```", guide, re.M | re.S)[1]
    # The tests' Closeout was not installed from GitHub.
    script = script.replace("closeout init", f"closeout init --action-ref {ACTION}")
    if not (folder / CI).exists():  # The guide says to leave the flag out with no CI.
        script = script.replace(" --adopt", "")
    done = subprocess.run(["sh", "-ec", script], cwd=folder, capture_output=True, text=True, input="")
    assert done.returncode == 0, done.stdout + done.stderr


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    return tmp_path_factory.mktemp("installed")


@pytest.mark.slow
@pytest.mark.parametrize(("files", "source", "issue"), PROJECTS.values(), ids=PROJECTS)
def test_a_new_project(github, tmp_path, monkeypatch, installed, files, source, issue):
    repo = github.repository("acme/shop", files, installed=False)
    monkeypatch.setenv("GH_TOKEN", repo.grant("ann", "admin").token)
    monkeypatch.setenv("CLOSEOUT_GITHUB_API_URL", github.url)
    monkeypatch.setenv("GITHUB_REPOSITORY", "acme/shop")
    monkeypatch.setenv(
        "npm_config_userconfig", os.environ.get("NPM_CONFIG_USERCONFIG", f"{Path.home()}/.npmrc")
    )
    for name in ("update_notifier", "audit", "fund"):
        monkeypatch.setenv(f"npm_config_{name}", "false")
    monkeypatch.setenv("PIP_DISABLE_PIP_VERSION_CHECK", "1")
    (tmp_path / "bin").mkdir()
    (tmp_path / "bin" / "closeout").symlink_to(Path(sys.executable).with_name("closeout"))
    monkeypatch.setenv("PATH", str(tmp_path / "bin"), prepend=":")
    clone = Repo(repo.path).clone(tmp_path / "shop")
    # The stand-in does not hear of a push, so it goes to a copy that it then fetches from.
    pushed = Repo(repo.path).clone(tmp_path / "pushed", "--bare")
    clone.git("remote", "set-url", "--push", "origin", pushed.path)

    follow(2, clone.path)
    follow(3, clone.path)
    repo.open_pull("ann", head=repo.git.fetch(pushed.path, "closeout")).merge("ann")
    repo.require_check()
    follow(4, clone.path)

    pr = repo.open_pull("bob", {source: files[source] + "\n"}, closes=repo.open_issue("ann", "Totals", issue))

    def gate():
        job = act(
            tmp_path, repo.workflow_run(GATE), {"workflow_run": {"head_sha": pr.head}}, installed=installed
        )
        assert job.status == 0, job.log
        assert (installed / "installed").exists()
        return pr.status()

    workflow, job = (CI, "test") if CI in files else (RECORD, "record")
    run = pr.workflow_run(workflow, jobs={job: "in_progress"}, permissions=RECORD_PERMISSIONS)
    assert gate().state == "pending"
    recorded = act(tmp_path, run, event_of(pr), installed=installed)
    assert recorded.status == 0, recorded.log
    assert gate().state == "success", pr.our_comments[0].body
    assert "1 passed" in pr.our_comments[0].body
