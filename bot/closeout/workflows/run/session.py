"""What every run goes through, wherever its command runs: admit, run, finish, submit."""

import io
import secrets
from collections.abc import Callable, Sequence
from contextlib import nullcontext
from dataclasses import dataclass, field
from threading import Event
from typing import Protocol

from msgspec.structs import replace

from closeout.adapters.git.local_state import Running
from closeout.adapters.os_text import readable
from closeout.adapters.process.log import BoundedLog, Masker
from closeout.adapters.process.report_files import ReportFiles
from closeout.adapters.process.supervise import Exit
from closeout.adapters.storage.blobs import Blobs
from closeout.core.model.errors import CloseoutError, Refused
from closeout.core.model.kept import Kept
from closeout.core.model.records import Outcome, ProofFile, RunRecord, WorkTreeState, standing
from closeout.core.model.red import Red
from closeout.core.model.reports import Report
from closeout.core.model.tasks import Task
from closeout.workflows.gate.evaluate import now
from closeout.workflows.run.sinks import Plan, RunSink
from closeout.workflows.run.tasks import Selection

_ID_LETTERS = "abcdefghijkmnpqrstuvwxyz23456789"

Output = Callable[[bytes], None]


class Progress(Protocol):
    def started(self, record: RunRecord) -> None: ...

    def output(self, piece: bytes) -> None:
        """Receives output with secrets masked, and empty pieces as a heartbeat during silence."""

    def finished(self, record: RunRecord) -> None: ...


@dataclass(frozen=True)
class Ran:
    """What a command did."""

    exit: Exit
    checkout: WorkTreeState | None = None  # None: as it was at the start.
    reports: Sequence[Report] = ()
    captures: Sequence[ProofFile] = ()
    draft_scripts: Sequence[ProofFile] = ()
    problems: Sequence[str] = ()


Perform = Callable[[Task, Output], Ran]


@dataclass(frozen=True)
class Recorded:
    """The runs that took place, and why any other did not, or was not submitted."""

    runs: Sequence[RunRecord]
    refusals: Sequence[str]
    cancelled: bool


class TurnedDown(Refused):
    """A refusal of one task, which lets the selection's other tasks go on."""


@dataclass(frozen=True)
class RunSession:
    """Records the runs of one selection. It collects their results, so it cannot be reused."""

    sink: RunSink
    plan: Plan
    blobs: Blobs
    progress: Progress
    cancelled: Event
    secrets: frozenset[str] = frozenset()
    running: Running | None = None
    submit: bool = True
    runs: list[RunRecord] = field(default_factory=list, init=False)
    refusals: list[str] = field(default_factory=list, init=False)

    def work_through(self, selection: Selection, record: Callable[[Task], object]) -> Recorded:
        """Records each task. A failed item lets the rest run; failed setup, a dirty tree or Ctrl-C do not."""
        failed_profile = None
        for task in selection.items or selection.setup:
            if self.cancelled.is_set() or (selection.staged and failed_profile not in (None, task.profile)):
                break
            try:
                record(task)
            except TurnedDown as refusal:
                self.refusals.extend(refusal.reasons)
            except CloseoutError as error:
                self.refusals.extend(error.reasons if isinstance(error, Refused) else [str(error)])
                break
            if self.refusals or any(run.state != "passed" and not run.awaits_the_gate for run in self.runs):
                failed_profile = task.profile
        refusals = dict.fromkeys([*selection.refusals, *self.refusals])
        return Recorded(standing(self.runs), list(refusals), self.cancelled.is_set())

    def set_up(self, steps: Sequence[Task], perform: Perform) -> None:
        """Records the setup steps. If one fails, raises Refused with no reason, since its record has that."""
        for step in steps:
            try:
                passed = self.record(step, perform).state == "passed"
            except TurnedDown as refusal:
                raise Refused(*refusal.reasons) from None
            if not passed or self.cancelled.is_set():
                raise Refused

    def record(
        self,
        task: Task,
        perform: Perform,
        red: Red | None = None,
        baseline: str | None = None,
        kept: Kept | None = None,
    ) -> RunRecord:
        masker, plan = Masker(self.secrets), self.plan
        record = RunRecord(
            id=task.id or new_id(),
            repository=plan.repository,
            pull=plan.pull,
            revision=plan.revision,
            item=task.item,
            item_digest=plan.pinned.item_digests[task.item] if task.item else None,
            part=task.part,
            argv=tuple(map(masker.text, task.argv)),
            cwd=readable(task.cwd),
            timeout_seconds=task.timeout_seconds,
            started_at=now(),
            checkout=WorkTreeState(plan.head),
            partial=task.partial and masker.text(task.partial),
            red=red,
            baseline=baseline,
            kept=kept,
            draft=task.draft,
        )
        with self.running.holding(record.id) if self.running else nullcontext():
            try:
                self.sink.admit(record)
            except Refused as refusal:
                raise TurnedDown(*refusal.reasons) from None
            self.progress.started(record)
            outcome = self._outcome(task, perform, masker)
            record = self.sink.finish(replace(record, outcome=outcome), self.blobs)
        self.progress.finished(record)
        self.runs.append(record)
        if self.submit and record.is_for_submitting:
            self.sink.submit([record.id], record.commit, record.revision, {})
        return record

    def collect(self, task: Task, exit: Exit, written: ReportFiles) -> Ran:
        reports, absent = written.collect(self.blobs)
        captures, refused = written.collect_captures(self.blobs)
        # An item's `fileCommand` need not write its reports.
        return Ran(exit, None, reports, captures, problems=refused if task.partial else [*absent, *refused])

    def _outcome(self, task: Task, perform: Perform, masker: Masker) -> Outcome:
        log = BoundedLog()

        def show(masked: bytes) -> None:
            log.add(masked)
            self.progress.output(masked)

        ran = perform(task, lambda piece: show(masker.feed(piece)))
        show(masker.end())
        if problem := ran.exit.problem:
            show(f"closeout: {masker.text(problem)}\n".encode())
        return Outcome(
            ending=ran.exit.ending,
            finished_at=now(),
            checkout=ran.checkout or WorkTreeState(self.plan.head),
            exit_code=ran.exit.code,
            log=self.blobs.put(io.BytesIO(log.content())),
            reports=tuple(ran.reports),
            captures=tuple(ran.captures),
            draft_scripts=tuple(ran.draft_scripts),
            problems=tuple(map(masker.text, [problem] if problem else ran.problems)),
        )


def new_id() -> str:
    return "cmd_" + "".join(secrets.choice(_ID_LETTERS) for _ in range(20))


def fault(error: CloseoutError | str) -> Ran:
    return Ran(Exit("fault", problem=str(error)))
