"""Why a file differs from its commit when `git status` does not show it, or `git restore` does not help."""

import os
from collections.abc import Collection
from typing import Literal

from closeout.adapters.git.repository import Git
from closeout.adapters.os_text import native

HiddenChange = Literal["submodule", "skip_worktree", "assume_unchanged", "mode", "not_normalised", "stale"]


def left_out(git: Git) -> set[str]:
    """The tracked files that a sparse checkout has left out."""
    if git.optional("config", "--type=bool", "core.sparseCheckout") != "true":
        return set()
    skipped = (line[2:] for line in git.fields("ls-files", "-z", "-t") if line.startswith("S"))
    return {path for path in skipped if not os.path.lexists(git.folder / native(path))}


def hidden_changes(git: Git, changed: Collection[str]) -> dict[str, HiddenChange]:
    """The cause for each of a few changed paths. An ordinary edit has none."""
    if not changed:
        return {}
    status = git.fields("status", "-z", "--porcelain", "--no-branch", "--no-renames", "--untracked-files=no")
    shown = {line[3:] for line in status}
    causes: dict[str, HiddenChange] = {}
    for line in git.fields("ls-files", "-z", "-v", "--stage"):
        about, path = line.split("\t", 1)
        tag, mode, blob, _ = about.split()
        if path in changed and (path not in shown or mode == "160000"):
            causes[path] = _cause(git, path, tag, mode, blob)
    return causes


def _cause(git: Git, path: str, tag: str, mode: str, blob: str) -> HiddenChange:
    file = git.folder / native(path)
    if mode == "160000":
        return "submodule"
    if tag.upper() == "S":
        return "skip_worktree"
    if tag.islower():
        return "assume_unchanged"
    if not file.is_file() or git.optional("hash-object", "--no-filters", "--", path) != blob:
        return "stale"
    return "mode" if bool(file.stat().st_mode & 0o100) != (mode == "100755") else "not_normalised"
