"""An item's red run: the head's tests on the merge base's code, where the changed ones must fail."""

from dataclasses import replace

from closeout.adapters.os_text import readable
from closeout.adapters.process.supervise import Exit
from closeout.core.kinds import bdd
from closeout.core.kinds.command.red_green import NO_REPORT, no_changed_test
from closeout.core.model.errors import CloseoutError
from closeout.core.model.records import RunRecord
from closeout.core.model.red import Red
from closeout.core.model.tasks import Task
from closeout.core.runs.red_comparison import FEATURE_ENDINGS
from closeout.workflows.run.elsewhere import Elsewhere, RunThere, laid_over, test_files
from closeout.workflows.run.session import Ran, fault


def record_red(elsewhere: Elsewhere, task: Task, green: RunRecord) -> None:
    """Records the red run once the head has passed."""
    if not task.red_tests or green.state != "passed" or elsewhere.session.cancelled.is_set():
        return
    if (merge_base := elsewhere.merge_base(task)) is None:
        return
    unread = None
    try:
        base, head = elsewhere.source.tree(merge_base), elsewhere.source.tree(green.commit)
    except CloseoutError as error:
        unread, base, head = fault(error), {}, {}
    tests = test_files(head, task.red_tests)
    laid = sorted(path for path, file in tests.items() if base.get(path, ())[:2] != file[:2])

    def act(run_there: RunThere) -> Ran:
        if unread:
            return unread
        if task.red_rule == "scenarios" and not any(path.endswith(FEATURE_ENDINGS) for path in laid):
            return Ran(Exit("exited", 0))
        if not (laid and task.reports):
            return Ran(Exit("exited", problem=no_changed_test(task.red_tests) if task.reports else NO_REPORT))
        ran = run_there(replace(task, keeps=()), laid_over(base, head, task.red_tests), merge_base)
        # Missing reports are no problem here: a failing test runner may stop before it writes them all.
        return Ran(ran.exit, reports=ran.reports)

    reports = tuple(report.bare for report in green.reports)
    issue = next(
        (each.scenarios for each in elsewhere.session.plan.results if each.id == bdd.KIND.name), None
    )
    red = Red(
        merge_base=merge_base,
        files=tuple(map(readable, laid)),
        green=green.id,
        green_reports=reports,
        rule=task.red_rule,
        declared=tuple(issue or ()) if task.red_rule != "tests" else (),
    )
    elsewhere.record(task, act, red=red)
