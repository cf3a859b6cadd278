"""Recording how a pull request ended. Its verdict is the last one while it was open, never a later one."""

import logging

from closeout.adapters.database import endings, repositories, subscriptions
from closeout.adapters.database.ledgers import LedgerRows
from closeout.adapters.database.repositories import InstalledRepository
from closeout.adapters.database.subjects import Subject
from closeout.adapters.github import closures
from closeout.core.audit import standing
from closeout.core.model.audit import Closure
from closeout.core.model.errors import CloseoutError, Unreadable
from closeout.core.model.ledger import Ledger
from closeout.workflows.app.context import Context

log = logging.getLogger("closeout")


def record(context: Context, subject: Subject, closure: Closure) -> None:
    """For a job that found its pull request closed, before it stores that. A merge is recorded once."""
    with context.database.reading() as connection:
        known = endings.find(connection, subject)
    if not (known and known.closure.merged):
        _save(context, subject, closure)


def catch_up(context: Context) -> None:
    """Records the endings that no job did: those from before an upgrade, or whose evaluation failed."""
    with context.database.reading() as connection:
        installed = [repository for repository in repositories.every(connection) if repository.installed]
    for repository in installed:
        try:
            _catch_up(context, repository)
        except CloseoutError as error:
            log.warning("%s", error, extra={"repository": repository.name})


def _catch_up(context: Context, repository: InstalledRepository) -> None:
    with context.database.reading() as connection:
        numbers = [each.number for each in endings.unrecorded(connection, repository.id) if each.number]
    for start in range(0, len(numbers), closures.AT_ONCE):
        if context.stopping.is_set():
            return
        with context.repository(repository) as gated:
            found = closures.read(gated.github, numbers[start : start + closures.AT_ONCE])
        for closure in found:
            subject = Subject.pull(repository.id, closure.number)
            with context.lock(subject):
                with context.database.reading() as connection:
                    followed, known = (
                        subscriptions.find(connection, subject),
                        endings.find(connection, subject),
                    )
                if followed and not followed.open and not known:  # A job may have come between.
                    _save(context, subject, closure)


def _save(context: Context, subject: Subject, closure: Closure) -> None:
    with context.database.reading() as connection:
        followed, known = subscriptions.find(connection, subject), endings.find(connection, subject)
        is_first_look = followed is not None and followed.open and known is None
        verdict = (subscriptions if is_first_look else endings).verdict(connection, subject)
    if known:
        last = known.standing
    elif followed and followed.standing:
        last = standing.caught_up(followed.standing, _ledger(context, subject))
    else:
        last = standing.from_ledger(
            _ledger(context, subject), closure.head, closure.base, closure.at, verdict
        )
    if verdict and last.decision and (verdict.head, verdict.decision) != (last.head, last.decision):
        verdict = None  # The stored one is not the one that stood.
    with context.database.writing() as connection:
        endings.save(connection, subject, standing.ending(closure, last), verdict)


def _ledger(context: Context, subject: Subject) -> Ledger:
    try:
        return LedgerRows(context.database, subject).read()
    except Unreadable:
        return Ledger()  # The merge is then listed as one that was never judged.
