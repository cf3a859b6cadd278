"""The API's operations: read a verdict, and record runs, proof and reviews."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from typing import BinaryIO

from sqlalchemy import Connection

from closeout.adapters.database import queue, repositories, subscriptions
from closeout.adapters.database.ledgers import LedgerRows
from closeout.adapters.database.repositories import InstalledRepository
from closeout.adapters.github.client import Missing
from closeout.core.model.errors import Refused, Unavailable
from closeout.core.model.facts import Account
from closeout.core.model.ledger import RunFinished, RunStarted
from closeout.core.model.records import RunRecord
from closeout.core.model.review_records import ReviewRecord
from closeout.core.model.verdict import Verdict
from closeout.core.model.wording import code
from closeout.formats.api.bodies import CurrentPin, NewSubmission, ProofSet
from closeout.formats.review import Receipt
from closeout.workflows.app.authentication import Caller, Forbidden
from closeout.workflows.app.context import Context
from closeout.workflows.app.events import routing
from closeout.workflows.app.jobs import work
from closeout.workflows.gate.evaluate import Gate
from closeout.workflows.github.groups import gate_for_group
from closeout.workflows.github.pulls import gate_for
from closeout.workflows.proof import attach as proof
from closeout.workflows.proof import ingest
from closeout.workflows.review import receipts


class Busy(Unavailable):
    """The stored verdict is about to be replaced."""


def verdict(context: Context, caller: Caller) -> Verdict:
    """Evaluates afresh for a recorder. Others get the stored verdict, so cannot spend the rate limit."""
    subject = caller.subject
    if caller.recorder:
        with context.database.writing() as connection:
            _make_due(caller, connection)
        work.run(context, subject)
    now = time.time()
    with context.database.reading() as connection:
        due, stored = queue.find(connection, subject), subscriptions.verdict(connection, subject)
    if due:
        check_rate_limit(context, caller.known)
    if due and due.cause:
        raise Unavailable(due.cause, max(due.at - now, 1))
    if due and (due.resting or due.at <= now + routing.GATHERING) and not caller.recorder:
        raise Busy("the verdict is being worked out", 1)
    if stored is None:
        raise Missing(f"Closeout knows no {code(subject.name)} in {code(caller.known.name)}")
    return stored


def pin_of(verdict: Verdict) -> CurrentPin:
    if verdict.policy is None or verdict.revision is None:
        raise Unavailable("; ".join(item.message for item in verdict.items))
    return CurrentPin(head=verdict.head, base=verdict.base, revision=verdict.revision, policy=verdict.policy)


def admit(context: Context, caller: Caller, record: RunRecord) -> None:
    recorder = caller.recorder_of(record.commit)
    with _changing(context, caller) as gate:
        ingest.admit(gate, record, recorder)


def upload(context: Context, caller: Caller, id: str, digest: str, content: BinaryIO) -> None:
    recorder, ledger = caller.recorder_of(), LedgerRows(context.database, caller.subject).read()
    if not any((start.record.id, start.recorder) == (id, recorder) for start in ledger.all(RunStarted)):
        raise Forbidden(f"{id} is not a run that you started here")
    blobs = context.blobs_of(caller.known)
    # A finished run takes no new file. Known ones pass: a client resends all if `finish` times out.
    if any(finish.id == id for finish in ledger.all(RunFinished)) and not blobs.has(digest):
        raise Refused(f"{id} has finished")
    blobs.put(content, digest)


def finish(context: Context, caller: Caller, record: RunRecord) -> RunRecord:
    recorder = caller.recorder_of(record.commit)
    with _changing(context, caller) as gate:
        if record.outcome and record.outcome.log and not gate.blobs.has(record.outcome.log):
            raise Refused(f"the log of {record.id} has not been uploaded")
        return ingest.finish(gate, record, recorder)


def submit(context: Context, caller: Caller, submission: NewSubmission) -> None:
    caller.recorder_of()
    with _changing(context, caller) as gate:
        ingest.submit(gate, submission.ids, submission.commit, submission.revision, submission.streams)


def upload_proof(context: Context, caller: Caller, digest: str, content: BinaryIO) -> None:
    _check_takes_proof(caller)
    with context.database.reading() as connection:
        evaluated = subscriptions.verdict(connection, caller.subject) is not None
    if not evaluated:
        verdict(context, caller)  # Raises Missing if GitHub has no such pull request either.
    context.blobs_of(caller.known).put(content, digest)


def attach(context: Context, caller: Caller, sent: ProofSet) -> ProofSet:
    _check_takes_proof(caller, sent.commit)
    with _changing(context, caller) as gate:
        return ProofSet(
            commit=sent.commit,
            attachments=tuple(proof.attach(gate, sent.commit, sent.attachments, caller.recorder_of())),
        )


def file_receipt(context: Context, caller: Caller, receipt: Receipt) -> ReviewRecord:
    if caller.account is None:
        raise Forbidden(f"a receipt needs a person's token with write access to {code(caller.known.name)}")
    if not caller.subject.number:
        raise Refused("a receipt belongs to a pull request, not to a merge group")
    with _changing(context, caller, senders=(caller.account,)) as gate:
        return receipts.file_receipt(gate, receipt, by=caller.account)


def check_rate_limit(context: Context, known: InstalledRepository) -> None:
    with context.database.reading() as connection:
        pause = queue.paused_until(connection, known.installation) - time.time()
    if pause > 0:
        raise Unavailable("GitHub's rate limit is used up", pause)


def _check_takes_proof(caller: Caller, commit: str | None = None) -> None:
    caller.recorder_of(commit)
    if not caller.subject.number:
        raise Refused("proof files belong to a pull request, not to a merge group")


@contextmanager
def _changing(context: Context, caller: Caller, senders: tuple[Account, ...] = ()) -> Iterator[Gate]:
    """The locked gate. Each append also queues an evaluation, in the same transaction, so a crash
    cannot leave an outdated green check.
    """
    subject = caller.subject
    check_rate_limit(context, caller.known)
    with context.lock(subject), context.repository(caller.known, partial(_make_due, caller)) as repository:
        if subject.number:
            yield gate_for(repository, subject.number, senders)
        else:
            assert subject.group_head
            assert caller.group_base
            yield gate_for_group(repository, subject.group_head, caller.group_base)
    context.wake.set()


def _make_due(caller: Caller, connection: Connection) -> None:
    subject, now = caller.subject, time.time()
    stored = repositories.find(connection, caller.known.id)
    if stored is None or not stored.installed or stored.name != caller.known.name:
        private = caller.known.private or bool(stored and stored.private)
        routing.remember(connection, caller.known._replace(private=private), now)
    if subject.group_head and caller.group_base:
        routing.expect(connection, subject, subject.group_head, caller.group_base)
    queue.add(connection, subject, now)
