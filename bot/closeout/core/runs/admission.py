"""What the ledger accepts from a recorder: the start of a run, its outcome, and submissions."""

from collections.abc import Iterator, Mapping, Sequence
from datetime import datetime

from msgspec.structs import replace

from closeout.core.model.case import Case
from closeout.core.model.errors import Refused
from closeout.core.model.ledger import Ledger, RunFinished, RunStarted, Submission
from closeout.core.model.records import Outcome, Recorder, RunRecord
from closeout.core.model.runs import Run
from closeout.core.model.values import digest
from closeout.core.model.wording import code, count, short
from closeout.core.runs import retries, trust


def started(record: RunRecord, recorder: Recorder, at: datetime) -> RunStarted:
    return RunStarted(
        key=f"start:{record.id}", at=at, record=replace(record, outcome=None), recorder=recorder
    )


def finished(id: str, outcome: Outcome, at: datetime) -> RunFinished:
    return RunFinished(key=f"finish:{id}", at=at, id=id, outcome=outcome)


def submitted(ids: Sequence[str], commit: str, revision: str, at: datetime, source: str = "") -> Submission:
    unique = tuple(dict.fromkeys(ids))
    key = f"submission:{source or digest([unique, revision])}"
    return Submission(key=key, at=at, ids=unique, commit=commit, revision=revision)


def admit(case: Case, record: RunRecord, recorder: Recorder) -> RunStarted:
    """Reserves an attempt for a run that is about to start."""
    entry = replace(started(record, recorder, case.now), live=True)
    if entry.key in case.ledger:
        check_owner(case.ledger, record, recorder)
    elif reasons := [*_not_this_pull(case, record), *_no_attempt_left(case, record, recorder)]:
        raise Refused(*reasons)
    return entry


def check_owner(ledger: Ledger, record: RunRecord, recorder: Recorder) -> None:
    """Only whoever started a run may finish it, and as the run that it was."""
    start = next((start for start in ledger.all(RunStarted) if start.record.id == record.id), None)
    if start is None:
        raise Refused(f"{record.id} was never started here")
    if start.recorder != recorder:
        raise Refused(f"{record.id} was started by another recorder")
    if start.record != replace(record, outcome=None):
        raise Refused(f"{record.id} was started as a different run")


def submit(
    case: Case,
    ids: Sequence[str],
    commit: str | None = None,
    revision: str | None = None,
    streams: Mapping[str, str] | None = None,
    source: str = "",
) -> Submission:
    """All or nothing. `streams` has the digest of each Cucumber file that came with it, by name."""
    head = case.facts.head
    known = {run.id: run for run in case.all_runs}
    runs = [known[id] for id in ids if id in known]
    written = {report.digest for run in runs for report in run.record.reports if report.format == "cucumber"}

    reasons = [] if ids else ["no command ID was given"]
    if commit is not None and not names_commit(commit, head):
        reasons.append(f"the submission is for commit {code(commit)}, but the head is {code(head)}")
    if revision is not None and revision != case.revision:
        reasons.append(
            f"the submission is for revision {code(revision)}, but it is now {code(case.revision)}"
        )
    where = f"pull request {case.facts.pull.number}" if case.facts.pull else "this branch"
    reasons += [f"{code(id)} is not a run of {where}" for id in ids if id not in known]
    reasons += [reason for run in runs if (reason := _not_submittable(run, head))]
    reasons += [
        f"{code(name)} is not a report that any of these runs wrote"
        for name, content in (streams or {}).items()
        if content not in written
    ]
    if reasons:
        raise Refused(*reasons)
    return submitted(ids, head, case.revision, case.now, source)


def names_commit(text: str, sha: str) -> bool:
    return len(text) >= 7 and sha.startswith(text.lower())


def _not_submittable(run: Run, head: str) -> str | None:
    if not run.record.counts:
        return f"{code(run.id)} is a {run.record.role or 'partial run'}, which cannot be submitted"
    if run.record.commit != head:
        return f"{code(run.id)} ran on {short(run.record.commit)}, but the head is {short(head)}"
    return f"{code(run.id)} has not finished" if run.record.outcome is None else None


def _not_this_pull(case: Case, record: RunRecord) -> Iterator[str]:
    facts = case.facts
    here = ((facts.repository or "").lower(), facts.pull.number if facts.pull else None)
    if not facts.local and ((record.repository or "").lower(), record.pull) != here:
        theirs = code(f"{record.repository}#{record.pull}")
        yield f"the run is for {theirs}, not {code(f'{facts.repository}#{here[1]}')}"
    if record.commit != facts.head:
        yield f"the run is on {short(record.commit)}, but the head is {short(facts.head)}"
    if record.item is not None and record.item not in case.pinned.item_digests:
        yield f"the pinned policy has no item {code(record.item)}"
    elif record.item is not None and record.item_digest != case.pinned.item_digests[record.item]:
        yield f"{code(record.item)} is not as the policy pinned at {short(case.pin.commit)} has it"


def _no_attempt_left(case: Case, record: RunRecord, recorder: Recorder) -> Iterator[str]:
    if record.item is None or record.role:
        return
    allowance = retries.allowance(case, record.item)
    if allowance.limit is None:
        return
    if allowance.exhausted:
        yield (
            f"{code(record.item)} failed {allowance.failed} of {count(allowance.limit, 'attempt')};"
            " stop, and ask a maintainer for feedback"
        )
    elif record.counts and trust.why_untrusted(case, recorder, record.commit) is None:
        # The jobs of one workflow attempt share a reservation, as they share the attempt.
        own = (recorder.workflow.run, recorder.workflow.attempt) if recorder.workflow else record.id
        failed = {run.attempt for run in allowance.runs if run.state == "failed"}
        running = {run.attempt: run.id for run in allowance.runs if run.state == "running"}
        reserved = [id for attempt, id in running.items() if attempt not in failed]
        if own not in {*running, *failed} and allowance.failed + len(reserved) >= allowance.limit:
            yield f"{code(record.item)} has no attempt free until {code(reserved[0])} ends"
