"""GITHUB_TOKEN has 1,000 REST requests and 1,000 GraphQL points an hour, for the whole repository."""

import pytest

from closeout.formats import bundle
from closeout.workflows.action.gate import RESERVE
from tests.action.support import REVIEW, TESTS, shop
from tests.support.pacing import PaceClock

SURVEY_POINTS = 3  # The stand-in charges one.


@pytest.mark.slow
def test_a_busy_hour_with_fifty_open_pull_requests(github, actions, monkeypatch):
    """Twelve pushes, each with three runs of the gate, four merges and the schedule."""
    PaceClock(monkeypatch)
    github.clock.set(minutes_ago=120)
    repo = shop(github, f"{TESTS}  - {{id: review, kind: review}}\n")
    pulls = [repo.open_pull("bob") for _ in range(50)]
    actions.gate(repo=repo)
    assert all(pr.status() for pr in pulls)
    first = dict(repo.used)
    actions.gate(repo=repo)

    repo.used.update(core=0, graphql=0)
    gates = len(repo.workflow_runs)
    for number, pr in enumerate(pulls[:12]):
        pr.push()
        actions.gate(pr)
        actions.record(pr)
        actions.gate(pr)
        pr.approve("ann")
        actions.gate(pr)
        assert pr.status().state == "success"
        if number % 3 == 0:
            pr.merge("ann")
    actions.gate(repo=repo)
    points = repo.used["graphql"] + (SURVEY_POINTS - 1) * (len(repo.workflow_runs) - gates - 12)
    print(f"first run: {first}; the hour: {repo.used['core']} requests, {points} points")
    assert max(first.values()) < 200
    assert max(repo.used["core"], points) < 400


def test_when_requests_run_low_it_stops_and_the_longest_waiting_go_first(github, actions):
    repo = shop(github, REVIEW)
    pulls = [repo.open_pull("bob") for _ in range(6)]
    repo.used["core"] = 1000 - RESERVE - 20
    job = actions.gate(repo=repo)
    served = [pr for pr in pulls if pr.status()]
    assert (job.status, "nearly used up" in job.log) == (0, True)
    assert 0 < len(served) < len(pulls)

    served[0].push()
    repo.used["core"] = 1000 - RESERVE - 20
    actions.gate(repo=repo)
    assert (served[0].status(), pulls[len(served)].status().state) == (None, "pending")

    repo.used["core"] = 0
    actions.gate(repo=repo)
    assert all(pr.status().description.startswith("review:") for pr in pulls)


def test_many_bundles_are_read_across_runs_and_hold_up_no_other(github, actions):
    repo = shop(github)
    big, small = repo.open_pull("bob"), repo.open_pull("bob")
    job = actions.record(big, ends=False)
    for number in range(70):
        job.run.upload(f"closeout-run-{number}", job.artifact.data)
    job.run.finish()
    actions.record(small)

    def gate():
        repo.used["core"] = 1000 - RESERVE - 35
        actions.gate(repo=repo)

    gate()
    assert (big.status().state, small.status()) == ("pending", None)
    assert "requests ran out" in big.our_comments[0].body
    gate()
    assert (big.status().state, small.status().state) == ("pending", "success")
    gate()
    gate()
    assert big.status().state == "success"


@pytest.mark.parametrize("limit", ["MAX_BUNDLES", "MAX_TOTAL_BYTES"])
def test_a_workflow_run_with_too_much_blocks_unread(github, actions, monkeypatch, limit):
    pr = shop(github).open_pull("bob")
    job = actions.record(pr)
    job.run.upload("closeout-run-more", job.artifact.data)
    monkeypatch.setattr(bundle, limit, 1)
    item = actions.gate(pr).item("tests")
    assert (item["state"], "over the limit" in item["message"]) == ("missing", True)
    assert not [request for request in github.requests if request.path.endswith("/zip")]
