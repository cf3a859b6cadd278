"""From a case to its verdict."""

import shlex
from collections.abc import Iterator, Sequence

from msgspec.structs import replace

from closeout.core.commands import comments
from closeout.core.hosted import hosting
from closeout.core.kinds.command.results import failed_setup, skipped_setup
from closeout.core.kinds.registry import KINDS, kind_of
from closeout.core.model import changes, next_steps
from closeout.core.model.case import Case
from closeout.core.model.items import BaseItem
from closeout.core.model.ledger import Approval, Decided, Lost
from closeout.core.model.next_steps import Action, NextStep, ask
from closeout.core.model.verdict import (
    Detail,
    ItemResult,
    PastRun,
    PinnedPolicy,
    Verdict,
    blocker,
    decision_of,
    waived,
)
from closeout.core.model.wording import code, listing, short
from closeout.core.notices import notices
from closeout.core.people import acts, approvals, roles

HISTORY = 30
MAINTAINERS_ACTIONS = ("approve", "approveHead", "retry", "repin", "allowRun", "allowReview")


def decide(case: Case) -> Verdict:
    """The case must have been observed."""
    facts = case.facts
    if facts.unavailable:
        step = ask("maintainer", "repair", "put that right, then `/closeout recheck`")
        return replace(undecided(facts.head, facts.base, "; ".join(facts.unavailable), step), mode=case.mode)
    results = [_within_reach(case, _with_repin(case, _waived(case, result))) for result in _results(case)]
    return conclude(case, [*(_within_reach(case, lost) for lost in _lost_ledger(case)), *results])


def undecided(head: str, base: str, reason: str, step: NextStep) -> Verdict:
    """The verdict when the facts or the ledger cannot be read."""
    item = replace(blocker("pending", reason, step), id="closeout/facts", kind="facts")
    return Verdict(decision="blocked", head=head, base=base, items=(item,), author_done=step.who != "author")


def held_back(verdict: Verdict, others: Sequence[int]) -> Verdict:
    """A check belongs to a commit, so it waits for the `others` that have the same head to be accepted."""
    if verdict.decision != "accepted" or not others:
        return verdict
    message = f"{listing(f'#{number}' for number in others)} has the same head and is not accepted"
    result = blocker(
        "pending", message, ask("author", "closeOther", "finish or close it, or push a new commit here")
    )
    item = replace(result, id="closeout/shared-head", kind="shared-head")
    return replace(verdict, decision="blocked", items=(*verdict.items, item), author_done=False)


def conclude(case: Case, results: Sequence[ItemResult]) -> Verdict:
    history = [
        PastRun(
            id=run.id,
            item=run.record.item,
            command=shlex.join(run.record.argv),
            commit=run.record.commit,
            state=run.state,
            summary=run.summary,
            recorder=run.recorder.kind,
        )
        for run in reversed(case.all_runs[-HISTORY:])
    ]
    return Verdict(
        decision=decision_of(results),
        head=case.facts.head,
        base=case.facts.base,
        revision=case.revision,
        policy=PinnedPolicy(case.pinned.path, case.pin.commit, case.pinned.digest, case.pin.imports),
        items=tuple(results),
        author_done=not any(result.who == "author" for result in results),
        notices=tuple(notices(case, list(results))),
        mode=case.mode,
        issues=tuple(issue.ref for issue in case.facts.issues),
        history=tuple(history),
        merge_base=case.facts.merge_base,
    )


def decided(case: Case, verdict: Verdict) -> list[Decided]:
    """The entry for a decision that differs from the last one."""
    entry = Decided(
        key=case.ledger.next_key(Decided),
        at=case.now,
        head=verdict.head,
        base=verdict.base,
        decision=verdict.decision,
    )
    last = case.ledger.last(Decided)
    return [] if last and replace(last, key=entry.key, at=entry.at) == entry else [entry]


def judge(item: BaseItem, case: Case) -> ItemResult:
    if reason := changes.why_skipped(case, item):
        result = ItemResult(state="skipped", message=reason)
    else:
        judge_item = kind_of(item).judge
        assert judge_item, "a kind with keys has a judge"
        result = hosting.explained(case, item.id, judge_item(item, case))
    return replace(result, id=item.id, kind=item.kind, hint=item.hint, phase=item.phase)


