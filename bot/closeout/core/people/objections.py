"""Objections that the author took away. Each stands until its maker or a maintainer clears it."""

from collections.abc import Iterator
from datetime import datetime
from itertools import pairwise

from msgspec.structs import replace

from closeout.core.model.case import Case
from closeout.core.model.facts import Account, IssueText, Review
from closeout.core.model.issues import Declared
from closeout.core.model.ledger import Approval, Reviewed, Revision, ThreadSeen
from closeout.core.people import approvals, code_owners, roles


def requests_for_changes(case: Case, item: str) -> list[Review]:
    """Those that stand, with any that neither its maker nor a maintainer dismissed."""
    approved = {approval.by.id for approval in approvals.given(case)}
    return [
        review
        for review in approvals.opinions(case)
        if review.author and review.author.id not in approved and _can_object(case, item, review.author)
        if review.state == "CHANGES_REQUESTED" or _is_erased(case, review)
        if review.id not in cleared(case, item)
    ]


def dismissed_requests(case: Case, item: str) -> list[str]:
    """The ids of those that anyone but their maker dismissed. Who may do so differs from base to base."""
    dismissed = (review.id for review in approvals.opinions(case) if _was_dismissed_by_another(review))
    return [id for id in dismissed if id not in cleared(case, item)]


def deleted_threads(case: Case, item: str) -> list[ThreadSeen]:
    """As each last was. GitHub does not say who deleted one, so its maker clears it by approving."""
    of_heads = (approval for approval in case.ledger.all(Approval) if approval.item is None)
    acts: list[Reviewed | Approval] = [*case.ledger.all(Reviewed), *of_heads]

    def maker_approved(thread: ThreadSeen) -> bool:
        later = (act for act in acts if case.ledger.position(act) > case.ledger.position(thread))
        return any(thread.by and act.by.id == thread.by.id for act in later)

    return [
        thread
        for thread in _last_seen(case).values()
        if thread.deleted and thread.id not in cleared(case, item) and not maker_approved(thread)
    ]


def cleared(case: Case, item: str) -> set[str]:
    """The ids that a maintainer's `/closeout approve SHA ITEM` has cleared."""
    given = (approval for approval in case.ledger.all(Approval) if approval.item == item)
    return {id for approval in given if roles.is_maintainer(case, approval.by) for id in approval.clears}


def dismissed_after(case: Case, moment: datetime) -> set[str]:
    """The ids of the reviews that still stood then."""
    reviews = case.facts.pull.reviews if case.facts.pull else ()
    return {r.id for r in reviews if r.dismissal and r.dismissal.at and r.dismissal.at > moment}


def observe_threads(case: Case) -> Iterator[ThreadSeen]:
    """An entry for each thread that is new, changed or gone. The author's own are no objections."""
    before = _last_seen(case)
    now = {id: replace(thread, deleted=True) for id, thread in before.items()}
    for thread in case.facts.pull.threads if case.facts.pull else ():
        if thread.id in before or not (thread.author and roles.is_author(case, thread.author)):
            first = ThreadSeen(key="", at=case.now, id=thread.id, by=thread.author, path=thread.path)
            now[thread.id] = replace(
                before.get(thread.id, first),
                outdated=thread.outdated,
                resolved_by=thread.resolved_by if thread.resolved else None,
                deleted=False,
            )
    changed = (thread for id, thread in now.items() if thread != before.get(id))
    for number, seen in enumerate(changed, len(case.ledger.all(ThreadSeen)) + 1):
        yield replace(seen, key=f"thread:{number}", at=case.now)


def observe_scenarios(case: Case) -> Iterator[Revision]:
    """An entry for the scenarios that an issue's history shows the author to have taken out."""
    accepted_at = case.last_repin.at if case.last_repin else None
    erased = [
        scenario
        for texts in case.facts.issue_texts.values()
        for scenario, at in _taken_out(case, texts).items()
        if scenario not in case.declared and (accepted_at is None or at > accepted_at)
    ]
    if erased and (last := case.ledger.last(Revision)):
        yield replace(last, key=case.ledger.next_key(Revision), at=case.now, erased=tuple(erased))


def unknown_edits(case: Case) -> list[str]:
    """The issues in which the author replaced a text that GitHub no longer shows."""
    return [
        ref
        for ref, texts in case.facts.issue_texts.items()
        if any(old.digest is None and _acts_for_author(case, new.by) for old, new in pairwise(texts))
    ]


def _can_object(case: Case, item: str, account: Account) -> bool:
    """A code owner's approval counts though they are no maintainer, and so does their objection."""
    pull = case.facts.pull
    asks_owners = any(each.id == item and each.code_owners for each in case.policy.reviews)
    is_owner = asks_owners and pull is not None and code_owners.owns_any(pull.ownership, account)
    return roles.can_object(case, account) or (is_owner and roles.can_write(case, account))


def _is_erased(case: Case, review: Review) -> bool:
    by = review.dismissal.by if review.dismissal else None
    return _was_dismissed_by_another(review) and not roles.is_maintainer(case, by)


def _was_dismissed_by_another(review: Review) -> bool:
    dismissal = review.dismissal
    return dismissal is not None and dismissal.was == "CHANGES_REQUESTED" and dismissal.by != review.author


def _last_seen(case: Case) -> dict[str, ThreadSeen]:
    return {thread.id: thread for thread in case.ledger.all(ThreadSeen)}


def _taken_out(case: Case, texts: tuple[IssueText, ...]) -> dict[Declared, datetime]:
    """When each scenario was taken out. People may redraft what they wrote themselves."""
    writers: dict[Declared, Account | None] = {}
    taken: dict[Declared, datetime] = {}
    for text in (text for text in texts if text.digest):
        for scenario, writer in writers.items():
            if scenario not in text.scenarios and text.by != writer and _acts_for_author(case, text.by):
                taken[scenario] = text.at
        writers = {scenario: writers.get(scenario, text.by) for scenario in text.scenarios}
    return taken


def _acts_for_author(case: Case, editor: Account | None) -> bool:
    """A bot may: a workflow on the author's branch can edit an issue."""
    if editor is None or editor.bot:
        return True
    own = roles.is_author(case, editor) or roles.is_requester(case, editor)
    return own and not case.settings.maintainers.allow_author
