"""`CLOSEOUT_MERGE_BASE` in `closeout run`."""

import pytest

from tests.support.cli import command
from tests.support.git import POLICY


@pytest.mark.parametrize("words", [(), ("--policy", POLICY)], ids=["pinned", "draft"])
def test_setup_and_commands_get_the_merge_base(project, closeout, tmp_path, monkeypatch, words):
    tell = f"echo $CLOSEOUT_MERGE_BASE >> {tmp_path}/seen"
    repo = project(command(run=tell), setup=[{"id": "install", "run": tell}])
    start = repo.head
    repo.switch("main")
    repo.commit({"later.txt": ""})
    repo.switch("work")
    repo.commit({"app.txt": "two\n"})
    monkeypatch.setenv("CLOSEOUT_MERGE_BASE", "inherited")
    assert closeout("run", *words).status == 0
    assert (tmp_path / "seen").read_text().split() == [start, start]


def test_a_draft_runs_with_no_base_branch(project, closeout):
    project(command(run='test -z "$CLOSEOUT_MERGE_BASE"')).git("branch", "--delete", "main")
    assert closeout("run", "--policy", POLICY).status == 0
