"""A pull request as one query shows it."""

from datetime import datetime

from msgspec.structs import replace

from closeout.adapters.github import (
    checks,
    closures,
    conversation,
    diffs,
    issues,
    other_pulls,
    queries,
    stacks,
)
from closeout.adapters.github.checks import PublishedCheck
from closeout.adapters.github.client import Json
from closeout.adapters.github.remote import Remote
from closeout.core.model.audit import Closure
from closeout.core.model.errors import Unavailable
from closeout.core.model.facts import Ci, Pull
from closeout.core.model.values import Value

LISTED_FILES = 3000


class PullMoved(Unavailable):
    """The pull request changed between two requests, so their answers do not belong together."""

    def __init__(self) -> None:
        super().__init__("the pull request kept changing while it was being read")


class Position(Value, frozen=True, kw_only=True):
    open: bool
    head: str
    base: str  # In a stack, the stack's base.
    parent: str | None = None  # In a stack, the branch below.
    force_pushed: tuple[str, ...] = ()  # The last one's time. It reveals a head that left and came back.


class HeadChecks(Value, frozen=True, kw_only=True):
    """A pull request's head and base, and the checks on that head."""

    position: Position
    tree: str  # The head's.
    default_branch: str
    ci: Ci
    published: dict[str, PublishedCheck]  # Closeout's own checks, by name.
    siblings: dict[int, str]  # The base of each other open pull request with this head. Forks may be missed.


class PullSnapshot(Value, frozen=True, kw_only=True):
    head_checks: HeadChecks
    pull: Pull
    linked: issues.Linked
    branch: str
    base_tip: str | None  # None once the base branch is deleted.
    target_tip: str | None  # Of the branch that it targets: the base, or in a stack the parent.
    base_moved_at: datetime | None
    base_then: str  # The base commit that GitHub's list of changed files is measured from.
    changed_files: int
    updated_at: datetime
    queued: bool
    closure: Closure | None


def position(remote: Remote, number: int) -> Position:
    return _position(remote.query(queries.POSITION, number=number)["pullRequest"])


def head_checks(remote: Remote, number: int) -> HeadChecks:
    return _head_checks(remote, number, remote.query(queries.HEAD_CHECKS, number=number))


def snapshot(remote: Remote, number: int) -> PullSnapshot:
    found = remote.query(queries.PULL, queries.ISSUES.name, number=number)
    node, sent = found["pullRequest"], remote.client.sent
    now = _head_checks(remote, number, found)
    others = other_pulls.read(remote, number, found, now.position.base)
    pull = replace(conversation.read(remote, number, node), others=others)
    linked = issues.linked(remote, number, node, now.position.base == now.default_branch)
    if remote.client.sent > sent and position(remote, number) != now.position:
        raise PullMoved
    tip = node["baseRef"] and node["baseRef"]["target"]
    return PullSnapshot(
        head_checks=now,
        pull=pull,
        linked=linked,
        branch=node["headRefName"],
        base_tip=stacks.tip(remote, now.position.base) if now.position.parent else tip and tip["oid"],
        target_tip=tip and tip["oid"],
        base_moved_at=tip and datetime.fromisoformat(tip["committedDate"]),
        base_then=node["baseRefOid"],
        changed_files=node["changedFiles"],
        updated_at=datetime.fromisoformat(node["updatedAt"]),
        queued=node["isInMergeQueue"],
        closure=closures.closure_of(node),
    )


def diff(remote: Remote, seen: PullSnapshot) -> diffs.Diff:
    number, at = seen.pull.number, seen.head_checks.position

    def list_files(merge_base: str) -> list[Json] | None:
        # This endpoint takes no commits, so use it only if it provably compares our merge base and head.
        if (
            seen.changed_files > LISTED_FILES
            or diffs.merge_base(remote, seen.base_then, at.head) != merge_base
        ):
            return None
        files = list(remote.client.pages(remote.path(f"pulls/{number}/files")))
        if position(remote, number) != at:
            raise PullMoved
        return files if len(files) == seen.changed_files else None

    # A merged pull request has no diff against the live tip, so use the base that it had.
    base = seen.target_tip if at.open and seen.target_tip else seen.base_then
    return diffs.read(remote, base, at.head, list_files)


def _position(node: Json) -> Position:
    return Position(
        open=node["state"] == "OPEN",
        head=node["headRefOid"],
        base=stacks.base_of(node),
        parent=stacks.parent_of(node),
        force_pushed=tuple(event["createdAt"] for event in node["forcePushes"]["nodes"]),
    )


def _head_checks(remote: Remote, number: int, found: Json) -> HeadChecks:
    at = _position(found["pullRequest"])
    # The last commit listed is not the head in a very long pull request, or in one with no commits.
    listed = (node["commit"] for node in found["pullRequest"]["commits"]["nodes"])
    commit = next((commit for commit in listed if commit["oid"] == at.head), None)
    commit = commit or remote.query(queries.COMMIT, oid=at.head)["object"]
    if commit is None:
        raise Unavailable("GitHub cannot show the pull request's head yet")
    ci, published = checks.read(remote, commit)
    siblings = {
        other["number"]: stacks.base_of(other)
        for other in queries.all_of_commit(remote, commit, queries.ASSOCIATED)
        if other and other["number"] != number
        if (other["state"], other["headRefOid"], other["repository"]["databaseId"])
        == ("OPEN", at.head, remote.id)
    }
    default_branch = found["defaultBranchRef"]["name"]
    return HeadChecks(
        position=at,
        tree=commit["tree"]["oid"],
        default_branch=default_branch,
        ci=ci,
        published=published,
        siblings=siblings,
    )
