"""What the App keeps of a pull request or merge group, for its page. Nothing here asks GitHub."""

from collections.abc import Callable
from typing import BinaryIO, NamedTuple

from closeout.adapters.database import hosted_runs, queue, subscriptions
from closeout.adapters.database.ledgers import LedgerRows
from closeout.adapters.database.repositories import InstalledRepository
from closeout.adapters.database.subjects import Subject
from closeout.adapters.database.subscriptions import Subscription
from closeout.adapters.github.client import Missing
from closeout.core.model.errors import Unavailable, Unreadable
from closeout.core.model.ledger import Ledger
from closeout.core.model.records import ProofFile
from closeout.core.model.verdict import Verdict
from closeout.core.model.wording import code
from closeout.views.pages.model import ProofPage
from closeout.views.pages.proof import LiveLog
from closeout.workflows.app.context import Context
from closeout.workflows.gate.evaluate import now
from closeout.workflows.page import gather as page


class Stored(NamedTuple):
    watch: Subscription
    verdict: Verdict
    trouble: str | None  # Why the verdict could not be brought up to date.
    logs: list[LiveLog]


def stored(context: Context, known: InstalledRepository, subject: Subject) -> Stored:
    with context.database.reading() as connection:
        watch, verdict = subscriptions.find(connection, subject), subscriptions.verdict(connection, subject)
        due, rows = queue.find(connection, subject), hosted_runs.active(connection, subject)
    if watch is None or verdict is None:
        if due:
            raise Unavailable(due.cause or "the first verdict is being worked out", 1)
        raise Missing(f"Closeout knows no {code(subject.name)} in {code(known.name)}")
    logs = [
        LiveLog(
            row.id,
            f"{row.work.item} ({row.work.part})" if row.work.part else row.work.item,
            context.host.logs.read(row.id, 0)[0],
        )
        for row in rows
        if row.state == "running"
    ]
    return Stored(watch, verdict, due.cause if due else None, logs)


def gather(
    context: Context,
    known: InstalledRepository,
    subject: Subject,
    found: Stored,
    address: Callable[[ProofFile], str],
) -> ProofPage:
    blobs, policy, text = context.blobs_of(known), found.watch.policy_blob, None
    if policy and blobs.has(policy):
        with blobs.open(policy) as content:
            text = content.read().decode()
    try:
        ledger = LedgerRows(context.database, subject).read(found.verdict.head)
    except Unreadable:
        ledger = Ledger()  # Still show the page: the check links here, and the verdict gives the cause.
    return page.gather(found.verdict, ledger, blobs, lambda file, _: address(file), now(), text)


def file(
    context: Context, known: InstalledRepository, subject: Subject, digest: str
) -> tuple[ProofFile, BinaryIO]:
    """Opens a file that this ledger names. An upload that was never attached cannot be read."""
    named = page.files_in(LedgerRows(context.database, subject).read()).get(digest)
    blobs = context.blobs_of(known)
    if named is None or not blobs.has(digest):
        raise Missing(f"{code(subject.name)} has no such file")
    return named, blobs.open(digest)
