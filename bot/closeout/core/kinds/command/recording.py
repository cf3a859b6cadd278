"""How to get a run that counts, from wherever the verdict is being read."""

from msgspec.structs import replace

from closeout.core.hosted import hosting
from closeout.core.model import next_steps
from closeout.core.model.case import OVERDUE, SETTLING, Case
from closeout.core.model.facts import WorkflowRun
from closeout.core.model.next_steps import Action, NextStep, ask, command_line, rerun, wait
from closeout.core.model.runs import Run
from closeout.core.model.wording import code

RESOLVE_CONFLICTS = ask(
    "author", "resolveConflicts", "resolve the merge conflicts and push: until then GitHub runs no workflow"
)
LEAVE_DRAFT = ask("author", "leaveDraft", "mark it ready for review: its workflows may skip drafts")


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
        again = command_line(replace(target, comment=True))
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
    if by_hand and not recorders:
        # Recording needs write access, which the author of a fork seldom has.
        from_fork = case.facts.pull and case.facts.pull.fork
        return next_steps.command("maintainer" if from_fork else "author", _through_the_app(case, target))
    if "actions" in trust:
        return _through_a_workflow(case, recorders)
    return ask(
        "maintainer",
        "editPolicy",
        "nothing trusted can record this: turn on hosted runs, or add `actions` to `trust`",
    )


def _through_a_workflow(case: Case, recorders: set[str]) -> NextStep:
    everything = sorted(case.facts.ci.runs if case.facts.ci else (), key=lambda run: -run.id)
    runs = [run for run in everything if run.path in recorders] or everything
    if waiting := next((run for run in runs if run.state == "awaiting_approval"), None):
        return approve_runs(waiting)
    if going := next((run for run in runs if run.state == "pending"), None):
        overdue = case.until(OVERDUE) is None
        what = f"{code(going.name)} (run {going.id})" if overdue else "this head's workflows"
        return wait(f"wait for {what} to record it", case.until(OVERDUE))
    if case.facts.pull and case.facts.pull.conflicts:
        return RESOLVE_CONFLICTS
    if case.facts.pull and case.facts.pull.draft and not any(run.state == "failure" for run in runs):
        return LEAVE_DRAFT._replace(until=case.until(SETTLING))
    if ended := next((r for r in runs if r.path in recorders or r.state in ("failure", "cancelled")), None):
        return rerun(ended.id)
    if until := case.until(SETTLING):
        return wait("wait for this head's workflows to start", until)
    if recorders:
        return ask("author", "push", f"push again: {code(min(recorders))} did not run for this head")
    return ask(
        "maintainer",
        "repair",
        "no workflow recorded this: see that a job runs the Closeout action, then close and reopen",
    )


def _through_the_app(case: Case, target: Action) -> Action:
    pull = case.facts.pull
    return replace(target, server=case.facts.server or "URL", pull=pull.number if pull else None)
