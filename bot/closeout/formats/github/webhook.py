"""A webhook's body to a hint of what to look at again. Only the fields that routing uses are read."""

import hmac
from typing import Annotated, Literal
from urllib.parse import unquote_to_bytes

from msgspec import Meta, Struct

from closeout.core.model.errors import Unreadable
from closeout.core.model.values import Sha, Value
from closeout.core.reviews import bots
from closeout.formats.api.bodies import decode

MAX_BYTES = 25 * 1024**2
MAX_PUSHED = 1000  # Commits or paths. GitHub cuts both lists short, at a higher number and without saying so.

GitHubId = Annotated[int, Meta(gt=0, le=2**63 - 1)]
Number = Annotated[int, Meta(gt=0, lt=2**31)]


class BaseHint(Value, frozen=True, tag=True):
    pass


class PullChanged(BaseHint, frozen=True):
    number: int
    head: str | None = None  # With `base`: where to say so if GitHub cannot be read.
    base: str | None = None
    commanded: bool = False


class IssueChanged(BaseHint, frozen=True):
    repository: str
    number: int


class Pushed(BaseHint, frozen=True):
    branch: str
    paths: tuple[str, ...] | None  # None when any file may have changed.
    commits: tuple[str, ...] | None = None  # The commits that the branch gained. None when unknown.


class CheckChanged(BaseHint, frozen=True):
    """A check run, a commit status or, with no name, a workflow run."""

    head: str
    name: str | None
    state: Literal["pending", "ended", "failed"]


class RecheckAsked(BaseHint, frozen=True):
    head: str


class GroupChanged(BaseHint, frozen=True):
    head: str
    base: str
    destroyed: bool


class RepositoryChanged(BaseHint, frozen=True):
    pass


class Uninstalled(BaseHint, frozen=True):
    everywhere: bool


EventHint = (
    PullChanged
    | IssueChanged
    | Pushed
    | CheckChanged
    | RecheckAsked
    | GroupChanged
    | RepositoryChanged
    | Uninstalled
)


class Named(Struct, frozen=True):
    id: GitHubId
    full_name: str
    private: bool = True
    default_branch: str = ""


class WebhookEvent(Value, frozen=True):
    installation: int
    repositories: tuple[Named, ...]
    hint: EventHint
    name: str = ""


def is_signed(body: bytes, signature: bytes, secret: bytes) -> bool:
    return hmac.compare_digest(signature, b"sha256=" + hmac.digest(secret, body, "sha256").hex().encode())


def read_event(name: str, body: bytes, app_id: int) -> WebhookEvent | None:
    """None for an event that cannot change a verdict."""
    if body.startswith(b"payload="):
        body = unquote_to_bytes(body.removeprefix(b"payload=").replace(b"+", b" "))
    payload = decode(body, _Payload, "the webhook")
    hint = _hint(name, payload, app_id)
    if hint is None or payload.installation is None:
        return None
    listed = payload.repositories_added + payload.repositories_removed + payload.repositories
    repositories = (payload.repository,) if payload.repository else listed
    if not repositories and not name.startswith("installation"):
        raise Unreadable("the webhook names no repository")
    return WebhookEvent(payload.installation.id, repositories, hint, name)


class _Thing(Struct):
    id: GitHubId


class _Branch(Struct):
    sha: Sha
    ref: str


class _Stack(Struct):
    base: _Branch


class _Pull(Struct):
    number: Number
    head: _Branch
    base: _Branch
    stack: _Stack | None = None


class _Issue(Struct):
    number: Number
    pull_request: dict[str, object] | None = None


class _User(Struct):
    id: int = 0
    type: str = ""


class _Comment(Struct):
    body: str | None = None
    user: _User | None = None


class _Run(Struct):
    head_sha: Sha
    name: str | None = None
    status: str | None = None
    conclusion: str | None = None
    app: _Thing | None = None


class _Group(Struct):
    head_sha: Sha
    base_ref: str


class _Commit(Struct):
    id: str = ""
    added: tuple[str, ...] = ()
    removed: tuple[str, ...] = ()
    modified: tuple[str, ...] = ()


