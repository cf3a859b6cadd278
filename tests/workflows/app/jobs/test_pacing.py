"""The App under GitHub's secondary limit, scaled down from 80 writes a minute to 8."""

import time

from tests.support.app import App
from tests.support.pacing import PaceClock
from tests.support.shop import shop

REVIEW = "{id: review, kind: review}"


def test_a_burst_holds_up_no_worker_and_no_withdrawal(github, tmp_path, monkeypatch):
    clock = PaceClock(monkeypatch)
    github.faults.limit_writes(8, clock.monotonic)
    with App(github, tmp_path, workers=1, writes_per_minute=8) as app:
        repo, elsewhere = shop(github, REVIEW), shop(github, REVIEW, name="globex/shop")
        green = repo.open_pull("bob")
        green.approve("ann")
        app.settle()
        assert green.check().conclusion == "success"

        clock.sleep(100)
        burst = [repo.open_pull("bob") for _ in range(5)]
        app.settle()
        assert sum(pr.check() is not None for pr in burst) == 3
        green.request_changes("ann")
        other = elsewhere.open_pull("bob")
        app.settle()
        assert green.check().conclusion != "success"
        assert other.check()

        waiting = app.sql("select at, failures from due where at < :limit", {"limit": time.time() + 200})
        assert [failures for _, failures in waiting] == [0, 0, 0]
        clock.sleep(200)
        app.sql("update due set at = 0")
        app.settle()
        assert all(pr.check() and len(pr.our_comments) == 1 for pr in burst)
        assert "accepted" not in green.our_comments[0].body.lower()
        assert {request.status for request in github.writes} == {200, 201}
