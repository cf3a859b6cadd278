"""What a new user is told between `init` and the merge of its files."""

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
