"""Runs as the ledger tells them, and which of them decide."""

from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta

from msgspec.structs import replace

from closeout.core.model.ledger import Feedback, Ledger, RunFinished, RunStarted, Submission
from closeout.core.model.records import Recorder, RunRecord
from closeout.core.model.verdict import RunState

GRACE = timedelta(minutes=5)


@dataclass(frozen=True)
class Run:
    record: RunRecord
    recorder: Recorder
    at: datetime  # Its start, for display. A clock can step back, so nothing is ordered by this.
    deadline: datetime
    state: RunState
    submitted: bool
    attempt: object  # Equal for the runs that together spend one attempt.
    ended: int  # Higher for a run that ended later. One with no outcome ranks by its start.
    last_feedback: int  # The ledger position of the last feedback before its start, or -1.

    @property
    def id(self) -> str:
        return self.record.id

    @property
    def source(self) -> tuple[str, str | None]:
        """The kind of recorder, and the workflow file. Only a run from the same source can replace it."""
        return self.recorder.kind, self.recorder.workflow.path if self.recorder.workflow else None

    @property
    def summary(self) -> str:
        return "abandoned: no result came in time" if self.state == "abandoned" else self.record.summary


def runs_in(ledger: Ledger, gone: Collection[str], now: datetime) -> list[Run]:
    """Every run, in start order."""
    finishes = {finish.id: finish for finish in ledger.all(RunFinished)}
    submitted = {id for submission in ledger.all(Submission) for id in submission.ids}
    events = _in_order(ledger)
    ranks = {event.key: rank for rank, event in enumerate(events)}
    starts, follows, last_feedback = [], [], -1
    for event in events:
        if isinstance(event, Feedback):
            last_feedback = ledger.position(event)
        elif isinstance(event, RunStarted):
            starts.append(event)
            follows.append(last_feedback)

    runs = []
    for start, attempt, feedback in zip(starts, _attempts(starts), follows, strict=True):
        finish = finishes.get(start.record.id)
        record = replace(start.record, outcome=finish.outcome if finish else None)
        deadline = start.at + timedelta(seconds=record.timeout_seconds) + GRACE
        silent = finish is None and (now >= deadline or record.id in gone)
        passed_late = finish is not None and finish.at >= deadline and record.state == "passed"
        runs.append(
            Run(
                record=record,
                recorder=start.recorder,
                at=start.at,
                deadline=deadline,
                state="abandoned" if silent or passed_late else record.state,
                submitted=record.id in submitted,
                attempt=attempt,
                ended=ranks[(finish or start).key],
                last_feedback=feedback,
            )
        )
    return runs


def with_feedback(ledger: Ledger, runs: Iterable[Run], feedbacks: Iterable[Feedback]) -> list[Run | Feedback]:
    """The runs, which are in start order, with each feedback in its place among them."""
    events: list[Run | Feedback] = [*feedbacks, *runs]
    return sorted(events, key=lambda e: e.last_feedback if isinstance(e, Run) else ledger.position(e))


def _in_order(ledger: Ledger) -> list[RunStarted | RunFinished | Feedback]:
    """Starts, ends and feedback, in the ledger's order.

    A bundle can be read long after its workflow ended, so its runs move back to where GitHub's clock puts
    them among other bundles and `retry` comments. Our own clock moves nothing.
    """
    bundled = {s.record.id for s in ledger.all(RunStarted) if s.recorder.workflow and not s.live}
    latest = datetime.min.replace(tzinfo=UTC)
    dated: list[tuple[datetime, RunStarted | RunFinished | Feedback]] = []
    for entry in ledger.entries:
        if isinstance(entry, Feedback):
            latest = max(latest, entry.at)
            dated.append((latest, entry))
        elif isinstance(entry, RunStarted | RunFinished):
            is_bundled = (entry.id if isinstance(entry, RunFinished) else entry.record.id) in bundled
            latest = max(latest, entry.at) if is_bundled else latest
            dated.append((entry.at if is_bundled else latest, entry))
    return [entry for _, entry in sorted(dated, key=lambda pair: pair[0])]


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
    """Of one item's or part's runs, in start order, those that no later try of the same thing replaced.

    Different sources ran in parallel, so each has its say.
    """
    standing = {
        run.id
        for own in _grouped(runs, lambda run: run.source)
        for run in (_of_workflow(own) if own[0].recorder.workflow else _of_recorder(own, runs[-1]))
    }
    return [run for run in runs if run.id in standing]


def _of_recorder(runs: list[Run], newest_of_all: Run) -> list[Run]:
    """The last hosted or local run, and a failure that ended after it."""
    if runs[-1] is not newest_of_all:
        # Another source has taken over, so a run that was given up needs no repeat. A failure still stands.
        runs = [run for run in runs if not _was_given_up(run)]
    last_to_end = sorted(runs, key=lambda run: run.ended)[-1:]
    return [*runs[-1:], *(run for run in last_to_end if run.state == "failed")]


def _of_workflow(runs: list[Run]) -> list[Run]:
    """Job by job, the try that ended last. Running one job again must not hide a failure in another."""
    tries = [_last_attempt(job) for job in _grouped(runs, lambda run: (_workflow_run(run), run.record.job))]
    tries.sort(key=lambda job: max(run.ended for run in job))
    newest = _workflow_run(tries[-1][0])
    # A workflow run that gave way to another can leave cancelled jobs that the other does not have.
    tries = [job for job in tries if _workflow_run(job[0]) == newest or not all(map(_was_given_up, job))]
    return [run for job in {job[0].record.job: job for job in tries}.values() for run in job]


def _was_given_up(run: Run) -> bool:
    return run.state in ("cancelled", "abandoned")


def _last_attempt(job: list[Run]) -> list[Run]:
    """The jobs of a reusable workflow that is called twice share a name, so only an attempt with as many
    runs replaces another.
    """
    attempts = [run.recorder.workflow.attempt if run.recorder.workflow else 0 for run in job]
    sizes = Counter(attempts)
    whole = max(sizes, key=lambda attempt: (sizes[attempt], attempt))
    return [run for run, attempt in zip(job, attempts, strict=True) if attempt >= whole]


def _workflow_run(run: Run) -> int | None:
    return run.recorder.workflow.run if run.recorder.workflow else None


def _grouped(runs: Iterable[Run], key: Callable[[Run], object]) -> Iterable[list[Run]]:
    groups: dict[object, list[Run]] = defaultdict(list)
    for run in runs:
        groups[key(run)].append(run)
    return groups.values()
