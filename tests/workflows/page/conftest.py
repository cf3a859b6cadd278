from tests.support.browser import chromium, open_page  # noqa: F401
from tests.support.cli_fixtures import _own_environment, closeout, project  # noqa: F401
