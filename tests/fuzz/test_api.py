import random

import pytest

from tests.fuzz.near_misses import ITEMS, near_misses
from tests.support.shop import opened
from tests.workflows.app.conftest import app, github, github_server  # noqa: F401


@pytest.mark.slow
def test_near_misses_are_answered_as_described(app):  # noqa: F811
    statuses = near_misses(app, opened(app, *ITEMS), random.Random(0), rounds=10)
    assert {200, 204, 400, 409} <= set(statuses)
