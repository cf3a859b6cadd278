"""What callers of the API can ask of hosted runs."""

import secrets
import time
from collections.abc import Sequence

from closeout.adapters.database import hosted_runs, queue, repositories
from closeout.adapters.database.hosted_runs import HostedRunRow
from closeout.adapters.database.ledgers import LedgerRows
from closeout.adapters.github import lookups, oidc
from closeout.adapters.github.client import Client, Denied, Missing
from closeout.core.hosted import hosting
from closeout.core.model.case import Case
from closeout.core.model.errors import Refused
from closeout.core.model.facts import Account
from closeout.core.model.ledger import Entry
from closeout.core.model.runs import runs_in
from closeout.core.people import roles
from closeout.formats.api.hosted import HostedProgress, HostedRun, HostedRuns
from closeout.workflows.app.authentication import Caller, Forbidden, Request
from closeout.workflows.app.context import Context
from closeout.workflows.app.events import routing
from closeout.workflows.app.hosted import queueing
from closeout.workflows.gate.evaluate import now, update_ledger
from closeout.workflows.github.pulls import gate_for

_WHO_MAY = "hosted runs are started with the GitHub token of the author, or of a person with write access"


def person(context: Context, request: Request) -> Account:
    if request.token is None or oidc.is_jwt(request.token):
        raise Forbidden(_WHO_MAY)
    try:
        with Client(context.github.api_url, request.token) as client:
            return lookups.user(client)
    except Denied:
        raise Forbidden(_WHO_MAY) from None


def start(context: Context, caller: Caller, by: Account, items: Sequence[str]) -> HostedRuns:
    """An item that is already queued or running is answered with that run."""
    subject, key = caller.subject, f"request:{secrets.token_hex(16)}"
    if not subject.number:
        raise Refused("hosted runs belong to a pull request, not to a merge group")

    def ask(case: Case) -> list[Entry]:
        if caller.recorder is None and not roles.is_author(case, by):
            raise Forbidden(_WHO_MAY)
        return [hosting.request(case, key, by, items, reviews=False)]

    with context.lock(subject), context.repository(caller.known) as repository:
        case = update_ledger(gate_for(repository, subject.number), ask)
        with context.database.writing() as connection:
            if repositories.find(connection, caller.known.id) is None:
                routing.remember(connection, caller.known, time.time())
            queue.add(connection, subject, time.time())
            rows = queueing.align(connection, subject, case)
    context.wake.set()
    context.host.wake.set()
    items = [hosting.item_to_run(case, name) for name in items]
    asked = [row for row in rows if (row.work.item in items if items else not row.work.review)]
    waiting = [id for id in hosting.waiting(case) if id in items or not items]
    return HostedRuns(tuple(map(_shown, asked)), tuple(waiting))


def progress(context: Context, caller: Caller, id: str, offset: int) -> HostedProgress:
    """Reads the row first, so that a run reported as ended has all its records and its whole log."""
    with context.database.reading() as connection:
        row = hosted_runs.find(connection, caller.subject, id)
    if row is None:
        raise Missing(f"{id} is not a recent hosted run of {caller.subject.name}")
    runs = runs_in(LedgerRows(context.database, caller.subject).read(row.work.head), (), now())
    records = tuple(run.record for run in runs if run.recorder.kind == "host" and run.record.job == id)
    log, offset = context.host.logs.read(id, offset)
    return HostedProgress(run=_shown(row), records=records, log=log, offset=offset)


def _shown(row: HostedRunRow) -> HostedRun:
    work = row.work
    return HostedRun(
        id=row.id, item=work.item, part=work.part, head=work.head, state=row.state, reason=row.reason
    )
