"""Attempts follow the work from one pull request to the next, in the gate."""

import pytest

from tests.action.support import FAILS, PASSES, REVIEW, limited, shop


@pytest.mark.parametrize("seen", [True, False], ids=["judged", "closed before the gate ran"])
def test_a_new_pull_request_has_no_fresh_attempts(github, actions, seen):
    repo = shop(github, limited(1))
    first = repo.open_pull("bob", FAILS)
    actions.record(first)
    if seen:
        actions.gate(first)
    first.close("bob")
    second = repo.open_pull("bob", PASSES | {"a.txt": "a"}, branch=first.branch)
    actions.record(second)
    tests = actions.gate(second).item("tests")
    assert (tests["state"], tests["attempts"]["failed"]) == ("exhausted", 1)
    assert "`#1`" in tests["message"]

    second.comment("ann", "/closeout retry tests that looks right")
    actions.record(second)
    assert actions.gate(second).verdict["decision"] == "accepted"


def test_a_request_for_changes_ends_an_earlier_pull_requests_green_once_its_own_is_closed(github, actions):
    repo = shop(github, REVIEW)
    repo.grant("mia", "write")
    issue = repo.open_issue("ann")
    first, later = (repo.open_pull("bob", closes=issue) for _ in range(2))
    first.approve("mia"), later.request_changes("ann")
    assert any(actions.gate(repo=repo).artifact is None for _ in range(4))
    assert first.status().state == "success"
    later.close("bob")
    actions.gate(repo=repo)
    assert first.status().state == "failure"
