"""What a new user is told between `init` and the merge of its files."""

import socket

from tests.support.git import POLICY
from tests.workflows.setup.support import PINNED, PYTEST


def test_run_and_status_point_to_the_draft(project, closeout, monkeypatch):
    project(files=PYTEST)
    assert "draft" not in closeout("status", as_json=False).out
    closeout("init", *PINNED)
    monkeypatch.chdir("tests")
    for words, status in ((["run"], 0), (["status"], 0), (["run", "pytest"], 2)):
        answer = closeout(*words, as_json=False)
        assert answer.status == status
        assert f"closeout run --policy ../{POLICY}" in " ".join((answer.out + answer.err).split())


def test_doctor_advises_no_token_when_the_connection_fails(project, closeout, monkeypatch):
    project(files=PYTEST)
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        monkeypatch.setenv("CLOSEOUT_GITHUB_API_URL", f"http://127.0.0.1:{closed.getsockname()[1]}")
        monkeypatch.setenv("GH_TOKEN", "unused")
        said = " ".join(closeout("doctor", "--repo", "acme/shop", as_json=False).out.split())
    assert ("connection to GitHub" in said, "GH_TOKEN" in said) == (True, False)
