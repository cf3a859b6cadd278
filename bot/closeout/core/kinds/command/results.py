"""`kind: command`: the item's deciding runs on the head passed, and were submitted."""

from collections.abc import Callable, Iterator
from itertools import islice

from msgspec.structs import replace

from closeout.core.kinds.command import recording
from closeout.core.model import changes, inherited, next_steps
from closeout.core.model.case import Case
from closeout.core.model.facts import WorkflowRun
from closeout.core.model.items import CommandItem
from closeout.core.model.next_steps import Action, NextStep, ask, wait
from closeout.core.model.runs import Run, deciding
from closeout.core.model.verdict import Attempts, Detail, ItemResult, blocker, passed
from closeout.core.model.wording import code, count, listing, short
from closeout.core.people import approvals
from closeout.core.runs import retries, trust

# Of several parts' results, the first of these speaks for the item.
_WORST_FIRST = ("failed", "untrusted", "stale", "missing", "pending", "passed")


def judge(item: CommandItem, case: Case) -> ItemResult:
    result = judge_runs(case, item.id, item.parts)
    if item.red_green is None:
        return result
    from closeout.core.kinds.command import (
        red_green,  # Few policies need it, and `status` must start quickly.
    )

    return red_green.judge(item, item.red_green.rule, case, result)


def judge_runs(case: Case, id: str, parts: tuple[str, ...] = ()) -> ItemResult:
    """Judges an item or a setup step."""
    allowance = retries.allowance(case, id)
    if allowance.exhausted:
        result = _exhausted(case, id, allowance)
    elif parts:
        result = _joined({part: _judge_part(case, id, part, allowance.runs) for part in parts})
    else:
        result = _judge_part(case, id, None, allowance.runs)
    if result.state in ("missing", "stale") and (step := _after_exhausted_setup(case)):
        result = result.with_step(step)
    feedback = allowance.feedback.text if allowance.feedback and not result.satisfied else None
    return replace(result, attempts=Attempts(allowance.failed, allowance.limit), feedback=feedback)


def judge_outcomes(case: Case, runs: list[Run], target: Action, whole_workflow: bool) -> ItemResult:
    """All of these runs must pass. With `whole_workflow`, more of them may come until it has ended."""

    def first(test: Callable[[Run], bool]) -> Run | None:
        return next(filter(test, runs), None)

    if run := first(lambda run: run.state == "running"):
        result = blocker("pending", f"running as {code(run.id)}", wait("wait for it", run.deadline))
    elif run := first(lambda run: run.state == "failed"):
        step = recording.after_failure(case, run, target)
        result = blocker("failed", f"{run.summary}, {code(run.id)}", step, _failures(runs))
    elif run := first(lambda run: run.state != "passed"):
        step = recording.to_record_again(case, target, run)
        result = blocker("missing", f"{code(run.id)} was {run.state}", step)
    elif first(lambda run: not run.submitted):
        ids = tuple(run.id for run in runs if not run.submitted)
        step = next_steps.command("author", Action("submit", ids=ids, comment=not case.facts.local))
        result = blocker("missing", "passed, but was not submitted", step)
    else:
        last_of_each = {run.source: run for run in sorted(runs, key=lambda run: run.ended)}.values()
        unfinished = [_unfinished_workflow(case, run) for run in last_of_each if whole_workflow]
        waiting = next(filter(None, unfinished), None) or _awaited_job(case, runs)
        item, part = runs[0].record.item, None if whole_workflow else runs[0].record.part
        waiting = waiting or _faulted_job(case, item, part, target)
        result = waiting or passed(_proof(case, runs), _flaky(runs))
    return replace(result, runs=tuple(run.id for run in runs))


def is_gap(case: Case, run: Run) -> bool:
    """A fault in a workflow run's newest attempt: what that job would have shown is unknown."""
    recorded, ci = run.recorder.workflow, case.facts.ci
    if run.state != "fault" or recorded is None or ci is None:
        return False
    return any((each.id, each.attempt) == (recorded.run, recorded.attempt) for each in ci.runs)


def _judge_part(case: Case, id: str, part: str | None, counted: list[Run]) -> ItemResult:
    def of_part(runs: list[Run]) -> list[Run]:
        return [run for run in runs if run.record.item == id and part in (None, run.record.part)]

    everything, target = of_part(case.runs), Action("run", item=id)
    # A runner's fault says nothing of the code.
    counted = [run for run in of_part(counted) if run.state != "fault"]
    if current := [run for run in counted if not trust.why_stale(case, run)]:
        running = [run for run in current if run.state == "running"]
        runs = running or deciding(current)
        result = judge_outcomes(case, runs, target, whole_workflow=part is None)
        return (result.satisfied and _stale_job(case, counted, target)) or result

    step = recording.to_record(case, target, [run for run in case.runs if run.record.item == id])
    on_head = [run for run in everything if not trust.why_stale(case, run)]
    for run in reversed(on_head):
        if doubt := trust.why_untrusted(case, run.recorder, run.record.commit, step):
            return replace(doubt, runs=(run.id,))
    if on_head:
        faulted = on_head[-1].state == "fault"
        return blocker("missing", on_head[-1].summary if faulted else "no run since the feedback", step)
    if proven := [run for run in counted if run.state == "passed"]:
        return replace(blocker("stale", trust.why_stale(case, proven[-1]) or "", step), runs=(proven[-1].id,))
    return blocker("missing", "no run on this head", step)


