"""Finding the workflow runs whose bundles are not in the ledger yet. The App and the gate share this."""

from collections.abc import Iterator
from contextlib import suppress
from functools import partial

from closeout.adapters.github import artifacts, lookups, runs
from closeout.adapters.github.checks import WAKE_WORKFLOW
from closeout.adapters.github.client import Missing
from closeout.adapters.github.lookups import RunInfo
from closeout.adapters.github.remote import Remote
from closeout.core.model.case import Case
from closeout.core.model.changes import why_skipped
from closeout.core.model.errors import Unavailable
from closeout.core.model.facts import WorkflowRun
from closeout.core.model.ledger import Collected, Entry
from closeout.formats import bundle
from closeout.workflows.bundles import reviews
from closeout.workflows.bundles.read import BundleReader, Interrupted
from closeout.workflows.gate.evaluate import Gate, save
from closeout.workflows.github.repository import ImportBundles


def bundles(remote: Remote, reserve: int = 0) -> ImportBundles:
    """The importer of bundles and reviews. It makes requests only for a new head, ended run or review.

    It raises Interrupted when fewer than `reserve` requests are left in the hour. No verdict may then be
    made, since an unread bundle may hold a failure.
    """
    return partial(_collect, remote, reserve)


def awaits_earlier_heads(case: Case) -> bool:
    """Whether workflow runs on earlier heads may still fail. No check on this head would show that."""
    return bool(case.commands) and _sweep_key(case) not in case.ledger and _had_other_heads(case)


def take_reviews(remote: Remote, gate: Gate, case: Case) -> Case:
    return _append(gate, case, list(reviews.entries(remote, case, gate.blobs)))


def _collect(remote: Remote, reserve: int, gate: Gate, case: Case) -> None:
    case = take_reviews(remote, gate, case)
    facts = case.facts
    event = "pull_request" if facts.pull else "merge_group"
    ended = [
        run
        for run in (facts.ci.runs if facts.ci else ())
        if run.event == event and run.state not in ("pending", "awaiting_approval", "skipped")
        if _key(run) not in case.ledger
    ]
    if facts.pull is None:
        for run in _confirmed(remote, ended, []):
            case = _import_run(BundleReader(remote, gate, case, run, facts.base, reserve))
    elif any(_may_have_recorded(remote, case, run) for run in ended) or awaits_earlier_heads(case):
        origin = runs.origin(remote, facts.pull.number, facts.branch)
        listed = runs.of_branch(remote, origin)
        earlier = [run for run in listed if run.head_sha != facts.head and run.path != WAKE_WORKFLOW]
        found = [*(run for run in earlier if run.completed), *_confirmed(remote, ended, listed)]
        for run in sorted(found, key=lambda run: run.started_at):
            if origin.owns(run) and run.conclusion != "action_required" and _key(run) not in case.ledger:
                case = _import_run(BundleReader(remote, gate, case, run, origin.base_of(run), reserve))
        if all(run.completed for run in earlier):
            case = _append(gate, case, [Collected(key=_sweep_key(case), at=case.now)])
    # Mark the remaining runs as read: they were deleted, or belong to another pull request with this head.
    _append(gate, case, [Collected(key=_key(run), at=case.now) for run in ended])


def _may_have_recorded(remote: Remote, case: Case, run: WorkflowRun) -> bool:
    """Whether the run may have bundles. If no command applies, one request for its artifacts decides."""
    if (
        run.state != "success"
        or run.attempt > 1
        or any(not why_skipped(case, item) for item in case.commands)
    ):
        return True
    with suppress(Missing):
        return any(artifact.name.startswith(bundle.PREFIX) for artifact in artifacts.of_run(remote, run.id))
    return False


def _had_other_heads(case: Case) -> bool:
    forced = case.facts.pull and case.facts.pull.force_pushed_at
    return bool(forced) or len(case.facts.commits) > 1


def _confirmed(remote: Remote, ended: list[WorkflowRun], listed: list[RunInfo]) -> Iterator[RunInfo]:
    """The details of each ended run, fetched singly where GitHub's list lags behind the commit's checks."""
    completed = {run.id: run for run in listed if run.completed}
    for seen in ended:
        with suppress(Missing):
            run = completed.get(seen.id)
            if run is None or run.attempt != seen.attempt:
                run = lookups.workflow_run(remote.client, remote.name, seen.id)
            if not run.completed or run.attempt != seen.attempt:
                raise Unavailable(f"workflow run {seen.id} changed while it was being read")
            yield run


def _import_run(reader: BundleReader) -> Case:
    """Stores one workflow run's entries at once, so that running out of requests later loses nothing."""
    gate, case = reader.gate, reader.case
    try:
        entries = reader.entries()
    except Missing:
        entries = []
    except Interrupted as interruption:
        _append(gate, case, interruption.entries)
        raise
    return _append(gate, case, [*entries, Collected(key=_key(reader.run), at=case.now)])


def _append(gate: Gate, case: Case, entries: list[Entry]) -> Case:
    return save(gate, case.ledger, case.plus(entries))


def _sweep_key(case: Case) -> str:
    return f"collected:before:{case.head.key}"


def _key(run: RunInfo | WorkflowRun) -> str:
    return f"collected:{run.id}:{run.attempt}"
