"""What the facts add to the ledger. Observing the same facts again adds nothing."""

from collections.abc import Iterator
from datetime import datetime, timedelta

from msgspec.structs import replace

from closeout.core.commands import comments
from closeout.core.model import changes
from closeout.core.model.case import Case
from closeout.core.model.ledger import Entry, Head, Pin, Provider, Repin, Requester, Revision
from closeout.core.people import agents, contributors, objections
from closeout.core.reviews import observe as review_observer


def observe(case: Case) -> Case:
    """The case with its new entries. Partial facts add none: an unread issue is not an unlinked one."""
    if case.facts.unavailable:
        return case
    for step in (
        _revision,
        _pin,
        _head,
        _implementers,
        _requesters,
        contributors.observe,
        review_observer.reviews,
    ):
        case = case.plus(step(case))
    # A command is judged under the current pin, and may itself renew it.
    for command in comments.unanswered(case.ledger, case.facts.pull):
        case = case.plus(comments.carry_out(case, command))
        case = case.plus(_pin(case))
    # What the author erased comes last: an act heard of in this same look may be the older, and clears none.
    for step in (_head, objections.observe_scenarios, objections.observe_threads):
        case = case.plus(step(case))
    return case


def _revision(case: Case) -> Iterator[Entry]:
    last = case.ledger.last(Revision)
    if last is None or last.id != case.revision:
        issues = case.facts.issues
        yield Revision(
            key=case.ledger.next_key(Revision),
            at=case.now,
            id=case.revision,
            issues=tuple(issue.ref for issue in issues),
            scenarios=tuple(scenario for issue in issues for scenario in issue.scenarios),
            browser_cases=tuple(each for issue in issues for each in issue.browser_cases),
            cases_unread=any(issue.browser_problems for issue in issues),
        )


def _pin(case: Case) -> Iterator[Entry]:
    if not _pin_holds(case):
        live = case.policies.live
        yield Pin(
            key=case.ledger.next_key(Pin),
            at=case.now,
            commit=case.facts.base_tip,
            base=case.facts.base,
            revision=case.revision,
            digest=live.digest,
            valid=live.policy is not None,
            merge_base_digest=case.policies.merge_base_digest,
            merge_base=case.facts.merge_base,
            imports=live.imports,
        )


def _pin_holds(case: Case) -> bool:
    ledger, policies = case.ledger, case.policies
    pin = ledger.last(Pin)
    if pin is None or (pin.revision, pin.base) != (case.revision, case.facts.base):
        return False
    if ledger.position(ledger.last(Repin)) > ledger.position(pin):
        return False
    if pin.digest == policies.live.digest:
        return True
    return (
        pin.valid
        and pin.digest == policies.held.digest  # It differs if the pinned commit can no longer be read.
        and case.settings.pin != "latest"
        and not _took_in_newer_policy(case, pin)
    )


def _took_in_newer_policy(case: Case, pin: Pin) -> bool:
    policies, facts = case.policies, case.facts
    if policies.merge_base_digest not in (pin.merge_base_digest, pin.digest):
        return True
    # After a revert, the newer policy is the one that the head already had.
    was_updated = facts.merge_base == facts.base_tip or pin.merge_base not in (None, facts.merge_base)
    return was_updated and policies.merge_base_digest == policies.live.digest


def _head(case: Case) -> Iterator[Entry]:
    facts = case.facts
    head = Head(
        key=case.ledger.next_key(Head),
        at=min(case.now, facts.updated_at or case.now),
        sha=facts.head,
        base=facts.base,
        draft=bool(facts.pull and facts.pull.draft),
        diff=changes.fingerprint(case, facts.changes),
        protected_diff=changes.fingerprint(case, changes.protected(case)),
        edits_workflows=not facts.changes_complete or bool(changes.matching(case, changes.WORKFLOW_FILES)),
        merge_base=facts.merge_base,
    )
    earlier = case.heads.get((head.sha, head.base))
    if earlier and earlier.has_diff_of(head):
        kept = earlier.merge_base if head.diff else head.merge_base
        head = replace(head, merge_base=kept, moved_at=earlier.moved_at)
    elif earlier or facts.diff_moved:
        head = replace(head, moved_at=_diff_moved_at(case))
    last = case.ledger.last(Head)
    # Leaving draft, like a push, starts workflows: the head's age counts from there.
    if last and (last.sha, last.base, last.draft) == (head.sha, head.base, head.draft):
        head = replace(head, at=last.at)
    if last is None or head != replace(last, key=head.key):
        yield head


def _diff_moved_at(case: Case) -> datetime:
    """The latest that it can have been. Every act known so far is no later than the last update."""
    facts = case.facts
    updated_at = facts.updated_at or case.now
    # The tip's date says nothing after a fast-forward, or on a branch where the author could choose it.
    if facts.base_moved_at is None or facts.base_tip == facts.merge_base or facts.stacked or facts.parent:
        return updated_at
    return min(facts.base_moved_at, updated_at)


def _implementers(case: Case) -> Iterator[Entry]:
    for name in agents.implementers(case.policy, case.facts):
        yield Provider(key=f"provider:{name}", at=case.now, name=name)


def _requesters(case: Case) -> Iterator[Entry]:
    pull = case.facts.pull
    if pull is None:
        return
    for login in agents.requested_by(pull.body):
        yield Requester(key=f"requester:{login.lower()}", at=case.now, login=login)
    agent = agents.author(case.policy, pull.author)
    if agent is None or not agent.on_request:
        return
    accounts = [account for commit in case.facts.commits for account in commit.co_authors]
    # An agent assigns its requester as it opens the pull request. Later assignees are asked to review.
    age = (case.facts.updated_at or case.now) - case.ledger.all(Head)[0].at
    if age < timedelta(minutes=5) and not case.ledger.all(Requester):
        accounts += pull.assignees
    for account in accounts:
        if not account.bot and account.id not in {id for a in agents.known(case.policy) for id in a.authors}:
            key = f"requester:{account.login.lower()}"
            yield Requester(key=key, at=case.now, login=account.login, id=account.id)
