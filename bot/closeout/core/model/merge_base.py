"""Telling, without reading a diff again, whether a move of the base branch has changed it."""

from collections.abc import Iterable

from closeout.core.model.facts import Facts


def own_commits(facts: Facts) -> frozenset[str] | None:
    """The head's commits that the base lacks. None if GitHub cut the list short."""
    return frozenset(commit.sha for commit in facts.commits) if facts.commits_complete else None


def moves_merge_base(own: frozenset[str] | None, gained: Iterable[str] | None) -> bool:
    """A base that only grows moves the merge base just when it gains one of the head's own commits.

    `gained` is None if that is unknown, or if the base also lost commits.
    """
    return own is None or gained is None or not own.isdisjoint(gained)
