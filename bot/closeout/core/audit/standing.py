"""Following how a pull request stands from verdict to verdict, up to its end."""

from collections.abc import Collection, Iterable, Iterator
from datetime import datetime

from msgspec.structs import replace

from closeout.core.kinds.kept_tests import acceptance
from closeout.core.kinds.kept_tests.item import KeptTestsItem
from closeout.core.model.audit import (
    AcceptedTests,
    Approver,
    Blocking,
    Closure,
    OverrideGiven,
    PullEnding,
    Standing,
    Stopwatch,
)
from closeout.core.model.case import Case
from closeout.core.model.ledger import Approval, Decided, Ledger, Override, Pin, Reviewed
from closeout.core.model.loaded_policy import NO_POLICY_DIGEST
from closeout.core.model.verdict import PinnedPolicy, Verdict
from closeout.core.people import acts, approvals, roles


def after(before: Standing | None, verdict: Verdict, case: Case | None, now: datetime) -> Standing:
    """The standing of an open pull request after a verdict. `case` is None if it could not be read."""
    if before is None:
        before = from_ledger(case.ledger if case else Ledger(), verdict.head, verdict.base, now)
    standing = _timed(_with_verdict(before, verdict), [item.id for item in verdict.blockers], now)
    if case is None or case.facts.unavailable:
        return standing
    decided = case.ledger.last(Decided)
    return replace(
        standing,
        decided=decided.key if decided else None,
        approvals=_approvers(current_approvals(case)),
        overrides=_overrides(case.ledger.all(Override)),
        accepted_tests=tuple(_accepted_tests(case, verdict)),
        from_ledger=False,
    )


def caught_up(standing: Standing, ledger: Ledger) -> Standing:
    """A job can die after it publishes a green check, and before it stores the standing. The ledger knows."""
    last = ledger.last(Decided)
    if last is None or last.key == standing.decided or last.decision != "accepted":
        return standing
    if (standing.head, standing.base, standing.decision) == (last.head, last.base, "accepted"):
        return standing
    found = from_ledger(ledger, last.head, last.base, last.at)
    stopped = _timed(standing, (), last.at)
    return replace(found, decided=last.key, blocked=stopped.blocked, blocked_by=stopped.blocked_by)


def ending(closure: Closure, standing: Standing) -> PullEnding:
    """A verdict says nothing of a head that was pushed after it, or of another base."""
    if (standing.head, standing.base) != (closure.head, closure.base):
        standing = replace(_moved(standing, closure.head, closure.base), decision=None, blockers=())
    return PullEnding(closure, _timed(standing, (), closure.at))


def from_ledger(
    ledger: Ledger, head: str, base: str, until: datetime, verdict: Verdict | None = None
) -> Standing:
    """For a pull request that was not followed. `verdict` is its last one while open, if that was kept.

    A ledger does not say whether an approval was withdrawn, or whether its giver could write.
    """
    blocked = Stopwatch()
    for decided in ledger.all(Decided):
        blocked = blocked.at(min(decided.at, until), running=decided.decision != "accepted")
    last, pin = ledger.last(Decided), ledger.last(Pin)
    reviews = (review for review in ledger.all(Reviewed) if review.provider == "human")
    given: list[Reviewed | Approval] = [*reviews, *ledger.all(Approval)]
    standing = Standing(
        head=head,
        base=base,
        decision=last.decision if last and (last.head, last.base) == (head, base) else None,
        policy=PinnedPolicy(None, pin.commit, pin.digest) if pin else None,
        ungated=bool(pin and pin.digest == NO_POLICY_DIGEST and last and last.decision == "accepted"),
        approvals=_approvers(approval for approval in given if approval.head == head),
        overrides=_overrides(ledger.all(Override)),
        blocked=blocked,
        from_ledger=True,
    )
    return _with_verdict(standing, verdict) if verdict else standing


def _with_verdict(standing: Standing, verdict: Verdict) -> Standing:
    standing = _moved(standing, verdict.head, verdict.base)
    return replace(
        standing,
        decision=verdict.decision,
        mode=verdict.mode,
        policy=verdict.policy or standing.policy,
        ungated=verdict.ungated,
        blockers=tuple(Blocking(item.id, item.state, item.message) for item in verdict.blockers),
    )


def _moved(standing: Standing, head: str, base: str) -> Standing:
    if (standing.head, standing.base) == (head, base):
        return standing
    if standing.base != base:  # Each base has its own policy.
        standing = replace(standing, policy=None, mode=None, ungated=False)
    return replace(standing, head=head, base=base, approvals=(), accepted_tests=())


def _timed(standing: Standing, blocking: Collection[str], now: datetime) -> Standing:
    watches = dict.fromkeys(blocking, Stopwatch()) | standing.blocked_by
    return replace(
        standing,
        blocked=standing.blocked.at(now, running=bool(blocking)),
        blocked_by={item: watch.at(now, running=item in blocking) for item, watch in watches.items()},
    )


def current_approvals(case: Case) -> Iterator[Reviewed | Approval]:
    """Those of this diff, by people who can write. On a public repository, anyone can click Approve."""
    for approval in approvals.given(case):
        if acts.covers(case, approval, carry_over=True) and roles.can_write(case, approval.by):
            yield approval
    items = dict.fromkeys(approval.item for approval in case.ledger.all(Approval))
    yield from filter(None, (approvals.sign_off(case, item) for item in items if item))


def _approvers(given: Iterable[Reviewed | Approval]) -> tuple[Approver, ...]:
    listed = (Approver(a.by.login, a.at, a.item if isinstance(a, Approval) else None) for a in given)
    return tuple({(each.by, each.item): each for each in sorted(listed, key=lambda each: each.at)}.values())


def _overrides(given: Iterable[Override]) -> tuple[OverrideGiven, ...]:
    return tuple(
        OverrideGiven(item=each.item, by=each.by.login, at=each.at, reason=each.reason, head=each.head)
        for each in given
    )


def _accepted_tests(case: Case, verdict: Verdict) -> Iterator[AcceptedTests]:
    proof = {result.id: result.runs for result in verdict.items if result.state == "passed"}
    for item in case.policy.items:
        if not isinstance(item, KeptTestsItem):
            continue
        for run in case.all_runs:
            is_loss = run.state == "failed" and run.record.kept and run.record.kept.item == item.id
            if is_loss and run.id in proof.get(item.id, ()) and (given := acceptance.of(case, item, run)):
                shown = run.record.kept_comparison
                names = tuple(test.name for test in shown.tests)
                yield AcceptedTests(
                    item=item.id, by=given.by.login, at=given.at, count=shown.lost, tests=names
                )
