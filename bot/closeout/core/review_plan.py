"""Which reviews to start, and with which reviewer. It rests on the verdict, so it stands beside `decide`."""

from closeout.core.decide import decide
from closeout.core.kinds.registry import kind_of
from closeout.core.kinds.review import reviewer_runs
from closeout.core.model import changes
from closeout.core.model.case import Case
from closeout.core.model.errors import Refused, WrongUsage
from closeout.core.model.items import ReviewItem
from closeout.core.model.ledger import Provider
from closeout.core.model.wording import code, listing, short
from closeout.core.people import agents
from closeout.core.reviews import attempts, independence


def wanted_reviews(case: Case) -> list[ReviewItem]:
    """The unsatisfied items that have a reviewer to start."""
    waiting = {result.id for result in decide(case).items if not result.satisfied}
    return [item for item in case.policy.reviews if item.id in waiting and independence.runnable(item, case)]


def due_reviews(case: Case) -> list[ReviewItem]:
    """Those to start unasked. One that was tried on this head and did not pass waits for a person."""
    if not any(independence.runnable(item, case) for item in case.policy.reviews):
        return []
    proven = all(result.satisfied for result in decide(case).items if kind_of(result).before_reviews)
    if not proven and not any(item.parallel for item in case.policy.reviews):
        return []
    return [
        item
        for item in wanted_reviews(case)
        if proven or item.parallel
        if independence.unheard(item, case) and not independence.missing_skill(item, case)
        if not (reviewer_runs.failure(item, case) or reviewer_runs.setback(item, case))
        if case.facts.local or not (item.different_session or item.different_model)
    ]


def item_named(case: Case, id: str | None) -> ReviewItem:
    """With no id, the only review item that applies."""
    if errors := case.pinned.errors:
        raise Refused(f"the pinned policy is invalid: {errors[0]}")
    items = case.policy.reviews
    found = [item for item in items if (item.id == id if id else not changes.why_skipped(case, item))]
    if len(found) != 1:
        problem = f"{code(id)} is not a review item" if id else "name one review item"
        raise WrongUsage(f"{problem}; the pinned policy has {listing((i.id for i in items), 20) or 'none'}")
    return found[0]


def check_open(item: ReviewItem, case: Case) -> None:
    """Refuses a review that could not change the item's state."""
    if missing := independence.missing_skill(item, case):
        raise Refused(f"{missing.message}; {missing.next}")
    if reason := attempts.why_exhausted(item, case):
        retry = independence.retry_command(item, case)
        raise Refused(f"{code(item.id)} {reason}; stop, and ask a maintainer for `{retry}`")
    if ran := independence.failure(item, case):
        raise Refused(
            f"{code(item.id)} failed on {short(case.facts.head)}, and that stands: {ran.review.summary}."
            f" Commit a fix, or ask a maintainer for `{independence.retry_command(item, case)}`"
        )


def candidates(item: ReviewItem, case: Case, chosen: str | None = None) -> list[str]:
    """The providers to start, in order of preference."""
    runnable = independence.runnable(item, case)
    if not runnable:
        needs = "a `reviewer`, or a `skill` and an agent in `providers`"
        raise WrongUsage(f"{code(item.id)} is reviewed on GitHub; to be run it needs {needs}")
    if blocked := independence.missing_skill(item, case) or reviewer_runs.dependence(item, case):
        raise Refused(f"{blocked.message}; {blocked.next}")
    able = independence.able(item, case)
    if chosen is not None and chosen not in able:
        raise WrongUsage(f"{code(chosen)} cannot review {code(item.id)}; {listing(able, 20)} can")
    return [chosen] if chosen else independence.unheard(item, case) or able


def declared(case: Case, provider: str | None) -> list[Provider]:
    """The entry that says who implemented the change."""
    if provider is None:
        return []
    if provider not in (known := agents.providers(case.policy)):
        raise WrongUsage(f"{code(provider)} is not a provider; there are {listing(known, 20)}")
    return [Provider(key=f"provider:{provider}", at=case.now, name=provider)]
