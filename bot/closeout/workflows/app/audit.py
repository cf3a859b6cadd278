"""A repository's audit, from the stored endings. Nothing here asks GitHub."""

from datetime import datetime

from closeout.adapters.database import endings
from closeout.adapters.database.repositories import InstalledRepository
from closeout.core.audit.report import Audit, audit_of
from closeout.core.model.wording import count
from closeout.workflows.app.context import Context


def audit_repository(context: Context, known: InstalledRepository, since: datetime | None) -> Audit:
    with context.database.reading() as connection:
        notices = []
        if unknown := len(endings.unrecorded(connection, known.id)):
            closed = count(unknown, "closed pull request")
            notices.append(f"this leaves out {closed}, until GitHub says which were merged")
        return audit_of(known.name, endings.merged(connection, known.id, since), since, "app", notices)
