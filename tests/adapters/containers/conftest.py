import pytest

from closeout.adapters.containers import Engine
from tests.support import engine as engines
from tests.support.containers import commit, owned


@pytest.fixture
def engine(tmp_path, monkeypatch):
    """Every test that uses it also checks that nothing is left."""
    engine = Engine(tmp_path / "owner", engines.address())
    for name, value in engines.environment(engine.address).items():
        monkeypatch.setenv(name, value)
    yield engine
    assert owned(engine) == {}


@pytest.fixture
def repository(tmp_path):
    return commit(tmp_path / "repository", {"a.txt": "one\n", "app/b.txt": "two\n"})
