import os

import pytest

from tests.support import engine as engines
from tests.support.cli_fixtures import _own_environment, closeout, project  # noqa: F401


@pytest.fixture(autouse=True)
def _no_engine(monkeypatch):
    for name, value in engines.environment("tcp://127.0.0.1:0").items():
        monkeypatch.setenv(name, value)
    monkeypatch.setenv("PYTHONDONTWRITEBYTECODE", "1")
    monkeypatch.setenv("PYTEST_DISABLE_PLUGIN_AUTOLOAD", "1")
    monkeypatch.delenv("PYTHONPATH", raising=False)


@pytest.fixture
def engine(_no_engine, monkeypatch):
    monkeypatch.setenv("DOCKER_HOST", engines.address())
    return os.environ["DOCKER_HOST"]
