"""The query root, repositories, refs and merge queues."""

# ruff: noqa: N803  (arguments have their GraphQL names)

import time

from tests.standin import shapes
from tests.standin.graph import checks, code, pulls
from tests.standin.graph.common import actor, as_user, node, resolved
from tests.standin.model.issues import Issue
from tests.standin.model.pulls import PullRequest
from tests.standin.rest.code import relation


def query(github, token):
    views = {
        "Account": actor,
        "CheckRun": checks.check_run,
        "CheckSuite": checks.suite,
        "Comment": pulls.comment,
        "Issue": pulls.issue,
        "PullRequest": pulls.pull,
        "Repository": repository,
        "Review": pulls.review,
        "ReviewComment": pulls.review_comment,
        "Thread": pulls.thread,
        "WorkflowRun": checks.workflow_run,
    }

    def by_name(owner, name, followRenames):
        repo = github.find_repository(f"{owner}/{name}")
        seen = repo and token.sees(repo) and (followRenames or repo.name.lower() == name.lower())
        return repository(resolved(seen and repo, f"a Repository with the name '{owner}/{name}'"))

    def by_id(id):
        what = f"a node with the global id of '{id}'"
        if id.startswith("Commit_"):
            _, repository_id, sha = id.split("_")
            repo = github.nodes[f"Repository_{repository_id}"]
            return code.commit(resolved(token.sees(repo) and repo, what), sha)
        thing = resolved(github.nodes.get(id), what)
        view = views[type(thing).__name__]
        resolved(view is actor or token.sees(getattr(thing, "repository", thing)), what)
        return view(thing)

    limit, used = token.limit, token.used["graphql"] + 1
    reset = shapes.expiry(time.time() + 3600)
    meter = {"limit": limit, "cost": 1, "used": used, "remaining": limit - used, "resetAt": reset}
    return {
        "repository": by_name,
        "node": by_id,
        "nodes": lambda ids: [by_id(id) for id in ids],
        "viewer": as_user(token.account),
        "rateLimit": lambda dryRun: meter,
    }


def repository(repo):
    def numbered(number, *kinds):
        it = repo.issues.get(number)
        resolved(
            type(it) in kinds,
            f"{'a PullRequest' if PullRequest in kinds else 'an Issue'} with the number of {number}",
        )
        return pulls.pull(it) if type(it) is PullRequest else pulls.issue(it)

    def pull_requests(states=None, headRefName=None, baseRefName=None):
        chosen = [
            it for it in repo.pulls if headRefName in (None, it.branch) and baseRefName in (None, it.base)
        ]
        return [it for it in map(pulls.pull, chosen) if it["state"] in (states or [it["state"]])]

    def collaborators(viewer, login=None, query=""):
        if viewer.kind == "user":
            resolved(viewer.may(repo, "metadata", "write"), "the collaborators without push access")
        return [
            as_user(account) | {"_edge": {"permission": role.upper()}}
            for account, role in repo.roles.items()
            if role != "none"
            and not account.deleted
            and login in (None, account.login)
            and query in account.login
        ]

    return node("Repository", repo) | {
        "name": repo.name,
        "nameWithOwner": repo.full_name,
        "owner": lambda: actor(repo.owner),
        "url": repo.url,
        "isPrivate": repo.private,
        "isFork": bool(repo.upstream),
        "isArchived": False,
        "visibility": "PRIVATE" if repo.private else "PUBLIC",
        "viewerPermission": lambda viewer: (
            repo.role(viewer.account).upper() if viewer.kind == "user" else None
        ),
        "defaultBranchRef": lambda: ref(repo, repo.default_branch),
        "ref": lambda qualifiedName: ref(repo, qualifiedName),
        "object": lambda oid=None, expression="": code.find(repo, oid or expression),
        "issue": lambda number: numbered(number, Issue),
        "pullRequest": lambda number: numbered(number, PullRequest),
        "issueOrPullRequest": lambda number: numbered(number, Issue, PullRequest),
        "pullRequests": pull_requests,
        "mergeQueue": lambda branch=repo.default_branch: merge_queue(repo, branch),
        "collaborators": collaborators,
    }


def ref(repo, name):
    full = name if name.startswith("refs/") else f"refs/heads/{name}"
    if not (sha := repo.git.refs.get(full)):
        return None
    name = full.split("/", 2)[2]
    classic, ruleset = repo.protection_checks.get(name), repo.ruleset_checks.get(name)
    protection = classic and {
        "pattern": name,
        "requiresStatusChecks": True,
        "requiredStatusCheckContexts": list(classic),
    }
    checks = [{"context": context, "integrationId": app} for context, app in (ruleset or {}).items()]
    parameters = {"requiredStatusChecks": checks, "strictRequiredStatusChecksPolicy": False}
    rule = node("RepositoryRule", repo) | {
        "type": "REQUIRED_STATUS_CHECKS",
        "parameters": parameters | {"__typename": "RequiredStatusChecksParameters"},
        "repositoryRuleset": {"name": "Required checks", "enforcement": "ACTIVE"},
    }
    return {
        "_repository": repo,
        "name": name,
        "prefix": full.removesuffix(name),
        "repository": lambda: repository(repo),
        "target": lambda: code.commit(repo, sha),
        "associatedPullRequests": lambda: [
            pulls.pull(it)
            for it in (repo.upstream or repo).pulls
            if (it.head_repository, it.branch) == (repo, name)
        ],
        "compare": lambda headRef: _comparison(repo, sha, headRef),
        "refUpdateRule": protection,
        "branchProtectionRule": protection,
        "rules": [rule] if ruleset else [],
    }


def _comparison(repo, base, name):
    head = resolved(repo.git.resolve(name), f"the head ref '{name}'")
    ahead, behind = repo.git.between(base, head), repo.git.between(head, base)
    return {
        "aheadBy": len(ahead),
        "behindBy": len(behind),
        "status": relation(ahead, behind).upper(),
        "baseTarget": lambda: code.commit(repo, base),
        "headTarget": lambda: code.commit(repo, head),
        "commits": lambda: [code.commit(repo, sha) for sha in ahead],
    }


def merge_queue(repo, branch):
    return (
        {"entries": lambda: [queue_entry(it) for it in repo.queues[branch]]}
        if branch in repo.queues
        else None
    )


def queue_entry(group):
    repo = group.repository
    return node("MergeQueueEntry", group) | {
        "position": repo.queues[group.base].index(group) + 1,
        "state": "AWAITING_CHECKS",
        "enqueuedAt": shapes.iso(group.created_at),
        "headCommit": lambda: code.commit(repo, group.head),
        "baseCommit": lambda: code.commit(repo, group.base_sha),
        "pullRequest": lambda: pulls.pull(group.pull),
    }
