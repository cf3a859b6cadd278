"""What people said and did on a pull request, from GraphQL's nodes."""

from datetime import datetime

from closeout.adapters.github import queries
from closeout.adapters.github.client import Json
from closeout.adapters.github.remote import OwnAccount, Remote
from closeout.core.model.facts import Account, Comment, Dismissal, Pull, Retarget, Review, Thread
from closeout.formats.github.comment_commands import read_command


def account(actor: Json) -> Account | None:
    """None for a deleted account, and for one that cannot act, such as an import's placeholder."""
    if not actor or not actor.get("databaseId") or actor["login"] == "ghost":
        return None
    login = actor["login"].removesuffix("[bot]")
    return Account(actor["databaseId"], login, actor.get("__typename") == "Bot" or login != actor["login"])


def read(remote: Remote, number: int, node: Json) -> Pull:
    """The pull request without permissions and teams: which of those to look up depends on the ledger."""
    reviews, threads, comments, events = (
        queries.all_of_pull(remote, number, node, connection)
        for connection in (queries.REVIEWS, queries.THREADS, queries.COMMENTS, queries.EVENTS)
    )
    # GitHub lists a review where it was begun, which can be long before it was submitted.
    submitted = sorted((r for r in reviews if r["state"] != "PENDING"), key=lambda r: r["submittedAt"])
    events = list(filter(None, events))
    dismissals = {
        str(event["review"]["fullDatabaseId"]): Dismissal(
            account(event["actor"]),
            event["previousReviewState"],
            datetime.fromisoformat(event["dismissedAt"]),
        )
        for event in events
        if event.get("review")
    }
    relinked = filter(None, [node["lastEditedAt"], *(event.get("linkedAt") for event in events)])
    return Pull(
        number=number,
        url=node["url"],
        author=account(node["author"]),
        title=node["title"],
        body=node["body"],
        open=node["state"] == "OPEN",
        draft=node["isDraft"],
        fork=node["isCrossRepository"],
        conflicts=node["mergeable"] == "CONFLICTING",
        force_pushed_at=latest(node["forcePushes"]),
        retargets=tuple(
            Retarget(datetime.fromisoformat(event["createdAt"]), event["previous"], "automatic" in event)
            for event in events
            if "previous" in event
        ),
        relinked_at=max(map(datetime.fromisoformat, relinked), default=None),
        assignees=tuple(filter(None, map(account, node["assignees"]["nodes"]))),
        reviews=tuple(_review(review, dismissals) for review in submitted),
        threads=tuple(map(_thread, threads)),
        comments=tuple(_comment(comment, remote.identity) for comment in comments),
    )


def latest(events: Json) -> datetime | None:
    return max((datetime.fromisoformat(event["createdAt"]) for event in events["nodes"]), default=None)


def _edited_by_another(node: Json) -> bool:
    editor = account(node.get("editor"))
    return bool(node.get("lastEditedAt")) and (editor is None or editor != account(node["author"]))


def _review(node: Json, dismissals: dict[str, Dismissal]) -> Review:
    return Review(
        id=str(node["fullDatabaseId"]),
        author=account(node["author"]),
        state=node["state"],
        commit=node["commit"] and node["commit"]["oid"],
        submitted_at=datetime.fromisoformat(node["submittedAt"]),
        body=node["body"],
        edited=_edited_by_another(node),
        url=node["url"],
        dismissal=dismissals.get(str(node["fullDatabaseId"])),
    )


def _thread(node: Json) -> Thread:
    first: Json = next(iter(node["comments"]["nodes"]), None) or {}
    review = first.get("pullRequestReview")
    return Thread(
        id=node["id"],
        url=first.get("url", ""),
        path=node["path"],
        author=account(first.get("author")),
        body=first.get("body", ""),
        edited=_edited_by_another(first),
        review=str(review["fullDatabaseId"]) if review else None,
        outdated=node["isOutdated"],
        resolved=node["isResolved"],
        resolved_by=account(node["resolvedBy"]),
    )


def _comment(node: Json, identity: OwnAccount) -> Comment:
    author = account(node["author"])
    self_edited = node["lastEditedAt"] and not _edited_by_another(node)
    return Comment(
        id=int(node["fullDatabaseId"]),
        author=author,
        body=node["body"],
        created_at=datetime.fromisoformat(node["createdAt"]),
        edited=node["lastEditedAt"] is not None,
        self_edited_at=datetime.fromisoformat(node["lastEditedAt"]) if self_edited else None,
        url=node["url"],
        ours=identity.wrote(author),
        reacted=any(group["viewerHasReacted"] for group in node["reactionGroups"] or ()),
        command=read_command(node["body"]),
    )
