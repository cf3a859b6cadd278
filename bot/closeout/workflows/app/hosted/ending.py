"""Ending a hosted run, however it went, so that the ledger has an outcome for all that it began."""

import time
from collections.abc import Callable, Iterable, Iterator
from datetime import datetime

from closeout.adapters.database import hosted_runs, queue
from closeout.adapters.database.hosted_runs import HostedRunRow
from closeout.adapters.database.ledgers import LedgerRows
from closeout.adapters.ports import LedgerStore
from closeout.core.model.ledger import Entry, Head, Ledger, ReviewerRan
from closeout.core.model.records import Ending, Outcome, Recorder, RunRecord, WorkTreeState
from closeout.core.model.review_records import Identity, ReviewRecord
from closeout.core.model.runs import runs_in
from closeout.core.runs import admission
from closeout.workflows.app.context import Context
from closeout.workflows.gate.evaluate import now, retrying

HOST = Recorder("host")


def end(
    context: Context,
    row: HostedRunRow,
    fault: str | None = None,
    cancelled: str | None = None,
    cut_off: bool = False,
) -> None:
    """After a `fault` the item waits to be asked for again, unless it was `cut_off` or `cancelled`."""
    closing = _closing_review if row.work.review else _closing
    append(
        LedgerRows(context.database, row.subject), lambda ledger: closing(ledger, row, fault, cut_off, now())
    )
    release(context, row, fault or cancelled)


def append(store: LedgerStore, entries: Callable[[Ledger], Iterable[Entry]]) -> None:
    def once() -> None:
        ledger = store.read()
        if added := ledger.plus(entries(ledger)).since(ledger):
            store.append(added, len(ledger.entries))

    retrying(once)


def release(context: Context, row: HostedRunRow, reason: str | None) -> None:
    with context.database.writing() as connection:
        if current := hosted_runs.find(connection, row.subject, row.id):
            hosted_runs.move(connection, current, "ended", reason)
        queue.add(connection, row.subject, time.time())
    context.wake.set()


def _closing(
    ledger: Ledger, row: HostedRunRow, fault: str | None, cut_off: bool, at: datetime
) -> Iterator[Entry]:
    def ended(id: str, commit: str, ending: Ending, problem: str | None) -> Entry:
        problems = (problem,) if problem else ()
        outcome = Outcome(
            ending=ending, finished_at=at, checkout=WorkTreeState(commit), problems=problems, cut_off=cut_off
        )
        return admission.finished(id, outcome, at)

    runs = [run for run in runs_in(ledger, (), at) if run.recorder == HOST and run.record.job == row.id]
    for run in runs:
        if run.record.outcome is None:
            yield ended(run.id, run.record.commit, "fault" if fault else "cancelled", fault)
        elif run.state == "passed" and run.record.counts and not run.submitted:
            yield admission.submitted([run.id], run.record.commit, run.record.revision, at)
    if any(run.id == row.id for run in runs):
        return
    # The item never started. It still gets a run, or it would be due again at once.
    outcomes = [run.record.outcome for run in runs if run.record.outcome]
    fault = fault or next(("; ".join(each.problems) for each in outcomes if each.ending == "fault"), None)
    if any(run.state == "failed" for run in runs):
        yield admission.started(_unstarted(row, at), HOST, at)
        yield ended(row.id, row.work.head, "cancelled", "a setup step failed")
    elif fault:
        yield admission.started(_unstarted(row, at), HOST, at)
        yield ended(row.id, row.work.head, "fault", fault)


def _closing_review(
    ledger: Ledger, row: HostedRunRow, fault: str | None, cut_off: bool, at: datetime
) -> Iterator[Entry]:
    head, work = ledger.last(Head), row.work
    if fault and head:
        review = ReviewRecord(
            id=row.id.replace("cmd_", "rev_"),
            item=work.item,
            item_digest=work.digest,
            commit=work.head,
            revision=row.revision,
            fail_on="P3",  # Any threshold will do: a fault has no findings.
            reviewer=Identity(),
            fault=fault,
            cut_off=cut_off,
        )
        yield ReviewerRan(key=review.id, at=at, review=review, recorder=HOST, base=head.base)


def _unstarted(row: HostedRunRow, at: datetime) -> RunRecord:
    return RunRecord(
        id=row.id,
        pull=row.subject.number,
        revision=row.revision,
        item=row.work.item,
        item_digest=row.work.digest,
        part=row.work.part,
        job=row.id,
        argv=("closeout", "run", "--hosted", row.work.item),
        timeout_seconds=1,
        started_at=at,
        checkout=WorkTreeState(row.work.head),
    )
