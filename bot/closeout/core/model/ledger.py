"""A pull request's append-only history. These shapes are a stored format: add fields with defaults only."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable, Sequence
from datetime import datetime
from typing import Literal, TypeVar, cast

from closeout.core.model.browser_cases import BrowserCase
from closeout.core.model.facts import Account
from closeout.core.model.imports import PinnedImport
from closeout.core.model.issues import Declared
from closeout.core.model.items import Severity
from closeout.core.model.records import Outcome, ProofFile, Recorder, RunRecord
from closeout.core.model.review_records import ReviewRecord
from closeout.core.model.values import Value


class BaseEntry(Value, frozen=True, kw_only=True, tag_field="kind"):
    key: str  # From the entry's source, such as a command ID, so that adding it twice is harmless.
    at: datetime


class Head(BaseEntry, frozen=True, kw_only=True, tag="head"):
    """A head, and what it changes against its base. A digest is None when the diff is not fully known."""

    sha: str
    base: str
    draft: bool = False
    diff: str | None = None
    protected_diff: str | None = None
    edits_workflows: bool = False
    merge_base: str | None = None
    moved_at: datetime | None = None  # When a move of the base gave it this diff, by GitHub's clock.

    def has_diff_of(self, other: "Head") -> bool:
        """Where a diff is not fully known, the two commits that it lies between stand for it."""
        if self.diff and other.diff:
            return self.diff == other.diff
        if self.merge_base and other.merge_base:
            return (self.sha, self.merge_base) == (other.sha, other.merge_base)
        return (self.sha, self.base, self.diff) == (other.sha, other.base, other.diff)


class Revision(BaseEntry, frozen=True, kw_only=True, tag="revision"):
    id: str
    issues: tuple[str, ...] = ()
    scenarios: tuple[Declared, ...] = ()
    erased: tuple[Declared, ...] = ()  # What the author took out of an issue before Closeout looked.
    browser_cases: tuple[BrowserCase, ...] = ()
    cases_unread: bool = False  # An issue had an error, so `browser_cases` lacks its cases.


class Pin(BaseEntry, frozen=True, kw_only=True, tag="pin"):
    commit: str
    base: str
    revision: str
    digest: str
    valid: bool  # An absent or invalid policy is never held.
    merge_base_digest: str  # Of the policy that the head had taken in; tells when it takes in another.
    merge_base: str | None = None
    imports: tuple[PinnedImport, ...] = ()


class RunStarted(BaseEntry, frozen=True, kw_only=True, tag="runStarted"):
    record: RunRecord
    recorder: Recorder
    live: bool = False  # Stored as it started, so `at` is by our clock. A bundle's times are by GitHub's.


class RunFinished(BaseEntry, frozen=True, kw_only=True, tag="runFinished"):
    id: str
    outcome: Outcome


class Submission(BaseEntry, frozen=True, kw_only=True, tag="submission"):
    ids: tuple[str, ...]
    commit: str
    revision: str


class Reviewed(BaseEntry, frozen=True, kw_only=True, tag="review"):
    """A review as first seen. `head` is None when nothing shows which head it was given on."""

    id: str
    by: Account
    head: str | None
    base: str | None
    revision: str
    provider: str = "human"
    url: str = ""
    inconclusive: bool = False  # A bot's review whose findings count, but which passes nothing.
    marked_on: str | None = None  # The base whose policy had marks for reading it. It passes only there.


class Finding(BaseEntry, frozen=True, kw_only=True, tag="finding"):
    """Kept here because any writer can edit or delete the comment that it came from."""

    review: str
    severity: Severity
    text: str
    url: str = ""
    thread: str | None = None


class ThreadSeen(BaseEntry, frozen=True, kw_only=True, tag="thread"):
    """A review thread, each time that it changes. Kept here because any writer can delete it."""

    id: str
    by: Account | None
    path: str
    outdated: bool = False
    resolved_by: Account | None = None
    deleted: bool = False


class ReviewerRan(BaseEntry, frozen=True, kw_only=True, tag="reviewerRan"):
    review: ReviewRecord
    recorder: Recorder
    base: str
    by: Account | None = None  # Who filed it, if it is a receipt sent to the App.


class InheritedFailure(Value, frozen=True, kw_only=True, omit_defaults=True):
    """A spent attempt, failed review or objection, as it passes from one pull request to another."""

    id: str
    kind: Literal["attempt", "review", "finding", "request"]  # The last is a request for changes.
    pull: int  # Where it happened.
    item: str
    at: datetime
    summary: str
    commit: str | None = None
    item_digest: str | None = None
    review: ReviewerRan | None = None
    by: Account | None = None  # Who requested changes.
    url: str = ""


class Inherited(BaseEntry, frozen=True, kw_only=True, tag="inherited"):
    """What stands on another pull request for the same work. It replaces the earlier entry for that one."""

    pull: int
    failures: tuple[InheritedFailure, ...] = ()
    restored: tuple[str, ...] = ()  # The ids of inherited failures that a `retry` there cleared.


class Provider(BaseEntry, frozen=True, kw_only=True, tag="provider"):
    """Who implemented the change."""

    name: str


class Requester(BaseEntry, frozen=True, kw_only=True, tag="requester"):
    """Who asked an agent for the pull request."""

    login: str
    id: int | None = None


class Contributor(BaseEntry, frozen=True, kw_only=True, tag="contributor"):
    """Who wrote one of its commits."""

    by: Account
    # If inherited: the head and base branch with which the other pull request listed that commit.
    seen_with: tuple[str, str] | None = None


class Feedback(BaseEntry, frozen=True, kw_only=True, tag="feedback"):
    item: str
    text: str
    by: Account | None = None
    base: str | None = None


class Approval(BaseEntry, frozen=True, kw_only=True, tag="approval"):
    """`/closeout approve`: of the head or, with `item`, of that item alone."""

    by: Account
    head: str
    base: str
    revision: str
    item: str | None = None
    clears: tuple[str, ...] = ()  # The ids of the item's dismissed reviews or deleted threads.


class Override(BaseEntry, frozen=True, kw_only=True, tag="override"):
    by: Account
    head: str
    base: str
    item: str
    reason: str
    revision: str | None = None


class Repin(BaseEntry, frozen=True, kw_only=True, tag="repin"):
    revision: str
    by: Account | None = None
    comment: int = 0
    base: str | None = None


class RunRequest(BaseEntry, frozen=True, kw_only=True, tag="runRequest"):
    by: Account
    head: str
    items: tuple[str, ...] = ()


class RunAllowed(BaseEntry, frozen=True, kw_only=True, tag="runAllowed"):
    by: Account
    head: str
    base: str | None = None


class Proof(BaseEntry, frozen=True, kw_only=True, tag="proof"):
    """A link or a file. A preview is a link to a server on the author's own machine, and proves nothing."""

    commit: str
    url: str | None = None
    file: ProofFile | None = None
    preview: bool = False
    by: Account | None = None  # Of a comment command.
    recorder: Recorder | None = None  # Of any other way to add it.


