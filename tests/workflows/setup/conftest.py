from tests.standin.fixtures import github, github_server  # noqa: F401
from tests.support.cli_fixtures import _own_environment, closeout, project, spawn  # noqa: F401
