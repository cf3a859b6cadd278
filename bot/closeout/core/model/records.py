"""The record of one run: the ledger's payload, the API's body and a bundle's manifest."""

from collections.abc import Sequence
from typing import Annotated, Literal

from msgspec import Meta

from closeout.core.model.kept import Kept, KeptComparison
from closeout.core.model.red import Comparison, Red
from closeout.core.model.reports import Report, reports_failure, skipped_and_flaky
from closeout.core.model.values import CommandId, Digest, Instant, Sha, Value
from closeout.core.model.wording import count, duration, listing, short

MAX_TIMEOUT_SECONDS = 7 * 24 * 3600


# `fault` is the runner's failure, not the command's. `lost` is a failed job whose record is gone.
Ending = Literal["exited", "timeout", "cancelled", "fault", "lost"]


class WorkTreeState(Value, frozen=True):
    """The work tree at the start or the end of a run."""

    commit: Sha
    dirt: tuple[str, ...] = ()


class ProofFile(Value, frozen=True, kw_only=True):
    """Whoever receives it works out `content_type` from the bytes."""

    name: str
    digest: Digest
    content_type: str = ""


class Outcome(Value, frozen=True, kw_only=True):
    ending: Ending
    finished_at: Instant
    checkout: WorkTreeState
    exit_code: int | None = None
    log: Digest | None = None
    reports: tuple[Report, ...] = ()
    problems: tuple[str, ...] = ()  # Sentences: a declared report that is absent, or what the fault was.
    captures: tuple[ProofFile, ...] = ()
    draft_scripts: tuple[ProofFile, ...] = ()  # As they were when the run started.
    comparison: Comparison | None = None
    kept: KeptComparison | None = None
    cut_off: bool = False  # The fault is that the App stopped during this hosted run.

    @property
    def files(self) -> list[str]:
        """The digest of each file that goes with it."""
        digests = [
            self.log,
            *(file.digest for file in self.reports),
            *(file.digest for file in (*self.captures, *self.draft_scripts)),
        ]
        return [digest for digest in dict.fromkeys(digests) if digest]


