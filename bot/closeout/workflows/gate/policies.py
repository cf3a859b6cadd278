"""Which policy holds. Every caller gets its policy here, so that all of them resolve imports alike."""

import os
from collections.abc import Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path

from closeout.adapters.git.worktree import read_policy_file
from closeout.adapters.os_text import readable
from closeout.adapters.ports import Commits
from closeout.adapters.process.find_files import find_files
from closeout.core.model import globs
from closeout.core.model.case import Policies
from closeout.core.model.errors import Unreadable
from closeout.core.model.facts import Facts
from closeout.core.model.ledger import Pin
from closeout.core.model.policy import POLICY_PATHS, LoadedPolicy
from closeout.core.model.verdict import PinnedPolicy
from closeout.formats.policy import load_policy
from closeout.workflows.gate.protected_keys import key_values


def resolve_policy(commits: Commits, commit: str) -> LoadedPolicy:
    """The commit's policy, with its imports merged in. Raises Unreadable if there is no such commit."""

    def load() -> LoadedPolicy:
        list_folder = partial(commits.list_folder, commit)
        return load_policy(commits.reader(commit), None, list_folder, lambda _: commits.list_files(commit))

    return commits.cached(("policy", commit), load)


def draft_policy(root: Path, file: str | None) -> LoadedPolicy:
    """A policy in the work tree. `file` is relative to the current folder, and its imports to `root`."""
    read = partial(read_policy_file, root)

    def list_files(patterns: Sequence[str]) -> list[str]:
        return [path for paths in find_files(root, patterns).values() for path in paths]

    if file is None:
        return load_policy(read, list_files=list_files)
    path = Path(file).absolute()
    name = readable(os.path.relpath(path, root) if path.is_relative_to(root) else file)
    return load_policy(
        lambda wanted: read(str(path) if wanted == name else wanted), name, list_files=list_files
    )


def draft_notice(root: Path) -> str | None:
    """What to tell a user whose base branch has no policy, if the work tree has one."""
    path = next((path for path in POLICY_PATHS if (root / path).is_file()), None)
    return path and (
        f"The work tree's {path} is a draft, which counts once it is merged into the base branch."
        f" Try it with `closeout run --policy {os.path.relpath(root / path)}`."
    )


def live_and_held(
    commits: Commits, base_tip: str, pin: Pin | PinnedPolicy | None
) -> tuple[LoadedPolicy, LoadedPolicy]:
    """The policies at the tip of the base branch and at the pin."""
    live = resolve_policy(commits, base_tip)
    if pin is None or pin.digest == live.digest:
        return live, live
    with suppress(Unreadable):  # A rewritten base branch can lose the pinned commit. The pin then renews.
        held = resolve_policy(commits, pin.commit)
        as_pinned = held.known_as(pin.digest)
        return as_pinned if held.digest == live.digest else live, as_pinned
    return live, LoadedPolicy()


def policies_of(commits: Commits, facts: Facts, pin: Pin | None) -> Policies:
    live, held = live_and_held(commits, facts.base_tip, pin)
    merge_base = resolve_policy(commits, facts.merge_base)
    if pin and held.older_digests:
        merge_base = merge_base.known_as(pin.digest, pin.merge_base_digest)
    edited = facts.changes and globs.matching(facts.changed_paths, (*POLICY_PATHS, *live.files, *held.files))
    proposed = resolve_policy(commits, facts.head) if edited else None
    if proposed and live.older_digests:
        proposed = proposed.without_folders or proposed
    return Policies(live, held, merge_base.digest, proposed, key_values(commits, facts, [live, held]))
