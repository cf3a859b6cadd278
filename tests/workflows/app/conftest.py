import pytest

from tests.standin.fixtures import github, github_server  # noqa: F401
from tests.support.app import App


@pytest.fixture
def app(github, tmp_path):  # noqa: F811
    with App(github, tmp_path) as running:
        yield running
