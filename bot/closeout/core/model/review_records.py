"""The record of one review by a program, and the outcome that follows from it."""

from typing import Annotated, Literal

from msgspec import Meta

from closeout.core.model.browser_cases import BrowserCase
from closeout.core.model.items import Severity
from closeout.core.model.records import ProofFile
from closeout.core.model.values import Value
from closeout.core.model.wording import code, count, listing

# `invalid` is an answer that cannot be believed. `fault` is a reviewer that did not run to its end.
ReviewOutcome = Literal["passed", "failed", "blocked", "invalid", "void", "fault"]
MAX_EXPLANATION = 4000
MAX_FINDINGS = 200
Name = Annotated[str, Meta(pattern=r"\S", max_length=200)]
Explanation = Annotated[str, Meta(pattern=r"\S", max_length=MAX_EXPLANATION)]
FindingLocation = Annotated[str, Meta(max_length=1000)]  # `path`, `path:line`, or empty.
Citations = Annotated[tuple[Annotated[str, Meta(max_length=1000)], ...], Meta(max_length=50)]


class ReviewFinding(Value, frozen=True, kw_only=True, forbid_unknown_fields=True):
    severity: Severity
    location: FindingLocation
    explanation: Explanation
    evidence: Citations


class Assessment(Value, frozen=True, kw_only=True, forbid_unknown_fields=True):
    """Of one acceptance criterion."""

    id: Name
    status: Literal["met", "not_met", "blocked"]
    explanation: Explanation
    evidence: Citations


class ReviewAnswer(Value, frozen=True, kw_only=True, forbid_unknown_fields=True):
    findings: Annotated[tuple[ReviewFinding, ...], Meta(max_length=MAX_FINDINGS)]
    criteria: Annotated[tuple[Assessment, ...], Meta(max_length=1000)] = ()
    blocked: Explanation | None = None  # Why the change as a whole could not be reviewed.
    model: Name | None = None


class Identity(Value, frozen=True):
    """Of a reviewer or an implementer. None is unknown."""

    provider: Name | None = None
    model: Name | None = None
    session: Name | None = None


class ObservedStep(Value, frozen=True, kw_only=True):
    """The evidence that Closeout captured after one step of a browser case."""

    observed: ProofFile  # The actions, the accessibility tree, the console and the requests.
    picture: ProofFile | None
    actions: int  # How many were carried out.
    refusal: str | None = None  # What a guard stopped.


class Walk(Value, frozen=True, kw_only=True):
    """One browser case as it was carried out. Its record's reviewer is the validator."""

    case: BrowserCase
    url: str
    executor: Identity
    steps: tuple[ObservedStep, ...]  # As far as the executor got.
    stopped: str | None = None  # The limit or the crash that ended it.

    @property
    def files(self) -> list[ProofFile]:
        return [file for step in self.steps for file in (step.observed, step.picture) if file]


class ReviewRecord(Value, frozen=True, kw_only=True):
    id: str
    item: str
    item_digest: str
    commit: str
    revision: str
    fail_on: Severity
    reviewer: Identity
    implementer: Identity = Identity()
    receipt: bool = False  # Somebody says that this review happened; Closeout did not start it.
    answer: ReviewAnswer | None = None
    flaws: tuple[str, ...] = ()  # Sentences: what is wrong with the answer.
    changed: tuple[str, ...] = ()  # The first few files that the reviewer changed.
    fault: str | None = None
    merge_base: str | None = None  # With `commit`, the diff that was reviewed.
    lost: bool = False  # A workflow started it, and its record is gone.
    cut_off: bool = False  # The fault is that the App stopped during this hosted review.
    walk: Walk | None = None

    @property
    def state(self) -> ReviewOutcome:
        return self._outcome()[0]

    @property
    def summary(self) -> str:
        return self._outcome()[1]

    def _outcome(self) -> tuple[ReviewOutcome, str]:
        who, answer = code(self.reviewer.provider or "?"), self.answer
        if self.lost:  # Or throwing a failure away would buy another try.
            return "failed", "a review was started and its record is gone, so it counts as failed"
        if self.changed:
            return "void", f"the review by {who} is void: it changed {listing(self.changed)}"
        if self.fault:
            return "fault", self.fault
        # A failure comes before a flaw, or one slip in a failing answer would buy another try.
        if answer and (failure := _failure(answer, self.fail_on)):
            return "failed", f"{who} {failure}"
        if answer is None or self.flaws:
            return "invalid", f"the answer of {who} does not count: {next(iter(self.flaws), 'it is absent')}"
        if answer.blocked:
            return "blocked", f"{who} could not review this: {code(answer.blocked, 200)}"
        if blocked := next((c for c in answer.criteria if c.status == "blocked"), None):
            return "blocked", f"{who} could not judge {code(blocked.id)}: {code(blocked.explanation, 200)}"
        met = f", {len(answer.criteria)} of {len(answer.criteria)} criteria met" if answer.criteria else ""
        minor = f", {count(len(answer.findings), 'minor finding')}" if answer.findings else ""
        return "passed", f"reviewed by {who}{met}{minor}"


def place(location: str) -> tuple[str, int | None]:
    """The path and first line of `path`, `path:12` or `path:12-20`."""
    path, _, lines = location.rpartition(":")
    first = lines.partition("-")[0]
    if path and first.isascii() and lines.replace("-", "", 1).isdecimal() and 0 < len(first) < 10:
        return path, int(first)
    return location, None


def _failure(answer: ReviewAnswer, fail_on: Severity) -> str | None:
    worst = min(answer.findings, key=lambda finding: finding.severity, default=None)
    if worst and worst.severity <= fail_on:
        return f"found a {worst.severity}: {code(worst.explanation, 200)}"
    unmet = next((c for c in answer.criteria if c.status == "not_met"), None)
    return f"found {code(unmet.id)} not met: {code(unmet.explanation, 200)}" if unmet else None
