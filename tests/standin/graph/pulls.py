"""Issues, pull requests, reviews, threads and timelines."""

# ruff: noqa: N803  (arguments have their GraphQL names)

import re

from tests.standin.graph import checks, code, repositories
from tests.standin.graph.common import actor, as_user, node, written
from tests.standin.model.base import iso, newest

CHANGE_TYPES = {"removed": "DELETED"}
TIMELINE = {
    "AUTOMATIC_BASE_CHANGE_SUCCEEDED_EVENT",
    "BASE_REF_CHANGED_EVENT",
    "CLOSED_EVENT",
    "CONNECTED_EVENT",
    "DISCONNECTED_EVENT",
    "CONVERT_TO_DRAFT_EVENT",
    "HEAD_REF_FORCE_PUSHED_EVENT",
    "READY_FOR_REVIEW_EVENT",
    "RENAMED_TITLE_EVENT",
    "REOPENED_EVENT",
    "REVIEW_DISMISSED_EVENT",
}


def comment(it):
    return written("IssueComment", it)


def issue(it, typename="Issue"):
    def closed_by(viewer, includeClosedPrs, orderByState, userLinkedOnly, excludeUserLinked=False):
        pulls = [one for repo in it.github.repositories if viewer.sees(repo) for one in repo.pulls]
        shown = [one for one in pulls if includeClosedPrs or one.merged or one.state == "open"]
        return [pull(one) for one in shown if it in one.closing_issues]

    return written(typename, it) | {
        "number": it.number,
        "title": it.title,
        "state": it.state.upper(),
        "closed": it.state == "closed",
        "closedAt": iso(it.closed_at),
        "repository": lambda: repositories.repository(it.repository),
        "assignees": lambda: [as_user(account) for account in it.assignees if not account.deleted],
        "assignedActors": lambda: [actor(account) for account in it.assignees if not account.deleted],
        "comments": lambda: [comment(one) for one in it.comments],
        "closedByPullRequestsReferences": closed_by,
        "userContentEdits": lambda: [_edit(*edit) for edit in reversed(it.edits)],
        "timelineItems": lambda itemTypes=None, since="": _timeline(it, itemTypes, since),
    }


def _edit(at, editor, body):
    """`diff` is the whole body after the edit."""
    deleted_at = iso(at) if body is None else None
    return {"editedAt": iso(at), "editor": actor(editor), "diff": body, "deletedAt": deleted_at}


def pull(it):
    repo = it.repository

    def closing(viewer, userLinkedOnly, excludeUserLinked):
        seen = [one for one in it.closing_issues if viewer.sees(one.repository)]
        by_hand = it.linked_by_hand
        return [issue(one) for one in seen if not (excludeUserLinked if one in by_hand else userLinkedOnly)]

    def reviews(viewer, states=None, author=None):
        chosen = [one for one in it.reviews_for(viewer.account) if author in (None, one.author.login)]
        return [review(one) for one in chosen if not states or one.state in states]

    def opinions(writersOnly):
        chosen = [one for one in it.reviews if one.state not in ("COMMENTED", "PENDING")]
        latest = newest(chosen, lambda one: one.author)
        return [review(one) for one in latest if not writersOnly or repo.allows(one.author, "write")]

    def commits():
        shas = it.commits
        return {"nodes": [{"commit": code.commit(repo, sha)} for sha in shas[:250]], "totalCount": len(shas)}

    def files():
        return {"nodes": [_file(change) for change in it.changes[:3000]], "totalCount": len(it.changes)}

    queued = next((group for group in repo.queues.get(it.base, ()) if group.pull is it), None)
    return issue(it, "PullRequest") | {
        "state": "MERGED" if it.merged else it.state.upper(),
        "merged": it.merged,
        "mergedAt": iso(it.closed_at) if it.merged else None,
        "mergedBy": lambda: actor(it.closed_by) if it.merged else None,
        "isDraft": it.draft,
        "mergeable": {True: "MERGEABLE", False: "CONFLICTING", None: "UNKNOWN"}[it.mergeable],
        "mergeCommit": lambda: code.commit(repo, it.merge_commit if it.merged else None),
        "potentialMergeCommit": lambda: code.commit(repo, None if it.merged else it.merge_commit),
        "headRefName": it.branch,
        "headRefOid": it.head,
        "headRef": lambda: repositories.ref(it.head_repository, it.branch),
        "headRepository": lambda: repositories.repository(it.head_repository),
        "headRepositoryOwner": lambda: actor(it.head_repository.owner),
        "isCrossRepository": it.from_fork,
        "baseRefName": it.base,
        "stack": it.stack_base and {"baseRefName": it.stack_base},
        "baseRefOid": it.base_sha,
        "baseRef": lambda: repositories.ref(repo, it.base),
        "baseRepository": lambda: repositories.repository(repo),
        "isInMergeQueue": bool(queued),
        "mergeQueueEntry": lambda: queued and repositories.queue_entry(queued),
        "changedFiles": lambda: len(it.changes),
        "additions": lambda: sum(change.additions for change in it.changes),
        "deletions": lambda: sum(change.deletions for change in it.changes),
        "files": files,
        "commits": commits,
        "statusCheckRollup": lambda: checks.rollup(repo, it.head),
        "closingIssuesReferences": closing,
        "reviews": reviews,
        "latestOpinionatedReviews": opinions,
        "reviewThreads": lambda: [thread(one) for one in it.threads],
    }


