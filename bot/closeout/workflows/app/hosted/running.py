"""Carrying out one hosted run. It takes no subject lock, since the ledger refuses a conflicting append."""

import logging
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import AbstractContextManager, ExitStack
from dataclasses import dataclass, replace
from threading import Event

from msgspec import structs
from sqlalchemy import Connection

from closeout.adapters.containers import Files
from closeout.adapters.database import queue, repositories
from closeout.adapters.database.hosted_runs import HostedRunRow
from closeout.adapters.github.tarballs import Tarballs
from closeout.adapters.ports import Source
from closeout.adapters.storage.blobs import Blobs
from closeout.core import review_plan
from closeout.core.decide import decide
from closeout.core.kinds.browser.item import browser_items
from closeout.core.model.case import Case
from closeout.core.model.errors import CloseoutError, Refused, Unavailable
from closeout.core.model.facts import Facts
from closeout.core.model.ledger import Ledger
from closeout.core.model.records import RunRecord
from closeout.core.model.wording import short
from closeout.core.reviews import eligibility
from closeout.core.runs import admission
from closeout.workflows.app.context import INTERNAL_ERROR, Context
from closeout.workflows.app.hosted import ending, queueing, walking
from closeout.workflows.app.hosted.ending import HOST
from closeout.workflows.gate.evaluate import Gate, load_case, now
from closeout.workflows.github.pulls import gate_for
from closeout.workflows.github.repository import GatedRepository
from closeout.workflows.proof import ingest
from closeout.workflows.review.start import ReviewEnvironment, review
from closeout.workflows.run import tasks
from closeout.workflows.run.containers import run_in_containers
from closeout.workflows.run.session import Recorded, RunSession
from closeout.workflows.run.sinks import Plan

log = logging.getLogger("closeout")


def carry_out(context: Context, row: HostedRunRow, cancelled: Event) -> None:
    fault = dropped = None
    try:
        dropped = _attempt(context, row, cancelled)
    except CloseoutError as error:
        fault = str(error) or None
    except Exception:
        log.exception("the hosted run %s", row.id)
        fault = INTERNAL_ERROR
    if cancelled.is_set():
        fault, dropped = None, "cancelled: the App is stopping"
    ending.end(context, row, fault, dropped)


def _attempt(context: Context, row: HostedRunRow, cancelled: Event) -> str | None:
    """Carries out the run, or returns the reason why it was dropped before it began."""

    def make_due(connection: Connection) -> None:
        queue.add(connection, row.subject, time.time())
        context.wake.set()

    with context.database.reading() as connection:
        installed = repositories.find(connection, row.subject.repository)
    assert installed
    assert row.subject.number
    with ExitStack() as stack:
        try:
            repository = stack.enter_context(context.repository(installed, make_due))
            gate = gate_for(repository, row.subject.number)
            case = load_case(gate, gate.store.read())
        except Unavailable as error:  # The evaluation that follows waits for GitHub, and queues it again.
            return f"put off: {error}"
        if row.work not in queueing.due_in(case):  # It may have waited long, and an event may have been lost.
            return queueing.why_dropped(case, row.work)
        if row.work.review:
            _review(context, row, repository, gate, case, cancelled)
            return None
        progress = _Log(stack.enter_context(context.host.logs.writing(row.id)))
        sink = _HostedSink(gate, case, row.id)
        recorded = _in_containers(context, row, repository, sink, progress, cancelled)
        if not recorded.refusals:
            return None
        if all(run.id != row.id for run in recorded.runs):
            # A push may have come first, or another run may have taken the last free attempt.
            case = load_case(gate, gate.store.read())
            if row.work not in queueing.due_in(case):
                return f"put off: {'; '.join(recorded.refusals)}"
        raise Refused(*recorded.refusals)


def _review(
    context: Context, row: HostedRunRow, repository: GatedRepository, gate: Gate, case: Case, cancelled: Event
) -> None:
    """The reviewer is a process of this machine, and gets the head only as files to read."""
    source = Tarballs(repository.github)

    def files(commit: str) -> AbstractContextManager[Files]:
        return source.files(source.tree(commit), commit)

    gate = replace(gate, source=_OnlyAt(gate.source, row.work.head))
    environment = ReviewEnvironment(gate, files, HOST, context.host.operator, cancelled)
    if walked := next((item for item in browser_items(case.policy) if item.id == row.work.item), None):
        walking.walk_hosted(context, row.id, environment, case, walked)
        return
    item = review_plan.item_named(case, row.work.item)
    review(environment, item.id, provider=eligibility.provider(case, item))


def _in_containers(
    context: Context,
    row: HostedRunRow,
    repository: GatedRepository,
    sink: "_HostedSink",
    progress: "_Log",
    cancelled: Event,
) -> Recorded:
    plan = sink.plan()
    selection = tasks.select(plan, [row.work.item], row.work.part)
    networked = any(task.container and task.container.network != "none" for task in selection.items)
    if networked and not context.host.network:
        raise Refused("the item needs a network, and `CLOSEOUT_HOSTED_NETWORK` is off")
    named = [*selection.setup, *(replace(task, id=row.id) for task in selection.items)]
    session = RunSession(sink, plan, repository.blobs, progress, cancelled)
    source = Tarballs(repository.github)
    return run_in_containers(session, context.host.engine, source, replace(selection, tasks=named))


@dataclass(frozen=True)
class _OnlyAt:
    """A source that refuses any other head, because permission to run was given for this one."""

    source: Source
    head: str

    def gather(self, ledger: Ledger) -> Facts:
        facts = self.source.gather(ledger)
        if facts.head != self.head:
            raise Refused(f"the head became {short(facts.head)} before the review began")
        return facts


@dataclass(frozen=True)
class _HostedSink:
    """Each record gets the hosted run's ID as its job, which ties an item to its setup and its red run."""

    gate: Gate
    case: Case
    job: str

    def plan(self) -> Plan:
        case, facts = self.case, self.case.facts
        assert facts.pull
        return Plan(
            pinned=case.pinned,
            head=facts.head,
            revision=case.revision,
            results=decide(case).items,
            repository=facts.repository,
            pull=facts.pull.number,
            pin=case.pin.commit,
            merge_base=facts.merge_base,
        )

    def admit(self, record: RunRecord) -> None:
        ingest.admit(self.gate, structs.replace(record, job=self.job), HOST)

    def finish(self, record: RunRecord, blobs: Blobs) -> RunRecord:
        return ingest.finish(self.gate, structs.replace(record, job=self.job), HOST)

    def submit(
        self, ids: Sequence[str], commit: str | None, revision: str | None, streams: Mapping[str, str]
    ) -> None:
        """The App saw the run itself, so there is nothing to ask GitHub."""
        assert commit
        assert revision
        ending.append(self.gate.store, lambda _: [admission.submitted(ids, commit, revision, now())])


@dataclass(frozen=True)
class _Log:
    output_to: Callable[[bytes], None]

    def started(self, record: RunRecord) -> None:
        role = f"the {record.role} of " if record.role else ""
        self.output(f"closeout: {role}{record.item}, {record.id}\n".encode())

    def output(self, piece: bytes) -> None:
        self.output_to(piece)

    def finished(self, record: RunRecord) -> None:
        """Nothing to log: the record holds the outcome."""
