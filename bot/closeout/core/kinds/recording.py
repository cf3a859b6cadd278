"""How to get a run that counts, from wherever the verdict is being read."""

from closeout.core.hosted import hosting
from closeout.core.model.case import OVERDUE, SETTLING, Case
from closeout.core.model.facts import WorkflowRun
from closeout.core.model.runs import Run
from closeout.core.model.verdict import NextStep
from closeout.core.model.wording import code

RESOLVE_CONFLICTS = NextStep(
    "author", "resolve the merge conflicts and push: until then GitHub runs no workflow"
)
LEAVE_DRAFT = NextStep("author", "mark it ready for review: its workflows may skip drafts")


def approve_runs(run: WorkflowRun) -> NextStep:
    return NextStep("maintainer", f"approve the run of {code(run.name)} in the pull request's Checks tab")


def after_failure(case: Case, run: Run, target: str) -> NextStep:
    """`target` is what follows `closeout run`: an item, or an ordinary command."""
    if case.facts.local:
        return NextStep("author", f"fix it, commit, then {code(f'closeout run {target}')}")
    if workflow := run.recorder.workflow:
        return NextStep("author", f"fix it and push, or `gh run rerun {workflow.run}` if it was flaky")
    if run.recorder.kind == "host":
        return NextStep("author", f"fix it and push, or `/closeout run {target}` if it was flaky")
    return NextStep("author", f"fix it, push, then {code(_remote_run(case, target), 200)}")


def to_record(case: Case, target: str, earlier: list[Run]) -> NextStep:
    """`earlier` are the runs of it so far, on any head: they show which workflow records it."""
    if case.facts.local:
        return NextStep("author", f"closeout run {target}")
    if hosted := hosting.next_step(case, target):
        return hosted
    trust = case.policy.trust
    recorders = {run.recorder.workflow.path for run in earlier if run.recorder.workflow}
    by_hand = "local" in trust and not case.facts.serverless
    if by_hand and not recorders:
        # Recording needs write access, which the author of a fork seldom has.
        return NextStep(
            "maintainer" if case.facts.pull and case.facts.pull.fork else "author", _remote_run(case, target)
        )
    if "actions" in trust:
        return _through_a_workflow(case, recorders)
    return NextStep(
        "maintainer", "nothing trusted can record this: turn on hosted runs, or add `actions` to `trust`"
    )


def _through_a_workflow(case: Case, recorders: set[str]) -> NextStep:
    everything = sorted(case.facts.ci.runs if case.facts.ci else (), key=lambda run: -run.id)
    runs = [run for run in everything if run.path in recorders] or everything
    if waiting := next((run for run in runs if run.state == "awaiting_approval"), None):
        return approve_runs(waiting)
    if going := next((run for run in runs if run.state == "pending"), None):
        overdue = case.until(OVERDUE) is None
        what = f"{code(going.name)} (run {going.id})" if overdue else "this head's workflows"
        return NextStep("ci", f"wait for {what} to record it", case.until(OVERDUE))
    if case.facts.pull and case.facts.pull.conflicts:
        return RESOLVE_CONFLICTS
    if case.facts.pull and case.facts.pull.draft and not any(run.state == "failure" for run in runs):
        return LEAVE_DRAFT._replace(until=case.until(SETTLING))
    if ended := next((r for r in runs if r.path in recorders or r.state in ("failure", "cancelled")), None):
        return NextStep("author", f"gh run rerun {ended.id}")
    if until := case.until(SETTLING):
        return NextStep("ci", "wait for this head's workflows to start", until)
    if recorders:
        return NextStep("author", f"push again: {code(min(recorders))} did not run for this head")
    return NextStep(
        "maintainer",
        "no workflow recorded this: see that a job runs the Closeout action, then close and reopen",
    )


def _remote_run(case: Case, target: str) -> str:
    number = case.facts.pull.number if case.facts.pull else "N"
    return f"closeout run --server {case.facts.server or 'URL'} --pr {number} {target}"
