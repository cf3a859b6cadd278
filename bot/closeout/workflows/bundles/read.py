"""Turning a workflow run's bundles into ledger entries. The recorder and the times come from GitHub."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import NamedTuple

from msgspec.structs import asdict, replace

from closeout.adapters.github import artifacts, runs
from closeout.adapters.github.artifacts import Artifact
from closeout.adapters.github.content import RemoteCommits, ReserveReached
from closeout.adapters.github.lookups import RunInfo
from closeout.adapters.github.remote import Remote
from closeout.adapters.process.log import MAX_BYTES as MAX_LOG_BYTES
from closeout.adapters.storage.zip_file import MAX_BYTES, Archive
from closeout.core.model.case import Case
from closeout.core.model.errors import Refused, Unavailable, Unreadable
from closeout.core.model.ledger import Collected, Entry
from closeout.core.model.records import Ending, Outcome, Recorder, RunRecord, WorkflowAttempt, WorkTreeState
from closeout.core.model.values import digest
from closeout.core.model.wording import code, short
from closeout.core.runs import admission
from closeout.formats import bundle
from closeout.workflows.bundles.silent_jobs import silent
from closeout.workflows.gate.evaluate import Gate
from closeout.workflows.proof import ingest


class Interrupted(Unavailable):
    """The hour's requests ran out partway through a workflow run. `entries` has what was read so far."""

    def __init__(self, run: RunInfo, entries: list[Entry], retry_after: float | None = None) -> None:
        message = f"the hour's requests ran out among the bundles of workflow run {run.id}"
        super().__init__(message, retry_after)
        self.entries = entries


class _Arrival(NamedTuple):
    record: RunRecord  # With its outcome.
    attempt: int
    started_at: datetime
    finished_at: datetime


