"""Taking a recorder's runs and submissions into the ledger."""

import os
from collections.abc import Mapping, Sequence

from msgspec.structs import replace

from closeout.adapters.ports import Commits
from closeout.adapters.storage.blobs import Blobs
from closeout.core.model.errors import Refused
from closeout.core.model.ledger import RunFinished
from closeout.core.model.records import Outcome, ProofFile, Recorder, RunRecord
from closeout.core.model.runs import runs_in
from closeout.core.runs import admission
from closeout.formats import media
from closeout.formats.reports.summary import summarise
from closeout.workflows.gate.evaluate import Gate, now, retrying, update_ledger
from closeout.workflows.proof.comparison import compared, located_failures
from closeout.workflows.proof.feature_files import located_features
from closeout.workflows.proof.kept import kept_compared


def admit(gate: Gate, run: RunRecord, recorder: Recorder) -> None:
    update_ledger(gate, lambda case: [admission.admit(case, run, recorder)])


def finish(gate: Gate, run: RunRecord, recorder: Recorder) -> RunRecord:
    """Stores the outcome of an admitted run whose log and reports are in the gate's blobs.

    It asks nothing of the pull request's state, so a failure counts even after a push.
    """
    ledger = gate.store.read()
    admission.check_owner(ledger, run, recorder)
    received = now()
    others = {other.id: other.record for other in runs_in(ledger, (), received)} if run.kept else {}
    entry = admission.finished(run.id, examine(run, gate.blobs, gate.commits, others), received)

    def once() -> Outcome:
        ledger = gate.store.read(run.commit)
        if earlier := next((finish for finish in ledger.all(RunFinished) if finish.id == run.id), None):
            return earlier.outcome
        gate.store.append([entry], len(ledger.entries))
        return entry.outcome

    return replace(run, outcome=retrying(once))


def submit(
    gate: Gate,
    ids: Sequence[str],
    commit: str | None = None,
    revision: str | None = None,
    streams: Mapping[str, str] | None = None,
) -> None:
    """`streams` has the digest of each Cucumber file that came with the submission, by name."""
    update_ledger(gate, lambda case: [admission.submit(case, ids, commit, revision, streams)])


def examine(
    run: RunRecord, blobs: Blobs, commits: Commits, earlier: Mapping[str, RunRecord] | None = None
) -> Outcome:
    """The run's outcome, with its files judged by their bytes, and reports checked against the commit.

    `earlier` has, by id, the runs that a kept run is compared with.
    """
    if run.outcome is None:
        raise Refused(f"the record of {run.id} has no outcome")
    captures = tuple(identified(file, blobs) for file in run.outcome.captures)
    scripts = tuple(identified(file, blobs) for file in run.outcome.draft_scripts)
    outcome = replace(run.outcome, captures=captures, draft_scripts=scripts, comparison=None, kept=None)
    if run.baseline or run.kept:
        return kept_compared(run, outcome, blobs, commits, earlier or {})
    reports = []
    for report in outcome.reports:
        with blobs.open(report.digest) as content:
            summary = summarise(report, content, exited_0=outcome.exit_code == 0)
            if report.format == "junit":
                reports.append(located_failures(summary, run, commits))
            else:
                reports.append(located_features(summary, content, run, commits))
    return compared(run, replace(outcome, reports=tuple(reports)), blobs, commits)


def identified(file: ProofFile, blobs: Blobs) -> ProofFile:
    """The file with the content type of its bytes. An empty or oversized file gets none, and is no proof."""
    with blobs.open(file.digest) as content:
        too_large = content.seek(0, os.SEEK_END) > media.MAX_BYTES
        content.seek(0)
        return replace(file, content_type="" if too_large else media.content_type(content))
