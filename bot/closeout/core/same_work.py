"""Which pull requests are for the same work, and what passes from one to another."""

import dataclasses
from collections.abc import Callable, Iterator

from msgspec.structs import replace

from closeout.core.kinds.review import results as review_results
from closeout.core.model import inherited
from closeout.core.model.case import Case
from closeout.core.model.facts import Account, Facts, OtherPull
from closeout.core.model.items import BaseItem, ReviewItem
from closeout.core.model.ledger import (
    Contributor,
    Finding,
    Inherited,
    InheritedFailure,
    Ledger,
    Requester,
    Reviewed,
    ReviewerRan,
    Revision,
    RunFinished,
)
from closeout.core.model.wording import code
from closeout.core.people import objections
from closeout.core.people.contributors import seen_with, standing
from closeout.core.reviews import independence
from closeout.core.runs import trust

MOST_PULLS = 10  # Each costs requests. The newest have inherited from those before them.

CanWrite = Callable[[Account], bool]


def related(
    case: Case, ledger_of: Callable[[int], Ledger], can_write: CanWrite, thorough: bool
) -> list[OtherPull]:
    """The other pull requests for this work. With `thorough`, also those that have dropped its issue."""
    pull, policy = case.facts.pull, case.policy
    has_stakes = policy.retry.max_failed_attempts_per_item or policy.reviews or policy.has_reviewers
    if pull is None or not pull.open or policy.retry.scope != "task" or not has_stakes:
        return []
    known, issues = inherited.latest(case), _issues(case.ledger)
    people = _people(pull.author, case.ledger)
    # What a branch merged is finished, and its name is free for new work.
    finished = max((other.number for other in pull.others if other.same_branch and other.merged), default=0)

    def is_related(other: OtherPull) -> bool:
        author = other.author
        if other.number in known:
            return True
        if other.merged or (other.same_branch and other.number < finished):
            return False
        is_own = author is not None and author.login.lower() in people
        if other.same_branch and (is_own or _may_push(case, other, can_write)):
            return True
        if is_own and _is_under_a_new_name(case, other):
            return True
        may_have_unlinked = thorough and bool(issues) and (is_own or bool(author and author.bot))
        if author is None or not (other.same_issue or may_have_unlinked):
            return False
        ledger = ledger_of(other.number)
        if not (other.same_issue or issues & _issues(ledger)):
            return False
        # Anyone can write a `Requested by:` line, so a stranger's names nobody.
        return is_own or (bool(people & _people(author, ledger)) and (author.bot or can_write(author)))

    found = list(filter(is_related, pull.others))
    if len(found) > MOST_PULLS:  # Or opening and closing empty ones would push a failure out of sight.
        found.sort(key=lambda other: other.number in known or _has_results(ledger_of(other.number)))
    return sorted(found[-MOST_PULLS:], key=lambda other: other.number)


def inherit(case: Case, other: OtherPull, ledger: Ledger, facts: Facts) -> list[Inherited]:
    """The entry for what stands on `other`, whose ledger and facts those are, if that has changed."""
    assert case.facts.pull
    last = inherited.latest(case).get(other.number)
    entry = Inherited(key=case.ledger.next_key(Inherited), at=case.now, pull=other.number)
    if not other.merged:
        there = _under_our_rules(case, ledger, facts)
        found = {failure.id: failure for failure in _failures(case, there, other)}
        failures = tuple(failure for failure in found.values() if failure.pull != case.facts.pull.number)
        entry = replace(entry, failures=failures, restored=tuple(sorted(inherited.restored(there))))
    before = (last.failures, last.restored) if last else ((), ())
    return [] if before == (entry.failures, entry.restored) else [entry]


def contributors(case: Case, other: OtherPull, ledger: Ledger) -> list[Contributor]:
    """Those who wrote the branch's commits, which its author can squash before opening the next one."""
    if other.merged or not other.same_branch:
        return []
    entries = []
    for each in standing(case, ledger):
        seen = seen_with(ledger, each)
        # Not the key of this pull request's own entry for that person, which a change of base may void.
        key = ":".join(("contributor", str(each.by.id), *(seen or ())))
        entries.append(replace(each, key=key, at=case.now, seen_with=seen))
    return [entry for entry in entries if entry.key not in case.ledger]


