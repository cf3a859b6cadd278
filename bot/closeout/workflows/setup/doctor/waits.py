"""Can a green outlive its reasons for more than an hour?"""

from collections.abc import Iterator, Sequence

from closeout.adapters.github.checks import SCHEDULE_WORKFLOW, WAKE_WORKFLOW
from closeout.core.model.policy import Policy
from closeout.core.model.wording import code
from closeout.formats.github.workflows import Workflow, selects
from closeout.formats.project.loose import texts
from closeout.workflows.setup.doctor.findings import Diagnosis
from closeout.workflows.setup.schedule import HOURLY, cron_for, runs_hourly


def long_waits(starters: Sequence[Workflow], policy: Policy, base: str) -> Iterator[Diagnosis]:
    """`starters` are the gate's workflow, and those whose end starts it."""
    if any(map(runs_hourly, starters)):
        return
    if any(one.path == WAKE_WORKFLOW and not _hears_pushes(one, base) for one in starters):
        message = f"{WAKE_WORKFLOW} misses a push to {code(base)}, so a verdict can outlive its policy"
        yield Diagnosis("gate", "problem", message, "add that branch to `push.branches`, with no path filter")
    if cron_for(policy) == HOURLY and any("schedule" in one.on for one in starters):
        message = "a reopened thread starts no workflow, and the gate does not run hourly"
        fix = f"set `cron` to {code(HOURLY)} in {SCHEDULE_WORKFLOW}"
        yield Diagnosis("gate", "warning", message, fix)


def _hears_pushes(workflow: Workflow, branch: str) -> bool:
    push = workflow.on.get("push")
    if push is None or {"paths", "paths-ignore"} & push.keys():
        return False
    if "branches" in push:
        return selects(texts(push["branches"]), branch)
    if "branches-ignore" in push:
        return not selects(texts(push["branches-ignore"]), branch)
    return not push  # A filter for tags alone leaves every branch out.
