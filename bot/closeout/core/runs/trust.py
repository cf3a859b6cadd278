"""Whose records of a run count."""

from collections.abc import Iterable
from functools import cache

from closeout.core.model.case import Case
from closeout.core.model.next_steps import Action, NextStep, ask, command_line
from closeout.core.model.records import Recorder, WorkflowAttempt
from closeout.core.model.runs import Run
from closeout.core.model.verdict import ItemResult, blocker
from closeout.core.model.wording import code, short
from closeout.core.people import approvals


def trusted(case: Case, runs: Iterable[Run]) -> list[Run]:
    is_trusted = cache(lambda recorder, commit: why_untrusted(case, recorder, commit) is None)
    return [run for run in runs if is_trusted(run.recorder, run.record.commit)]


def is_listed(case: Case, recorder: Recorder) -> bool:
    return case.facts.local or recorder.kind in case.policy.trust


def why_untrusted(
    case: Case, recorder: Recorder, commit: str, instead: NextStep | None = None
) -> ItemResult | None:
    """Why that recorder's word on that commit does not count. `instead` is how to get a run that would."""
    if case.facts.local:
        return None
    if not is_listed(case, recorder):
        message = f"recorded by {code(recorder.kind)}, which the policy's `trust` does not list"
        return blocker("untrusted", message, instead or ask("author", "push", "push"))
    workflow = recorder.workflow
    if workflow is None or case.pinned.path is None:
        return None
    # GitHub names the stack's base as a run's base in some places, and the branch below in others.
    base = case.facts.base if case.facts.parent and workflow.base == case.facts.parent else workflow.base
    if commit == case.facts.head and base != case.facts.base:
        return _of_another_base(case, workflow)
    head = case.heads.get((commit, base))
    # A merge group's workflow changes were approved on its members.
    if case.facts.pull and head and head.edits_workflows and not approvals.of_protected_files(case, head):
        approve = Action("approve", commit=commit, comment=True, after=("read",))
        step = NextStep("maintainer", approve, f"read the workflow changes, then `{command_line(approve)}`")
        return blocker("untrusted", "recorded by a workflow, and this pull request changes workflows", step)
    return None


def why_stale(case: Case, run: Run) -> str | None:
    record = run.record
    if record.commit != case.facts.head:
        return f"{run.state} on {short(record.commit)}, but the head is {short(case.facts.head)}"
    if record.item and record.item_digest != case.pinned.item_digests.get(record.item):
        return "the policy has changed this item since it ran"
    if not case.carries(record.revision):
        return f"it ran for revision {code(record.revision)} of the issue, which is now {code(case.revision)}"
    return None


def _of_another_base(case: Case, workflow: WorkflowAttempt) -> ItemResult:
    # A re-run would use the old base's workflow files again.
    afresh = "push, or close and reopen this pull request, to start its workflows afresh"
    if workflow.base:
        return blocker("untrusted", "recorded against another base branch", ask("author", "push", afresh))
    twin = "while this branch also had a pull request into another base branch"
    retargeted = case.facts.pull and case.facts.pull.retargeted_at
    message = f"recorded against another base branch, or {twin}" if retargeted else f"recorded {twin}"
    step = ask("author", "closeOther", f"close any other pull request from this branch first; then {afresh}")
    return blocker("untrusted", message, step)
