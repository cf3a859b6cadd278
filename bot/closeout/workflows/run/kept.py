"""The runs for `keptTests`: baselines on the merge base, and the merge base's tests on the head's code."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace

from msgspec import structs

from closeout.adapters.git.tree import EMPTY_BLOBS, Tree, TreeFile
from closeout.adapters.os_text import readable
from closeout.adapters.process.supervise import Exit
from closeout.core.model.errors import Unreadable
from closeout.core.model.kept import Kept
from closeout.core.model.records import RunRecord
from closeout.core.model.tasks import Keep, Task
from closeout.core.model.test_results import TestResult
from closeout.core.model.wording import code, listing
from closeout.formats.reports.summary import test_results
from closeout.workflows.run.cleanliness import LISTED
from closeout.workflows.run.elsewhere import Elsewhere, RunThere, beside, laid_over, test_files
from closeout.workflows.run.session import Ran

# Without this, pytest runs no test at all once one file fails to load, and the others go unchecked.
_KEEP_COLLECTING = 'export PYTEST_ADDOPTS="$PYTEST_ADDOPTS --continue-on-collection-errors"; exec "$@"'


@dataclass
class KeptRuns:
    """The runs around one task. Each method does nothing if no `keptTests` item names the task's item."""

    elsewhere: Elsewhere
    task: Task
    _baselines: list[str] = field(default_factory=list)
    _base_fails: bool = False
    _head_fails: bool = False
    _is_stuck: bool = False  # A baseline went wrong, so no other is tried.

    def __post_init__(self) -> None:
        known = [run for run in self.task.reusable if run.role == "baseline"]
        self._baselines = [run.id for run in known]
        self._base_fails = any(run.has_failures for run in known)

    @property
    def proven(self) -> str | None:
        """The task's run on the head, if it has passed already and need not be made again."""
        return next((run.id for run in self.task.reusable if run.role == "head"), None)

    def before_head(self) -> None:
        """Makes the first baseline. On a host it comes first, so that the head's code cannot spoil it."""
        if not self._baselines and (merge_base := self._merge_base()):
            base = self.elsewhere.source.tree(merge_base)
            if any(test_files(base, keep.tests) for keep in self.task.keeps):
                self._add_baseline(merge_base)

    def after_head(self, head: RunRecord) -> None:
        """A failed run needs fixing first, unless the merge base fails too."""
        if head.state == "passed" or (head.state == "failed" and head.reports and self._base_fails):
            self._head_fails = head.state == "failed"
            self.compare_with(head.id)

    def compare_with(self, head_run: str) -> None:
        self.before_head()
        for keep in self.task.keeps:
            if (merge_base := self._merge_base()) and (self._baselines or not self._is_stuck):
                self._keep(keep, merge_base, head_run)

    def _merge_base(self) -> str | None:
        session = self.elsewhere.session
        if not self.task.keeps or session.cancelled.is_set() or session.plan.head == session.plan.merge_base:
            return None
        return self.elsewhere.merge_base(self.task)

    def _keep(self, keep: Keep, merge_base: str, head_run: str) -> None:
        source, commit = self.elsewhere.source, self.elsewhere.session.plan.head
        base, head = source.tree(merge_base), source.tree(commit)
        tests, cut = test_files(base, keep.tests), _submodules_named_in_part(base, head, keep.tests)
        is_as_the_head = not cut and (not tests or tests == test_files(head, keep.tests))
        kept = Kept(
            item=keep.item,
            tests=tuple(keep.tests),
            merge_base=merge_base,
            head_run=head_run,
            baselines=tuple(self._baselines),
            stand_in=head_run if is_as_the_head else None,
            borrows_packages=not (self.elsewhere.setup or self.task.container),
        )

        tree, emptied = laid_over(head, base, keep.tests), _emptied_additions(base, head, keep.tests)

        def act(run_there: RunThere) -> Ran:
            if cut:
                return Ran(Exit("exited", problem=_only_whole(cut)))
            ran = _untouched(run_there(self._collecting, tree, commit), tests)
            if emptied and ran.exit.code and not ran.problems and (not ran.reports or self._first_error(ran)):
                again = _untouched(run_there(self._collecting, emptied | tree, commit), tests)
                ran = again if self._passes(again) > self._passes(ran) else ran
            # An error that the baseline has too is excused. It may come from the fresh checkout, though, and
            # not from the merge base: then the head's own tests, which passed, have an error there as well.
            if is_in_doubt and not ran.problems and self._first_error(ran):
                control = run_there(self._collecting, head, commit)
                if control.exit.ending != "exited":
                    return Ran(control.exit)
                if error := self._first_error(control):
                    return replace(ran, problems=[_only_in_the_work_tree(error)])
            return ran

        is_in_doubt = self._base_fails and not self._head_fails
        timeout = self.task.timeout_seconds * (1 + bool(emptied) + is_in_doubt)
        all_tries = replace(self.task, timeout_seconds=timeout)
        run = self.elsewhere.record(all_tries, _nothing if kept.stand_in else act, kept=kept)
        kept = structs.replace(kept, stand_in=kept.stand_in or run.id)
        while len(self._baselines) < run.kept_comparison.baselines_wanted and self._add_baseline(merge_base):
            kept = structs.replace(kept, baselines=tuple(self._baselines))
            run = self.elsewhere.record(self.task, _nothing, kept=kept)

    def _first_error(self, ran: Ran) -> TestResult | None:
        return (
            next((test for test in self._results(ran) if test.state == "error"), None)
            if ran.exit.code
            else None
        )

    def _passes(self, ran: Ran) -> int:
        return sum(test.state == "passed" for test in self._results(ran))

    def _results(self, ran: Ran) -> Iterator[TestResult]:
        """The receiver says so if a report cannot be read."""
        for report in ran.reports:
            with suppress(Unreadable), self.elsewhere.session.blobs.open(report.digest) as content:
                yield from test_results(report.format, content, report.path)

    def _add_baseline(self, merge_base: str) -> bool:
        if self._is_stuck or self.elsewhere.session.cancelled.is_set():
            return False

        def act(run_there: RunThere) -> Ran:
            ran = run_there(self._collecting, self.elsewhere.source.tree(merge_base), merge_base)
            return replace(ran, checkout=None)

        run = self.elsewhere.record(self.task, act, baseline=merge_base)
        self._is_stuck = run.state != "passed"
        if not self._is_stuck:
            self._baselines.append(run.id)
            self._base_fails |= any(report.failed for report in run.reports)
        return not self._is_stuck

    @property
    def _collecting(self) -> Task:
        task = self.task
        may_lack_shell = task.container is not None and task.argv[0] != "sh"
        return (
            task if may_lack_shell else replace(task, argv=("sh", "-c", _KEEP_COLLECTING, "sh", *task.argv))
        )


