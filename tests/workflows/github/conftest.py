import pytest

from tests.standin.fixtures import github, github_server
from tests.support.bot import Bot

__all__ = ["github", "github_server"]


@pytest.fixture
def bot(github, tmp_path):
    """Closeout as an App."""
    return Bot(github, tmp_path)


@pytest.fixture(params=["app", "workflow"])
def either(request, github, tmp_path):
    """Closeout as an App, and as a gate workflow."""
    return Bot(github, tmp_path, as_workflow=request.param == "workflow")
