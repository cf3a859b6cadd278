"""The other pull requests that a pull request's query lists: of its branch, of its issues, and the latest."""

from datetime import datetime

from closeout.adapters.github import queries
from closeout.adapters.github.client import Json
from closeout.adapters.github.conversation import account
from closeout.adapters.github.remote import Remote
from closeout.core.model.facts import OtherPull


def read(remote: Remote, number: int, repository: Json, base: str) -> tuple[OtherPull, ...]:
    """In the order of their numbers."""
    own, final = repository["pullRequest"], (base, repository["defaultBranchRef"]["name"])
    issues = _nodes(own[queries.ISSUES.name])
    of_issues = [node for issue in issues for node in _nodes(issue["closedByPullRequestsReferences"])]
    listed = [*_of_branch(remote, own), *of_issues, *_nodes(repository["latest"])]
    nodes = {node["number"]: node for node in listed if node["repository"]["databaseId"] == remote.id}

    def other(node: Json) -> OtherPull:
        author, fork = account(node["author"]), _fork(node)
        return OtherPull(
            number=node["number"],
            author=author,
            head=node["headRefOid"],
            updated_at=datetime.fromisoformat(node["updatedAt"]),
            open=node["state"] == "OPEN",
            merged=node["state"] == "MERGED" and node["baseRefName"] in final,
            same_branch=(fork, node["headRefName"]) == (_fork(own), own["headRefName"]),
            same_issue=node in of_issues,
            from_own_fork=author is not None and author.login == fork,
        )

    return tuple(other(nodes[each]) for each in sorted(nodes) if each != number)


def _of_branch(remote: Remote, own: Json) -> list[Json]:
    if own["headRef"]:
        return _nodes(own["headRef"]["associatedPullRequests"])
    if own["state"] != "OPEN":
        return []
    # GitHub does not show the branch of a private fork on which Closeout is not installed.
    return _nodes(remote.query(queries.PULLS_OF_BRANCH, branch=own["headRefName"])["pullRequests"])


def _fork(node: Json) -> str | None:
    """The owner of the fork that it comes from. An owner has one fork of a repository."""
    if not node["isCrossRepository"]:
        return None
    return str((node["headRepositoryOwner"] or {}).get("login", ""))


def _nodes(connection: Json) -> list[Json]:
    return list(filter(None, connection["nodes"])) if connection else []
