"""The issues that a pull request closes."""

import re
from collections.abc import Iterator

from closeout.adapters.github import queries
from closeout.adapters.github.cache import MINUTES
from closeout.adapters.github.client import Client, Denied, Json, Missing
from closeout.adapters.github.lookups import repository_path
from closeout.adapters.github.remote import Remote
from closeout.core.model.errors import Unreadable
from closeout.core.model.issues import Issue
from closeout.core.model.values import Value, digest
from closeout.core.model.wording import code
from closeout.formats import markdown
from closeout.formats.issue import read_issue

_CLOSES = re.compile(
    r"\b(?:close[sd]?|fix(?:e[sd])?|resolve[sd]?):? +(?:https?://[^/\s]+/)?([\w-]+/\.?\w[\w.-]*)(?:#|/issues/)(\d{1,9})\b",
    re.I | re.ASCII,
)
_MOST_PROBED = 10


class Link(Value, frozen=True, order=True):
    repository: str  # `owner/name`
    number: int


class Linked(Value, frozen=True):
    issues: tuple[Issue, ...]
    links: tuple[Link, ...]


def read(client: Client, repository: str, number: int) -> Issue:
    try:
        found = client.get(f"{repository_path(repository)}/issues/{number}")
    except Missing:
        raise Unreadable(f"{repository} has no issue {number} that this token can read") from None
    if found.get("pull_request"):
        raise Unreadable(f"{repository}#{number} is a pull request, not an issue")
    return read_issue(f"#{number}", found["title"], found.get("body") or "")


def linked(remote: Remote, number: int, pull: Json, into_default_branch: bool) -> Linked:
    hidden = pull[queries.ISSUES.name] is None
    nodes = [None] if hidden else queries.all_of_pull(remote, number, pull, queries.ISSUES)
    found = {Link(node["repository"]["nameWithOwner"], node["number"]): node for node in nodes if node}
    links = sorted(found)
    issues = [_issue(_ref(remote, link), found[link], pull["repository"]["isPrivate"]) for link in links]
    # Closing keywords link issues only in pull requests into the default branch.
    unread = list(_left_out(remote, pull["body"], links)) if into_default_branch else []
    refs = [_ref(remote, link) for link in unread] or (["a linked issue"] if None in nodes else [])
    issues += [_unread(ref, "it is absent, or Closeout has no access") for ref in refs]
    return Linked(tuple(issues), (*links, *unread))


def _issue(ref: str, node: Json, in_private: bool) -> Issue:
    if node["repository"]["isPrivate"] and not in_private:
        return _unread(ref, "it is private, and this verdict is public")
    return read_issue(ref, node["title"], node["body"])


def _unread(ref: str, why: str) -> Issue:
    """A placeholder for an unreadable issue. It blocks, since the real one may declare scenarios."""
    return Issue(ref, digest(ref), problems=(f"{code(ref)} cannot be read: {why}",))


def _ref(remote: Remote, link: Link) -> str:
    return f"{'' if link.repository == remote.name else link.repository}#{link.number}"


def _left_out(remote: Remote, body: str, links: list[Link]) -> Iterator[Link]:
    """GitHub can omit an issue that the token may not see, which must not read as "no scenarios"."""
    listed = {Link(link.repository.lower(), link.number) for link in links}
    try:
        references = markdown.in_prose(_CLOSES, body, outside=markdown.CODE)
    except Unreadable:
        references = list(_CLOSES.finditer(body))
    named = {Link(reference[1].lower(), int(reference[2])) for reference in references}
    foreign = sorted(link for link in named - listed if link.repository != remote.name.lower())
    return (link for link in foreign[:_MOST_PROBED] if not _readable(remote, link))


def _readable(remote: Remote, link: Link) -> bool:
    path = f"{repository_path(link.repository)}/issues/{link.number}"
    try:
        return remote.cached(("readable", link), lambda: bool(remote.client.get(path)), MINUTES)
    except (Missing, Denied):
        return False
