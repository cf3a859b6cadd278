import pytest

from tests.action.support import Actions
from tests.standin.fixtures import github, github_server

__all__ = ["github", "github_server"]


@pytest.fixture
def actions(github, tmp_path):
    return Actions(github, tmp_path)
