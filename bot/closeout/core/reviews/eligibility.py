"""Which review items the App's own reviewers can answer."""

from closeout.core.model.case import Case
from closeout.core.model.items import BaseItem, ReviewItem
from closeout.core.model.ledger import ReviewerRan
from closeout.core.model.wording import code
from closeout.core.reviews import independence


def items(case: Case) -> list[ReviewItem]:
    """The App knows no implementer's session or model, so it cannot be shown to differ from them."""
    return [
        item
        for item in case.policy.reviews
        if not (item.different_session or item.different_model)
        if set(independence.runnable(item, case)) & set(case.facts.hosted_reviewers)
    ]


def provider(case: Case, item: ReviewItem) -> str | None:
    """The one to start. None if no review could change the item's state."""
    if item not in items(case) or independence.missing_skill(item, case) or independence.failure(item, case):
        return None
    return next(
        (name for name in independence.unheard(item, case) if name in case.facts.hosted_reviewers), None
    )


def why_not(case: Case, item: ReviewItem) -> str | None:
    if provider(case, item):
        return None
    if missing := independence.missing_skill(item, case):
        return missing.message
    if independence.failure(item, case):
        retry = independence.retry_command(item, case)
        return f"{code(item.id)} failed on this head; push a fix, or ask a maintainer for `{retry}`"
    name = next(name for name in independence.runnable(item, case) if name in case.facts.hosted_reviewers)
    return independence.why_same_provider(item, case, name) or f"{code(name)} has already passed this head"


def was_tried(case: Case, item: ReviewItem) -> bool:
    """The head has had a review that does not count, so none starts unasked."""
    on_head = [ran for ran in independence.records(item, case) if not independence.why_stale(item, case, ran)]
    return bool(on_head) and not independence.passes(item, case)


def records(case: Case, item: BaseItem) -> list[ReviewerRan]:
    """The item's hosted reviews of this head."""
    return [
        ran
        for ran in case.ledger.all(ReviewerRan)
        if ran.recorder.kind == "host" and (ran.review.item, ran.review.commit) == (item.id, case.facts.head)
    ]
