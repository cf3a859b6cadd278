"""`closeout audit` with no App."""

import pytest

from tests.action.support import REVIEW, shop
from tests.support.cli_fixtures import _own_environment, closeout  # noqa: F401


@pytest.fixture
def audit(github, closeout, monkeypatch):  # noqa: F811
    def call(*words, **options):
        monkeypatch.setenv("GH_TOKEN", github.user("ann").token)
        monkeypatch.setenv("CLOSEOUT_GITHUB_API_URL", github.settings["CLOSEOUT_GITHUB_API_URL"])
        return closeout("audit", "--repo", "acme/shop", *words, **options)

    return call


def test_it_covers_what_the_gates_state_holds_and_says_so(github, actions, audit):
    repo = shop(github, REVIEW)
    approved, forced, swapped, closed, _ = (repo.open_pull("bob", {name: name}) for name in "abcde")
    approved.approve("ann")
    swapped.approve("ann")
    actions.gate(repo=repo)
    approved.merge("ann")
    closed.close()
    actions.gate(repo=repo)
    forced.merge("bob")  # The gate does not run again.
    forced.approve("ann")
    swapped.push({"late": "slipped in"})
    swapped.merge("bob")

    found = audit().json
    assert [
        (pull["number"], pull["verdict"], [a["by"] for a in pull["approvals"]]) for pull in found["pulls"]
    ] == [
        (3, "unjudged", []),
        (2, "blocked", []),
        (1, "accepted", ["ann"]),
    ]
    assert (found["source"], found["totals"]["pastBlocker"]) == ("gate", 2)
    assert "only what the gate's state still holds" in audit("--csv", as_json=False).err


def test_with_no_state_it_says_so(github, audit):
    shop(github, REVIEW)
    answer = audit()
    assert answer.status == 3
    assert "for an App, give `--server`" in answer.err
