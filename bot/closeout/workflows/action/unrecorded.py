"""Running the policy's commands on an event that has nothing to prove, such as a push to main."""

from dataclasses import replace

from closeout.adapters.git.commits import GitCommits
from closeout.workflows.action.record import RecordInputs, has_all, select
from closeout.workflows.gate.policies import resolve_policy
from closeout.workflows.run import commands
from closeout.workflows.run.checkout import RunEnvironment
from closeout.workflows.run.session import Recorded
from closeout.workflows.run.sinks import DryRunSink


def run(env: RunEnvironment, wanted: RecordInputs) -> Recorded:
    """Runs each wanted command of the checked-out policy once, as a plain step would, and keeps nothing."""
    commits, head = GitCommits(env.repository.git), env.repository.git.head()
    sink = DryRunSink(resolve_policy(commits, head), head, commits)
    plan = sink.plan()
    if not has_all(plan.pinned, wanted):  # Another event's matrix can have more legs.
        wanted = replace(wanted, part=None)
    selection = select(plan, wanted)
    once = {task.item: replace(task, keeps=(), red_tests=(), part=wanted.part) for task in selection.tasks}
    return commands.run(env, sink, plan, replace(selection, tasks=list(once.values())))


def exit_status(ran: Recorded) -> int:
    """The status of the first command that failed. It is 1 if a command was stopped or never started."""
    codes = [run.outcome.exit_code if run.outcome else None for run in ran.runs]
    failed = [code or 1 for code in codes if code != 0]
    return failed[0] if failed else int(bool(ran.refusals or ran.cancelled))