def invalid_policy(case: Case) -> ItemResult:
    first, *others = map(str, case.pinned.errors)
    head = case.facts.head
    step = ask(
        "maintainer",
        "editPolicy",
        "fix it in a pull request of its own, which an admin can `/closeout approve`",
    )
    if case.pinned.lacks_access:
        again = "try again" if case.facts.local else "`/closeout recheck`"
        step = ask("maintainer", "repair", f"grant that access or correct the import, then {again}")
    if case.facts.pull and changes.only_fixes_policy(case):
        step = NextStep(
            "maintainer",
            Action("approveHead", commit=head),
            f"as an admin, `/closeout approve {short(head)}`",
        )
    return replace(blocker("invalid", first, step, map(Detail, others)), id="closeout/policy", kind="policy")


def _results(case: Case) -> Iterator[ItemResult]:
    if case.pinned.errors:
        yield invalid_policy(case)
        return

    yield from _unread_teams(case)
    items = [judge(item, case) for item in case.policy.items]
    if any(kind_of(result).tasks and result.state != "skipped" for result in items):
        yield from skipped_setup(case)
        yield from failed_setup(case)
    yield from items

    for kind in KINDS:
        if kind.built_in and (result := kind.built_in(case)):
            yield replace(result, id=case.built_in(kind.name), kind=kind.name)


def _waived(case: Case, result: ItemResult) -> ItemResult:
    """An admin's override of this item, or acceptance of a fix to the policy."""
    if result.satisfied:
        return result
    base = case.facts.base
    reasons = [
        f"waived by {roles.name(case, override.by)}: {code(override.reason, 200)}"
        for override in approvals.overrides(case, result.id)
    ] + [
        f"waived: {roles.name(case, approval.by)} accepted this change to the policy as an admin"
        for approval in approvals.given(case)
        if isinstance(approval, Approval) and approval.base == base and acts.covers(case, approval)
        if comments.can_fix_policy(case, approval.by)
    ]
    if not reasons:
        return result
    return waived(result, reasons[-1])


def _unread_teams(case: Case) -> Iterator[ItemResult]:
    """Commands still work meanwhile. A change to the policy is let through, since it may be the fix."""
    pull, maintainers = case.facts.pull, case.settings.maintainers.teams
    if pull is None or not pull.unread_teams or case.policies.proposed:
        return
    items = (item for item in case.policy.items if not changes.why_skipped(case, item))
    needed = {*maintainers, *(team for item in items for team in kind_of(item).teams(item))}
    unread = [team for team in pull.unread_teams if team in needed]
    if not unread:
        return
    step = ask("maintainer", "repair", "put that right, then `/closeout recheck`")
    if not set(unread) & set(maintainers):
        repin = next_steps.command("maintainer", case.repin)
        step = step._replace(next=f"{step.next}, or `{repin.next}` if you corrected the policy")
        live = case.settings.items
        if not any(team in unread for item in live for team in kind_of(item).teams(item)):
            step = repin
    message = "; ".join(f"the team {code(team)} cannot be read" for team in unread)
    yield replace(blocker("pending", message, step), id="closeout/facts", kind="facts")


def _with_repin(case: Case, result: ItemResult) -> ItemResult:
    """Advice to edit the policy is incomplete while the pin holds the old one."""
    is_held = case.pinned.policy is not None and case.settings.pin != "latest"
    if not (is_held and result.action and result.action.type == "editPolicy"):
        return result
    repin = next_steps.command_line(case.repin)
    return replace(result, next=f"{result.next}; an edit of the policy applies here after `{repin}`")


def _within_reach(case: Case, result: ItemResult) -> ItemResult:
    """A step that only a maintainer can take is no way on where the policy leaves this change none."""
    rules, pull = case.settings.maintainers, case.facts.pull
    if result.action is None or result.action.type not in MAINTAINERS_ACTIONS or pull is None:
        return result
    if result.kind == "policy" or not roles.are_all_excluded(case, rules.users, rules.teams):
        return result
    text = (
        f"no maintainer is left, since this pull request is by or for {listing(rules.users)}: on "
        f"{code(case.facts.base)}, add another to `maintainers` or set `allowAuthor`"
    )
    if changes.only_fixes_policy(case):
        text = f"as an admin, `/closeout approve {short(case.facts.head)}`"
        return result.with_step(NextStep("maintainer", Action("approveHead", commit=case.facts.head), text))
    return result.with_step(ask("maintainer", "editPolicy", text))


def _lost_ledger(case: Case) -> Iterator[ItemResult]:
    lost, repin = case.ledger.last(Lost), case.last_repin
    if lost and not (repin and repin.comment > lost.last_comment):
        message = (
            "this pull request's history is gone, and with it the pin, spent attempts and dropped scenarios"
        )
        result = blocker("invalid", message, next_steps.command("maintainer", case.repin))
        yield replace(result, id="closeout/ledger", kind="ledger")
