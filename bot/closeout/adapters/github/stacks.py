"""Stacks. GitHub holds every pull request of one to the rules and required checks of the stack's base."""

from closeout.adapters.github import queries
from closeout.adapters.github.client import Json
from closeout.adapters.github.remote import Remote


def base_of(pull: Json) -> str:
    """The branch whose policy judges the pull request."""
    return str((pull.get("stack") or pull)["baseRefName"])


def parent_of(pull: Json) -> str | None:
    """The branch below it in a stack, which its diff is measured from."""
    return pull["baseRefName"] if pull["baseRefName"] != base_of(pull) else None


def tip(remote: Remote, branch: str) -> str | None:
    """None once the branch is deleted."""
    ref = remote.query(queries.TIP, ref=f"refs/heads/{branch}")["ref"]
    return str(ref["target"]["oid"]) if ref else None