def _file(change):
    kind = CHANGE_TYPES.get(change.status, change.status.upper())
    return {
        "path": change.path,
        "changeType": kind,
        "additions": change.additions,
        "deletions": change.deletions,
    }


def review(it):
    return written("PullRequestReview", it) | {
        "state": it.state,
        "submittedAt": iso(it.submitted_at),
        "commit": lambda: code.commit(it.repository, it.commit),
        "authorCanPushToRepository": it.repository.allows(it.author, "write"),
        "pullRequest": lambda: pull(it.pull),
        "comments": lambda: [review_comment(one) for one in it.comments],
    }


def review_comment(it):
    repo, first = it.repository, it.thread.comments[0]
    return written("PullRequestReviewComment", it) | {
        "path": it.thread.path,
        "line": lambda: None if it.thread.outdated else it.thread.line,
        "originalLine": it.thread.line,
        "outdated": lambda: it.thread.outdated,
        "state": "SUBMITTED" if it.review.submitted_at else "PENDING",
        "commit": lambda: code.commit(
            repo, it.original_commit if it.thread.outdated else it.thread.pull.head
        ),
        "originalCommit": lambda: code.commit(repo, it.original_commit),
        "pullRequestReview": lambda: review(it.review),
        "replyTo": lambda: None if first is it else review_comment(first),
    }


def thread(it):
    return node("PullRequestReviewThread", it) | {
        "path": it.path,
        "line": lambda: None if it.outdated else it.line,
        "originalLine": it.line,
        "isResolved": bool(it.resolved_by),
        "isCollapsed": bool(it.resolved_by),
        "isOutdated": lambda: it.outdated,
        "resolvedBy": lambda: as_user(it.resolved_by),
        "pullRequest": lambda: pull(it.pull),
        "comments": lambda: [review_comment(one) for one in it.comments],
    }


def _timeline(it, types, since):
    if not types or set(types) - TIMELINE:
        raise NotImplementedError(
            f"the stand-in models timelineItems only with itemTypes among {sorted(TIMELINE)}"
        )
    chosen = [event for event in it.timeline if re.sub(r"\B([A-Z])", r"_\1", event.kind).upper() in types]
    nodes = [_event(event) for event in chosen if iso(event.created_at) >= since]
    # On GitHub, totalCount ignores the filter.
    total = sum(len(getattr(it, part, ())) for part in ("timeline", "commits", "comments", "reviews"))
    return {"nodes": nodes, "filteredCount": len(nodes), "totalCount": total}


def _event(it):
    repo, details = it.subject.repository, it.details
    return node(it.kind, it) | {
        "actor": lambda: actor(it.actor),
        "beforeCommit": lambda: code.commit(repo, details["before"]),
        "afterCommit": lambda: code.commit(repo, details["after"]),
        "previousRefName": lambda: details["previous"],
        "oldBase": lambda: details["previous"],
        "previousTitle": lambda: details["title"],
        "currentRefName": lambda: details["current"],
        "review": lambda: review(details["review"]),
        "previousReviewState": lambda: details["state"],
        "dismissalMessage": lambda: details["message"],
    }
