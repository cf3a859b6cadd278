"""The commit statuses by which the review workflow claims a review, and later tells how it ended.

Re-running a workflow discards its artifacts, but nothing removes a status. Any writer can post one, though,
so a claim only says where to look.
"""

import re
from typing import Literal
from urllib.parse import parse_qsl, urlencode

import msgspec

from closeout.adapters.github.checks import REVIEW_STATUS
from closeout.adapters.github.remote import Remote
from closeout.core.model.values import Value

_URL = re.compile(r".*/actions/runs/(\d{1,18})\?(.*)", re.DOTALL)
_MAX_DESCRIPTION = 140


class Claim(Value, frozen=True, kw_only=True):
    """Which workflow run reviews which item. It is encoded in the status's URL."""

    run: int
    attempt: int
    turn: int  # Counts the reviews of one attempt.
    pull: int
    item: str
    digest: str  # The last characters of the item's digest.
    comment: int  # The newest comment's id at the time. A later `retry` asks for another review.

    def url(self, repository_url: str) -> str:
        fields = msgspec.structs.asdict(self)
        return f"{repository_url}/actions/runs/{fields.pop('run')}?{urlencode(fields)}"


def read(url: str) -> Claim | None:
    if (match := _URL.fullmatch(url)) is None:
        return None
    try:
        return msgspec.convert(dict(parse_qsl(match[2]), run=match[1]), Claim, strict=False)
    except msgspec.ValidationError:
        return None


def links(remote: Remote, commit: str) -> list[str]:
    """The URL of every review status that the commit has had, oldest first."""
    listed = list(remote.client.pages(remote.path(f"commits/{commit}/statuses")))
    ours = (status for status in reversed(listed) if status["context"].startswith(REVIEW_STATUS))
    return list(dict.fromkeys(status["target_url"] or "" for status in ours))


def post(
    remote: Remote,
    commit: str,
    item: str,
    url: str,
    state: Literal["pending", "success", "failure"],
    description: str,
) -> None:
    status = {"context": f"{REVIEW_STATUS}{item}", "state": state, "target_url": url}
    body = status | {"description": description[:_MAX_DESCRIPTION]}
    remote.client.send("POST", remote.path(f"statuses/{commit}"), body)
