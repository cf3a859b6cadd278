"""Running an item's command in a fresh checkout or container: red runs, baselines and kept runs."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, ExitStack
from dataclasses import dataclass, replace

from closeout.adapters.git.tree import Tree, TreeFile
from closeout.core.model import globs
from closeout.core.model.errors import CloseoutError
from closeout.core.model.kept import Kept
from closeout.core.model.records import MAX_TIMEOUT_SECONDS, RunRecord
from closeout.core.model.red import Red
from closeout.core.model.tasks import Task
from closeout.core.model.wording import code
from closeout.workflows.run.session import Output, Perform, Ran, RunSession, TurnedDown, fault
from closeout.workflows.run.sources import CommitFiles

# Opens a fresh place to run in, given its tree and the commit that most of that tree comes from.
OpenWorkspace = Callable[[Tree, str], AbstractContextManager[Perform]]
# Runs the setup steps and then a task, on that tree of that commit.
RunThere = Callable[[Task, Tree, str], Ran]


@dataclass(frozen=True)
class Elsewhere:
    """Setup runs inside each of these runs, so it spends no attempt."""

    session: RunSession
    source: CommitFiles
    place: OpenWorkspace
    setup: Sequence[Task]

    def merge_base(self, task: Task) -> str | None:
        """None for a merge group, which needs no such run: each of its pull requests had them."""
        plan = self.session.plan
        if plan.repository and plan.pull is None:
            return None
        if plan.merge_base is None:
            raise TurnedDown(f"the merge base is unknown here, so {code(task.item or '')} cannot run on it")
        return plan.merge_base

    def record(
        self,
        task: Task,
        act: Callable[[RunThere], Ran],
        *,
        red: Red | None = None,
        baseline: str | None = None,
        kept: Kept | None = None,
    ) -> RunRecord:
        """Records what `act` does. A CloseoutError that it raises is the runner's fault."""

        def perform(_: Task, output: Output) -> Ran:
            def run_there(task: Task, tree: Tree, commit: str) -> Ran:
                there = stack.enter_context(self.place(tree, commit))
                return _after_setup(there, self.setup, replace(task, captures=()), output)

            try:
                return act(run_there)
            except CloseoutError as error:
                return fault(error)

        timeout = min(sum(each.timeout_seconds for each in (*self.setup, task)), MAX_TIMEOUT_SECONDS)
        with ExitStack() as stack:
            whole = replace(task, id=None, timeout_seconds=timeout)
            return self.session.record(whole, perform, red, baseline, kept)


def test_files(tree: Tree, patterns: Sequence[str]) -> dict[str, TreeFile]:
    """The files that match. A submodule also matches as the folder that it stands for."""
    submodules = (f"{path}/" for path, file in tree.items() if file.mode == "160000")
    paths = (path.removesuffix("/") for path in globs.matching([*tree, *submodules], patterns))
    return {path: tree[path] for path in paths if tree[path].mode != "040000"}


def laid_over(under: Tree, over: Tree, patterns: Sequence[str]) -> dict[str, TreeFile]:
    """The tree `under`, with the test files of `over` in place of its own."""
    tests, replaced = test_files(over, patterns), test_files(under, patterns)
    return beside({path: file for path, file in under.items() if path not in replaced}, tests) | tests


def beside(files: Tree, others: Tree) -> dict[str, TreeFile]:
    """Those of `files` that fit in one tree with `others`, since no path can be both a file and a folder."""
    folders = {folder for path in others for folder in _folders(path)}
    return {
        path: file
        for path, file in files.items()
        if file.mode != "040000" and path not in folders and others.keys().isdisjoint(_folders(path))
    }


def _folders(path: str) -> Iterator[str]:
    while path := path.rpartition("/")[0]:
        yield path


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
    if ran.exit.ending == "exited" and ran.exit.code is not None and not ran.reports:
        why = ran.exit.problem or "it is a fresh checkout, so `setup` must install what the tests need"
        return Ran(replace(ran.exit, problem=f"exit {ran.exit.code} with no report; {why}"))
    return ran