def _stale_job(case: Case, counted: list[Run], target: Action) -> ItemResult | None:
    """A job that was left out when the others ran again, after a change of the issue or the policy."""
    newest = {run.id for run in _newest_workflow_runs(case).values()}
    for run in deciding([run for run in counted if run.record.commit == case.facts.head]):
        workflow, reason = run.recorder.workflow, trust.why_stale(case, run)
        if reason and workflow and workflow.run in newest:
            step = recording.to_record_again(case, target, run)
            return replace(blocker("stale", f"in one job, {reason}", step), runs=(run.id,))
    return None


def _joined(parts: dict[str, ItemResult]) -> ItemResult:
    name, worst = min(parts.items(), key=lambda part: _WORST_FIRST.index(part[1].state))
    runs = tuple(id for result in parts.values() for id in result.runs)
    details = [Detail(f"{code(part)}: {result.message}") for part, result in parts.items()]
    details += [detail for result in parts.values() for detail in result.details]
    message = f"{listing(parts)} passed" if worst.satisfied else f"part {code(name)}: {worst.message}"
    until = min((result.until for result in parts.values() if result.until), default=None)
    return replace(worst, message=message, runs=runs, details=tuple(details), until=until)


def _exhausted(case: Case, id: str, allowance: retries.Allowance) -> ItemResult:
    last = allowance.last_failure
    step = next_steps.command("maintainer", Action("retry", item=id, comment=not case.facts.local))
    message = f"failed {allowance.failed} of {count(allowance.limit or 0, 'attempt')}"
    if theirs := allowance.inherited:
        message += f", counting those in {inherited.sources(theirs)}"
    if last is None:
        detail = Detail(f"last on {short(theirs[-1].commit or '')}: {theirs[-1].summary}")
        return blocker("exhausted", message, step, [detail])
    details = [Detail(f"last on {short(last.record.commit)}: {last.summary}"), *_failures([last])]
    return replace(blocker("exhausted", message, step, details), runs=(last.id,))


def as_waited_for(case: Case, id: str, result: ItemResult) -> ItemResult:
    """A command's result for an item that needs it. Its own row asks for feedback, unless it is waived."""
    if result.state != "exhausted" or approvals.overrides(case, id):
        return result
    return replace(result, state="missing").with_step(wait(f"wait for {code(id)} to run again"))


def _after_exhausted_setup(case: Case) -> NextStep | None:
    """Nothing runs until that step has feedback, so the author can do nothing."""
    for step in changes.setup_steps(case):
        if (allowance := retries.allowance(case, step.id)).exhausted:
            return _exhausted(case, step.id, allowance).step
    return None


def _unfinished_workflow(case: Case, run: Run) -> ItemResult | None:
    recorded = run.recorder.workflow
    if recorded is None or case.facts.ci is None:
        return None
    workflow = next((workflow for workflow in case.facts.ci.runs if workflow.id == recorded.run), None)
    if workflow is None:
        message = f"passed in workflow run {recorded.run}, which GitHub does not list for this head"
        return blocker(
            "missing", message, ask("author", "recheck", "`/closeout recheck`; if it was deleted, push")
        )
    if workflow.state == "cancelled":
        message = f"{code(workflow.name)} was cancelled, so some of its runs may be missing"
        return blocker("missing", message, recording.rerun(case, workflow.id))
    if workflow.state == "awaiting_approval":
        return _awaits_approval(workflow)
    if workflow.state == "pending" or workflow.attempt < recorded.attempt:
        return _passed_so_far(workflow)
    if gap := _gap(case, workflow, run.record.item):
        return gap
    # Another run of the same workflow will end later, and may already have failed.
    others = (other for other in recording.workflow_runs(case) if other.path == workflow.path)
    return next((_passed_so_far(other) for other in others if other.state == "pending"), None)


