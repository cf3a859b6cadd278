"""People's approvals, from GitHub reviews and from `/closeout approve`."""

from collections.abc import Iterable

from closeout.core.model.case import Case
from closeout.core.model.facts import Review
from closeout.core.model.ledger import Approval, Head, Override, Reviewed
from closeout.core.model.verdict import Detail
from closeout.core.model.wording import short
from closeout.core.people import acts, roles

Approving = Reviewed | Approval


def opinions(case: Case) -> list[Review]:
    """Each person's last review that was more than a comment."""
    reviews = case.facts.pull.reviews if case.facts.pull else ()
    latest = {r.author.id: r for r in reviews if r.author and not r.author.bot and r.state != "COMMENTED"}
    return list(latest.values())


def given(case: Case) -> list[Approving]:
    """Every approval of a head that has not been withdrawn, whoever gave it and whichever head it was for."""
    standing = {review.id for review in opinions(case) if review.state == "APPROVED"}
    return [
        *(review for review in case.ledger.all(Reviewed) if review.id in standing),
        *(a for a in case.ledger.all(Approval) if a.item is None and not _is_withdrawn(case, a)),
    ]


def of_item(case: Case, item: str) -> list[Approval]:
    """Each maintainer's `/closeout approve SHA ITEM`, whichever head it was for."""
    return [a for a in case.ledger.all(Approval) if a.item == item and roles.is_maintainer(case, a.by)]


def sign_off(case: Case, item: str) -> Approval | None:
    """The newest of those that was given for this head, diff and revision of the issue."""
    current = (a for a in reversed(of_item(case, item)) if acts.covers(case, a))
    return next((approval for approval in current if approval.revision == case.revision), None)


def overrides(case: Case, item: str) -> list[Override]:
    """Each admin's `/closeout override` of the item that holds now."""
    return [
        override
        for override in case.ledger.all(Override)
        if (override.base, override.item) == (case.facts.base, item) and acts.covers(case, override)
        if override.revision in (None, case.revision)
        if roles.is_maintainer(case, override.by) and roles.permission(case, override.by) == "admin"
    ]


def by_maintainers(case: Case) -> list[Approving]:
    return [approval for approval in given(case) if roles.is_maintainer(case, approval.by)]


def of_protected_files(case: Case, head: Head) -> Approving | None:
    """A maintainer's approval of that diff, or of one that changed the protected files in the same way."""
    for approval in by_maintainers(case):
        seen = acts.head_seen(case, approval)
        if seen and seen.sha == head.sha and seen.has_diff_of(head):
            return approval
        if seen and head.protected_diff and seen.protected_diff == head.protected_diff:
            return approval
    return None


def why_stale(case: Case, approval: Approving) -> str:
    whose = f"the {'approval' if getattr(approval, 'provider', 'human') == 'human' else 'review'}"
    whose += f" by {roles.name(case, approval.by)}"
    if approval.head is None:
        return f"{whose} was for an earlier head"
    if approval.head != case.facts.head:
        return f"{whose} was for {short(approval.head)}"
    if not acts.covers(case, approval):
        if approval.base != case.facts.base:
            return f"{whose} was given against another base branch"
        return f"{whose} was given before a move of the base changed the diff"
    return f"{whose} was for an earlier revision of the issue"


def uncounted(case: Case, approvals: Iterable[Approving]) -> list[Detail]:
    reasons = (roles.why_not_maintainer(case, approval.by) for approval in approvals)
    return [Detail(f"an approval does not count: {reason}") for reason in dict.fromkeys(reasons) if reason]


def _is_withdrawn(case: Case, approval: Approval) -> bool:
    """By the same person's later request for changes, even one that has since been dismissed."""
    pull = case.facts.pull
    if pull is None:
        return False
    # An entry may hold the time at which Closeout heard of its comment.
    sent = next((c.created_at for c in pull.comments if approval.key == f"command:{c.id}"), approval.at)
    return any(
        review.author and review.author.id == approval.by.id and review.submitted_at >= sent
        for review in pull.reviews
        if (review.dismissal.was if review.dismissal else review.state) == "CHANGES_REQUESTED"
    )
