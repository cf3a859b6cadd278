"""What is true of a pull request, or of a local branch, at one moment."""

from datetime import datetime
from typing import Literal

from closeout.core.model.issues import Declared, Issue
from closeout.core.model.owners import Ownership
from closeout.core.model.values import Value

Permission = Literal["admin", "write", "read", "none"]
CheckState = Literal["pending", "awaiting_approval", "success", "neutral", "skipped", "cancelled", "failure"]
ReviewState = Literal["APPROVED", "CHANGES_REQUESTED", "COMMENTED", "DISMISSED"]


class Account(Value, frozen=True):
    """Compared by id: logins get renamed. A bot's login has no `[bot]` suffix."""

    id: int
    login: str
    bot: bool = False


class Change(Value, frozen=True):
    """One file in the diff against the merge base."""

    path: str
    previous: str | None = None
    digest: str | None = None  # Survives a clean rebase and nothing else. None when unknown.

    @property
    def paths(self) -> tuple[str, ...]:
        return (self.path, self.previous) if self.previous else (self.path,)


class Commit(Value, frozen=True, kw_only=True):
    sha: str
    message: str
    author: Account | None = None
    co_authors: tuple[Account, ...] = ()
    emails: tuple[str, ...] = ()  # Of its author and co-authors.
    verified: bool = False  # Validly signed, by GitHub or by its author.
    parents: tuple[str, ...] = ()
    committed_at: datetime | None = None  # By the committer's clock.


class IssueText(Value, frozen=True, kw_only=True):
    """A linked issue as one edit left it."""

    at: datetime
    by: Account | None
    digest: str | None  # None if GitHub no longer shows that text.
    scenarios: tuple[Declared, ...] = ()


class Retarget(Value, frozen=True):
    at: datetime
    previous: str  # The base branch until then.
    automatic: bool = False  # GitHub moved it, since that branch was merged.


class Dismissal(Value, frozen=True):
    by: Account | None
    was: ReviewState
    at: datetime | None = None


class Review(Value, frozen=True, kw_only=True):
    id: str
    author: Account | None
    state: ReviewState
    commit: str | None  # GitHub can move this to a later head; the ledger keeps the first sighting.
    submitted_at: datetime
    body: str = ""
    edited: bool = False
    url: str = ""
    dismissal: Dismissal | None = None


class Thread(Value, frozen=True, kw_only=True):
    """A review thread. Author, body and review are those of its first comment."""

    id: str
    url: str
    path: str
    author: Account | None
    body: str
    edited: bool = False
    review: str | None = None
    outdated: bool = False
    resolved: bool = False
    resolved_by: Account | None = None


class Comment(Value, frozen=True, kw_only=True):
    id: int
    author: Account | None
    body: str
    created_at: datetime
    edited: bool = False
    self_edited_at: datetime | None = None  # Set if the last edit was its own author's.
    url: str = ""
    ours: bool = False
    reacted: bool = False  # Closeout has put its reaction on it.
    command: str | None = None  # The text after `/closeout`, if the body gives a command.


class WorkflowRun(Value, frozen=True, kw_only=True):
    """The newest attempt of a GitHub Actions run on the head."""

    id: int
    attempt: int
    name: str
    path: str
    event: str
    state: CheckState
    url: str = ""
    at: datetime | None = None  # When it last changed, by GitHub's clock: its end, once it has ended.
    created_at: datetime | None = None  # Of its first attempt, which fixed its workflow files.
    # Another pull request with this head may have started it. Looked up only if it can hide a broken run.
    foreign: bool = False


class Check(Value, frozen=True, kw_only=True):
    """A check run or a commit status on the head."""

    name: str
    app: str  # The App's slug, or its suite's id if GitHub names no App. Empty for a commit status.
    state: CheckState
    id: int = 0
    at: datetime | None = None  # Its end by GitHub's clock, or its start while it has none.
    run: int | None = None  # The workflow run that it is a job of.
    url: str = ""


