"""Removing old logs, reports and proof files. A verdict reads only the ledger, which is kept for good."""

import logging
import time

from closeout.adapters.database import overview, repositories
from closeout.workflows.app.context import Context

log = logging.getLogger("closeout")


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
        for digest in old:
            if context.stopping.is_set():
                return
            blobs.remove(digest)
        if old:
            log.info("removed %d old files", len(old), extra={"repository": repository.name})
