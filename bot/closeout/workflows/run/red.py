"""An item's red run: the head's tests on the merge base's code, where the changed ones must fail."""

from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager, ExitStack
from dataclasses import replace

from closeout.adapters.git.tree import Tree, TreeFile
from closeout.adapters.os_text import readable
from closeout.adapters.process.supervise import Exit
from closeout.core.kinds.command.red_green import NO_REPORT, no_changed_test
from closeout.core.model import globs
from closeout.core.model.errors import CloseoutError
from closeout.core.model.records import MAX_TIMEOUT_SECONDS, Red, RunRecord
from closeout.core.model.tasks import Task
from closeout.core.model.wording import code
from closeout.workflows.run.session import Output, Perform, Ran, RunSession, TurnedDown, fault
from closeout.workflows.run.sources import CommitFiles

# Opens a fresh place to run in, given its tree and the commit that most of that tree comes from.
OpenWorkspace = Callable[[Tree, str], AbstractContextManager[Perform]]


def record_red(
    session: RunSession,
    source: CommitFiles,
    place: OpenWorkspace,
    setup: Sequence[Task],
    task: Task,
    green: RunRecord,
) -> None:
    """Records the red run once the head has passed. Setup runs inside it, so setup spends no attempt."""
    merge_base = session.plan.merge_base
    if not task.red_tests or green.state != "passed" or session.cancelled.is_set():
        return
    if session.plan.repository and session.plan.pull is None:
        return  # A merge group needs no red run: each of its pull requests had one.
    if merge_base is None:
        raise TurnedDown(f"the merge base is unknown here, so {code(task.item or '')} gets no red run")
    unread = None
    try:
        tree, laid = _laid_over(source.tree(merge_base), source.tree(green.commit), task.red_tests)
    except CloseoutError as error:
        unread, tree, laid = fault(error), {}, []

    def perform(_: Task, output: Output) -> Ran:
        if unread:
            return unread
        if not (laid and task.reports):
            return Ran(Exit("exited", problem=no_changed_test(task.red_tests) if task.reports else NO_REPORT))
        try:
            there = stack.enter_context(place(tree, merge_base))
        except CloseoutError as error:
            return fault(error)
        return _after_setup(there, setup, replace(task, captures=()), output)

    reports = tuple(report.bare for report in green.reports)
    red = Red(merge_base=merge_base, files=tuple(map(readable, laid)), green=green.id, green_reports=reports)
    timeout = min(sum(each.timeout_seconds for each in (*setup, task)), MAX_TIMEOUT_SECONDS)
    with ExitStack() as stack:
        session.record(replace(task, id=None, timeout_seconds=timeout), perform, red)


def _laid_over(base: Tree, head: Tree, patterns: Sequence[str]) -> tuple[dict[str, TreeFile], list[str]]:
    """The base's tree with its test files replaced by the head's, and the test files that differ."""
    base, head = _without_folders(base), _without_folders(head)
    tests = globs.matching(head, patterns)
    laid = sorted(path for path in tests if base.get(path, ())[:2] != head[path][:2])
    replaced = set(globs.matching(base, patterns))
    kept = {path: file for path, file in base.items() if path not in replaced}
    return kept | {path: head[path] for path in tests}, laid


def _without_folders(tree: Tree) -> Tree:
    return {path: file for path, file in tree.items() if file.mode != "040000"}


def _after_setup(perform: Perform, setup: Sequence[Task], task: Task, output: Output) -> Ran:
    for step in setup:
        exit = perform(step, output).exit
        if exit.ending != "exited":
            return Ran(exit)
        if exit.code:
            problem = (
                f"the setup step {code(step.item or '')} failed there: {exit.problem or f'exit {exit.code}'}"
            )
            return Ran(replace(exit, problem=problem))
    ran = perform(task, output)
    if ran.exit.ending == "exited" and not ran.reports:
        why = ran.exit.problem or "it is a fresh checkout, so `setup` must install what the tests need"
        problem = f"exit {ran.exit.code} with no report, which shows no failed assertion; {why}"
        return Ran(replace(ran.exit, problem=problem))
    # Missing reports are no problem here: a failing test runner may stop before it writes them all.
    return Ran(ran.exit, reports=ran.reports)