@dataclass(frozen=True)
class BundleReader:
    remote: Remote
    gate: Gate
    case: Case
    run: RunInfo
    base: str | None  # None where the run may have used another base branch's workflow files.
    reserve: int = 0  # How many of the hour's API requests must stay unused.

    def entries(self) -> list[Entry]:
        listed = artifacts.of_run(self.remote, self.run.id)
        bundles = [artifact for artifact in listed if artifact.name.startswith(bundle.PREFIX)]
        if len(bundles) > bundle.MAX_BUNDLES or sum(each.size for each in bundles) > bundle.MAX_TOTAL_BYTES:
            limit = f"{bundle.MAX_BUNDLES} bundles or {bundle.MAX_TOTAL_BYTES // 2**30} GB"
            arrivals = list(
                self._faults(f"the workflow run is over the limit of {limit}", self.run.started_at)
            )
        else:
            arrivals = self._read(bundles)
        # Placeholders go last: the ledger keeps the first entry of a key, so a full record wins.
        if self.run.conclusion != "success" or self.run.attempt > 1:
            arrivals += list(self._of_failed_jobs(arrivals))
        return self._ledger_entries(arrivals)

    def _read(self, bundles: Sequence[Artifact]) -> list[_Arrival]:
        arrivals: list[_Arrival] = []
        read: list[Entry] = []

        def interrupted(retry_after: float | None = None) -> Interrupted:
            return Interrupted(self.run, [*self._ledger_entries(_in_order(arrivals)), *read], retry_after)

        for artifact in bundles:
            key = f"collected:bundle:{artifact.id}:{self.run.attempt}"
            if key in self.case.ledger:
                continue
            if self.remote.client.remaining.get("core", self.reserve) < self.reserve:
                raise interrupted()
            try:
                arrivals += self._unpack(artifact)
            except Unavailable as error:
                if isinstance(error, ReserveReached) or error.retry_after:
                    raise interrupted(error.retry_after) from None
                raise
            except (Unreadable, Refused) as problem:
                if not bundle.is_replaced(artifact.name, (other.name for other in bundles)):
                    reason = f"{code(artifact.name, 60)} is unusable: {problem}"
                    arrivals += self._faults(reason, artifact.created_at)
            read.append(Collected(key=key, at=self.case.now))
        return _in_order(arrivals)

    def _ledger_entries(self, arrivals: Sequence[_Arrival]) -> list[Entry]:
        return [*(entry for arrival in arrivals for entry in self._entries(arrival)), *self._submit(arrivals)]

    @property
    def _pull(self) -> int | None:
        return self.case.facts.pull.number if self.case.facts.pull else None

    def _unpack(self, artifact: Artifact) -> list[_Arrival]:
        with artifacts.opened(self.remote, artifact, MAX_BYTES) as archive:
            manifest = bundle.decode(archive.read(bundle.MANIFEST, bundle.MAX_MANIFEST_BYTES))
            own = {record.id: record for record in manifest.runs if record.pull == self._pull}
            earlier = own | {run.id: run.record for run in self.case.all_runs if run.record.outcome}
            records = [self._examined(record, archive, earlier) for record in own.values()]
        attempt = self._attempt(artifact, manifest.attempt)
        earliest = self.run.started_at if attempt == self.run.attempt else self.run.created_at

        def clamped(moment: datetime) -> datetime:
            return min(max(moment, earliest), artifact.created_at)

        return [
            _Arrival(record, attempt, clamped(record.started_at), clamped(record.outcome.finished_at))
            for record in records
            if record.outcome
        ]

    def _attempt(self, artifact: Artifact, claimed: int) -> int:
        if artifact.created_at >= self.run.started_at:
            return self.run.attempt
        return max(1, min(claimed, self.run.attempt - 1))

    def _examined(self, record: RunRecord, archive: Archive, earlier: Mapping[str, RunRecord]) -> RunRecord:
        if record.commit != self.run.head_sha:
            raise Refused(f"it is for {short(record.commit)}, but the run was for {short(self.run.head_sha)}")
        if stored := next((run for run in self.case.all_runs if run.id == record.id), None):
            workflow = stored.recorder.workflow
            if workflow is None or workflow.run != self.run.id:
                raise Refused(f"{record.id} was started by another recorder")
            if stored.record.outcome:
                return stored.record
            admission.check_owner(self.case.ledger, record, stored.recorder)
        if record.outcome is None:  # The job was killed.
            return replace(record, outcome=_ended("cancelled", record.commit, record.started_at))
        for name in bundle.files_of(record):
            limit = 2 * MAX_LOG_BYTES if name == record.outcome.log else MAX_BYTES
            with archive.open(bundle.file_name(name), limit) as content:
                self.gate.blobs.put(content, expected=name)
        commits = RemoteCommits(self.remote, self.reserve)
        return replace(record, outcome=ingest.examine(record, self.gate.blobs, commits, earlier))

    def _faults(self, problem: str, at: datetime) -> Iterator[_Arrival]:
        """A fault for every command item, since the affected one is unknown. An attempt stores only one."""
        commands = self.case.commands if self.run.head_sha == self.case.facts.head else []
        wanted: list[tuple[str | None, str | None]]
        wanted = [(item.id, part) for item in commands for part in item.parts or (None,)]
        for item, part in wanted or [(None, None)]:
            stub = bundle.FailedRun(
                id=f"cmd_{digest([self.run.id, self.run.attempt, item, part])[-20:]}",
                pull=self._pull,
                revision=self.case.revision,
                item=item,
                item_digest=self.case.pinned.item_digests[item] if item else None,
                part=part,
                job="",
            )
            yield self._placeholder(stub, _ended("fault", self.run.head_sha, at, problem), self.run.attempt)

    def _of_failed_jobs(self, arrivals: Sequence[_Arrival]) -> Iterator[_Arrival]:
        jobs = runs.jobs(self.remote, self.run)
        notes = list(runs.notes(self.remote, jobs, bundle.NOTE_TITLE))
        owners = {run.id: run.recorder.workflow for run in self.case.all_runs}
        own = {id for id, owner in owners.items() if owner and owner.run == self.run.id}
        for note in notes:
            for failed in bundle.read_note(note.message):
                if (failed.id in own or failed.id not in owners) and failed.pull == self._pull:
                    outcome = _ended("lost", self.run.head_sha, note.job.started_at)
                    yield self._placeholder(failed, outcome, note.job.attempt)

        records = [
            *(run.record for run in self.case.all_runs if run.id in own),
            *(a.record for a in arrivals),
        ]
        heard = {record.job for record in records if record.job and record.state != "fault"}
        if self.run.head_sha == self.case.facts.head:
            for job in silent(self.run, jobs, notes, heard)[:1]:
                yield from self._faults(f"the job {code(job.name, 60)} left no result", job.started_at)

    def _placeholder(self, failed: bundle.FailedRun, outcome: Outcome, attempt: int) -> _Arrival:
        record = RunRecord(
            **asdict(failed),
            repository=self.remote.name,
            argv=(self.run.path,),
            timeout_seconds=1,
            started_at=outcome.finished_at,
            checkout=outcome.checkout,
            outcome=outcome,
        )
        return _Arrival(record, attempt, outcome.finished_at, outcome.finished_at)

    def _entries(self, arrival: _Arrival) -> Iterator[Entry]:
        record, run = arrival.record, self.run
        workflow = WorkflowAttempt(run=run.id, attempt=arrival.attempt, path=run.path, base=self.base or "")
        yield admission.started(record, Recorder("actions", workflow=workflow), arrival.started_at)
        if record.outcome:
            yield admission.finished(record.id, record.outcome, arrival.finished_at)

    def _submit(self, arrivals: Sequence[_Arrival]) -> Iterator[Entry]:
        """Submissions for the runs that `closeout run` would have submitted."""
        submitted = {run.id for run in self.case.runs if run.submitted}
        for record, _, _, at in _in_order(arrivals):
            if record.is_for_submitting and record.id not in submitted:
                yield admission.submitted([record.id], record.commit, record.revision, at)


def _in_order(arrivals: Sequence[_Arrival]) -> list[_Arrival]:
    return sorted(arrivals, key=lambda arrival: (arrival.attempt, arrival.started_at))


def _ended(ending: Ending, commit: str, at: datetime, *problems: str) -> Outcome:
    return Outcome(ending=ending, finished_at=at, checkout=WorkTreeState(commit), problems=problems)
