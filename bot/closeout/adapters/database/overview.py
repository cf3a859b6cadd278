"""Queries across subjects and repositories, for the periodic tasks and the metrics."""

import re

from sqlalchemy import Connection, func, select

from closeout.adapters.database.ledgers import lines_of
from closeout.adapters.database.subjects import Subject
from closeout.adapters.database.subscriptions import OPEN
from closeout.adapters.database.tables import due, repositories, watches

_DIGEST = re.compile(rb"sha256:[0-9a-f]{64}")


def installations(connection: Connection) -> set[int]:
    return set(connection.scalars(select(repositories.c.installation).where(repositories.c.installed)))


def digests_in_use(connection: Connection, repository: int) -> set[str]:
    """Every digest in the ledgers of what is open, whatever kind of entry holds it."""
    subjects = select(watches.c.subject).where(watches.c.repository == repository, OPEN)
    names = connection.scalars(subjects).all()
    lines = (line for name in names for line in lines_of(connection, Subject(repository, name)))
    return {digest.decode() for line in lines for digest in _DIGEST.findall(line)}


def queue_age(connection: Connection, now: float) -> float:
    """How long the oldest job has been due."""
    installed = select(repositories.c.id).where(repositories.c.installed)
    oldest = select(func.min(due.c.at)).where(due.c.at <= now, due.c.repository.in_(installed))
    since = connection.scalar(oldest)
    return 0 if since is None else now - since
