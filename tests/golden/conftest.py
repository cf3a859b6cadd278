import os
from unittest import mock

import pytest

from tests.golden.support import isolated
from tests.standin.fixtures import github, github_server

__all__ = ["github", "github_server"]


@pytest.fixture
def alone(tmp_path, monkeypatch):
    """Enters an empty folder, with none of the user's settings."""
    monkeypatch.chdir(tmp_path)
    with mock.patch.dict(os.environ, isolated(tmp_path), clear=True):
        yield