def _awaited_job(case: Case, runs: list[Run]) -> ItemResult | None:
    """A job that has recorded this item or part before, and that its workflow has not got to on this head."""
    workflows, answered = _newest_workflow_runs(case), _answered(case, case.runs)
    heard = {(run.source, run.record.job) for run in runs}
    wanted = {(run.record.item, run.record.part) for run in runs}
    for run in case.runs:
        is_due = (run.record.item, run.record.part) in wanted and (run.source, run.record.job) not in heard
        workflow = workflows.get(run.source[1] or "")
        if workflow is None or not is_due or run.state == "fault" or not trust.is_listed(case, run.recorder):
            continue
        if workflow.state == "pending":
            return _passed_so_far(workflow)
        if workflow.state == "awaiting_approval":
            return _awaits_approval(workflow)
        # Where other jobs of a failed workflow recorded it, this one may no longer exist.
        is_unheard = all(source != run.source for source, _ in heard)
        if workflow.state == "cancelled" or (workflow.state == "failure" and is_unheard):
            message = f"{code(workflow.name)} ended before one of its jobs had recorded this"
            return blocker("missing", message, recording.rerun(case, workflow.id))
        # A silent job may be this one, unless a change of the matrix has given this one another part.
        if _job(run) not in answered and (gap := _gap(case, workflow, run.record.item)):
            return gap
    return None


def _faulted_job(case: Case, item: str | None, part: str | None, target: Action) -> ItemResult | None:
    """A job whose own record is a fault. Running another job again does not make up for it."""
    own = [run for run in case.runs if run.record.item == item and part in (None, run.record.part)]
    newest, answered = {each.id for each in _newest_workflow_runs(case).values()}, _answered(case, own)
    if not answered:  # A hosted or local run can take over from workflows that have only faults.
        return None
    for run in trust.trusted(case, (run for run in own if run.state == "fault" and run.record.job)):
        workflow = run.recorder.workflow
        if workflow and workflow.run in newest and (is_gap(case, run) or _job(run) not in answered):
            return blocker("missing", run.summary, recording.to_record_again(case, target, run))
    return None


def _gap(case: Case, workflow: WorkflowRun, item: str | None) -> ItemResult | None:
    for run in case.runs:
        source = run.recorder.workflow
        if source and (source.run, run.record.item) == (workflow.id, item) and is_gap(case, run):
            return blocker("missing", run.summary, recording.rerun(case, workflow.id))
    return None


def _job(run: Run) -> object:
    return run.source, run.record.job, run.record.item


def _answered(case: Case, runs: list[Run]) -> set[object]:
    """The workflow jobs, each with an item, that have more than a fault on this head."""
    on_head = (run for run in runs if run.recorder.workflow and run.record.commit == case.facts.head)
    return {_job(run) for run in on_head if run.state != "fault"}


def _newest_workflow_runs(case: Case) -> dict[str, WorkflowRun]:
    return {run.path: run for run in reversed(recording.workflow_runs(case)) if run.state != "skipped"}


def _awaits_approval(workflow: WorkflowRun) -> ItemResult:
    return blocker("pending", "passed so far; the rest awaits approval", recording.approve_runs(workflow))


def _passed_so_far(workflow: WorkflowRun) -> ItemResult:
    step = wait(f"wait for {code(workflow.name)} to end")
    return blocker("pending", "passed so far; other jobs may record it too", step)


def _proof(case: Case, runs: list[Run]) -> str:
    last = runs[-1]
    proof = f"{last.summary}, {code(last.id)}" if len(runs) == 1 else f"{len(runs)} runs passed"
    self_reported = not case.facts.local and any(run.recorder.kind == "local" for run in runs)
    return f"{proof} (local, self-reported)" if self_reported else proof


def _flaky(runs: list[Run]) -> list[Detail]:
    names = (name for run in runs for report in run.record.reports for name in report.flaky_tests)
    return [Detail(f"{code(name, 200)} was flaky: it passed on a retry") for name in islice(names, 10)]


def _failures(runs: list[Run]) -> list[Detail]:
    details = []
    for report in (report for run in runs for report in run.record.reports):
        for test in report.failures:
            text = (
                f"{code(test.name, 200)}: {code(test.message, 200)}" if test.message else code(test.name, 200)
            )
            details.append(Detail(text, path=test.path, line=test.line))
        if unlisted := report.failed - len(report.failures):
            details.append(Detail(f"and {unlisted} more in {code(report.path)}"))
    return details


def skipped_setup(case: Case) -> Iterator[ItemResult]:
    applying = changes.setup_steps(case)
    for step in case.policy.setup:
        if step not in applying:
            yield ItemResult(id=step.id, kind="setup", state="skipped", message=changes.NO_MATCH)


def failed_setup(case: Case) -> Iterator[ItemResult]:
    """Shown even beside a passed item: the job that it failed in never ran that item."""
    for step in changes.setup_steps(case):
        result = judge_runs(case, step.id)
        if result.state in ("failed", "exhausted"):
            yield replace(result, id=step.id, kind="setup")
        elif fault := _faulted_job(case, step.id, None, Action("run", item=step.id)):
            yield replace(fault, id=step.id, kind="setup")
