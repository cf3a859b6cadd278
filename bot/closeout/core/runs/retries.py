"""The retry limit."""

from collections.abc import Sequence
from dataclasses import dataclass

from closeout.core.model import inherited
from closeout.core.model.case import Case
from closeout.core.model.ledger import Feedback, InheritedFailure
from closeout.core.model.runs import Run, with_feedback
from closeout.core.runs import trust


@dataclass(frozen=True)
class Allowance:
    limit: int | None
    failed: int  # Attempts spent since the last feedback.
    runs: list[Run]  # The item's trusted runs, less those that started while it was exhausted.
    feedback: Feedback | None
    last_failure: Run | None  # Of those that spent an attempt.
    inherited: Sequence[InheritedFailure] = ()  # The attempts among `failed` that other pull requests spent.

    @property
    def exhausted(self) -> bool:
        return self.limit is not None and self.failed >= self.limit


def allowance(case: Case, item: str) -> Allowance:
    """Only runs of the item as it is pinned now spend attempts: a mistyped command costs its fix nothing."""
    retry = case.policy.retry
    # A merge group is nobody's attempt.
    limit = retry.max_failed_attempts_per_item if case.facts.local or case.facts.pull else None
    per_head = retry.scope == "candidate"
    digest = case.pinned.item_digests.get(item)
    # The author can make a workflow's record untrusted, by editing a workflow or having its approval
    # dismissed. That must not save or refund an attempt.
    runs = [run for run in case.runs if run.record.item == item and trust.is_listed(case, run.recorder)]
    feedbacks = [feedback for feedback in case.feedback if feedback.item == item]

    own = {inherited.attempt_id(case, run) for run in runs}
    theirs = [failure for failure in inherited.of_item(case, item, "attempt") if failure.id not in own]
    last_retry = case.ledger.position(feedbacks[-1] if feedbacks else None)

    def spent_elsewhere_before(run: Run) -> list[InheritedFailure]:
        return [failure for failure in theirs if run.last_feedback >= last_retry and failure.at <= run.at]

    spent: set[object] = set()
    counted, last_failure = [], None
    for event in with_feedback(case.ledger, runs, feedbacks):
        if isinstance(event, Feedback):
            spent = set()
        elif event.record.item_digest != digest or (per_head and event.record.commit != case.facts.head):
            counted.append(event)
        elif (
            limit is None or len(spent) + len(spent_elsewhere_before(event)) < limit or event.attempt in spent
        ):
            counted.append(event)
            if event.state == "failed":
                spent.add(event.attempt)
                last_failure = event
    feedback = feedbacks[-1] if feedbacks else None
    counted = trust.trusted(case, counted)
    # A later failure in another pull request does not take back this head's pass.
    if counted and counted[-1].state == "passed" and not trust.why_stale(case, counted[-1]):
        theirs = spent_elsewhere_before(counted[-1])
    failed = len(spent) + len(theirs)
    return Allowance(limit, min(failed, limit or failed), counted, feedback, last_failure, theirs)
