"""The one result that the check, the comment, the terminal and JSON all show."""

from collections.abc import Iterable
from datetime import datetime
from typing import Literal

from msgspec.structs import replace

from closeout.core.model.imports import PinnedImport
from closeout.core.model.kept import ReusableRun
from closeout.core.model.next_steps import Action, NextStep, Who, ask
from closeout.core.model.values import Value

ItemState = Literal[
    "passed",
    "skipped",
    "waived",
    "failed",
    "missing",
    "pending",
    "stale",
    "untrusted",
    "invalid",
    "independence",
    "exhausted",
]
Decision = Literal["accepted", "rejected", "blocked"]
RunState = Literal["running", "passed", "failed", "cancelled", "fault", "abandoned"]


class Attempts(Value, frozen=True):
    failed: int
    limit: int | None


class Detail(Value, frozen=True):
    """One line below an item: a failing test, an open thread, a finding."""

    text: str
    url: str = ""
    path: str | None = None
    line: int | None = None


class ItemResult(Value, frozen=True, kw_only=True):
    id: str = ""
    kind: str = ""
    state: ItemState
    message: str
    who: Who | None = None
    next: str | None = None
    action: Action | None = None  # Absent from verdicts that were stored without one.
    until: datetime | None = None
    runs: tuple[str, ...] = ()
    attempts: Attempts | None = None
    scenarios: dict[str, str] | None = None
    details: tuple[Detail, ...] = ()
    feedback: str | None = None
    hint: str | None = None
    phase: str | None = None
    reusable: tuple[ReusableRun, ...] = ()

    @property
    def satisfied(self) -> bool:
        return self.state in ("passed", "skipped", "waived")

    @property
    def step(self) -> NextStep:
        """The next step of a blocker, for another item that waits on it."""
        return NextStep(self.who or "author", self.action or Action("fix"), self.next or "", self.until)

    def with_step(self, step: NextStep) -> "ItemResult":
        return replace(self, who=step.who, next=step.next, action=step.action, until=step.until)


def passed(message: str, details: Iterable[Detail] = ()) -> ItemResult:
    return ItemResult(state="passed", message=message, details=tuple(details))


def blocker(state: ItemState, message: str, step: NextStep, details: Iterable[Detail] = ()) -> ItemResult:
    """No item blocks without saying who acts next."""
    return ItemResult(state=state, message=message, details=tuple(details)).with_step(step)


def waived(result: ItemResult, reason: str) -> ItemResult:
    was = (Detail(f"it was {result.state}: {result.message}"),)
    return replace(
        result, state="waived", message=reason, who=None, next=None, action=None, until=None, details=was
    )


ONLY_ON_GITHUB = blocker(
    "pending",
    "only GitHub can answer this",
    ask("ci", "askGitHub", "push, and read the pull request's check"),
)


class PinnedPolicy(Value, frozen=True, omit_defaults=True):
    path: str | None
    commit: str
    digest: str
    imports: tuple[PinnedImport, ...] = ()

    @property
    def is_own(self) -> bool:
        """Whether `path` is in the repository. One with no policy can be under the operator's alone."""
        return self.path is not None and ":" not in self.path


class PastRun(Value, frozen=True, kw_only=True):
    id: str
    item: str | None
    command: str
    commit: str
    state: RunState
    summary: str
    recorder: str


class Verdict(Value, frozen=True, kw_only=True):
    decision: Decision
    head: str
    base: str
    revision: str | None = None  # This and `policy` are None only when the facts could not be read.
    policy: PinnedPolicy | None = None
    items: tuple[ItemResult, ...]
    author_done: bool
    notices: tuple[str, ...] = ()
    mode: Literal["enforce", "observe"] = "enforce"
    issues: tuple[str, ...] = ()
    history: tuple[PastRun, ...] = ()  # The newest runs, ordinary commands too, newest first.
    merge_base: str | None = None

    @property
    def blockers(self) -> list[ItemResult]:
        """Unsatisfied items, the most pressing first."""
        order = ("maintainer", "author", "reviewer", "ci")
        return sorted(
            (item for item in self.items if not item.satisfied),
            key=lambda item: (item.state not in ("exhausted", "failed"), order.index(item.who or "ci")),
        )

    @property
    def ungated(self) -> bool:
        """There is no policy, and nothing else asks for proof."""
        return self.policy is not None and self.policy.path is None and not self.items

    @property
    def recheck_at(self) -> datetime | None:
        return min((item.until for item in self.items if item.until), default=None)


def decision_of(items: Iterable[ItemResult]) -> Decision:
    states = {item.state for item in items if not item.satisfied}
    if states - {"failed"}:
        return "blocked"
    return "rejected" if states else "accepted"
