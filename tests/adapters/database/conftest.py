from contextlib import ExitStack

import pytest

from closeout.adapters.database.connection import open_database
from tests.standin.fixtures import github, github_server  # noqa: F401
from tests.support import postgres

SLOW = pytest.mark.slow


@pytest.fixture
def stack():
    with ExitStack() as entered:
        yield entered


@pytest.fixture(params=["sqlite", pytest.param("postgres", marks=SLOW)])
def place(request, tmp_path):
    return tmp_path / "closeout.db" if request.param == "sqlite" else postgres.new()


@pytest.fixture
def database(place):
    with open_database(place) as opened:
        yield opened
