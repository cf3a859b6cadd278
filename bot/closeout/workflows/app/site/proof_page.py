"""What the App keeps of a pull request or merge group, for its page. Nothing here asks GitHub."""

from collections.abc import Callable
from typing import BinaryIO, NamedTuple

from msgspec.structs import replace
from sqlalchemy import Connection

from closeout.adapters.database import endings, hosted_runs, left_groups, queue, subscriptions
from closeout.adapters.database.ledgers import LedgerRows
from closeout.adapters.database.repositories import InstalledRepository
from closeout.adapters.database.subjects import Subject
from closeout.adapters.database.subscriptions import Subscription
from closeout.adapters.github.client import Missing
from closeout.adapters.github.oauth import web_url
from closeout.adapters.storage.blobs import Blobs
from closeout.core.model.errors import Unavailable, Unreadable
from closeout.core.model.ledger import Ledger
from closeout.core.model.records import ProofFile
from closeout.core.model.verdict import Verdict
from closeout.core.model.wording import code, short
from closeout.views.pages.model import Ended, ProofPage
from closeout.views.pages.proof import LiveLog, PageSubject
from closeout.workflows.app.context import Context
from closeout.workflows.gate.evaluate import now
from closeout.workflows.page import gather as page
from closeout.workflows.page import report as one_file
from closeout.workflows.page.ending import as_it_ended


class Stored(NamedTuple):
    watch: Subscription
    verdict: Verdict
    trouble: str | None  # Why the verdict could not be brought up to date.
    logs: list[LiveLog]
    ended: Ended | None = None


def stored(context: Context, known: InstalledRepository, subject: Subject) -> Stored:
    with context.database.reading() as connection:
        watch, verdict = subscriptions.find(connection, subject), subscriptions.verdict(connection, subject)
        due, rows = queue.find(connection, subject), hosted_runs.active(connection, subject)
        if past := _past(connection, subject, watch, verdict):
            return past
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


def _past(
    connection: Connection, subject: Subject, watch: Subscription | None, verdict: Verdict | None
) -> Stored | None:
    """A pull request or merge group that has ended, with its verdict from before then."""
    if subject.group_head:
        left = None if verdict else left_groups.find(connection, subject)
        if left is None:
            return None
        ended = Ended(how="no longer queued", decision=left.verdict.decision, at=left.at)
        return Stored(left.subscription, left.verdict, None, [], ended)
    if watch is None or verdict is None:
        return None
    ending = endings.find(connection, subject)
    if ending and (ending.closure.merged or not watch.open):
        last, ended = as_it_ended(ending, endings.verdict(connection, subject))
        about = replace(watch.about, title=ending.closure.title, author=ending.closure.author or "")
        return Stored(replace(watch, about=about), last, None, [], ended)
    if watch.open:
        return None
    # Its ending is not recorded yet, and the stored verdict is from after it.
    return Stored(watch, replace(verdict, items=()), None, [], Ended(how="no longer open", decision=None))


def described(context: Context, known: InstalledRepository, subject: Subject, found: Stored) -> PageSubject:
    repository, head = f"{web_url(context.github.api_url)}/{known.name}", found.verdict.head
    name = f"#{subject.number}" if subject.number else f"merge group {short(head)}"
    return PageSubject(
        name=f"{known.name} {name}",
        title=found.watch.about.title,
        author=found.watch.about.author,
        ended=found.ended,
        url=f"{repository}/pull/{subject.number}" if subject.number else f"{repository}/commit/{head}",
        repository_url=repository,
    )


def gather(
    context: Context,
    known: InstalledRepository,
    subject: Subject,
    found: Stored,
    address: Callable[[ProofFile], str],
) -> ProofPage:
    blobs, ledger = context.blobs_of(known), _ledger(context, subject, found)
    return page.gather(
        found.verdict, ledger, blobs, lambda file, _: address(file), now(), _policy(blobs, found)
    )


def report(context: Context, known: InstalledRepository, subject: Subject) -> str:
    """The page as one file."""
    found, blobs = stored(context, known, subject), context.blobs_of(known)
    about = described(context, known, subject, found)
    return one_file.report(
        found.verdict, _ledger(context, subject, found), blobs, about, _policy(blobs, found)
    )


def _ledger(context: Context, subject: Subject, found: Stored) -> Ledger:
    try:
        return LedgerRows(context.database, subject).read(found.verdict.head)
    except Unreadable:
        return Ledger()  # Still show the page: the check links here, and the verdict gives the cause.


def _policy(blobs: Blobs, found: Stored) -> str | None:
    if not (policy := found.watch.policy_blob) or not blobs.has(policy):
        return None
    with blobs.open(policy) as content:
        return content.read().decode()


def file(
    context: Context, known: InstalledRepository, subject: Subject, digest: str
) -> tuple[list[ProofFile], BinaryIO]:
    """Opens a file, with its names in this ledger. An upload that was never attached cannot be read."""
    named = [
        each for each in page.files_in(LedgerRows(context.database, subject).read()) if each.digest == digest
    ]
    blobs = context.blobs_of(known)
    if not named or not blobs.has(digest):
        raise Missing(f"{code(subject.name)} has no such file")
    return named, blobs.open(digest)
