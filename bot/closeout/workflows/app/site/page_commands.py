"""Comment commands that are given on a page."""

import time
from typing import NamedTuple

from sqlalchemy import Connection

from closeout.adapters.database import queue
from closeout.adapters.database.subjects import Subject
from closeout.core.commands import comments
from closeout.core.commands.comments import CommentCommand
from closeout.core.decide import decide
from closeout.core.model.case import Case
from closeout.core.model.errors import Refused
from closeout.core.model.ledger import Entry
from closeout.core.model.values import digest
from closeout.core.model.verdict import ItemResult, Verdict
from closeout.core.model.wording import code
from closeout.workflows.app.api import check_rate_limit
from closeout.workflows.app.authentication import Forbidden
from closeout.workflows.app.context import Context
from closeout.workflows.app.jobs import work
from closeout.workflows.app.site.sign_in import RepositoryAccess
from closeout.workflows.gate.evaluate import update_ledger


class Seen(NamedTuple):
    """What a form showed."""

    head: str
    item: str
    state: str  # From `state_of`.


def state_of(verdict: Verdict, item: ItemResult) -> str:
    """A digest of what a maintainer's answer to this item rests on."""
    rules = verdict.policy and verdict.policy.digest
    return digest(
        [verdict.base, verdict.revision, rules, item.id, item.state, item.runs, item.attempts, item.feedback]
    )


def give(
    context: Context, access: RepositoryAccess, subject: Subject, seen: Seen, command: CommentCommand
) -> bool:
    """Records the command's effect and publishes the verdict. A refused command stores nothing.

    Returns False for a form that was recorded before.
    """
    is_new = True
    known, number = access.known, subject.number
    assert number, "only a pull request takes commands"
    if not access.writes:  # The rules would refuse too, but only after spending the App's rate limit.
        raise Forbidden(f"{code(command.name)} needs write access to {code(known.name)}")
    check_rate_limit(context, known)

    def act(case: Case) -> list[Entry]:
        nonlocal is_new
        if not (case.facts.pull and case.facts.pull.open):
            raise Refused("the pull request is closed")
        effects = comments.from_page(case, command, seen.head)
        is_new, verdict = command.key not in case.ledger, decide(case)
        if is_new and seen.state not in (
            state_of(verdict, item) for item in verdict.items if item.id == seen.item
        ):
            raise Refused(f"{code(seen.item)} has changed since the page showed it; look at it again")
        return effects

    def make_due(connection: Connection) -> None:
        queue.add(connection, subject, time.time())

    with context.lock(subject), context.repository(known, make_due) as repository:
        source = repository.pull_source(number, senders=(command.by,))
        update_ledger(repository.gate(subject.name, source), act)
    work.run(context, subject)  # Evaluate at once, so the page after the redirect shows the effect.
    return is_new
