"""The GraphQL documents, and paging through their connections.

A query costs a point for about every hundred connections that it may open. So a list whose items hold a
connection of their own is read fifty at a time, and the whole pull request costs one point.
"""

import re
from collections.abc import Callable
from typing import NamedTuple

from closeout.adapters.github.client import STACK, Json
from closeout.adapters.github.remote import Remote
from closeout.core.model.errors import Unavailable

_TYPES = {"owner": "String!", "name": "String!", "number": "Int!", "oid": "GitObjectID!", "id": "ID!"}
ACTOR = "{ __typename login ... on User { databaseId } ... on Bot { databaseId } }"
_WRITTEN = f"url body lastEditedAt author {ACTOR} editor {ACTOR}"


class Connection(NamedTuple):
    name: str
    arguments: str
    fields: str

    def page(self, after: str = "") -> str:
        info = "pageInfo { hasNextPage endCursor }"
        return f"{self.name}({self.arguments}{after}) {{ {info} nodes {{ {self.fields} }} }}"


def _document(selection: str) -> str:
    names = dict.fromkeys(re.findall(r"\$(\w+)", selection))
    variables = ", ".join(f"${name}: {_TYPES.get(name, 'String!')}" for name in names)
    return f"query({variables}) {{ {selection} }}"


def of_repository(selection: str) -> str:
    return _document(f"repository(owner: $owner, name: $name) {{ databaseId nameWithOwner {selection} }}")


def of_pull(selection: str, beside: str = "") -> str:
    """`beside` selects more of the repository."""
    pull = f"pullRequest(number: $number) {{ {selection} }}"
    return of_repository(f"defaultBranchRef {{ name }} {pull} {beside}")


def _commit(selection: str) -> str:
    return f"object(oid: $oid) {{ ... on Commit {{ {selection} }} }}"


RUNS = Connection(
    "checkRuns",
    "first: 100, filterBy: {checkType: ALL}",
    "databaseId name status conclusion url externalId startedAt completedAt",
)
SUITES = Connection(
    "checkSuites",
    "first: 50",
    f"""id status conclusion app {{ databaseId slug }} {RUNS.page()}
    workflowRun {{ databaseId runAttempt event url createdAt updatedAt
      file {{ path }} workflow {{ name resourcePath }} }}""",
)
ASSOCIATED = Connection(
    "associatedPullRequests",
    "first: 100",
    f"number state headRefOid baseRefName {STACK} repository {{ databaseId }}",
)
REVIEWS = Connection("reviews", "first: 100", f"fullDatabaseId state submittedAt commit {{ oid }} {_WRITTEN}")
THREADS = Connection(
    "reviewThreads",
    "first: 50",
    f"""id path isOutdated isResolved resolvedBy {{ databaseId login }}
    comments(first: 1) {{ nodes {{ pullRequestReview {{ fullDatabaseId }} {_WRITTEN} }} }}""",
)
COMMENTS = Connection(
    "comments",
    "first: 100",
    f"fullDatabaseId createdAt {_WRITTEN} reactionGroups {{ viewerHasReacted }}",
)
_ISSUE = f"""number title body createdAt repository {{ nameWithOwner isPrivate }} author {ACTOR}
userContentEdits(first: 20) {{ totalCount nodes {{ editedAt deletedAt diff editor {ACTOR} }} }}
renames: timelineItems(last: 20, itemTypes: [RENAMED_TITLE_EVENT]) {{
  nodes {{ ... on RenamedTitleEvent {{ createdAt previousTitle actor {ACTOR} }} }} }}"""
_OTHER_PULLS = f"""{{ nodes {{ number state updatedAt author {ACTOR} repository {{ databaseId }} baseRefName
headRefName headRefOid isCrossRepository headRepositoryOwner {{ login }} }} }}"""
_LATEST = "first: 20, orderBy: {field: UPDATED_AT, direction: DESC}"
ISSUES = Connection(
    "closingIssuesReferences",
    "first: 10",
    f"{_ISSUE} closedByPullRequestsReferences(last: 20, includeClosedPrs: true) {_OTHER_PULLS}",
)
_RETARGET_TYPES = "BASE_REF_CHANGED_EVENT, AUTOMATIC_BASE_CHANGE_SUCCEEDED_EVENT"
_RETARGET = """... on BaseRefChangedEvent { createdAt previous: previousRefName }
... on AutomaticBaseChangeSucceededEvent { createdAt previous: oldBase automatic: __typename }"""
EVENTS = Connection(
    "timelineItems",
    f"""first: 100,
    itemTypes: [{_RETARGET_TYPES}, REVIEW_DISMISSED_EVENT, CONNECTED_EVENT, DISCONNECTED_EVENT]""",
    f"""{_RETARGET} ... on ConnectedEvent {{ linkedAt: createdAt }}
    ... on DisconnectedEvent {{ linkedAt: createdAt }}
    ... on ReviewDismissedEvent {{
      dismissedAt: createdAt previousReviewState review {{ fullDatabaseId }} actor {ACTOR} }}""",
)
ENTRIES = Connection("entries", "first: 100", "position headCommit { oid } pullRequest { number url }")

