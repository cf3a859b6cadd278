"""Everything that Closeout writes to GitHub."""

from contextlib import suppress
from typing import Literal

from closeout.adapters.github.checks import PublishedCheck
from closeout.adapters.github.client import Json, Missing
from closeout.adapters.github.remote import Remote
from closeout.core.model.values import Value, digest

RECHECK = "recheck"  # The identifier of the check's button.
_BUTTON = {"label": "Recheck", "description": "Evaluate this again", "identifier": RECHECK}


class Posting(Value, frozen=True, kw_only=True):
    """What a commit should show under one name, as a check run and as a commit status."""

    name: str
    subject: str
    conclusion: str | None  # None while in progress.
    status: Literal["success", "failure", "pending", "error"]
    title: str
    summary: str
    annotations: tuple[tuple[str, int, str, str], ...] = ()  # Path, line, title and message.
    link: str | None = None


def shows(remote: Remote, published: PublishedCheck | None, posting: Posting) -> bool:
    if published is None:
        return False
    if remote.identity.app_id is None:
        state = "failure" if posting.status == "error" else posting.status
        return (published.state, published.content) == (state, posting.title)
    # Comparing states too catches a run that GitHub itself marked stale.
    return published.content == _digest(posting) and (published.state == "pending") == (
        posting.conclusion is None
    )


def post(remote: Remote, head: str, posting: Posting, published: PublishedCheck | None) -> None:
    if remote.identity.app_id is None:
        status = {"context": posting.name, "state": posting.status, "description": posting.title}
        link = {"target_url": posting.link} if posting.link else {}
        remote.client.send("POST", remote.path(f"statuses/{head}"), status | link)
        return
    body = _check_run(posting)
    if published and published.state == "pending":
        with suppress(Missing):
            run = remote.client.send("PATCH", remote.path(f"check-runs/{published.id}"), body)
            # If it was completed meanwhile, GitHub answers 200 and leaves it so.
            if run["conclusion"] == posting.conclusion:
                return
    remote.client.send("POST", remote.path("check-runs"), body | {"head_sha": head})


def add_comment(remote: Remote, number: int, body: str) -> str:
    """Returns the new comment's URL."""
    return str(
        remote.client.send("POST", remote.path(f"issues/{number}/comments"), {"body": body})["html_url"]
    )


def edit_comment(remote: Remote, comment: int, body: str) -> bool:
    """False if it has been deleted."""
    try:
        remote.client.send("PATCH", remote.path(f"issues/comments/{comment}"), {"body": body})
    except Missing:
        return False
    return True


def delete_comment(remote: Remote, comment: int) -> None:
    with suppress(Missing):
        remote.client.send("DELETE", remote.path(f"issues/comments/{comment}"))


def react(remote: Remote, comment: int, content: Literal["+1", "confused"]) -> None:
    with suppress(Missing):
        remote.client.send("POST", remote.path(f"issues/comments/{comment}/reactions"), {"content": content})


def _digest(posting: Posting) -> str:
    """A digest stored in the check run's `external_id`, so that comparing needs no download of summaries."""
    return digest(posting).removeprefix("sha256:")[:32]


def _check_run(posting: Posting) -> dict[str, Json]:
    output: dict[str, Json] = {"title": posting.title, "summary": posting.summary}
    body = {
        "name": posting.name,
        "external_id": f"{posting.subject} {_digest(posting)}",
        "output": output,
        "actions": [_BUTTON],
        **({"details_url": posting.link} if posting.link else {}),
    }
    if posting.conclusion is None:
        return body | {"status": "in_progress"}
    # GitHub appends annotations on each write, so send them only with the write that completes the run.
    output["annotations"] = [
        {
            "path": path,
            "start_line": line,
            "end_line": line,
            "annotation_level": "failure",
            "title": title[:255],
            "message": message[:4000],
        }
        for path, line, title, message in posting.annotations
    ]
    return body | {"status": "completed", "conclusion": posting.conclusion}
