"""A recording job's sink: it writes every run to a bundle, and to the server while that answers."""

import shutil
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TypeVar

import msgspec
from msgspec.structs import replace

from closeout.adapters.git.local_state import replace_file
from closeout.adapters.ports import Commits
from closeout.adapters.storage.blobs import Blobs
from closeout.core.model.errors import Unavailable
from closeout.core.model.records import RunRecord
from closeout.formats import bundle
from closeout.workflows.proof import ingest
from closeout.workflows.run.sinks import Plan, RunSink

T = TypeVar("T")


@dataclass
class BundleSink:
    planned: Plan
    server: RunSink | None
    commits: Commits
    folder: Path
    job: str
    attempt: int
    outage: str | None = None  # Why the server was given up on.
    records: dict[str, RunRecord] = field(default_factory=dict)  # By id, started or finished.
    _unreported: set[str] = field(default_factory=set)

    @property
    def has_unreported(self) -> bool:
        return bool(self.records) and (self.server is None or bool(self._unreported))

    @property
    def has_evidence(self) -> bool:
        """The review workflow gets its evidence from bundles, whether or not there is a server."""
        policy = self.planned.pinned.policy
        return bool(self.records) and policy is not None and policy.has_reviewers

    def plan(self) -> Plan:
        return self.planned

    def admit(self, record: RunRecord) -> None:
        record = replace(record, job=self.job)
        self._tell(lambda server: server.admit(record))
        self._unreported.add(record.id)
        self._keep(record)

    def finish(self, record: RunRecord, blobs: Blobs) -> RunRecord:
        record = replace(record, job=self.job)
        for digest in bundle.files_of(record):
            with blobs.open(digest) as content, (self.folder / bundle.file_name(digest)).open("wb") as copy:
                shutil.copyfileobj(content, copy)
        self._keep(record)
        if received := self._tell(lambda server: server.finish(record, blobs)):
            self._unreported.remove(record.id)
            return received
        return replace(record, outcome=ingest.examine(record, blobs, self.commits, self.records))

    def submit(
        self, ids: Sequence[str], commit: str | None, revision: str | None, streams: Mapping[str, str]
    ) -> None:
        """Submits to the server only. A bundle's runs are submitted by the gate or App that imports it."""
        self._unreported.update(ids)
        self._tell(lambda server: server.submit(ids, commit, revision, streams))
        self._unreported.difference_update(ids)

    def _tell(self, call: Callable[[RunSink], T]) -> T | None:
        try:
            return call(self.server) if self.server else None
        except Unavailable as error:
            self.server, self.outage = None, str(error)
            return None

    def _keep(self, record: RunRecord) -> None:
        """Rewrites the manifest atomically, since the job can be killed at any moment."""
        self.records[record.id] = record
        (self.folder / "files").mkdir(parents=True, exist_ok=True)
        manifest = bundle.Manifest(attempt=self.attempt, runs=tuple(self.records.values()))
        replace_file(self.folder / bundle.MANIFEST, msgspec.json.encode(manifest))
