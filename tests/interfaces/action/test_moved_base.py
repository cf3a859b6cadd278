"""The gate notices a move of the base that changes a diff, and spends little on one that does not."""

import pytest

from tests.action.support import shop

WEB = "version: 1\nitems: [{id: web, kind: manual, paths: [web/]}]\n"


def settle(actions, repo):
    """The second run sees the first one's verdicts on GitHub, and stores their fingerprints."""
    actions.gate(repo=repo), actions.gate(repo=repo)


@pytest.mark.parametrize("how", ["merged", "rewritten"])
def test_a_green_goes_when_the_base_changes_the_diff(github, actions, how):
    repo = shop(github, WEB)
    start, parent = repo.tip(), repo.open_pull("dan", {"web/a.js": "1\n"})
    if how == "rewritten":
        parent.merge("ann")
    files = {"web/a.js": None} if how == "merged" else {}
    child = repo.open_pull("bob", files | {"b.txt": "b\n"}, head=parent.head)
    settle(actions, repo)
    assert child.status().state == "success"
    parent.merge("ann") if how == "merged" else repo.move("main", start, by="ann")
    actions.gate(repo=repo)
    assert child.status().state == "pending"


def test_any_other_move_costs_one_comparison_for_all(github, actions):
    repo = shop(github, WEB)
    for _ in range(3):
        repo.open_pull("bob")
    settle(actions, repo)
    repo.commit("main", {"other.txt": "x"})
    github.requests.clear()
    actions.gate(repo=repo)
    assert sum("/compare/" in request.path for request in github.requests) == 1
