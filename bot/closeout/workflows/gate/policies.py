"""Which policy holds. Every caller gets its policy here, so that all of them resolve imports alike."""

import os
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path

from closeout.adapters.git.repository import Git
from closeout.adapters.git.worktree import read_policy_file
from closeout.adapters.os_text import readable
from closeout.adapters.ports import Commits
from closeout.adapters.process.find_files import find_files
from closeout.core.model import globs
from closeout.core.model.case import Policies
from closeout.core.model.errors import Unreadable
from closeout.core.model.facts import Facts
from closeout.core.model.imports import REQUIRED_PREFIX, PinnedImport
from closeout.core.model.ledger import Pin
from closeout.core.model.loaded_policy import LoadedPolicy, Problem
from closeout.core.model.policy import POLICY_PATHS, Import
from closeout.core.model.verdict import PinnedPolicy
from closeout.formats.policy import load_policy
from closeout.formats.policy.shared import NONE_SHARED, SharedPolicies
from closeout.workflows.gate.protected_keys import key_values
from closeout.workflows.gate.shared_policies import shared_with


def resolve_policy(commits: Commits, commit: str, pins: Sequence[PinnedImport] = ()) -> LoadedPolicy:
    """The commit's policy, with its imports merged in. Raises Unreadable if there is no such commit.

    Other repositories are read at `pins`, or else as they are now.
    """

    def load(shared: SharedPolicies, at: Sequence[PinnedImport] = ()) -> LoadedPolicy:
        read, list_folder = commits.reader(commit), partial(commits.list_folder, commit)
        return load_policy(read, None, list_folder, lambda _: commits.list_files(commit), shared, at)

    if required := commits.shared.required:
        # No pin holds the operator's policy, or a pull request could keep an older one. That goes for
        # the pin of a plain import from there too, which may be older than the operator's setting.
        its_source = (required.repository or "").lower(), required.ref
        others = (pin for pin in pins if (pin.repository.lower(), pin.ref) != its_source)
        return load(commits.shared, [pin for pin in others if not pin.required])
    # Only the App knows of the operator's policy. Its clients learn of it from its pin.
    if pin := next((pin for pin in pins if pin.required), None):
        place = {"repository": pin.repository, "ref": pin.ref, "path": pin.required}
        required = Import.model_validate(place | {"as": REQUIRED_PREFIX})
        return load(commits.shared._replace(required=required), pins)
    # A commit decides its policy for good, unless that names another repository.
    alone = commits.cached(("policy", commit), lambda: load(NONE_SHARED))
    return load(commits.shared, pins) if alone.lacks_access else alone


def draft_policy(root: Path, file: str | None) -> LoadedPolicy:
    """A policy in the work tree. `file` is relative to the current folder, and its imports to `root`."""
    read = partial(read_policy_file, root)

    def list_files(patterns: Sequence[str]) -> list[str]:
        return [path for paths in find_files(root, patterns).values() for path in paths]

    shared = shared_with(Git(root))
    if file is None:
        return load_policy(read, list_files=list_files, shared=shared)
    path = Path(file).absolute()
    name = readable(os.path.relpath(path, root) if path.is_relative_to(root) else file)
    return load_policy(
        lambda wanted: read(str(path) if wanted == name else wanted),
        name,
        list_files=list_files,
        shared=shared,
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
        held = resolve_policy(commits, pin.commit, _binding(commits, pin))
        as_pinned = held.known_as(pin.digest)
        return as_pinned if held.digest == live.digest else live, as_pinned
    return live, LoadedPolicy()


def policies_of(commits: Commits, facts: Facts, pin: Pin | None) -> Policies:
    live, held = live_and_held(commits, facts.base_tip, pin)
    # With the pin's imports, since a head takes in nothing by another repository's moving on.
    merge_base = resolve_policy(commits, facts.merge_base, _binding(commits, pin))
    if pin and held.older_digests:
        merge_base = merge_base.known_as(pin.digest, pin.merge_base_digest)
    edited = facts.changes and globs.matching(facts.changed_paths, (*POLICY_PATHS, *live.files, *held.files))
    proposed = _discreet(resolve_policy(commits, facts.head)) if edited else None
    if proposed and live.older_digests:
        proposed = proposed.without_folders or proposed
    return Policies(live, held, merge_base.digest, proposed, key_values(commits, facts, [live, held]))


def _binding(commits: Commits, pin: Pin | PinnedPolicy | None) -> list[PinnedImport]:
    """The pin's imports, less a policy that the operator no longer requires."""
    return [each for each in (pin.imports if pin else ()) if commits.shared.required or not each.required]


def _discreet(proposed: LoadedPolicy) -> LoadedPolicy:
    """Errors quote their file, and a head can name any file of a repository that its author cannot read."""
    others = tuple(f"{pin.repository}{mark}" for pin in proposed.imports for mark in ":@")
    errors = (
        Problem(error.file, 1, "this is not a valid policy file") if error.file.startswith(others) else error
        for error in proposed.errors
    )
    return replace(proposed, errors=tuple(errors))
