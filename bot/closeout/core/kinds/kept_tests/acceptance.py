"""A maintainer's acceptance of lost tests, with `/closeout approve SHA ITEM`."""

from collections.abc import Iterator

from closeout.core.kinds.kept_tests.item import KeptTestsItem
from closeout.core.model.case import Case
from closeout.core.model.ledger import Approval, RunFinished
from closeout.core.model.runs import Run
from closeout.core.people import acts, approvals
from closeout.core.runs import trust


def of(case: Case, item: KeptTestsItem, run: Run) -> Approval | None:
    """The acceptance that covers what this failed run shows.

    Lost tests stay accepted on later heads, each while its fingerprint is the same. A run that shows
    nothing has no fingerprints, so its acceptance is for one head.
    """
    unaccepted = set(run.record.kept_comparison.fingerprints)
    for approval in reversed(approvals.of_item(case, item.id)):
        is_here = acts.covers(case, approval)
        if not case.carries(approval.revision) or not (is_here or approval.base == case.facts.base):
            continue
        for seen in _seen(case, item, approval, run):
            shown = seen.record.kept_comparison
            if not run.record.kept_comparison.lost:
                if is_here and seen.state == "failed" and not shown.lost:
                    return approval
            elif unaccepted and not (unaccepted := unaccepted.difference(shown.fingerprints)):
                return approval
    return None


def _seen(case: Case, item: KeptTestsItem, approval: Approval, like: Run) -> Iterator[Run]:
    """Of each job, the result that stood when the approval was given, or else the first one after it."""
    ledger = case.ledger
    ended = {finish.id: ledger.position(finish) for finish in ledger.all(RunFinished)}
    results = [
        run
        for run in case.all_runs
        if (run.record.commit, run.record.item, run.record.part)
        == (approval.head, like.record.item, like.record.part)
        if (
            run.record.kept.item == item.id
            if run.record.kept
            else run.record.baseline and run.state == "failed"
        )
        if run.state in ("passed", "failed")
    ]
    standing: dict[str, Run] = {}
    for run in sorted(trust.trusted(case, results), key=lambda run: ended[run.id]):
        job = run.record.job if run.recorder.workflow else ""
        if job not in standing or ended[run.id] < ledger.position(approval):
            standing[job] = run
    yield from standing.values()