class Ci(Value, frozen=True):
    """Everything reported on the head, but for Closeout's own check and its gate and waking workflows."""

    checks: tuple[Check, ...] = ()
    runs: tuple[WorkflowRun, ...] = ()
    reviews: tuple[Check, ...] = ()  # The review workflow's statuses, each named by its item. They are no CI.


class OtherPull(Value, frozen=True, kw_only=True):
    """Another pull request of the repository, which may be for the same work."""

    number: int
    author: Account | None
    head: str
    updated_at: datetime
    open: bool = False
    merged: bool = False  # Into this one's base or the default branch. An author can merge into any other.
    same_branch: bool = False
    same_issue: bool = False  # GitHub lists it as linked to an issue of this one.
    from_own_fork: bool = False


class Pull(Value, frozen=True, kw_only=True):
    """What people have said and done on a pull request. Every list is complete, oldest first."""

    number: int
    url: str
    author: Account | None
    title: str = ""
    body: str = ""
    open: bool = True
    draft: bool = False
    fork: bool = False
    conflicts: bool = False
    force_pushed_at: datetime | None = None
    retargets: tuple[Retarget, ...] = ()
    relinked_at: datetime | None = None  # The last edit of the description, or of a link made by hand.
    assignees: tuple[Account, ...] = ()
    reviews: tuple[Review, ...] = ()
    threads: tuple[Thread, ...] = ()
    comments: tuple[Comment, ...] = ()
    others: tuple[OtherPull, ...] = ()  # Only the newest: of its branch, of its issues, and of all.
    # By account id, for the accounts that `people.to_look_up` names.
    permissions: dict[int, Permission] = {}  # noqa: RUF012 (msgspec copies an empty default)
    teams: dict[str, tuple[int, ...]] = {}  # noqa: RUF012
    unread_teams: tuple[str, ...] = ()  # They are empty in `teams`.
    ownership: Ownership = Ownership()  # Read only if an item has `codeOwners`.

    @property
    def retargeted_at(self) -> datetime | None:
        return self.retargets[-1].at if self.retargets else None


class Facts(Value, frozen=True, kw_only=True):
    """In a checkout `repository`, `pull` and `ci` are None; for a merge group only `pull` is."""

    head: str
    base: str  # The base branch's name.
    base_tip: str  # Where that branch is now.
    merge_base: str
    repository: str | None = None
    branch: str = ""
    stacked: bool = False  # The base is not the default branch, so nobody need have approved what it holds.
    parent: str | None = None  # In a stack, the branch below. The diff is against it; `base` is the stack's.
    updated_at: datetime | None = None  # The head has been the head at least since then.
    base_moved_at: datetime | None = None  # When `base_tip` was committed.
    diff_moved: bool = False  # The base moved this head's diff before Closeout first saw the head.
    issues: tuple[Issue, ...] = ()
    # The texts that each edited issue has had, oldest first, by `Issue.ref`.
    issue_texts: dict[str, tuple[IssueText, ...]] = {}  # noqa: RUF012
    changes: tuple[Change, ...] = ()
    changes_complete: bool = True
    commits: tuple[Commit, ...] = ()
    commits_complete: bool = True
    pull: Pull | None = None
    ci: Ci | None = None
    gone: tuple[str, ...] = ()  # Command IDs of started runs whose local process no longer exists.
    server: str | None = None  # The App's public address.
    hosting: bool = False  # The App can run container items itself.
    hosted_reviewers: tuple[str, ...] = ()  # The providers whose reviewers it can start.
    review_workflow: bool = False  # The default branch is the base, and has a workflow that starts reviewers.
    serverless: bool = False  # A workflow is the gate, and GitHub starts none when a thread is resolved.
    unavailable: tuple[str, ...] = ()  # A sentence for each thing that could not be read.

    @property
    def local(self) -> bool:
        return self.ci is None

    @property
    def changed_paths(self) -> list[str]:
        return [path for change in self.changes for path in change.paths]
