"""The texts that an issue has had, from its edits and its changes of title."""

from datetime import datetime
from functools import lru_cache

from closeout.adapters.github.client import Json
from closeout.adapters.github.conversation import account
from closeout.core.model.facts import IssueText
from closeout.formats.issue import read_issue

_read = lru_cache(maxsize=256)(read_issue)


def texts(ref: str, issue: Json) -> tuple[IssueText, ...]:
    """Oldest first. Empty if it was never edited."""
    history = issue["userContentEdits"] or {"totalCount": 0, "nodes": []}
    # GitHub lists edits newest first. Each holds a whole body, and the last is the first body.
    edits, renames = list(filter(None, history["nodes"])), list(filter(None, issue["renames"]["nodes"]))
    if not (edits or renames):
        return ()
    bodies = [(e["editedAt"], e["editor"], None if e["deletedAt"] else e["diff"] or "") for e in edits[::-1]]
    if len(edits) < history["totalCount"] or not edits:
        bodies.insert(0, (issue["createdAt"], issue["author"], None))
    bodies[-1] = (*bodies[-1][:2], issue["body"])

    def text(at: str, by: Json, body: str | None) -> IssueText:
        moment = datetime.fromisoformat(at)
        if body is None:
            return IssueText(at=moment, by=account(by), digest=None)
        title = next((r["previousTitle"] for r in renames if r["createdAt"] > at), issue["title"])
        read = _read(ref, title, body)
        return IssueText(at=moment, by=account(by), digest=read.digest, scenarios=read.scenarios)

    def body_at(moment: str) -> str | None:
        return next((body for at, _, body in reversed(bodies) if at <= moment), None)

    retitled = [(rename["createdAt"], rename["actor"], body_at(rename["createdAt"])) for rename in renames]
    return tuple(sorted((text(*each) for each in bodies + retitled), key=lambda each: each.at))
