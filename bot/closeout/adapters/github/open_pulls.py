"""Cheap summaries of every open pull request and merge group, to tell which have changed."""

from collections.abc import Callable
from functools import cache, partial

from closeout.adapters.github import queries, stacks
from closeout.adapters.github.checks import OUR_NAMES, pull_in
from closeout.adapters.github.client import STACK, Json
from closeout.adapters.github.conversation import account
from closeout.adapters.github.remote import ACTIONS, Remote
from closeout.core.model.values import Value, digest

_CHECKS = """oid status { contexts {
  context state createdAt targetUrl creator { __typename login ... on Bot { databaseId } } } }
checkSuites(last: 100) { totalCount nodes { status conclusion updatedAt workflowRun { runAttempt } } }"""
# Six connections each, so a page of fifty costs three points.
_PULLS = queries.Connection(
    "pullRequests",
    "first: 50, states: [OPEN]",
    f"""number updatedAt isDraft mergeable isInMergeQueue
    headRefOid baseRefName {STACK} baseRef {{ target {{ oid }} }}
    comments {{ totalCount }} reviews(last: 100) {{ totalCount nodes {{ state }} }}
    reviewThreads(last: 100) {{ totalCount nodes {{ isResolved resolvedBy {{ login }} }} }}
    closingIssuesReferences(first: 100) {{ nodes {{ id updatedAt }} }}
    commits(last: 1) {{ nodes {{ commit {{ {_CHECKS} }} }} }}""",
)
_FIRST = queries.of_repository(f"defaultBranchRef {{ name }} {_PULLS.page()}")
_NEXT = queries.of_repository(_PULLS.page(queries.AFTER))
_QUEUE = queries.of_repository(f"""mergeQueue(branch: $branch) {{ entries(first: 100) {{
nodes {{ position pullRequest {{ number }} headCommit {{ {_CHECKS} }} }} }} }}""")


class PullSummary(Value, frozen=True, kw_only=True):
    subject: str  # `pull/12` or `group/<sha>`.
    head: str
    base: str
    base_tip: str | None
    pulls: tuple[int, ...]  # Its own number, or those of a group's members.
    fingerprint: str  # A digest of all that was read, except the base's tip, which moves too often.
    successes: tuple[str, ...]  # The names under which its head shows Closeout's success.
    published: bool = False  # Its head has a status that Closeout wrote for this pull request.

    @property
    def is_group(self) -> bool:
        return self.subject.startswith("group/")


class OpenPulls(Value, frozen=True):
    default_branch: str
    summaries: tuple[PullSummary, ...]


def read_open_pulls(remote: Remote) -> OpenPulls:
    found = remote.query(_FIRST, queries.ISSUES.name)
    nodes = queries.all_nodes(
        found, _PULLS, lambda after: remote.query(_NEXT, queries.ISSUES.name, after=after)
    )
    stack_tip = cache(partial(stacks.tip, remote))
    pulls = [_pull(node, stack_tip) for node in nodes]
    queues = {
        pull.base: pull.base_tip for pull, node in zip(pulls, nodes, strict=True) if node["isInMergeQueue"]
    }
    groups = [group for base, tip in queues.items() for group in _groups(remote, base, tip)]
    return OpenPulls(found["defaultBranchRef"]["name"], (*pulls, *groups))


def commits_gained(remote: Remote, old: str, new: str) -> list[str] | None:
    """What a branch gained between two tips. None if it also lost commits, or gained too many to list."""
    compared = remote.client.get(remote.path(f"compare/{old}...{new}"))
    is_whole = compared["status"] == "ahead" and len(compared["commits"]) == compared["total_commits"]
    return [commit["sha"] for commit in compared["commits"]] if is_whole else None


def _pull(node: Json, stack_tip: Callable[[str], str | None]) -> PullSummary:
    ours = [status for last in node["commits"]["nodes"] for status in _our_statuses(last["commit"])]
    base, parent = stacks.base_of(node), stacks.parent_of(node)
    tip = node["baseRef"] and node["baseRef"]["target"]["oid"]
    fields = node | {"baseRef": tip if parent else None, "mergeable": node["mergeable"] == "CONFLICTING"}
    return PullSummary(
        subject=f"pull/{node['number']}",
        head=node["headRefOid"],
        base=base,
        base_tip=stack_tip(base) if parent else tip,
        pulls=(node["number"],),
        fingerprint=digest(fields),
        successes=_successes(ours),
        published=any(pull_in(status["targetUrl"] or "") == node["number"] for status in ours),
    )


def _groups(remote: Remote, base: str, tip: str | None) -> list[PullSummary]:
    queue = remote.query(_QUEUE, branch=base)["mergeQueue"]
    listed = (node for node in (queue["entries"]["nodes"] if queue else ()) if node and node["pullRequest"])
    entries = sorted(listed, key=lambda node: node["position"])
    return [
        PullSummary(
            subject=f"group/{commit['oid']}",
            head=commit["oid"],
            base=base,
            base_tip=tip,
            pulls=tuple(ahead["pullRequest"]["number"] for ahead in entries[:place]),
            fingerprint=digest([commit, place]),
            successes=_successes(_our_statuses(commit)),
        )
        for place, entry in enumerate(entries, 1)
        if (commit := entry["headCommit"])
    ]


def _successes(statuses: list[Json]) -> tuple[str, ...]:
    return tuple(status["context"] for status in statuses if status["state"] == "SUCCESS")


def _our_statuses(commit: Json) -> list[Json]:
    contexts = commit["status"]["contexts"] if commit["status"] else ()
    return [
        node
        for node in contexts
        if OUR_NAMES.fullmatch(node["context"]) and ACTIONS.wrote(account(node["creator"]))
    ]
