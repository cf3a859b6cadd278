import pytest

from tests.support.cli_fixtures import _own_environment, closeout, project, spawn  # noqa: F401


@pytest.fixture
def anyio_backend():
    return "asyncio"
