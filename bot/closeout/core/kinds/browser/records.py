"""What the records of an item's walks say about this head."""

from closeout.core.kinds.browser import cases
from closeout.core.kinds.browser.item import BrowserItem
from closeout.core.model.browser_cases import BrowserCase
from closeout.core.model.case import Case
from closeout.core.model.review_records import ReviewRecord
from closeout.core.model.wording import count
from closeout.core.reviews import independence
from closeout.core.runs import trust


def current(item: BrowserItem, case: Case) -> list[ReviewRecord]:
    """The trusted records of this head, since a maintainer's last `retry`."""
    return [
        ran.review
        for ran in independence.records(item, case)
        if not independence.why_stale(item, case, ran)
        if not trust.why_untrusted(case, ran.recorder, ran.review.commit)
    ]


def failures(item: BrowserItem, case: Case) -> list[ReviewRecord]:
    """These stand for the head, even if their case has left the issue."""
    return [review for review in current(item, case) if review.state == "failed"]


def why_exhausted(item: BrowserItem, case: Case) -> str | None:
    """A head is one attempt, however many of its cases failed."""
    retry, pinned = case.policy.retry, case.pinned.item_digests[item.id]
    reviews = [ran.review for ran in independence.records(item, case) if trust.is_listed(case, ran.recorder)]
    heads = {review.commit for review in reviews if review.state == "failed" and review.item_digest == pinned}
    if retry.scope == "candidate":
        heads &= {case.facts.head}
    limit = retry.max_failed_review_attempts
    return f"failed on {len(heads)} of {count(limit, 'head')}" if limit and len(heads) >= limit else None


def answers(item: BrowserItem, case: Case) -> dict[str, ReviewRecord]:
    """Each case's last judgement, by its key. A fault is no judgement."""
    reviews = current(item, case)
    return {review.walk.case.key: review for review in reviews if review.walk and review.state != "fault"}


def last_fault(item: BrowserItem, case: Case) -> ReviewRecord | None:
    return next((review for review in current(item, case)[-1:] if review.state == "fault"), None)


def unproven(item: BrowserItem, case: Case) -> list[BrowserCase]:
    passed = {key for key, review in answers(item, case).items() if review.state == "passed"}
    return [each for each in cases.wanted(item, case) if each.key not in passed]


def is_closed(item: BrowserItem, case: Case) -> bool:
    """No walk can change the item's state."""
    return bool(failures(item, case) or why_exhausted(item, case))


def untried(item: BrowserItem, case: Case) -> list[BrowserCase]:
    """The cases to walk unasked. After a fault or an answer that is no pass, a person must ask."""
    if is_closed(item, case) or last_fault(item, case):
        return []
    answered = answers(item, case)
    return [each for each in cases.wanted(item, case) if each.key not in answered]
