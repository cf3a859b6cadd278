"""`closeout status --pr` where there is no App."""

import pytest

from tests.action.support import Actions, shop
from tests.standin.fixtures import github, github_server  # noqa: F401


@pytest.mark.slow
def test_status_reads_the_gates_artifact(github, closeout, tmp_path, monkeypatch):  # noqa: F811
    actions, repo = Actions(github, tmp_path), shop(github)
    pr = repo.open_pull("bob")
    actions.record(pr)
    actions.gate(pr)
    monkeypatch.setenv("CLOSEOUT_GITHUB_API_URL", github.url)
    monkeypatch.setenv("GH_TOKEN", github.user("ann").token)
    answer = closeout("status", "--pr", pr.number, "--repo", repo.full_name, "--wait")
    assert (answer.status, answer.json["head"]) == (0, pr.head)


@pytest.mark.slow
def test_report_reads_the_gates_artifact(github, closeout, tmp_path, monkeypatch):  # noqa: F811
    actions, repo, page = Actions(github, tmp_path), shop(github), tmp_path / "page.html"
    pr = repo.open_pull("bob", title="Round the total")
    actions.record(pr)
    actions.gate(pr)
    monkeypatch.setenv("CLOSEOUT_GITHUB_API_URL", github.url)
    monkeypatch.setenv("GH_TOKEN", github.user("ann").token)
    words = ["report", "--pr", pr.number, "--repo", repo.full_name, "--output", page]
    assert closeout(*words).status == 0
    assert all(told in page.read_text() for told in ("<title>Accepted", "Round the total", 'id="runs"'))

    pr.push()
    assert f"has not judged {pr.head[:7]} yet" in closeout(*words).json["error"]
    pr.merge("ann")
    assert closeout(*words).status == 0
    assert all(told in page.read_text() for told in ("<title>Merged", "No verdict at that moment"))
