"""The issues that a pull request closes."""

from contextlib import suppress

from closeout.adapters.github import issue_history, queries
from closeout.adapters.github.cache import MINUTES
from closeout.adapters.github.client import Client, Denied, Json, Missing
from closeout.adapters.github.lookups import repository_path
from closeout.adapters.github.remote import Remote
from closeout.core.model.errors import Unreadable
from closeout.core.model.facts import IssueText
from closeout.core.model.issues import CLOSES, Issue, is_on_site
from closeout.core.model.values import Value, digest
from closeout.core.model.wording import code
from closeout.formats import markdown
from closeout.formats.issue import read_issue

_MOST_PROBED = 10


class Link(Value, frozen=True, order=True):
    repository: str  # `owner/name`
    number: int


class Linked(Value, frozen=True):
    issues: tuple[Issue, ...]
    links: tuple[Link, ...]
    texts: dict[str, tuple[IssueText, ...]] = {}  # noqa: RUF012 (msgspec copies an empty default)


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
    found = {_link(node): node for node in nodes if node}
    unread = []
    # Closing keywords link issues only in pull requests into the default branch.
    for link in _not_listed(remote, pull, list(found)) if into_default_branch else ():
        if node := _look_up(remote, link):
            found[_link(node)] = node
        elif link.repository != remote.name.lower() and not _readable(remote, link):
            unread.append(link)

    issues, texts = [], {}
    for link in sorted(found):
        ref, node = _ref(remote, link), found[link]
        if node["repository"]["isPrivate"] and not pull["repository"]["isPrivate"]:
            issues.append(_unread(ref, "it is private, and this verdict is public"))
        else:
            issues.append(read_issue(ref, node["title"], node["body"]))
            texts[ref] = issue_history.texts(ref, node)
    refs = [_ref(remote, link) for link in unread] or (["a linked issue"] if None in nodes else [])
    issues += [_unread(ref, "it is absent, or Closeout has no access") for ref in refs]
    return Linked(tuple(issues), (*sorted(found), *unread), texts)


def _link(node: Json) -> Link:
    return Link(node["repository"]["nameWithOwner"], node["number"])


def _unread(ref: str, why: str) -> Issue:
    """A placeholder for an unreadable issue. It blocks, since the real one may declare scenarios."""
    return Issue(ref, digest(ref), problems=(f"{code(ref)} cannot be read: {why}",))


def _ref(remote: Remote, link: Link) -> str:
    return f"{'' if link.repository == remote.name else link.repository}#{link.number}"


def _not_listed(remote: Remote, pull: Json, links: list[Link]) -> list[Link]:
    """What the description closes and GitHub's list lacks, which must not read as "no scenarios".

    The list follows the description late, with no event, and omits an issue that the token may not see.
    """
    listed = {Link(link.repository.lower(), link.number) for link in links}
    try:
        references = markdown.in_prose(CLOSES, pull["body"], outside=markdown.CODE)
    except Unreadable:
        references = list(CLOSES.finditer(pull["body"]))
    references = [reference for reference in references if is_on_site(reference, pull["url"])]
    named = {Link((reference[1] or remote.name).lower(), int(reference[2])) for reference in references}
    return sorted(named - listed)[:_MOST_PROBED]


def _look_up(remote: Remote, link: Link) -> Json:
    """The issue. None for a pull request, and for what is absent or hidden; only that answer is cached."""
    owner, name = link.repository.split("/")
    found = []

    def exists() -> bool:
        with suppress(Missing, Denied):
            variables = {"owner": owner, "name": name, "number": link.number}
            found.append(remote.client.query(queries.ISSUE, variables)["repository"]["issue"])
        return bool(found)

    if remote.cached(("is an issue", link), exists, MINUTES) and not found:
        exists()
    return found[0] if found else None


def _readable(remote: Remote, link: Link) -> bool:
    path = f"{repository_path(link.repository)}/issues/{link.number}"
    try:
        return remote.cached(("readable", link), lambda: bool(remote.client.get(path)), MINUTES)
    except (Missing, Denied):
        return False