class Answer(BaseEntry, frozen=True, kw_only=True, tag="answer"):
    """A comment command has been dealt with. `reply` is the reason for a refusal, or the help."""

    comment: int
    refused: bool = False
    reply: str | None = None


class Lost(BaseEntry, frozen=True, kw_only=True, tag="lost"):
    """Earlier entries are known to be gone. Only a `repin` in a later comment lifts the block."""

    last_comment: int


class Collected(BaseEntry, frozen=True, kw_only=True, tag="collected"):
    """The bundles of a workflow attempt, of earlier heads or of another pull request have been taken in."""


class Decided(BaseEntry, frozen=True, kw_only=True, tag="verdict"):
    head: str
    base: str
    decision: Literal["accepted", "rejected", "blocked"]


Entry = (
    Head
    | Revision
    | Pin
    | RunStarted
    | RunFinished
    | Submission
    | Reviewed
    | Finding
    | ThreadSeen
    | ReviewerRan
    | Inherited
    | Provider
    | Requester
    | Contributor
    | Feedback
    | Approval
    | Override
    | Repin
    | RunRequest
    | RunAllowed
    | Proof
    | Answer
    | Lost
    | Collected
    | Decided
)
E = TypeVar("E", bound=BaseEntry)


class Ledger:
    """Entries in order. Of two with one key, the first stands."""

    def __init__(self, entries: Iterable[Entry] = ()) -> None:
        kept: list[Entry] = []
        self._positions: dict[str, int] = {}
        self._by_kind: dict[type, list[Entry]] = defaultdict(list)
        for entry in entries:
            if entry.key not in self._positions:
                self._positions[entry.key] = len(kept)
                kept.append(entry)
                self._by_kind[type(entry)].append(entry)
        self.entries = tuple(kept)

    def __contains__(self, key: str) -> bool:
        return key in self._positions

    def position(self, entry: BaseEntry | None) -> int:
        return self._positions[entry.key] if entry else -1

    def all(self, kind: type[E]) -> Sequence[E]:
        return cast("Sequence[E]", self._by_kind.get(kind, ()))

    def last(self, kind: type[E]) -> E | None:
        entries = self.all(kind)
        return entries[-1] if entries else None

    def before(self, entry: BaseEntry, kind: type[E]) -> Sequence[E]:
        entries = self.all(kind)
        return entries[: bisect_left(entries, self.position(entry), key=self.position)]

    def base_of(self, act: Feedback | Repin | RunAllowed) -> str | None:
        """The base branch on which it was given. An entry that names none was given on the one before it."""
        return act.base or next((head.base for head in reversed(self.before(act, Head))), None)

    def next_key(self, kind: type[BaseEntry]) -> str:
        """For entries that have no source but the order in which they happened."""
        return f"{kind.__struct_config__.tag}:{len(self.all(kind)) + 1}"

    def plus(self, entries: Iterable[Entry]) -> "Ledger":
        added = tuple(entries)
        return Ledger(self.entries + added) if added else self

    def since(self, earlier: "Ledger") -> tuple[Entry, ...]:
        return self.entries[len(earlier.entries) :]
