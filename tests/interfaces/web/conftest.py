import pytest

from tests.interfaces.web.support import NewApp
from tests.standin.fixtures import github, github_server  # noqa: F401
from tests.support.app import App
from tests.support.browser import chromium, open_page  # noqa: F401


@pytest.fixture
def app(github, tmp_path):  # noqa: F811
    with App(github, tmp_path, **github.website.settings) as running:
        yield running


@pytest.fixture
def new_app(github, tmp_path):  # noqa: F811
    with NewApp(github, tmp_path) as running:
        yield running
