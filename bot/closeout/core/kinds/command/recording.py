"""How to get a run that counts, from wherever the verdict is being read."""

import re

from msgspec.structs import replace

from closeout.core.hosted import hosting
from closeout.core.model import next_steps
from closeout.core.model.case import OVERDUE, SETTLING, Case
from closeout.core.model.facts import WorkflowRun
from closeout.core.model.ledger import Pin, RunStarted
from closeout.core.model.next_steps import Action, NextStep, ask, command_line, wait
from closeout.core.model.runs import Run
from closeout.core.model.wording import code

RESOLVE_CONFLICTS = ask(
    "author", "resolveConflicts", "resolve the merge conflicts and push: until then GitHub runs no workflow"
)
LEAVE_DRAFT = ask("author", "leaveDraft", "mark it ready for review: its workflows may skip drafts")
_RECORD_WORKFLOW = "closeout-record.yml"
_SKIP_CI = re.compile(
    r"\[(skip ci|ci skip|no ci|skip actions|actions skip)\]|^skip-checks: ?true\b", re.I | re.M
)


def undo_skip_ci(case: Case) -> NextStep | None:
    """The author's step, if the head's commit message told GitHub to start no workflow."""
    facts = case.facts
    if (
        facts.pull is None
        or facts.ci is None
        or any(r.event in ("push", "pull_request") for r in facts.ci.runs)
    ):
        return None
    if found := _SKIP_CI.search(next((c.message for c in facts.commits if c.sha == facts.head), "")):
        return ask("author", "push", f"push a commit whose message does not say {code(found[0])}")
    return None


def rerun(case: Case, workflow_run: int) -> NextStep:
    """A re-run needs write access, which the author of a fork seldom has."""
    step = next_steps.rerun(workflow_run)
    if case.facts.pull and case.facts.pull.fork:
        text = f"push again, or ask a maintainer for `{step.next}`"
        return NextStep("author", Action("push", workflow_run=workflow_run), text)
    return step


def approve_runs(run: WorkflowRun) -> NextStep:
    return NextStep(
        "maintainer",
        Action("approveWorkflow", workflow_run=run.id),
        f"approve the run of {code(run.name)} in the pull request's Checks tab",
    )


def after_failure(case: Case, run: Run, target: Action) -> NextStep:
    """`target` is the `run` action of an item, or of an ordinary command."""
    if case.facts.local:
        return NextStep(
            "author",
            replace(target, after=("fix", "commit")),
            f"fix it, commit, then {code(command_line(target))}",
        )
    if workflow := run.recorder.workflow:
        fix = Action("fix", workflow_run=workflow.run)
        return NextStep("author", fix, f"fix it and push, or `gh run rerun {workflow.run}` if it was flaky")
    if run.recorder.kind == "host":
        # Only an item can be asked for. A hosted setup step's job is its item's run.
        served = next((other for other in case.all_runs if other.id == run.record.job), run)
        again = command_line(replace(target, item=served.record.item, comment=True))
        return ask("author", "fix", f"fix it and push, or `{again}` if it was flaky")
    remote = replace(_through_the_app(case, target), after=("fix", "push"))
    return NextStep("author", remote, f"fix it, push, then {code(command_line(remote), 200)}")


def to_record(case: Case, target: Action, earlier: list[Run]) -> NextStep:
    """`earlier` are the runs of it so far, on any head: they show which workflow records it."""
    if case.facts.local:
        return next_steps.command("author", target)
    if target.item and (hosted := hosting.next_step(case, target.item)):
        return hosted
    trust = case.policy.trust
    recorders = {run.recorder.workflow.path for run in earlier if run.recorder.workflow}
    by_hand = "local" in trust and not case.facts.serverless
    if by_hand and not (recorders and "actions" in trust):
        return _by_hand(case, target)
    if "actions" in trust:
        return _through_a_workflow(case, recorders)
    return ask(
        "maintainer",
        "editPolicy",
        "nothing trusted can record this: turn on hosted runs, or add `actions` to `trust`",
    )


