"""Recognises a test runner in a command that a project already uses."""

from closeout.workflows.setup.init.calls import call_of
from closeout.workflows.setup.init.project import Folder, Suite
from closeout.workflows.setup.init.runners import LANGUAGES


def suite_of(folder: Folder, command: str) -> Suite | None:
    """The suite of one simple shell command that is started in `folder`, or None if it runs no tests.

    The command has no `&&`, pipe or redirection, and may hold variables. The suite's `run` is that command,
    with whatever makes it write `reports`.
    """
    call = call_of(command)
    if call is None or call.has("--version", "--help"):
        return None
    return next(filter(None, (language.recognise(folder, call) for language in LANGUAGES)), None)
