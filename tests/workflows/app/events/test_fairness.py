"""A busy installation cannot starve another."""

import threading

import pytest

from tests.support.app import DATABASES, TIMEOUT, App, wait_for
from tests.support.shop import THREADS, shop


@pytest.mark.parametrize("database", DATABASES)
def test_a_quiet_installation_does_not_wait_for_a_busy_ones_backlog(github, tmp_path, database):
    with App(github, tmp_path, database=database, workers=1) as app:
        busy, quiet = shop(github, THREADS), shop(github, THREADS, name="globex/shop")
        app.settle()
        ready = threading.Event()
        github.faults.before("POST /graphql", lambda: ready.wait(TIMEOUT))
        backlog = [busy.open_pull("bob") for _ in range(20)]
        last = quiet.open_pull("bob")
        ready.set()
        wait_for(last.check)
        ahead = [pull for pull in backlog if pull.check() and pull.check().id < last.check().id]
        assert len(ahead) <= 10
