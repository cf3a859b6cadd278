"""How a pull request stood, and how it ended. These shapes are stored: add fields with defaults only."""

from datetime import datetime
from typing import Literal

from closeout.core.model.values import Value
from closeout.core.model.verdict import Decision, ItemState, PinnedPolicy


class Closure(Value, frozen=True, kw_only=True):
    """What GitHub says of a merged or closed pull request. A login is None for a deleted account."""

    number: int
    merged: bool
    at: datetime
    by: str | None
    title: str
    author: str | None
    url: str
    head: str
    base: str
    merge_commit: str | None = None


class Blocking(Value, frozen=True):
    item: str
    state: ItemState
    message: str


class Approver(Value, frozen=True):
    by: str
    at: datetime
    item: str | None = None  # Of a sign-off of one item.


class OverrideGiven(Value, frozen=True, kw_only=True):
    item: str
    by: str
    at: datetime
    reason: str
    head: str


class AcceptedTests(Value, frozen=True, kw_only=True):
    """Lost tests that a maintainer accepted. With none counted, a head that could not be checked."""

    item: str
    by: str
    at: datetime
    count: int
    tests: tuple[str, ...]  # The names of the first of them.


class Stopwatch(Value, frozen=True):
    """The time spent blocked, over any number of spells."""

    seconds: float = 0  # Of the spells that have ended.
    since: datetime | None = None  # The start of the spell that has not.

    def at(self, moment: datetime, *, running: bool) -> "Stopwatch":
        if running:
            return Stopwatch(self.seconds, self.since or moment)
        return Stopwatch(self.seconds + (max((moment - self.since).total_seconds(), 0) if self.since else 0))


class Standing(Value, frozen=True, kw_only=True):
    """What an audit needs of an open pull request's last verdict. The ledger alone does not hold it."""

    head: str
    base: str
    decision: Decision | None  # None if this head was never judged.
    mode: Literal["enforce", "observe"] | None = None  # None if that is not known.
    policy: PinnedPolicy | None = None
    ungated: bool = False
    blockers: tuple[Blocking, ...] = ()
    approvals: tuple[Approver, ...] = ()
    overrides: tuple[OverrideGiven, ...] = ()
    accepted_tests: tuple[AcceptedTests, ...] = ()
    blocked: Stopwatch = Stopwatch()
    blocked_by: dict[str, Stopwatch] = {}  # noqa: RUF012 (msgspec copies an empty default)
    decided: str | None = None  # The key of the ledger's last decision then.
    from_ledger: bool = False  # It was worked out afterwards, so it lacks what only a verdict says.


class PullEnding(Value, frozen=True):
    closure: Closure
    standing: Standing  # At that moment, with its stopwatches stopped.
