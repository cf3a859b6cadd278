"""Commands can diff against `CLOSEOUT_MERGE_BASE` in a job's shallow checkout."""

import json

import pytest

from tests.action.support import shop

DIFFS = 'test "$(git diff --name-only "$CLOSEOUT_MERGE_BASE"...HEAD)" = cart.txt'


@pytest.mark.parametrize("pushes", [0, 20])
def test_a_diff_shows_only_the_pull_requests_changes(github, actions, pushes):
    repo = shop(
        github, json.dumps({"version": 1, "items": [{"id": "diff", "kind": "command", "run": DIFFS}]})
    )
    pr = repo.open_pull("bob", {"cart.txt": "new"})
    for number in range(pushes):
        pr.push({"cart.txt": str(number)})
    repo.commit("main", {"other": "1"})
    job = actions.record(pr)
    assert (job.status, job.outputs["result"]) == (0, "passed"), job.log
