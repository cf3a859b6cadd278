"""The facts of a merge group, and the queue that it is in."""

from dataclasses import dataclass, field
from datetime import datetime

from msgspec.structs import asdict

from closeout.adapters.github import checks, diffs, queries
from closeout.adapters.github.checks import PublishedCheck
from closeout.adapters.github.client import Json, Missing
from closeout.adapters.github.remote import Remote
from closeout.adapters.github.source import Deployment
from closeout.core.model.errors import Unavailable
from closeout.core.model.facts import Facts
from closeout.core.model.ledger import Ledger
from closeout.core.model.values import Value
from closeout.core.model.wording import code, short


class QueueEntry(Value, frozen=True):
    number: int
    url: str
    head: str | None  # The head of its merge group, once GitHub has built that.


class GroupSnapshot(Value, frozen=True, kw_only=True):
    default_branch: str
    tree: str
    published: dict[str, PublishedCheck]
    members: tuple[QueueEntry, ...]  # Its own entry and those ahead. Empty if the queue does not list it.


@dataclass
class GroupSource:
    remote: Remote
    head: str
    base: str
    deployment: Deployment
    seen: GroupSnapshot = field(init=False)  # What the last `gather` read.

    def gather(self, ledger: Ledger) -> Facts:
        remote = self.remote
        found = remote.query(queries.GROUP, oid=self.head, branch=self.base, ref=f"refs/heads/{self.base}")
        if not (found["object"] and found["ref"]):
            raise Missing(f"GitHub has no merge group {code(short(self.head))} for {code(self.base)}")
        entries = _entries(remote, self.base, found["mergeQueue"])
        size = next((place for place, entry in enumerate(entries, 1) if entry.head == self.head), 0)
        ci, published = checks.read(remote, found["object"])
        default_branch, tip = found["defaultBranchRef"]["name"], found["ref"]["target"]["oid"]
        self.seen = GroupSnapshot(
            default_branch=default_branch,
            tree=found["object"]["tree"]["oid"],
            published=published,
            members=tuple(entries[:size]),
        )
        diff = diffs.read(remote, tip, self.head)
        return Facts(
            repository=remote.name,
            head=self.head,
            base=self.base,
            base_tip=tip,
            updated_at=datetime.fromisoformat(found["object"]["committedDate"]),
            **asdict(diff),
            ci=ci,
            server=self.deployment.server,
            hosting=self.deployment.hosting,
            serverless=self.deployment.serverless,
        )

    def brought_by(self, place: int) -> tuple[str, ...] | None:
        """The paths that the member at that index changes on top of the one ahead. None if not all known."""
        before, after = (entry.head for entry in self.seen.members[place - 1 : place + 1])
        if before is None or after is None:
            return None
        diff = diffs.read(self.remote, before, after)
        if diff.merge_base != before or not diff.changes_complete:
            return None
        return tuple(path for change in diff.changes for path in change.paths)


def holding(remote: Remote, base: str, number: int) -> list[str]:
    """The heads of the groups that a pull request is in: its own, and those behind it."""
    entries = _entries(remote, base, remote.query(queries.QUEUE, branch=base)["mergeQueue"])
    ahead = next((place for place, entry in enumerate(entries) if entry.number == number), len(entries))
    return [entry.head for entry in entries[ahead:] if entry.head]


def _entries(remote: Remote, base: str, queue: Json) -> list[QueueEntry]:
    nodes = queries.all_entries(remote, base, queue) if queue else []
    if not all(node and node["pullRequest"] for node in nodes):
        raise Unavailable("GitHub does not say which pull request an entry of the merge queue is")
    return [
        QueueEntry(
            node["pullRequest"]["number"], node["pullRequest"]["url"], (node["headCommit"] or {}).get("oid")
        )
        for node in sorted(nodes, key=lambda node: node["position"])
    ]
