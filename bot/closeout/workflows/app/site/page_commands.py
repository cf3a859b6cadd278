"""Comment commands that are given on a page."""

import time

from sqlalchemy import Connection

from closeout.adapters.database import queue
from closeout.adapters.database.subjects import Subject
from closeout.core.commands import comments
from closeout.core.commands.comments import CommentCommand
from closeout.core.model.case import Case
from closeout.core.model.errors import Refused
from closeout.core.model.ledger import Entry
from closeout.core.model.wording import code
from closeout.workflows.app.api import check_rate_limit
from closeout.workflows.app.authentication import Forbidden
from closeout.workflows.app.context import Context
from closeout.workflows.app.jobs import work
from closeout.workflows.app.site.sign_in import RepositoryAccess
from closeout.workflows.gate.evaluate import update_ledger


def give(
    context: Context, access: RepositoryAccess, subject: Subject, head: str, command: CommentCommand
) -> None:
    """Records the command's effect and publishes the verdict. A refused command stores nothing."""
    known, number = access.known, subject.number
    assert number, "only a pull request takes commands"
    if not access.writes:  # The rules would refuse too, but only after spending the App's rate limit.
        raise Forbidden(f"{code(command.name)} needs write access to {code(known.name)}")
    check_rate_limit(context, known)

    def act(case: Case) -> list[Entry]:
        if not (case.facts.pull and case.facts.pull.open):
            raise Refused("the pull request is closed")
        return comments.from_page(case, command, head)

    def make_due(connection: Connection) -> None:
        queue.add(connection, subject, time.time())

    with context.lock(subject), context.repository(known, make_due) as repository:
        source = repository.pull_source(number, senders=(command.by,))
        update_ledger(repository.gate(subject.name, source), act)
    work.run(context, subject)  # Evaluate at once, so the page after the redirect shows the effect.
