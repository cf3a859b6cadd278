import json
import os
import subprocess
import sys

import pytest

from closeout.interfaces.cli.group import invoke
from tests.support.cli import Answer
from tests.support.git import ISOLATED, POLICY, Repo


@pytest.fixture(autouse=True)
def _own_environment(monkeypatch, tmp_path):
    for name in list(os.environ):
        if name.startswith(("GIT", "GH_", "CLOSEOUT_", "ACTIONS_")):
            monkeypatch.delenv(name)
    for name, value in ISOLATED.items():
        monkeypatch.setenv(name, value)
    monkeypatch.setenv("GIT_CEILING_DIRECTORIES", str(tmp_path.parent))
    # With these, nothing asks the user's `gh` for a token, or the real GitHub for anything.
    monkeypatch.setenv("GH_TOKEN", "not-a-real-token")
    monkeypatch.setenv("CLOSEOUT_GITHUB_API_URL", "http://127.0.0.1:0")
    monkeypatch.setenv("DOCKER_HOST", "tcp://127.0.0.1:0")
    monkeypatch.setenv("DOCKER_CONFIG", f"{os.devnull}/none")
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def project(tmp_path, monkeypatch):
    """Makes a repository with that policy on `main`, and enters it on the branch `work`."""

    def make(*items, files=None, **settings):
        policy = {"version": 1, "items": items, **settings}
        files = {"app.txt": "one\n", **({POLICY: json.dumps(policy)} if items else {}), **(files or {})}
        repo = Repo.create(tmp_path / "repo", files)
        repo.switch("work", create=True)
        monkeypatch.chdir(repo.path)
        return repo

    return make


@pytest.fixture
def closeout(capsys):
    """Runs a command in this process."""

    def call(name, *words, as_json=True):
        status = invoke([name, *(["--json"] if as_json else []), *map(str, words)])
        out, err = capsys.readouterr()
        assert "a bug in Closeout" not in err
        return Answer(status, out, err)

    return call


@pytest.fixture
def spawn():
    """Starts the command as a process of its own."""
    started = []

    def start(*words, **options):
        options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True, **options}
        started.append(subprocess.Popen([sys.executable, "-m", "closeout", *words], **options))
        return started[-1]

    yield start
    for process in started:
        with process:
            process.terminate()
