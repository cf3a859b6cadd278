"""Whether a script runs tests, by itself or through what it starts."""

import re
from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

from closeout.formats.project import shell
from closeout.workflows.setup.init.adopt.wrappers import inside, unwrap
from closeout.workflows.setup.init.commands import suite_of
from closeout.workflows.setup.init.project import Folder, Suite

_DEEPEST = 4
_VARIABLE_PREFIX = re.compile(r"\$\{\w+\}(?=\w)|\$\{?\w+\}? (?=\w)")  # As in `${PREFIX}pytest`.


class TestCommand(NamedTuple):
    command: shell.ShellCommand
    suite: Suite
    is_sure: bool  # A runner was seen, and not only a task that is called `test`.


def find_tests(folder: Folder, script: str, depth: int = 0) -> Iterator[TestCommand]:
    """A suite has `reports` only if adding its flags to that very command is known to write them."""
    is_lost = False
    for command in shell.commands(script):
        if command.words[:1] in (["cd"], ["pushd"], ["popd"]):
            moved = inside(folder, command.words[-1]) if len(command.words) == 2 else None
            folder, is_lost = moved or folder, is_lost or moved is None
        elif found := _runner(folder, command, depth) or _wrapped(folder, command, depth):
            yield found._replace(suite=unreported(found.suite, command.text)) if is_lost else found


def unreported(suite: Suite, run: str) -> Suite:
    """The suite for a command that is run as it stands."""
    return Suite(
        runner=suite.runner, folder=suite.folder, run=run, protect=suite.protect, ignore=suite.ignore
    )


def _runner(folder: Folder, command: shell.ShellCommand, depth: int) -> TestCommand | None:
    if suite := suite_of(folder, command.text):
        return TestCommand(command, suite, True)
    prefix = _VARIABLE_PREFIX.match(command.text)
    if prefix and (suite := suite_of(folder, command.text[prefix.end() :])):
        return TestCommand(command, unreported(suite, command.text), True)
    return None


def _wrapped(folder: Folder, command: shell.ShellCommand, depth: int) -> TestCommand | None:
    wrapped = unwrap(folder, command.words) if depth < _DEEPEST else None
    if wrapped is None:
        return None
    inner = list(find_tests(wrapped.folder, wrapped.script, depth + 1))
    if not inner and not wrapped.is_named_test:
        return None
    suite = Suite(runner=inner[0].suite.runner if inner else "tests", folder=folder.path, run=command.text)
    suite = replace(
        suite,
        protect=[*wrapped.protect, *(entry for one in inner for entry in one.suite.protect)],
        ignore=[path for one in inner for path in one.suite.ignore],
    )
    return TestCommand(command, suite, any(one.is_sure for one in inner))
