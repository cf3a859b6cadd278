"""Runs as the ledger tells them, and which of them decide."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta

from msgspec.structs import replace

from closeout.core.model.ledger import Ledger, RunFinished, RunStarted, Submission
from closeout.core.model.records import Recorder, RunRecord
from closeout.core.model.verdict import RunState

GRACE = timedelta(minutes=5)


@dataclass(frozen=True)
class Run:
    record: RunRecord
    recorder: Recorder
    at: datetime  # Its start, by the receiver's clock.
    deadline: datetime
    state: RunState
    submitted: bool
    attempt: object  # Equal for the runs that together spend one attempt.

    @property
    def id(self) -> str:
        return self.record.id

    @property
    def summary(self) -> str:
        return "abandoned: no result came in time" if self.state == "abandoned" else self.record.summary


def runs_in(ledger: Ledger, gone: Collection[str], now: datetime) -> list[Run]:
    """Every run, in start order."""
    finishes = {finish.id: finish for finish in ledger.all(RunFinished)}
    submitted = {id for submission in ledger.all(Submission) for id in submission.ids}
    starts = sorted(ledger.all(RunStarted), key=lambda start: start.at)
    runs = []
    for start, attempt in zip(starts, _attempts(starts), strict=True):
        finish = finishes.get(start.record.id)
        record = replace(start.record, outcome=finish.outcome if finish else None)
        deadline = start.at + timedelta(seconds=record.timeout_seconds) + GRACE
        silent = finish is None and (now >= deadline or record.id in gone)
        passed_late = finish is not None and finish.at >= deadline and record.state == "passed"
        state: RunState = "abandoned" if silent or passed_late else record.state
        runs.append(Run(record, start.recorder, start.at, deadline, state, record.id in submitted, attempt))
    return runs


def _attempts(starts: Sequence[RunStarted]) -> Iterator[object]:
    """The first hosted runs of a head's items and parts are one attempt, as a workflow's jobs are."""
    records = {start.record.id: start.record for start in starts}
    jobs: dict[object, list[str]] = defaultdict(list)
    for start in starts:
        record, workflow = start.record, start.recorder.workflow
        if workflow:
            yield workflow.run, workflow.attempt
        elif start.recorder.kind == "host":
            served = records.get(record.job, record)  # A hosted setup step's job is its item's run.
            earlier = jobs[served.commit, served.item, served.part]
            earlier += [] if served.id in earlier else [served.id]
            yield record.commit, earlier.index(served.id)
        else:
            yield record.id


def deciding(runs: Sequence[Run]) -> list[Run]:
    """The latest run and, if it came from a workflow run, the newest attempt of each of its jobs.

    Job by job, since running one passed job again must not hide a failure in another. The jobs of a
    reusable workflow that is called twice share a name, so only an attempt with as many runs replaces one.
    """
    latest = runs[-1].recorder.workflow
    if latest is None:
        return [runs[-1]]
    attempts = [(run, w.attempt) for run in runs if (w := run.recorder.workflow) and w.run == latest.run]
    sizes = Counter((run.record.job, attempt) for run, attempt in attempts)
    whole = dict(sorted(sizes, key=lambda key: (sizes[key], key[1])))
    return [run for run, attempt in attempts if attempt >= whole[run.record.job]]
