from tests.workflows.github.conftest import bot, either, github, github_server  # noqa: F401