_CHECKED = f"""oid tree {{ oid }} committedDate {SUITES.page()} {ASSOCIATED.page()}
status {{ contexts {{ context state description targetUrl creator {ACTOR} }} }}"""
_POSITION = f"""state headRefOid baseRefName {STACK}
forcePushes: timelineItems(last: 1, itemTypes: [HEAD_REF_FORCE_PUSHED_EVENT]) {{
  nodes {{ ... on HeadRefForcePushedEvent {{ createdAt }} }} }}"""
_HEAD_CHECKS = f"{_POSITION} commits(last: 1) {{ nodes {{ commit {{ {_CHECKED} }} }} }}"

RETARGETS = f"retargets: timelineItems(last: 1, itemTypes: [{_RETARGET_TYPES}]) {{ nodes {{ {_RETARGET} }} }}"

ENDED = """number closedAt mergedAt mergeCommit { oid } mergedBy { login }
closes: timelineItems(last: 1, itemTypes: [CLOSED_EVENT]) {
  nodes { ... on ClosedEvent { actor { login } } } }"""

POSITION = of_pull(_POSITION)
HEAD_CHECKS = of_pull(_HEAD_CHECKS)
PULL = of_pull(
    f"""{_HEAD_CHECKS} {ENDED}
url title body isDraft isCrossRepository isInMergeQueue mergeable updatedAt changedFiles headRefName
repository {{ isPrivate }} baseRefOid author {ACTOR} lastEditedAt
baseRef {{ target {{ oid ... on Commit {{ committedDate }} }} }}
assignees(first: 100) {{ nodes {{ databaseId login }} }}
{EVENTS.page()} {REVIEWS.page()} {THREADS.page()} {COMMENTS.page()} {ISSUES.page()}
headRepositoryOwner {{ login }} headRef {{ associatedPullRequests({_LATEST}) {_OTHER_PULLS} }}""",
    f"latest: pullRequests({_LATEST}) {_OTHER_PULLS}",
)
PULLS_OF_BRANCH = of_repository(f"pullRequests(headRefName: $branch, {_LATEST}) {_OTHER_PULLS}")
ISSUE = of_repository(f"issue(number: $number) {{ {_ISSUE} }}")
TIP = of_repository("ref(qualifiedName: $ref) { target { oid } }")
COMMIT = of_repository(_commit(_CHECKED))
QUEUE = of_repository(f"mergeQueue(branch: $branch) {{ {ENTRIES.page()} }}")
GROUP = of_repository(f"""defaultBranchRef {{ name }} ref(qualifiedName: $ref) {{ target {{ oid }} }}
mergeQueue(branch: $branch) {{ {ENTRIES.page()} }} {_commit(_CHECKED)}""")

AFTER = ", after: $after"


def objects(count: int) -> str:
    """Trees and commits by expression: `$e0` comes back as `e0`, and so on."""
    fields = " ".join(f"e{index}: object(expression: $e{index}) {{ ...Git }}" for index in range(count))
    return f"""{of_repository(fields)} fragment Git on GitObject {{
    ... on Tree {{ entries {{ name mode }} }}
    ... on Commit {{ signature {{ isValid wasSignedByGitHub signer {{ databaseId }} }}
      authors(first: 100) {{ nodes {{ email user {{ databaseId login }} }} }} }} }}"""


def all_of_pull(remote: Remote, number: int, pull: Json, connection: Connection) -> list[Json]:
    text = of_pull(connection.page(AFTER))
    return all_nodes(
        pull,
        connection,
        lambda after: remote.query(text, ISSUES.name, number=number, after=after)["pullRequest"],
    )


def all_of_commit(remote: Remote, commit: Json, connection: Connection) -> list[Json]:
    text = of_repository(_commit(connection.page(AFTER)))
    return all_nodes(
        commit, connection, lambda after: remote.query(text, oid=commit["oid"], after=after)["object"]
    )


def all_runs(remote: Remote, suite: Json) -> list[Json]:
    text = _document(f"node(id: $id) {{ ... on CheckSuite {{ {RUNS.page(AFTER)} }} }}")
    return all_nodes(
        suite, RUNS, lambda after: remote.client.query(text, {"id": suite["id"], "after": after})["node"]
    )


def all_entries(remote: Remote, branch: str, queue: Json) -> list[Json]:
    text = of_repository(f"mergeQueue(branch: $branch) {{ {ENTRIES.page(AFTER)} }}")
    return all_nodes(
        queue, ENTRIES, lambda after: remote.query(text, branch=branch, after=after)["mergeQueue"]
    )


def all_nodes(holder: Json, connection: Connection, read_after: Callable[[str], Json]) -> list[Json]:
    nodes: list[Json] = []
    while page := holder and holder[connection.name]:
        nodes += page["nodes"]
        if not page["pageInfo"]["hasNextPage"]:
            return nodes
        holder = read_after(page["pageInfo"]["endCursor"])
    raise Unavailable(f"GitHub left out a page of `{connection.name}`")
