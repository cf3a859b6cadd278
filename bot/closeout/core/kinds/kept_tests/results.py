"""How a `keptTests` item stands: each deciding run of its command needs a kept run that lost nothing."""

from collections.abc import Sequence

from msgspec.structs import replace

from closeout.core.hosted import hosting
from closeout.core.kinds.command import recording
from closeout.core.kinds.command.results import as_waited_for, judge_runs
from closeout.core.kinds.kept_tests import acceptance, wording
from closeout.core.kinds.kept_tests.item import KeptTestsItem
from closeout.core.model.case import SETTLING, Case
from closeout.core.model.items import CommandItem
from closeout.core.model.kept import MOST_BASELINES, ReusableRun
from closeout.core.model.next_steps import Action, NextStep, ask, command_line, wait
from closeout.core.model.runs import Run
from closeout.core.model.verdict import Detail, ItemResult, blocker, passed
from closeout.core.model.wording import code, short
from closeout.core.people import acts, approvals, roles
from closeout.core.runs import trust


def judge(item: KeptTestsItem, case: Case) -> ItemResult:
    if case.facts.head == case.facts.merge_base:
        return passed("the head is the merge base, so no test can be lost")
    command = item.command_in(case.policy)
    own = hosting.explained(case, command.id, judge_runs(case, command.id, command.parts))
    heads = [run for run in case.runs if run.id in own.runs and not trust.why_stale(case, run)]
    lasts = [_last_for(item, case, head) for head in heads]
    # A command may fail on a test that the merge base fails too. Its tests can still be compared.
    has_all_parts = {head.record.part for head in heads} >= set(command.parts)
    if own.satisfied or (own.state == "failed" and heads and has_all_parts and all(lasts)):
        result = _judged(item, command, case, heads, lasts)
    else:
        result = _waiting(case, command, own)
    return replace(result, reusable=_reusable(case, command, heads if own.satisfied else []))


def _waiting(case: Case, command: CommandItem, own: ItemResult) -> ItemResult:
    own = as_waited_for(case, command.id, own)
    return blocker(own.state, f"needs {code(command.id)} to pass first: {own.message}", own.step)


def _last_for(item: KeptTestsItem, case: Case, head: Run) -> Run | None:
    """The latest kept run that was made for that run on the head, or a baseline that holds up the next."""
    found, compared = [], set()
    for run in case.all_runs:
        record, kept = run.record, run.record.kept
        if record.commit != head.record.commit or not _is_same_command(run, head):
            continue
        if kept and (kept.item, kept.head_run) == (item.id, head.id):
            found.append(run)
            compared.add(kept.merge_base)
        # A repeat that went wrong excuses nothing, and the kept run before it stands.
        is_awaited = run.state == "running" or record.baseline not in compared
        if record.baseline and record.job == head.record.job and is_awaited:
            found.append(run)
    last = (trust.trusted(case, found) or found or [head])[-1]
    return last if last.record.kept or (last.record.baseline and last.state != "passed") else None


