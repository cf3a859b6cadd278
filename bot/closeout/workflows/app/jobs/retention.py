"""Removing old logs, reports and proof files. A verdict reads only the ledger, which is kept for good."""

import logging
import time

from closeout.adapters.database import overview, repositories
from closeout.workflows.app.context import Context

log = logging.getLogger("closeout")

ABANDONED_AFTER = (
    3600  # Seconds without a write. The slowest upload that is allowed writes every few minutes.
)


def remove_old_files(context: Context) -> None:
    """A file stays, however old, while the ledger of an open pull request or merge group names it."""
    with context.database.reading() as connection:
        stored = repositories.every(connection)
    limit = time.time() - context.retention_days * 24 * 3600
    for repository in stored:
        blobs = context.blobs_of(repository)
        if context.stopping.is_set():
            return
        if not (old := {digest for digest, stored_at in blobs.listed() if stored_at < limit}):
            continue
        with context.database.reading() as connection:
            old -= overview.digests_in_use(connection, repository.id)
        removed = 0
        for digest in old:
            if context.stopping.is_set():
                return
            removed += blobs.remove(digest, put_before=limit)  # It may have been uploaded again since.
        if removed:
            log.info("removed %d old files", removed, extra={"repository": repository.name})


def remove_partial_uploads(context: Context) -> None:
    with context.database.reading() as connection:
        stored = repositories.every(connection)
    for repository in stored:
        context.blobs_of(repository).remove_partial(time.time() - ABANDONED_AFTER)