class RunRecord(Value, frozen=True, kw_only=True):
    """It has no outcome while the command runs. Who recorded it is for the receiver to say."""

    version: Literal[1] = 1
    id: CommandId
    repository: str | None = None
    pull: int | None = None
    revision: str
    item: str | None = None  # An item or a setup step; None for an ordinary command.
    item_digest: Digest | None = None
    part: str | None = None
    job: str = ""  # Tells the jobs of one workflow run apart, and stays the same when a job is run again.
    argv: tuple[str, ...]
    cwd: str = "."
    timeout_seconds: Annotated[int, Meta(gt=0, le=MAX_TIMEOUT_SECONDS)]
    started_at: Instant
    checkout: WorkTreeState
    outcome: Outcome | None = None
    partial: str | None = None  # What was selected, if it was less than the item.
    red: Red | None = None
    baseline: Sha | None = None  # The merge base, if this is its own run, for kept runs to be compared with.
    kept: Kept | None = None
    draft: bool = False  # It may have run scripts that git ignores.

    @property
    def role(self) -> Literal["red run", "baseline", "kept run", "draft"] | None:
        """What it is for, if it ran on other files than the head's."""
        if self.draft:
            return "draft"
        return "red run" if self.red else "baseline" if self.baseline else "kept run" if self.kept else None

    @property
    def merge_base(self) -> str | None:
        """The merge base whose code or tests it ran."""
        return self.red.merge_base if self.red else self.kept.merge_base if self.kept else self.baseline

    @property
    def awaits_the_gate(self) -> bool:
        """A maintainer may accept this failure. It must not fail its job, which would then stay red."""
        return bool(self.baseline or self.kept) and self.state == "failed"

    @property
    def kept_comparison(self) -> KeptComparison:
        return (self.outcome and self.outcome.kept) or KeptComparison(problem="it was never compared")

    @property
    def counts(self) -> bool:
        """A partial run, or one with a role, is not its item's: it satisfies, replaces and spends nothing."""
        return self.partial is None and self.role is None

    @property
    def is_for_submitting(self) -> bool:
        """A pass is submitted. So is a failed ordinary command, or an older pass would still count."""
        return self.counts and (self.state == "passed" or (self.state == "failed" and self.item is None))

    @property
    def comparison(self) -> Comparison:
        return (self.outcome and self.outcome.comparison) or Comparison(problem="it was never compared")

    @property
    def red_trouble(self) -> str | None:
        """Why a finished red run shows nothing, whatever its tests did."""
        if self.outcome is None or self.outcome.ending != "exited":
            return "it timed out, and a timeout is not a failed assertion"
        return next(
            iter(self.outcome.problems), self.comparison.problem if self.comparison.unreadable else None
        )

    @property
    def commit(self) -> str:
        return self.checkout.commit

    @property
    def reports(self) -> tuple[Report, ...]:
        return self.outcome.reports if self.outcome else ()

    @property
    def state(self) -> Literal["running", "passed", "failed", "cancelled", "fault"]:
        if self.outcome is None:
            return "running"
        if self.outcome.ending == "cancelled" or self.outcome.ending == "fault":
            return self.outcome.ending
        return "failed" if self._failure(self.outcome) else "passed"

    @property
    def summary(self) -> str:
        """Such as "exit 0, 214 passed, 41 s", or why it did not pass."""
        if self.partial is not None:
            return f"partial run of {self.partial}: {self._summary()}"
        if self.merge_base:
            where = "with the tests of" if self.kept else "on"
            return f"{self.role} {where} {short(self.merge_base)}: {self._summary()}"
        return f"draft: {self._summary()}" if self.draft else self._summary()

    def _summary(self) -> str:
        outcome = self.outcome
        if outcome is None:
            return "running"
        if outcome.ending == "cancelled":
            return "cancelled"
        if outcome.ending == "fault":
            return f"the runner failed: {'; '.join(outcome.problems)}"
        if outcome.ending == "lost":
            return "the job failed, and its record is gone"
        if self.red:
            shown = f"{count(self.comparison.red, 'changed test')} failed there, and passed on the head"
            unused = self.red_trouble if self.comparison.scenarios else None
            return self._failure(outcome) or unused or self.comparison.why_none or shown
        if self.baseline or self.kept:
            held = count(self.kept_comparison.held, "test")
            return self._failure(outcome) or f"{held} {'kept' if self.kept else 'passed'}"
        passed, failed = sum(r.passed for r in self.reports), sum(r.failed for r in self.reports)
        parts = [
            self._failure(outcome) or "exit 0",
            f"{failed} failed" if failed and outcome.exit_code else "",
            f"{passed} passed" if passed else "",
            *skipped_and_flaky(self.reports),
            duration(max(0, (outcome.finished_at - self.started_at).total_seconds())),
        ]
        return ", ".join(filter(None, parts))

    def _failure(self, outcome: Outcome) -> str | None:
        if self.red:
            return self._not_red(self.red)
        if outcome.ending == "timeout":
            return f"timed out after {duration(self.timeout_seconds)}"
        if self.baseline or self.kept:
            found = self.kept_comparison
            lost = f"{found.lost} of {count(found.held, 'test')} lost" if found.lost else None
            return next(iter(outcome.problems), found.problem or lost)
        if outcome.ending != "exited" or outcome.exit_code != 0:
            return "; ".join([f"exit {outcome.exit_code}", *outcome.problems[:1]])
        if outcome.checkout.commit != self.commit:
            return f"HEAD moved from {short(self.commit)} to {short(outcome.checkout.commit)}"
        if self.partial is None and (dirt := self.checkout.dirt + outcome.checkout.dirt):
            return f"the work tree was not clean: {listing(dirt)}"
        return next(iter(outcome.problems), None) or reports_failure(outcome.reports)

    def _not_red(self, red: Red) -> str | None:
        required = [each for each in self.comparison.scenarios if each.id in red.declared]
        if red.rule == "scenarios" and not required:
            return None
        if problem := self.red_trouble or self.comparison.problem:
            return problem
        if self.part:  # One shard may hold none of the changed tests, so an item's parts are judged together.
            return None
        if not_red := next((each for each in required if each.state != "assertion"), None):
            return not_red.told
        return None if self.comparison.red else self.comparison.why_none or "no test was red"


def standing(records: Sequence[RunRecord]) -> list[RunRecord]:
    """Less each kept run that was compared again with more baselines, and each repeat that went wrong."""

    def subject(record: RunRecord) -> object:
        return (record.kept.item, record.kept.head_run) if record.kept else record.id

    last = {subject(record): record for record in records}
    compared = {(record.item, record.part) for record in records if record.kept}
    return [
        record
        for record in records
        if last[subject(record)] is record
        if not (record.baseline and record.state == "failed" and (record.item, record.part) in compared)
    ]


class WorkflowAttempt(Value, frozen=True, kw_only=True):
    """The GitHub Actions run that a record came from, as GitHub tells it."""

    run: int
    attempt: int
    path: str
    base: str  # The base branch it ran against. That branch's workflow files were part of it.


class Recorder(Value, frozen=True):
    kind: Literal["host", "actions", "local"]
    login: str | None = None  # Whose token sent a local record to the App.
    workflow: WorkflowAttempt | None = None