def _has_results(ledger: Ledger) -> bool:
    return any(ledger.all(kind) for kind in (RunFinished, ReviewerRan, Reviewed, Finding, Inherited))


def _people(author: Account | None, ledger: Ledger) -> set[str]:
    logins = [requester.login for requester in ledger.all(Requester)] + ([author.login] if author else [])
    return {login.lower() for login in logins}


def _issues(ledger: Ledger) -> set[str]:
    return {ref for revision in ledger.all(Revision) for ref in revision.issues}


def _may_push(case: Case, other: OtherPull, can_write: CanWrite) -> bool:
    """Whether the branch is its author's too. Any reader can open a pull request from somebody's branch."""
    if case.facts.pull and case.facts.pull.fork:
        return other.from_own_fork
    return other.author is not None and (other.author.bot or can_write(other.author))


def _is_under_a_new_name(case: Case, other: OtherPull) -> bool:
    """Renaming a branch closes its pull request, and the next one has that head among its commits.

    While it is open, only the very same head is a copy: a later one is new work on top of it.
    """
    commits = {sha for sha, _ in case.heads} | {commit.sha for commit in case.facts.commits}
    return other.head == case.facts.head or (not other.open and other.head in commits)


def _under_our_rules(case: Case, ledger: Ledger, facts: Facts) -> Case:
    """Its author can move it to a base whose policy trusts no recorder, or lets anyone `retry`."""
    pinned = ledger.plus([replace(case.pin, key="pin:inherited")])
    return dataclasses.replace(case, ledger=pinned, facts=replace(facts, base=case.facts.base))


def _failures(case: Case, there: Case, other: OtherPull) -> Iterator[InheritedFailure]:
    yield from inherited.unrestored(there)
    if case.policy.retry.max_failed_attempts_per_item:
        yield from _attempts(there, other.number)
    is_later = case.facts.pull is not None and other.number > case.facts.pull.number
    for each in case.policy.items:
        yield from _reviews(each, there, other.number)
    for item in case.policy.reviews:
        yield from _findings(item, there, other.number, case.facts.head)
        if not (other.open and is_later):
            yield from _requests(item, there, other.number)


def _attempts(there: Case, pull: int) -> Iterator[InheritedFailure]:
    retried = {feedback.item: there.ledger.position(feedback) for feedback in there.feedback}
    for run in (run for run in there.runs if trust.is_listed(there, run.recorder)):
        item = run.record.item
        if item and run.state == "failed" and run.last_feedback >= retried.get(item, -1):
            yield InheritedFailure(
                id=inherited.attempt_id(there, run),
                kind="attempt",
                pull=pull,
                item=item,
                at=run.at,
                summary=run.summary,
                commit=run.record.commit,
                item_digest=run.record.item_digest,
            )


def _reviews(item: BaseItem, there: Case, pull: int) -> Iterator[InheritedFailure]:
    """The item judges each record's trust again where it is inherited."""
    for ran in independence.own_records(item, there):
        if ran.review.state == "failed" and (ran.review.receipt or trust.is_listed(there, ran.recorder)):
            yield InheritedFailure(
                id=ran.review.id,
                kind="review",
                pull=pull,
                item=item.id,
                at=ran.at,
                summary=ran.review.summary,
                commit=ran.review.commit,
                item_digest=ran.review.item_digest,
                review=ran,
            )


def _findings(item: ReviewItem, there: Case, pull: int, head: str) -> Iterator[InheritedFailure]:
    """A bot's findings stand on the head that it reviewed, also if the other pull request has left that."""
    on_head = dataclasses.replace(there, facts=replace(there.facts, head=head))
    for finding in review_results.standing_findings(item, on_head):
        yield InheritedFailure(
            id=f"{item.id}:{finding.key}",
            kind="finding",
            pull=pull,
            item=item.id,
            at=finding.at,
            summary=f"a review found a {finding.severity}: {code(finding.text, 200)}",
            commit=head,
            url=finding.url,
        )


def _requests(item: ReviewItem, there: Case, pull: int) -> Iterator[InheritedFailure]:
    for review in objections.requests_for_changes(there, item.id):
        assert review.author
        yield InheritedFailure(
            id=f"{item.id}:review:{review.id}",
            kind="request",
            pull=pull,
            item=item.id,
            at=review.submitted_at,
            summary=f"{code(review.author.login)} requested changes",
            by=review.author,
            url=review.url,
        )
