"""Which differences between the work tree and its commit stop a run from being proof."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass

from closeout.adapters.git.excludes import line_for
from closeout.adapters.git.hidden_changes import HiddenChange, hidden_changes, left_out
from closeout.adapters.git.repository import Git
from closeout.adapters.git.worktree import Differences
from closeout.adapters.os_text import readable
from closeout.core.kinds.registry import tasks_by_item
from closeout.core.model import globs
from closeout.core.model.errors import Refused
from closeout.core.model.policy import Policy
from closeout.core.model.wording import code, listing

CACHES = ("**/__pycache__/", "**/.pytest_cache/", "**/*.egg-info/", "**/.coverage")
LISTED = 20

_ADVICE: dict[HiddenChange | None, str] = {
    None: "has changed; commit or restore it",
    "submodule": "has changed, and is a submodule; commit it, or run `git submodule update --init`",
    "skip_worktree": "has changed, which git was told to overlook;"
    " run `git update-index --no-skip-worktree` on it, then commit or restore it",
    "assume_unchanged": "has changed, which git was told to overlook;"
    " run `git update-index --no-assume-unchanged` on it, then commit or restore it",
    "mode": "has changed its executable bit, which git overlooks while `core.fileMode` is false;"
    " change it back with `chmod`",
    "not_normalised": "was committed with other line ends, or another filter, than git is now set to use;"
    " run `git add --renormalize .` and commit",
    "stale": "has changed in a way that `git status` misses, as when the setting for line ends changes;"
    " delete and restore it, or keep it with `git add --renormalize .` and commit",
}


@dataclass(frozen=True)
class Dirt:
    changed: Sequence[str]
    untracked: Sequence[str]

    @property
    def paths(self) -> tuple[str, ...]:
        """The first few paths, as a run record stores them."""
        return tuple(map(readable, [*self.changed, *self.untracked][:LISTED]))

    def refusal(self, git: Git, commit: str) -> Refused:
        """Names a step that helps for each path."""
        folders = {path[: slash.end()] for path in git.tree(commit) for slash in re.finditer("/", path)}
        absent, lines = left_out(git).intersection(self.changed), []
        if absent:
            lines.append(
                f"a sparse checkout leaves out {listing(map(readable, sorted(absent)))};"
                " run `git sparse-checkout disable`, or use a full checkout"
            )
        changed = [path for path in self.changed if path not in absent]
        causes = hidden_changes(git, changed[:LISTED])
        lines += [f"{code(path, 300)} {_ADVICE[causes.get(path)]}" for path in changed]
        lines += [
            f"{code(path, 300)} is untracked; commit it, remove it, or add the line"
            f" {code(_ignore_line(path, folders), 300)} to .gitignore"
            for path in self.untracked
        ]
        if len(lines) > LISTED:
            lines[LISTED:] = [f"and {len(lines) - LISTED} more"]
        return Refused("the work tree is not clean, so a run would not be proof of its commit", *lines)


def excused_patterns(policy: Policy | None) -> list[str]:
    """Untracked paths that are allowed. They include all items' reports, which stay while later items run."""
    tasks = [task for own in tasks_by_item(policy).values() for task in own] if policy else []
    written = dict.fromkeys(path for task in tasks for path in (*task.reports, *task.captures))
    return [*CACHES, *(policy.ignore if policy else ()), *written]


def dirt(found: Differences, patterns: Sequence[str], leftovers: Collection[str]) -> Dirt:
    """Every changed tracked file, and the untracked files that no pattern or earlier setup explains."""
    untracked = found.untracked.difference(leftovers)
    # Git lists a nested repository as `folder/`, and patterns match files, so match its `.git`.
    unexcused = [p for p in untracked if not globs.matches(f"{p}.git" if p.endswith("/") else p, patterns)]
    return Dirt(sorted(found.changed), sorted(unexcused))


def _ignore_line(path: str, tracked_folders: Collection[str]) -> str:
    """A .gitignore line for the path's outermost folder with no tracked file, or else for the file."""
    folders = (path[: slash.end()] for slash in re.finditer("/", path))
    name = next((folder for folder in folders if folder not in tracked_folders), path)
    return line_for(name)
