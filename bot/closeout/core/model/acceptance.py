"""What the App signs for an accepted head. It is stored, and published: add fields with defaults only."""

from datetime import datetime
from typing import Literal

from closeout.core.model.values import Sha, Value
from closeout.core.model.verdict import ItemState, PinnedPolicy

EvidenceKind = Literal["run", "log", "report", "file", "link", "review", "approval", "override", "check"]


class Evidence(Value, frozen=True):
    kind: EvidenceKind
    name: str
    digest: str  # Of a log's, report's or file's bytes. Of anything else, of Closeout's record of it.


class AcceptedItem(Value, frozen=True, kw_only=True):
    id: str
    kind: str
    state: ItemState
    message: str
    digest: str | None  # Of its definition in the policy. None for a built-in item.
    evidence: tuple[Evidence, ...]


class Acceptance(Value, frozen=True, kw_only=True):
    repository: str
    repository_id: int
    pull: int | None  # None for a merge group.
    commit: Sha
    tree: Sha
    base: str
    default_branch: str
    policy: PinnedPolicy
    mode: Literal["enforce", "observe"]
    revision: str
    issues: tuple[str, ...]
    items: tuple[AcceptedItem, ...]
    accepted_at: datetime


class PublishedKey(Value, frozen=True, kw_only=True):
    id: str
    state: Literal["next", "signing", "retired"]
    public_key: str  # As PEM.
    created_at: datetime
    retired_at: datetime | None


class PublishedKeys(Value, frozen=True):
    keys: tuple[PublishedKey, ...]  # The oldest first.
