"""Where a recorder learns what to run, and hands in what happened."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Protocol

from msgspec.structs import replace

from closeout.adapters.git.commits import GitCommits
from closeout.adapters.ports import Commits
from closeout.adapters.storage.blobs import Blobs
from closeout.core.decide import decide
from closeout.core.model.errors import Refused, Unavailable
from closeout.core.model.issues import NO_ISSUE
from closeout.core.model.loaded_policy import LoadedPolicy
from closeout.core.model.records import Recorder, RunRecord
from closeout.core.model.verdict import ItemResult
from closeout.core.model.wording import short
from closeout.workflows.gate.evaluate import Gate, load_case
from closeout.workflows.gate.policies import resolve_policy
from closeout.workflows.proof import ingest

if TYPE_CHECKING:
    from closeout.adapters.app_client.server import Server

LOCAL = Recorder("local")


@dataclass(frozen=True)
class Plan:
    """The policy, head and issue revision that new runs belong to, and each item's current result."""

    pinned: LoadedPolicy
    head: str
    revision: str
    results: Sequence[ItemResult] = ()
    repository: str | None = None
    pull: int | None = None
    pin: str | None = None  # The commit that Dockerfiles are read from.
    merge_base: str | None = None


class RunSink(Protocol):
    def plan(self) -> Plan: ...

    def admit(self, record: RunRecord) -> None:
        """Reserves an attempt, or raises Refused."""

    def finish(self, record: RunRecord, blobs: Blobs) -> RunRecord:
        """Stores the outcome, whose files are in `blobs`. Returns the record with its reports summarised."""

    def submit(
        self, ids: Sequence[str], commit: str | None, revision: str | None, streams: Mapping[str, str]
    ) -> None: ...


@dataclass(frozen=True)
class LocalLedgerSink:
    """The ledger of a branch in this checkout."""

    gate: Gate

    def plan(self) -> Plan:
        case = load_case(self.gate, self.gate.store.read())
        return Plan(
            case.pinned,
            case.facts.head,
            case.revision,
            decide(case).items,
            pin=case.pin.commit,
            merge_base=case.facts.merge_base,
        )

    def admit(self, record: RunRecord) -> None:
        ingest.admit(self.gate, record, LOCAL)

    def finish(self, record: RunRecord, blobs: Blobs) -> RunRecord:
        assert blobs == self.gate.blobs, "a checkout has one store of blobs"
        return ingest.finish(self.gate, record, LOCAL)

    def submit(
        self, ids: Sequence[str], commit: str | None, revision: str | None, streams: Mapping[str, str]
    ) -> None:
        ingest.submit(self.gate, ids, commit, revision, streams)


@dataclass(frozen=True)
class ServerSink:
    """A pull request's ledger in the App. The commands come from git, so a server cannot make up its own."""

    server: "Server"
    commits: GitCommits
    repository: str
    pull: int

    def plan(self) -> Plan:
        verdict = self.server.verdict()
        if verdict.policy is None or verdict.revision is None:
            raise Unavailable("; ".join(item.message for item in verdict.items))
        self.commits.fetch(verdict.policy.commit)
        owner, imports = f"{self.repository.partition('/')[0]}/".lower(), verdict.policy.imports
        if any(pin.required and not pin.repository.lower().startswith(owner) for pin in imports):
            raise Refused("the server requires a policy from another owner's repository")
        pinned = resolve_policy(self.commits, verdict.policy.commit, imports).known_as(verdict.policy.digest)
        if pinned.lacks_access:
            raise Refused(str(pinned.errors[0]))
        if pinned.digest != verdict.policy.digest:
            raise Refused(
                f"the policy at {short(verdict.policy.commit)} is {pinned.digest} here, but"
                f" {verdict.policy.digest} on the server; use the same version of Closeout as the server"
            )
        return Plan(
            pinned,
            verdict.head,
            verdict.revision,
            verdict.items,
            self.repository,
            self.pull,
            verdict.policy.commit,
            verdict.merge_base,
        )

    def admit(self, record: RunRecord) -> None:
        self.server.admit(record)

    def finish(self, record: RunRecord, blobs: Blobs) -> RunRecord:
        return self.server.finish(record, blobs)

    def submit(
        self, ids: Sequence[str], commit: str | None, revision: str | None, streams: Mapping[str, str]
    ) -> None:
        self.server.submit(ids, commit, revision, streams)


@dataclass(frozen=True)
class DryRunSink:
    """Tries a policy that nothing has pinned. It keeps nothing, so it proves and spends nothing."""

    draft: LoadedPolicy
    head: str
    commits: Commits
    _finished: dict[str, RunRecord] = field(default_factory=dict)

    def plan(self) -> Plan:
        return Plan(self.draft, self.head, NO_ISSUE)

    def admit(self, record: RunRecord) -> None:
        """There is no attempt to reserve."""

    def finish(self, record: RunRecord, blobs: Blobs) -> RunRecord:
        self._finished[record.id] = record
        return replace(record, outcome=ingest.examine(record, blobs, self.commits, self._finished))

    def submit(
        self, ids: Sequence[str], commit: str | None, revision: str | None, streams: Mapping[str, str]
    ) -> None:
        """There is no ledger to submit to."""