class _Payload(Struct):
    action: str = ""
    installation: _Thing | None = None
    repository: Named | None = None
    repositories: tuple[Named, ...] = ()
    repositories_added: tuple[Named, ...] = ()
    repositories_removed: tuple[Named, ...] = ()
    sender: _User | None = None
    changes: dict[str, object] | None = None
    pull_request: _Pull | None = None
    issue: _Issue | None = None
    comment: _Comment | None = None
    check_run: _Run | None = None
    check_suite: _Run | None = None
    workflow_run: _Run | None = None
    merge_group: _Group | None = None
    sha: str = ""
    context: str = ""
    state: str = ""
    ref: str | None = None
    forced: bool = False
    created: bool = False
    commits: tuple[_Commit, ...] = ()


_PULL_ACTIONS = {
    "pull_request": {
        *("opened", "reopened", "closed", "synchronize", "edited"),
        *("ready_for_review", "converted_to_draft", "assigned", "stacked"),
    },
    "pull_request_review": {"submitted", "edited", "dismissed"},
    "pull_request_review_comment": {"created", "edited", "deleted"},
    "pull_request_review_thread": {"resolved", "unresolved"},
}


def _hint(name: str, payload: _Payload, app_id: int) -> EventHint | None:
    action, pull, issue, group = payload.action, payload.pull_request, payload.issue, payload.merge_group
    match name:
        case _ if action in _PULL_ACTIONS.get(name, ()) and pull:
            return PullChanged(pull.number, pull.head.sha, (pull.stack or pull).base.ref)
        case "issue_comment" if issue and issue.pull_request is not None and _can_matter(payload):
            return PullChanged(issue.number, commanded=action == "created")
        case "issues" if issue and payload.repository and action in ("edited", "deleted", "transferred"):
            return IssueChanged(payload.repository.full_name.lower(), issue.number)
        case "push" if payload.ref and payload.ref.startswith("refs/heads/"):
            paths = _pushed_paths(payload)
            commits = tuple(commit.id for commit in payload.commits) if paths else None
            return Pushed(payload.ref.removeprefix("refs/heads/"), paths, commits)
        case "check_run" | "check_suite" | "workflow_run" | "status":
            return _check(name, payload, app_id)
        case "merge_group" if group:
            base = group.base_ref.removeprefix("refs/heads/")
            return GroupChanged(group.head_sha, base, action == "destroyed")
        case "installation" | "installation_repositories" | "repository":
            return _installation(name, payload)
    return None


def _can_matter(payload: _Payload) -> bool:
    """Whether the event may be a command, a review bot's result, or a change to one of our comments."""
    comment = payload.comment or _Comment()
    body, by_bot = comment.body or "", comment.user is not None and comment.user.type == "Bot"
    ours = by_bot and body.startswith("<!-- closeout:")
    if by_bot and not ours and bots.may_be_a_result(body):
        return True
    if payload.action == "created":
        return not ours and "/closeout" in body.lower()
    return by_bot and (payload.action == "deleted" or payload.sender != comment.user)


def _pushed_paths(payload: _Payload) -> tuple[str, ...] | None:
    paths = {path for commit in payload.commits for path in commit.added + commit.removed + commit.modified}
    if payload.forced or payload.created or not paths or max(len(paths), len(payload.commits)) > MAX_PUSHED:
        return None
    return tuple(sorted(paths))


def _check(name: str, payload: _Payload, app_id: int) -> EventHint | None:
    if name == "status":
        return CheckChanged(payload.sha, payload.context, _state(payload.state))
    run = payload.check_run or payload.workflow_run or payload.check_suite
    if run is None:
        return None
    if run.app and run.app.id == app_id:
        return RecheckAsked(run.head_sha) if payload.action in ("rerequested", "requested_action") else None
    if name == "check_suite":
        return None  # Its runs have said the same.
    state = _state(run.conclusion if run.status == "completed" else None)
    return CheckChanged(run.head_sha, run.name if name == "check_run" else None, state)


def _state(result: str | None) -> Literal["pending", "ended", "failed"]:
    if result in (None, "pending"):
        return "pending"
    return "ended" if result in ("success", "neutral", "skipped") else "failed"


def _installation(name: str, payload: _Payload) -> EventHint | None:
    if payload.action in ("deleted", "suspend", "removed"):
        return Uninstalled(everywhere=name == "installation")
    if payload.action == "edited" and "default_branch" not in (payload.changes or {}):
        return None
    return RepositoryChanged()
