from tests.support.cli_fixtures import _own_environment, closeout, project, spawn  # noqa: F401