def _judged(
    item: KeptTestsItem, command: CommandItem, case: Case, heads: list[Run], lasts: Sequence[Run | None]
) -> ItemResult:
    def again(head: Run) -> NextStep:
        step = recording.to_record_again(case, Action("run", item=command.id), head)
        is_by_hand = step.action.type == "run" and not step.action.comment
        return recording.to_record_again(case, Action("run", item=item.id), head) if is_by_hand else step

    runs = []
    for head, run in zip(heads, lasts, strict=True):
        if going_on := _going_on(case, head, run):
            return going_on
        if run is None:
            return blocker("missing", f"{code(head.id)} passed, but has no kept run", again(head))
        if obstacle := _obstacle(item, case, run, again(head)):
            return replace(obstacle, runs=(run.id,))
        runs.append(run)

    accepted = {run.id: acceptance.of(case, item, run) for run in runs if run.state == "failed"}
    open_ = [run for run in runs if run.id in accepted and accepted[run.id] is None]
    comparisons = [run.record.kept_comparison for run in runs]
    details = list(wording.details(comparisons))
    if unusable := next((run for run in open_ if not run.record.kept_comparison.lost), None):
        result = _unusable(item, case, unusable, again(heads[runs.index(unusable)]), details)
    elif open_:
        flaky = _if_flaky(open_, again(heads[runs.index(open_[0])]))
        result = _lost(item, case, wording.lost(comparisons), [*details, *flaky])
    elif approval := next(filter(None, accepted.values()), None):
        what = (
            wording.lost(comparisons) if any(each.lost for each in comparisons) else "it could not be checked"
        )
        result = passed(f"{what}; accepted by {roles.name(case, approval.by)}", details)
    else:
        self_reported = not case.facts.local and any(run.recorder.kind == "local" for run in runs)
        result = passed(
            wording.kept(comparisons) + (" (local, self-reported)" if self_reported else ""), details
        )
    return replace(result, runs=tuple(dict.fromkeys(id for run in runs for id in (run.id, *_sources(run)))))


def _going_on(case: Case, head: Run, last: Run | None) -> ItemResult | None:
    """A hosted run that is between two of its runs. Each one's end causes an evaluation."""
    if head.recorder.kind != "host":
        return None
    if last and not (
        last.record.kept and len(last.record.kept.baselines) < last.record.kept_comparison.baselines_wanted
    ):
        return None
    outcomes = (run.record.outcome for run in case.all_runs if run.record.job == head.record.job)
    until = max(outcome.finished_at for outcome in outcomes if outcome) + SETTLING
    step = wait("wait for the hosted run", until)
    return blocker("pending", "its tests are being compared", step) if until > case.now else None


def _obstacle(item: KeptTestsItem, case: Case, run: Run, again: NextStep) -> ItemResult | None:
    """Why the run's comparison cannot be taken as it is."""
    record, kept = run.record, run.record.kept
    name = "its kept run" if kept else "its baseline"
    if doubt := trust.why_untrusted(case, run.recorder, record.commit, again):
        return replace(doubt, message=f"{name} was {doubt.message}")
    merge_base = kept.merge_base if kept else record.baseline or ""
    if merge_base != case.facts.merge_base:
        message = f"{name} was for {short(merge_base)}, but the merge base is {short(case.facts.merge_base)}"
        return blocker("stale", message, again)
    if kept and kept.tests != item.tests:
        return blocker("stale", "the policy has changed this item since it ran", again)
    if run.state == "running":
        return blocker("pending", f"{name} is running as {code(run.id)}", wait("wait for it", run.deadline))
    if run.state not in ("passed", "failed") or record.kept_comparison.reports_gone:
        return blocker("missing", f"{run.summary}, {code(run.id)}", again)
    if kept is None:
        return None
    by_id = {other.id: other for other in case.all_runs}
    for id in kept.baselines:
        if id not in by_id or not (_is_same_command(by_id[id], run) and _is_sound_baseline(case, by_id[id])):
            return blocker("untrusted", f"{code(id)} is not a trusted baseline of the merge base", again)
    if kept.stand_in not in (None, kept.head_run):
        first = by_id.get(kept.stand_in or "")
        its = first and trust.trusted(case, [first]) and first.record.kept
        if not its or replace(its, baselines=kept.baselines, stand_in=kept.stand_in) != kept or its.stand_in:
            return blocker("untrusted", f"{code(kept.stand_in or '')} is not a kept run of this head", again)
    return None


def _lost(item: KeptTestsItem, case: Case, message: str, details: list[Detail]) -> ItemResult:
    if earlier := approvals.of_item(case, item.id):
        last = earlier[-1]
        why = "came before this result" if acts.covers(case, last) else f"was for {short(last.head)}"
        note = (
            f"the acceptance by {roles.name(case, last.by)} {why}, and does not cover these tests and changes"
        )
        details = [Detail(note), *details]
    step = _either(item, case, "restore the behaviour", "if it is meant to change")
    return blocker("failed", message, step, details)


