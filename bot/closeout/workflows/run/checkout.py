"""Running and recording tasks from a git checkout, and checking that it stays clean."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from pathlib import Path
from threading import Event

from closeout.adapters.git.linked_code import Checkouts
from closeout.adapters.git.local_state import Running
from closeout.adapters.git.own_code import OwnCode
from closeout.adapters.git.repository import Repository
from closeout.adapters.git.scratch_checkout import scratch_checkout
from closeout.adapters.git.tree import Tree
from closeout.adapters.git.worktree import Differences, Leftovers, differences, seems_clean, snapshot
from closeout.adapters.os_text import native, readable
from closeout.adapters.process.draft_scripts import store_scripts
from closeout.adapters.process.environment import Environment
from closeout.adapters.process.report_files import ReportFiles
from closeout.adapters.process.services import why_down
from closeout.adapters.process.supervise import Exit, execute
from closeout.adapters.storage.blobs import Blobs
from closeout.core.model.errors import Refused, Unreadable
from closeout.core.model.records import WorkTreeState
from closeout.core.model.tasks import Task
from closeout.core.model.wording import code, listing, short
from closeout.workflows.run.cleanliness import Dirt, dirt, excused_patterns
from closeout.workflows.run.elsewhere import Elsewhere, test_files
from closeout.workflows.run.kept import KeptRuns
from closeout.workflows.run.red import record_red
from closeout.workflows.run.session import Output, Perform, Progress, Ran, RunSession, TurnedDown
from closeout.workflows.run.sources import GitFiles


@dataclass(frozen=True)
class RunEnvironment:
    """Where commands run, and what is kept of them."""

    repository: Repository
    process: Environment  # The variables that commands get, and the secrets to mask.
    progress: Progress
    cancelled: Event
    blobs: Blobs
    running: Running
    leftovers: Leftovers
    tolerated: frozenset[str] = frozenset()  # Paths that were already uncommitted before a trial.
    trial: bool = False
    allows_untracked: bool = False  # In a job's new checkout, only that job's steps can have made them.


class CheckoutRunner:
    def __init__(self, env: RunEnvironment, session: RunSession, setup: Sequence[Task]) -> None:
        self._env, self._session, self._setup = env, session, setup
        self._root, self._source = env.repository.root, GitFiles(env.repository.git, sizes=False)
        self._is_set_up = False
        self._install_moved = False

    def record(self, task: Task) -> None:
        for url in task.requires:
            if cause := why_down(url):
                needs = f"{code(task.item or '')} requires {code(url, 300)}"
                raise TurnedDown(f"{needs}, which is not up ({cause}); start it, and run this again")
        if task.container:
            self._record_in_containers(task)
            return
        elsewhere = Elsewhere(self._session, self._source, self._in_scratch_checkout, self._setup)
        kept = KeptRuns(elsewhere, task)
        # The head's own run has the full check, so a quick look is enough to spare a baseline. But its setup
        # may lead a shared install to its checkout, and a refusal after that would leave the install broken.
        if task.keeps and (self._setup or not seems_clean(self._env.repository, self._session.plan.head)):
            self._require_clean(task)
        kept.before_head()
        if kept.proven:
            kept.compare_with(kept.proven)
        elif not self._env.cancelled.is_set():
            self._set_up()
            if task.kind != "setup":
                green = self._session.record(task, self._in_work_tree(task))
                record_red(elsewhere, task, green)
                kept.after_head(green)
        if self._install_moved and not self._env.cancelled.is_set():
            self._set_up()

    def _set_up(self) -> None:
        if not self._is_set_up:
            for step in self._setup:
                self._session.set_up([step], self._in_work_tree(step))
            self._is_set_up, self._install_moved = True, False

    def _in_work_tree(self, task: Task) -> Perform:
        before = self._require_clean(task)
        tracked = self._source.tree(before.commit)
        env = self._env
        scripts = (
            store_scripts(env.repository, task.draft_scripts, env.process.secrets, env.blobs)
            if task.draft
            else []
        )

        def perform(task: Task, output: Output) -> Ran:
            ran = self._execute(self._root, tracked, self._env.process.variables, task, output)
            if task.kind == "ordinary" and ran.reports:
                self._env.leftovers.add(report.path for report in ran.reports)
            return replace(ran, checkout=self._checkout_after(task, before), draft_scripts=scripts)

        return perform

    @contextmanager
    def _in_scratch_checkout(self, tree: Tree, commit: str) -> Iterator[Perform]:
        head, variables = self._session.plan.head, self._env.process.variables
        # Setup there may overwrite a shared environment, so the head must be set up again.
        self._is_set_up = False
        with scratch_checkout(self._env.repository, commit, tree) as scratch:
            checkouts = Checkouts(self._root, scratch.folder, {*tree, *self._source.tree(head)})
            own_code = OwnCode(checkouts, variables, [word for step in self._setup for word in step.argv])

            def perform(task: Task, output: Output) -> Ran:
                if task.kind != "setup":
                    own_code.link(task.argv, lend=not self._setup)
                if task.keeps and scratch.absent:
                    absent = listing(map(readable, scratch.absent))
                    return Ran(
                        Exit("exited", problem=f"its commit of the submodule {absent} cannot be fetched")
                    )
                if task.keeps and (cause := own_code.why_not(task.argv)):
                    return Ran(Exit("exited", problem=f"it may not load its own code: {cause}"))
                ran = self._execute(scratch.folder, tree, own_code.variables(), task, output)
                if task.keeps and commit == head:
                    tests = test_files(tree, [pattern for keep in task.keeps for pattern in keep.tests])
                    return replace(ran, checkout=WorkTreeState(head, Dirt(scratch.changed(tests), ()).paths))
                return ran

            yield perform
            self._install_moved |= own_code.has_taken_an_install()

    def _execute(
        self,
        root: Path,
        tracked: Mapping[str, object],
        variables: Mapping[str, str],
        task: Task,
        output: Output,
    ) -> Ran:
        written = ReportFiles(root, task.reports, tracked, task.captures)
        folder = root / native(task.cwd)
        variables = {**variables, **task.variables(self._session.plan.merge_base)}
        exit = execute(task.argv, folder, variables, task.timeout_seconds, output, self._env.cancelled)
        return self._session.collect(task, exit, written)

    def _record_in_containers(self, task: Task) -> None:
        from closeout.adapters.containers import Engine, RunnerFault, remove_leftovers
        from closeout.workflows.run.containers import Containers

        env, plan = self._env, self._session.plan
        found, head = self._require_clean(task), plan.head
        if task.partial or env.trial:  # Neither is proof, so uncommitted changes are included.
            untracked = dirt(found, excused_patterns(plan.pinned.policy), env.leftovers.paths()).untracked
            head = snapshot(env.repository, [*found.changed, *untracked])
        engine = Engine(env.repository.common_dir / "closeout" / "containers")
        with suppress(RunnerFault):  # A missing engine is reported by the run itself.
            remove_leftovers(engine)
        source = GitFiles(env.repository.git)
        containers = Containers(self._session, engine, source, head, head if env.trial else plan.pin)
        containers.record(self._setup, task)

    def _require_clean(self, task: Task) -> Differences:
        found, head = differences(self._env.repository), self._session.plan.head
        if found.commit != head:
            raise Refused(f"{short(found.commit)} is checked out, but the head to prove is {short(head)}")
        if not task.partial and (unexcused := self._dirt(task, found)).paths:
            raise unexcused.refusal(self._env.repository.git, head)
        return found

    def _checkout_after(self, task: Task, before: Differences) -> WorkTreeState:
        try:
            after = differences(self._env.repository)
        except (Unreadable, FileNotFoundError):  # The command broke the repository, which must not pass.
            return WorkTreeState(before.commit, (".git",))
        if task.kind == "setup":
            self._env.leftovers.add(after.untracked - before.untracked)
        return WorkTreeState(after.commit, self._dirt(task, after).paths)

    def _dirt(self, task: Task, found: Differences) -> Dirt:
        patterns = [*excused_patterns(self._session.plan.pinned.policy), *task.reports]
        if self._env.allows_untracked:
            patterns = ["**"]
        tolerated = self._env.tolerated
        found = Differences(found.commit, found.changed - tolerated, found.untracked - tolerated)
        return dirt(found, patterns, self._env.leftovers.paths())