def _emptied_additions(base: Tree, head: Tree, patterns: Sequence[str]) -> dict[str, TreeFile]:
    """An empty file for each test file that the head adds, if it also changes a file that could name one.

    A runner stops if its settings name a file that is missing. An empty one has none of the head's tests.
    """
    tests = test_files(head, patterns)
    if all(base.get(path) == file for path, file in head.items() if path not in tests):
        return {}
    empty = {
        path: TreeFile(file.mode, EMPTY_BLOBS[len(file.id)])
        for path, file in tests.items()
        if path not in base and file.mode in ("100644", "100755")
    }
    return beside(empty, test_files(base, patterns))


def _submodules_named_in_part(base: Tree, head: Tree, patterns: Sequence[str]) -> list[str]:
    """The changed submodules that a pattern leads into. Their tests would stay as the head has them."""
    changed = (path for path, file in base.items() if file.mode == "160000" and head.get(path) != file)
    return [
        path
        for path in changed
        if any(pattern.startswith(f"{path}/") for pattern in patterns)
        and not test_files({path: base[path]}, patterns)
    ]


def _only_whole(submodules: Sequence[str]) -> str:
    return f"`tests` names a part of the changed submodule {listing(submodules)}; it must name all of it"


def _only_in_the_work_tree(error: TestResult) -> str:
    return (
        "a test that passes in the head's own run does not in a fresh checkout, so `setup` must make what it"
        f" needs; {code(error.name)}: {code(error.message, 200)}"
    )


def _nothing(_: RunThere) -> Ran:
    return Ran(Exit("exited", 0))


def _untouched(ran: Ran, tests: Tree) -> Ran:
    """A script of the head's could update snapshots, or check out its own tests again, before they run."""
    dirt, names = ran.checkout.dirt if ran.checkout else (), set(map(readable, tests))
    if rewritten := [path for path in dirt if path in names] or (dirt if len(dirt) >= LISTED else ()):
        problem = f"it changed {listing(rewritten)}, so the tests may not be as the merge base wrote them"
        return Ran(ran.exit, reports=ran.reports, problems=[problem])
    # An absent report is no problem here: its tests count as lost.
    return Ran(ran.exit, reports=ran.reports)
