"""Recognises a test runner in a command that a project already uses."""

import re

from closeout.workflows.setup.init.project import Folder, Suite
from closeout.workflows.setup.init.runners import find_suites

_STARTS = r"(\w+=\S*\s+|(uv|poetry|pipenv|coverage) run\s+(-\S+\s+)*|(python3?|npx|bundle exec|-m)\s+)*"
_RUNNERS = {
    "pytest": r"pytest",
    "tox": r"tox",
    "vitest": r"vitest",
    "jest": r"jest",
    "mocha": r"mocha",
    "go": r"go test",
    "cargo": r"cargo test",
}


def suite_of(folder: Folder, command: str) -> Suite | None:
    """The suite of one simple shell command that is started in `folder`, or None if it runs no tests.

    The command has no `&&`, pipe or redirection, and may hold variables. The suite's `run` is that command,
    with whatever makes it write `reports`.
    """
    for runner, program in _RUNNERS.items():
        if re.match(rf"{_STARTS}{program}(\s|$)", command):
            found = [one for one in find_suites(folder.upwards()[-1]) if one.runner == runner]
            protect = [entry for one in found for entry in one.protect]
            return Suite(runner=runner, folder=folder.path, run=command, protect=protect)
    return None
