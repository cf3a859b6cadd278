"""The gate under GitHub's secondary limit, scaled down from 80 writes a minute to 8."""

from functools import partial

import pytest

from closeout.adapters.github.pace import Pace
from closeout.workflows.action import publishing
from tests.action.support import REVIEW, shop
from tests.support.pacing import PaceClock


@pytest.fixture
def clock(github, monkeypatch):
    clock = PaceClock(monkeypatch)
    monkeypatch.setattr(publishing, "Pace", partial(Pace, 8))
    github.faults.limit_writes(8, clock.monotonic)
    return clock


def approved(repo, actions, clock, count):
    pulls = [repo.open_pull("bob") for _ in range(count)]
    for pr in pulls:
        pr.approve("ann")
    actions.gate(repo=repo)
    assert {pr.status().state for pr in pulls} == {"success"}
    clock.sleep(100)
    return pulls


def test_a_burst_stays_under_the_limit_and_withdrawals_go_first(github, actions, clock):
    repo = shop(github, REVIEW)
    green = approved(repo, actions, clock, 3)
    new = [repo.open_pull("bob") for _ in range(5)]
    for pr in green:
        pr.request_changes("ann")
    github.requests.clear()
    job = actions.gate(repo=repo)

    assert (job.status, {request.status for request in github.writes}) == (0, {200, 201}), job.log
    assert [request.path.rpartition("/")[2] for request in github.writes[:3]] == [pr.head for pr in green]
    assert len(github.writes) == 2 * len(green + new)
    assert all(pr.status().state != "success" and len(pr.our_comments) == 1 for pr in green + new)


def test_a_run_that_waits_gives_way_when_a_green_changes(github, actions, clock):
    repo = shop(github, REVIEW)
    [green] = approved(repo, actions, clock, 1)
    new = [repo.open_pull("bob") for _ in range(5)]
    clock.on_sleep, began = lambda: green.request_changes("ann"), clock.now
    job = actions.gate(repo=repo)
    assert (job.status, clock.now - began, new[-1].status()) == (0, 15, None)
    assert "Left for the next run: `pull/5`" in job.log

    clock.on_sleep = lambda: None
    clock.sleep(60)
    actions.gate(green)
    assert all(pr.status().state != "success" for pr in (green, *new))
