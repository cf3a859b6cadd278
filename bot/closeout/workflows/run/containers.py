"""Recording items in containers. It needs no checkout, so the App's hosted runs use it too."""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from closeout.adapters.containers import Engine, Files, RunnerFault, Sandbox, SandboxCommand, open_sandbox
from closeout.adapters.git.tree import Tree
from closeout.adapters.process.report_files import ReportFiles
from closeout.core.model.errors import CloseoutError, Unavailable
from closeout.core.model.items import Container
from closeout.core.model.records import WorkTreeState
from closeout.core.model.tasks import Task
from closeout.core.model.wording import code
from closeout.formats.text import decode
from closeout.workflows.run.cleanliness import Dirt, excused_patterns
from closeout.workflows.run.elsewhere import Elsewhere
from closeout.workflows.run.kept import KeptRuns
from closeout.workflows.run.red import record_red
from closeout.workflows.run.session import Output, Perform, Ran, Recorded, RunSession, TurnedDown, fault
from closeout.workflows.run.sources import CommitFiles
from closeout.workflows.run.tasks import Selection


def run_in_containers(
    session: RunSession, engine: Engine, source: CommitFiles, selection: Selection
) -> Recorded:
    """Runs the selection in containers only: tasks without one are refused, and `requires` is not probed."""
    containers = Containers(session, engine, source, session.plan.head, session.plan.pin)
    return session.work_through(selection, partial(containers.record, selection.setup))


@dataclass(frozen=True)
class Containers:
    session: RunSession
    engine: Engine
    source: CommitFiles
    head: str  # The commit whose files are tested.
    pin: str | None  # The commit whose Dockerfile is built.

    def record(self, setup: Sequence[Task], task: Task) -> None:
        """Records the setup steps and the task in one sandbox, then each run on other files in another."""
        if task.container is None:
            raise TurnedDown(f"{code(task.item or task.argv[0])} has no `container`, so it cannot run here")
        place = partial(self._place, task.container)
        elsewhere = Elsewhere(self.session, self.source, place, setup)
        kept = KeptRuns(elsewhere, task)
        if kept.proven:
            kept.compare_with(kept.proven)
            return
        with ExitStack() as stack:
            try:
                perform = stack.enter_context(place(self.source.tree(self.head), self.head))
            except CloseoutError as error:
                unopened = fault(error)
                self.session.record(task, lambda *_: unopened)
                return
            self.session.set_up(setup, perform)
            green = self.session.record(task, perform)
        record_red(elsewhere, task, green)
        kept.after_head(green)

    @contextmanager
    def _place(self, container: Container, tree: Tree, commit: str) -> Iterator[Perform]:
        dockerfile, excused = self._dockerfile(container), excused_patterns(self.session.plan.pinned.policy)
        with self.source.files(tree, commit) as files, ExitStack() as stack:
            sandbox = stack.enter_context(open_sandbox(self.engine, container, dockerfile, files, excused))
            try:
                yield partial(self._perform, sandbox, files)
            finally:
                try:
                    stack.close()
                except RunnerFault as error:  # A failed cleanup must not replace the run's own result.
                    self.session.refusals.append(f"the runner failed: {error}")

    def _dockerfile(self, container: Container) -> str | None:
        if container.dockerfile is None:
            return None
        if self.pin is None:
            raise Unavailable("the pinned commit is unknown here, and the Dockerfile must come from it")
        content = self.source.read(self.pin, container.dockerfile)
        return None if content is None else decode(content, container.dockerfile)

    def _perform(self, sandbox: Sandbox, files: Files, task: Task, output: Output) -> Ran:
        wanted, is_setup = [*task.reports, *task.captures], task.kind == "setup"
        variables = task.variables(self.session.plan.merge_base)
        command = SandboxCommand(task.argv, task.timeout_seconds, task.cwd, variables, wanted, is_setup)
        with TemporaryDirectory(prefix="closeout-") as scratch:
            into = Path(scratch).resolve()
            written = ReportFiles(into, task.reports, files.tracked, task.captures)
            try:
                result = sandbox.run(command, output, self.session.cancelled, into)
            except CloseoutError as error:
                return fault(error)
            ran = self.session.collect(task, result.exit, written)
        checkout = WorkTreeState(self.session.plan.head, Dirt(result.changed, result.untracked).paths)
        return replace(ran, checkout=checkout, problems=[*result.problems, *ran.problems])
