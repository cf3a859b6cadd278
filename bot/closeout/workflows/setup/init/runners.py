"""Finds a repository's test suites."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import PurePosixPath
from typing import Protocol

from closeout.workflows.setup.init.calls import Call
from closeout.workflows.setup.init.ci_calls import ci_calls
from closeout.workflows.setup.init.languages import dotnet, go, jvm, node, python, ruby, rust
from closeout.workflows.setup.init.project import Folder, Suite


class Language(Protocol):
    """A module of `languages`."""

    MANIFESTS: Sequence[str]  # Patterns for the names of the files that mark a project.
    LOOKED_FOR: Sequence[str]

    def suites(self, folder: Folder, ci: Sequence[Call]) -> Iterator[Suite]:
        """The folder's suites, with their setup. Each has the command that CI runs, or else a guess."""

    def recognise(self, folder: Folder, call: Call) -> Suite | None:
        """The suite that a command runs, with what makes it write a report."""


LANGUAGES: Sequence[Language] = (python, node, go, rust, jvm, ruby, dotnet)
LOOKED_FOR = [line for language in LANGUAGES for line in language.LOOKED_FOR]
_DEPTH = 2
_NOT_PROJECTS = frozenset(
    {"docs", "example", "examples", "fixtures", "node_modules", "samples", "templates"}
    | {"test", "testdata", "tests", "third_party", "vendor"}
)


def find_suites(root: Folder) -> list[Suite]:
    """A runner's suite in one folder is taken to cover the folders below. Go's stops at another module."""
    suites: list[Suite] = []
    for language in LANGUAGES:
        for folder in _folders(root, language.MANIFESTS):
            above = {one.path for one in folder.upwards()}
            covered = {suite.runner for suite in suites if suite.folder in above} - {"go"}
            suites += [one for one in language.suites(folder, ci_calls(folder)) if one.runner not in covered]
    return suites


def _folders(root: Folder, manifests: Sequence[str]) -> list[Folder]:
    """The root, then the folders near it that hold one of those files."""
    places = {PurePosixPath(path).parent for path in root.find(*(f"*/{name}" for name in manifests))}
    return [root] + [
        replace(root, path=str(place))
        for place in sorted(places)
        if len(place.parts) <= _DEPTH
        # Skip names with characters that are special in a glob or a workflow.
        and re.fullmatch(r"[\w./ @+-]+", str(place))
        and not any(part in _NOT_PROJECTS or part.startswith(".") for part in place.parts)
    ]
