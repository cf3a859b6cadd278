from contextlib import ExitStack

import pytest

from tests.standin.fixtures import github, github_server  # noqa: F401
from tests.support import engine as engines
from tests.support.app import App
from tests.workflows.app.hosted.support import left


@pytest.fixture
def host(github, tmp_path, monkeypatch):  # noqa: F811
    """Starts an App with hosted runs on. Once it has stopped, nothing of its own may be on the engine."""
    address = engines.address()
    for name, value in engines.environment(address).items():
        monkeypatch.setenv(name, value)

    def start(**settings):
        app = App(github, tmp_path, **{"hosted_runs": True, "docker_host": address} | settings)
        stack.callback(lambda: _assert_nothing_left(app))
        return stack.enter_context(app)

    with ExitStack() as stack:
        yield start


def _assert_nothing_left(app):
    assert left(app) == {}
