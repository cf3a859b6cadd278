"""Finding the repository and commit that a policy imports from."""

from contextlib import suppress
from urllib.parse import quote

from closeout.adapters.github import diffs, lookups
from closeout.adapters.github.client import BadCredentials, Denied, Missing
from closeout.adapters.github.remote import Remote
from closeout.core.model.errors import Unreadable
from closeout.core.model.wording import code, short


def locate(importer: Remote, name: str, ref: str | None, pinned: str | None) -> tuple[Remote, str]:
    """The repository, and `pinned` or else the ref's tip. Each job asks GitHub, since access can end."""
    other, tip = importer.for_this_job.get((name.lower(), ref), lambda: _tip(importer, name, ref))
    # A pin can come from a comment, and GitHub serves the commits of any fork under this name too.
    if pinned and not diffs.is_ancestor(other, pinned, tip):
        raise Unreadable(
            f"{short(pinned)} is no longer in the history of {code(ref or 'its default branch')}"
        )
    return other, pinned or tip


def _tip(importer: Remote, name: str, ref: str | None) -> tuple[Remote, str]:
    client = importer.policy_client or importer.client
    try:
        found = lookups.repository(client, name)
        if found.private and _is_public(importer):
            raise _no_access(importer, ref)
        other = Remote(client, found.id, found.name, importer.identity, importer.cache)
        tip = other.path(f"commits/{quote(ref or found.default_branch, safe='')}")
        return other, other.client.get(tip, per_page=1)["sha"]
    except BadCredentials:
        raise
    except (Missing, Denied):
        raise _no_access(importer, ref) from None


def _is_public(importer: Remote) -> bool:
    """A checkout may have no repository on GitHub."""
    with suppress(Missing):
        return bool(importer.name) and not lookups.repository(importer.client, importer.name).private
    return False


def _no_access(importer: Remote, ref: str | None) -> Unreadable:
    """The same for an absent and a private repository, or a public verdict would tell which ones exist."""
    token = "the action's `policy-token`" if importer.gate_workflow is not None else "your GitHub token"
    who = "the App must be installed there with" if importer.identity.app_id else f"{token} must have"
    has_ref = f" and have {code(ref)}" if ref else ""
    return Unreadable(
        f"it must exist{has_ref}, {who} `Contents: read`, and a public repository cannot use a private one"
    )
