"""A project's files, and what is found in them."""

import json
import tomllib
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from fnmatch import fnmatchcase
from pathlib import Path, PurePosixPath
from typing import Any

from closeout.adapters.os_text import native
from closeout.core.model.errors import Unreadable
from closeout.formats.loose import table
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

    def json(self, name: str) -> dict[str, Any]:
        return self._parsed(name, json.loads)

    def toml(self, name: str) -> dict[str, Any]:
        return self._parsed(name, tomllib.loads)

    def _parsed(self, name: str, parse: Callable[[str], object]) -> dict[str, Any]:
        try:
            return table(parse(self.text(name))) if self.has(name) else {}
        except (ValueError, RecursionError) as error:
            raise Unreadable(f"{self.at(name)} cannot be read: {error}") from None


@dataclass(frozen=True)
class Tool:
    """A step of the recording workflow: an action with its inputs, or else a command."""

    uses: str = ""
    inputs: Mapping[str, str] = field(default_factory=dict)
    run: str = ""


@dataclass(frozen=True)
class Install:
    """A step of the policy's setup."""

    id: str
    folder: str
    run: str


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
    tools: Sequence[Tool] = ()
    setup: Sequence[Install] = ()
    protect: Sequence[str] = ()
    ignore: Sequence[str] = ()
    # The rest describes the workflow step that `--adopt` took the command from.
    id: str = ""  # The item's id, which that step names.
    shell: Sequence[str] = ()  # The words that start `run`, if `sh -c` will not do.
    parts: Sequence[str] = ()
    scope: Mapping[str, Sequence[str]] = field(default_factory=dict)  # Path keys, for all its items.
    timeout_seconds: int = 0
