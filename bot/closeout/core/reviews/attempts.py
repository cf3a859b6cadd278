"""The limit on failed reviews."""

from collections import Counter

from closeout.core.model import inherited
from closeout.core.model.case import Case
from closeout.core.model.items import ReviewItem
from closeout.core.model.ledger import ReviewerRan
from closeout.core.model.review_records import ReviewRecord, place
from closeout.core.model.wording import code, count
from closeout.core.reviews import independence
from closeout.core.runs import trust


def failed(item: ReviewItem, case: Case) -> list[ReviewRecord]:
    """The failures of the item as it is pinned now, since a maintainer's last `retry`."""
    per_head = case.policy.retry.scope == "candidate"
    return [
        ran.review
        for ran in independence.records(item, case)
        if ran.review.state == "failed" and ran.review.item_digest == case.pinned.item_digests[item.id]
        if not per_head or ran.review.commit == case.facts.head
        if _spends(item, case, ran)
    ]


def _spends(item: ReviewItem, case: Case, ran: ReviewerRan) -> bool:
    """As with a command, the author cannot win an attempt back by making a workflow's record untrusted."""
    if ran.review.receipt:
        return independence.why_no_receipt(item, case, ran.by) is None
    return trust.is_listed(case, ran.recorder)


def why_exhausted(item: ReviewItem, case: Case) -> str | None:
    """Besides the limit on all failures, those in one file have the lower limit of an item's attempts."""
    retry = case.policy.retry
    limit, per_file = retry.max_failed_review_attempts, retry.max_failed_attempts_per_item
    if limit is None or _passed_in_time(item, case):
        return None
    failures = failed(item, case)
    if len(failures) >= limit:
        return f"failed {len(failures)} of {count(limit, 'review')}"
    for path, times in Counter(path for review in failures for path in _files(review)).most_common(1):
        if per_file and times >= per_file:
            return f"failed in {code(path)} in {times} of {count(per_file, 'review')}"
    return None


def _passed_in_time(item: ReviewItem, case: Case) -> bool:
    """No review is taken past the limit, so a pass beside it is from a release that had none.

    The exception is the review workflow, which does not know of the failures that were inherited.
    """
    theirs = inherited.of_item(case, item.id, "review")
    return any(all(ran.at < each.at for each in theirs) for ran in independence.passes(item, case).values())


def _files(review: ReviewRecord) -> list[str]:
    findings = review.answer.findings if review.answer else ()
    paths = {place(f.location.strip())[0] for f in findings if f.severity <= review.fail_on}
    return sorted(paths - {""})