def to_record_again(case: Case, target: Action, run: Run) -> NextStep:
    """For a deciding run that has to be repeated. Only its own source can replace it."""
    if workflow := run.recorder.workflow:
        own = {each.id: each.state for each in workflow_runs(case) if each.path == workflow.path}
        if workflow.run in own and not {"pending", "awaiting_approval"} & set(own.values()):
            return rerun(case, workflow.run)
        return _through_a_workflow(case, {workflow.path})
    if run.recorder.kind == "local" and not case.facts.local:
        return _by_hand(case, target)
    return to_record(case, target, [run])


def workflow_runs(case: Case) -> list[WorkflowRun]:
    """The head's workflow runs whose event lets them record, newest first."""
    event = "pull_request" if case.facts.pull else "merge_group"
    runs = (run for run in (case.facts.ci.runs if case.facts.ci else ()) if run.event == event)
    return sorted(runs, key=lambda run: run.at or case.now, reverse=True)


def _by_hand(case: Case, target: Action) -> NextStep:
    """Recording needs write access, which the author of a fork seldom has."""
    from_fork = case.facts.pull and case.facts.pull.fork
    return next_steps.command("maintainer" if from_fork else "author", _through_the_app(case, target))


def _through_a_workflow(case: Case, recorders: set[str]) -> NextStep:
    everything = workflow_runs(case)
    runs = [run for run in everything if run.path in recorders] or everything
    if waiting := next((run for run in runs if run.state == "awaiting_approval"), None):
        return approve_runs(waiting)
    if going := next((run for run in runs if run.state == "pending"), None):
        overdue = case.until(OVERDUE) is None
        what = f"{code(going.name)} (run {going.id})" if overdue else "this head's workflows"
        return wait(f"wait for {what} to record it", case.until(OVERDUE))
    if case.facts.pull and case.facts.pull.conflicts:
        return RESOLVE_CONFLICTS
    if step := undo_skip_ci(case):
        return step
    if case.facts.pull and case.facts.pull.draft and not any(run.state == "failure" for run in runs):
        return LEAVE_DRAFT._replace(until=case.until(SETTLING))
    # A re-run gets the same event, so a workflow run that was skipped would be skipped again.
    for run in (run for run in runs if run.state != "skipped"):
        if (
            run.path in recorders
            or run.state in ("failure", "cancelled")
            or _ran_before_it_applied(case, run)
        ):
            return rerun(case, run.id)
    if until := case.until(SETTLING):
        return wait("wait for this head's workflows to start", until)
    if recorders:
        return ask("author", "push", f"push again: {code(min(recorders))} did not run for this head")
    return ask(
        "maintainer",
        "repair",
        "no workflow recorded this: see that a job runs the Closeout action, then close and reopen",
    )


def _ran_before_it_applied(case: Case, run: WorkflowRun) -> bool:
    """Whether it is a recording workflow that may have run under another pin or diff, without this item."""
    ledger = case.ledger
    starts = [(start, source) for start in ledger.all(RunStarted) if (source := start.recorder.workflow)]
    if not (
        run.path.endswith(f"/{_RECORD_WORKFLOW}") or any(source.path == run.path for _, source in starts)
    ):
        return False
    # A bundle can be read after the change that its run preceded, so the ledger's order misses some.
    if run.attempt == 1 and len({pin.digest for pin in ledger.all(Pin)}) > 1:
        return True
    changed = max(ledger.position(case.pin), ledger.position(case.head))
    own = (start for start, source in starts if (source.run, source.attempt) == (run.id, run.attempt))
    return any(ledger.position(start) < changed for start in own)


def _through_the_app(case: Case, target: Action) -> Action:
    pull = case.facts.pull
    return replace(target, server=case.facts.server or "URL", pull=pull.number if pull else None)
