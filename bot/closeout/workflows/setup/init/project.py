"""A project's files, and what is found in them."""

import json
import posixpath
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from fnmatch import fnmatchcase
from pathlib import Path, PurePosixPath
from typing import Any, NamedTuple

import tomli

from closeout.adapters.os_text import native
from closeout.core.model import globs
from closeout.core.model.errors import Unreadable
from closeout.core.model.policy_values import is_pattern
from closeout.formats.github.workflows import Workflow, is_workflow, read_workflows
from closeout.formats.project.loose import table
from closeout.formats.text import decode


@dataclass(frozen=True)
class Folder:
    root: Path
    files: frozenset[str]  # The whole repository's, without what git ignores.
    path: str = "."

    def at(self, name: str) -> str:
        """The path of this folder's file `name`, from the repository's root."""
        return name if self.path == "." else f"{self.path}/{name}"

    def has(self, name: str) -> bool:
        return self.at(name) in self.files

    def first(self, *names: str) -> str | None:
        return next(filter(self.has, names), None)

    def find(self, *patterns: str) -> list[str]:
        """The matching files, relative to this folder. A `*` crosses folders."""
        prefix = self.at("")
        names = (path.removeprefix(prefix) for path in self.files if path.startswith(prefix))
        return sorted(name for name in names if any(fnmatchcase(name, pattern) for pattern in patterns))

    def upwards(self) -> list["Folder"]:
        return [self, *(replace(self, path=str(parent)) for parent in PurePosixPath(self.path).parents)]

    def text(self, name: str) -> str:
        if not self.has(name):
            return ""
        return decode((self.root / native(self.at(name))).read_bytes(), self.at(name))

    def mentions(self, expression: str, *patterns: str) -> re.Match[str] | None:
        """The first match in the files that `find` gives. Source files come in any encoding."""
        files = (self.root / native(self.at(name)) for name in self.find(*patterns))
        found = (re.search(expression, file.read_text("utf-8", "replace")) for file in files)
        return next(filter(None, found), None)

    @property
    def workflows(self) -> list[Workflow]:
        """The repository's, less those that cannot be read."""
        paths = filter(is_workflow, self.files)
        return read_workflows({path: (self.root / native(path)).read_bytes() for path in paths})[0]

    def output(self, path: str | None) -> str | None:
        """A pattern for the file that a command names, unless a policy cannot name that file."""
        if not path or path.startswith(("$", "/", "~")):
            return None
        pattern = posixpath.normpath(self.at(re.sub(r"\$\w+|\$?\{[^}]*\}+", "*", path)))
        return pattern if is_pattern(pattern) else None

    def suite(self, runner: str, run: str, tests: Sequence[str], protect: Sequence[str] = ()) -> "Suite":
        """A suite that runs here. The patterns start at this folder, and only `tests` that match are kept."""
        used = [pattern for pattern in map(self.at, tests) if globs.matching(self.files, [pattern])]
        return Suite(runner=runner, folder=self.path, run=run, tests=used, protect=[*map(self.at, protect)])

    def json(self, name: str) -> dict[str, Any]:
        return self._parsed(name, json.loads)

    def toml(self, name: str) -> dict[str, Any]:
        return self._parsed(name, tomli.loads)

    def _parsed(self, name: str, parse: Callable[[str], object]) -> dict[str, Any]:
        try:
            return table(parse(self.text(name))) if self.has(name) else {}
        except (ValueError, RecursionError) as error:
            raise Unreadable(f"{self.at(name)} cannot be read: {error}") from None


@dataclass(frozen=True)
class WorkflowStep:
    """A step of the recording workflow: an action with its inputs, or else a command."""

    uses: str = ""
    inputs: Mapping[str, str] = field(default_factory=dict)
    run: str = ""


@dataclass(frozen=True)
class InstallStep:
    """A step of the policy's setup."""

    id: str
    folder: str
    run: str


class Keys(NamedTuple):
    """An entry of `protect` for a file that also holds versions and dependencies."""

    path: str
    keys: tuple[str, ...]
    except_versions: bool = False


@dataclass(frozen=True, kw_only=True)
class Suite:
    """One runner's tests in one folder. Its paths start at the repository's root."""

    runner: str
    folder: str = "."
    run: str
    file_command: str = ""
    profile: str = ""
    reports: Mapping[str, str] = field(default_factory=dict)  # By format.
    advice: str = ""  # What the user should check or add.
    tools: Sequence[WorkflowStep] = ()
    setup: Sequence[InstallStep] = ()
    tests: Sequence[str] = ()  # For a `keptTests` item.
    protect: Sequence[str | Keys] = ()
    ignore: Sequence[str] = ()
    # The rest describes the workflow step that `--adopt` took the command from.
    id: str = ""  # The item's id, which that step names.
    shell: Sequence[str] = ()  # The words that start `run`, if `sh -c` will not do.
    parts: Sequence[str] = ()
    scope: Mapping[str, Sequence[str]] = field(default_factory=dict)  # Path keys, for all its items.
    timeout_seconds: int = 0

    def reporting(self, run: str, **reports: str | None) -> "Suite":
        return replace(self, run=run, reports={format: path for format, path in reports.items() if path})
