"""People's approvals, from GitHub reviews and from `/closeout approve`."""

from collections.abc import Iterable

from closeout.core.model.case import Case
from closeout.core.model.facts import Review
from closeout.core.model.ledger import Approval, Head, Reviewed
from closeout.core.model.verdict import Detail
from closeout.core.model.wording import short
from closeout.core.people import roles

Approving = Reviewed | Approval


def opinions(case: Case) -> list[Review]:
    """Each person's last review that was more than a comment."""
    reviews = case.facts.pull.reviews if case.facts.pull else ()
    latest = {r.author.id: r for r in reviews if r.author and not r.author.bot and r.state != "COMMENTED"}
    return list(latest.values())


def given(case: Case) -> list[Approving]:
    """Every approval that has not been withdrawn, whoever gave it and whichever head it was for."""
    states = [(review.id, review.author.id, review.state) for review in opinions(case) if review.author]
    standing = {id for id, _, state in states if state == "APPROVED"}
    objecting = {author for _, author, state in states if state == "CHANGES_REQUESTED"}
    return [
        *(review for review in case.ledger.all(Reviewed) if review.id in standing),
        *(a for a in case.ledger.all(Approval) if a.item is None and a.by.id not in objecting),
    ]


def by_maintainers(case: Case) -> list[Approving]:
    return [approval for approval in given(case) if roles.is_maintainer(case, approval.by)]


def covers(case: Case, approval: Approving, carry_over: bool = False) -> bool:
    """Whether what was approved is what would be merged. One head can be another diff on another base."""
    head = case.head
    if (approval.head, approval.base) == (head.sha, head.base):
        return True
    then = case.heads.get((approval.head, approval.base))
    same_diff = then is not None and then.diff is not None and then.diff == head.diff
    return same_diff and (carry_over or approval.head == head.sha)


def of_protected_files(case: Case, head: Head) -> Approving | None:
    """A maintainer's approval of that head, or of one that changed the protected files in the same way."""
    for approval in by_maintainers(case):
        then = case.heads.get((approval.head, approval.base))
        if then and (then is head or (head.protected_diff and then.protected_diff == head.protected_diff)):
            return approval
    return None


def why_stale(case: Case, approval: Approving) -> str:
    whose = f"the {'approval' if getattr(approval, 'provider', 'human') == 'human' else 'review'}"
    whose += f" by {roles.name(case, approval.by)}"
    if approval.head is None:
        return f"{whose} was for an earlier head"
    if approval.head != case.facts.head:
        return f"{whose} was for {short(approval.head)}"
    if approval.base != case.facts.base:
        return f"{whose} was given against another base branch"
    return f"{whose} was for an earlier revision of the issue"


def uncounted(case: Case, approvals: Iterable[Approving]) -> list[Detail]:
    reasons = (roles.why_not_maintainer(case, approval.by) for approval in approvals)
    return [Detail(f"an approval does not count: {reason}") for reason in dict.fromkeys(reasons) if reason]