def _if_flaky(runs: Sequence[Run], again: NextStep) -> list[Detail]:
    """A rare flake passes every baseline. It needs no maintainer, so its way on is shown too."""
    tests = [test for run in runs for test in run.record.kept_comparison.tests]
    may_be = all(test.how in ("changed", "error") and test.file.state != "deleted" for test in tests)
    is_lone = sum(run.record.kept_comparison.lost for run in runs) == 1
    is_offered = again.action.type in ("run", "rerun")
    return (
        [Detail(f"if it is only flaky: {code(again.next, 200)}")] if may_be and is_lone and is_offered else []
    )


def _unusable(
    item: KeptTestsItem, case: Case, run: Run, again: NextStep, details: list[Detail]
) -> ItemResult:
    message = f"{run.summary}, {code(run.id)}"
    if run.record.kept:
        step = _either(item, case, "make the merge base's tests run on this code", "if they cannot")
        return blocker("failed", message, step, details)
    if again.who == "ci":  # No wait repairs it.
        again = ask("maintainer", "push", "git push")
    text = (
        f"make the tests run in a fresh checkout of the merge base, then {code(again.next, 200)};"
        f" or accept this head unchecked with `{_approve(item, case)}`"
    )
    action = replace(again.action, after=("repair", *again.action.after))
    return blocker("missing", message, NextStep("maintainer", action, text), details)


def _either(item: KeptTestsItem, case: Case, fix: str, otherwise: str) -> NextStep:
    then = ", commit, then `closeout run`" if case.facts.local else " and push"
    where = " on the pull request" if case.facts.local else ""
    text = f"{fix}{then}; or, {otherwise}, ask a maintainer for `{_approve(item, case)}`{where}"
    return NextStep("author", Action("fix", item=item.id, commit=case.facts.head), text)


def _approve(item: KeptTestsItem, case: Case) -> str:
    return command_line(Action("approve", item=item.id, commit=case.facts.head, comment=True))


def _reusable(case: Case, command: CommandItem, heads: list[Run]) -> tuple[ReusableRun, ...]:
    runs = [run for run in case.all_runs if run.record.item == command.id]
    gone = {id for run in runs if run.record.kept_comparison.reports_gone for id in _sources(run)}
    baselines: dict[str | None, list[Run]] = {}
    for run in runs:
        is_current = run.record.item_digest == case.pinned.item_digests[command.id]
        if is_current and run.id not in gone and _is_sound_baseline(case, run):
            baselines.setdefault(run.record.part, []).append(run)
    found = [run for own in baselines.values() for run in own[:MOST_BASELINES]]
    return tuple(
        ReusableRun(
            id=run.id,
            part=run.record.part,
            role="baseline" if run.record.baseline else "head",
            has_failures=any(report.failed for report in run.record.reports),
        )
        for run in (*found, *heads)
        if run.id not in gone
    )


def _is_sound_baseline(case: Case, run: Run) -> bool:
    """A workflow's job also ran its head's code, so that head must still be there for reviewers to read."""
    record, workflow, facts = run.record, run.recorder.workflow, case.facts
    if record.baseline != facts.merge_base or record.partial or run.state != "passed":
        return False
    if workflow and record.commit != facts.head:
        is_known = workflow.base == facts.base and (record.commit, workflow.base) in case.heads
        if not is_known or all(commit.sha != record.commit for commit in facts.commits):
            return False
    return trust.why_untrusted(case, run.recorder, record.commit) is None


def _is_same_command(one: Run, other: Run) -> bool:
    return all(
        getattr(one.record, key) == getattr(other.record, key) for key in ("item", "item_digest", "part")
    )


def _sources(run: Run) -> tuple[str, ...]:
    kept = run.record.kept
    return (*kept.baselines, *filter(None, [kept.stand_in]), kept.head_run) if kept else ()
