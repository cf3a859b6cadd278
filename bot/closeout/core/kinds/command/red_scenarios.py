"""`redGreen.scenarios`: each scenario that the issue declares and the pull request adds was red."""

from collections.abc import Sequence

from msgspec.structs import replace

from closeout.core.model.case import Case
from closeout.core.model.next_steps import NextStep
from closeout.core.model.red import AddedScenario
from closeout.core.model.runs import Run
from closeout.core.model.verdict import Detail, ItemResult, blocker
from closeout.core.model.wording import code, listing, short

LISTED = 50


def judge(case: Case, reds: Sequence[Run], so_far: ItemResult, step: NextStep) -> ItemResult:
    """`so_far` is the item's result without this rule. One part in which a scenario is red is enough."""
    declared = {scenario.id for scenario in case.declared}
    found = [(run, each) for run in reds for each in run.record.comparison.scenarios if each.id in declared]
    red = {each.id: each for run, each in found if each.state == "assertion" and not run.record.red_trouble}
    if unproven := [(run, each) for run, each in found if each.id not in red]:
        run, first = unproven[0]
        why = f"its red run is of no use: {run.record.red_trouble}" if run.record.red_trouble else first.told
        wrong = {each.id: _detail(each) for _, each in unproven}
        return blocker("failed", f"{why} ({code(run.id)})", step, list(wrong.values())[:LISTED])
    # With the head's report unread, what it adds is unknown.
    if unread := next(
        (r for r in reds if r.record.comparison.unreadable and not r.record.comparison.scenarios), None
    ):
        return blocker("failed", f"{unread.record.comparison.problem} ({code(unread.id)})", step)
    if not (red and so_far.satisfied):
        return so_far
    message = f"{so_far.message}; {listing(red)} failed on {short(case.facts.merge_base)}"
    details = (*so_far.details, *map(_detail, list(red.values())[:LISTED]))
    return replace(so_far, message=message, details=details)


def _detail(scenario: AddedScenario) -> Detail:
    return Detail(scenario.told, path=scenario.path, line=scenario.line)
