"""Going round what is open, so that a lost webhook leaves nothing stale for long.

Each installation has its own round, which is taken in turns: a turn ends when its requests are spent.
"""

import logging
import math
import time
from collections.abc import Iterator
from contextlib import contextmanager

import msgspec
from sqlalchemy import Connection

from closeout.adapters.database import overview, periodic, queue, repositories, subscriptions
from closeout.adapters.database.repositories import InstalledRepository
from closeout.adapters.database.subjects import Subject
from closeout.adapters.github import listing
from closeout.adapters.github.client import Client, Denied, Missing
from closeout.core.model.errors import CloseoutError, Unavailable
from closeout.workflows.app import metrics
from closeout.workflows.app.context import Context
from closeout.workflows.app.events import routing
from closeout.workflows.app.jobs import work

log = logging.getLogger("closeout")

PREFIX = "sweep/"
POLL = 0.5
AFTER_FAILURE = 60
# No installation has under 5,000 requests an hour. One turn and 900 more stay within a fifth of that.
TURN = 75
SECONDS_A_REQUEST = 4
A_JOB = 4  # What is charged for a job that a look gives rise to.
RESERVE = 1000  # With fewer left in the hour, a turn is one look.


class SweepProgress(msgspec.Struct):
    rest: list[Subject] = []  # A repository stands for what is open in it.
    paid_at: float = 0  # When the requests made so far will have been earned.

    def spend(self, requests: int) -> None:
        self.paid_at = max(self.paid_at, time.time()) + requests * SECONDS_A_REQUEST

    def charge(self, client: Client) -> None:
        scarce = min(client.remaining.values(), default=RESERVE) < RESERVE
        self.spend(client.sent + (TURN if scarce else 0))

    @property
    def spent(self) -> bool:
        return self.paid_at - time.time() > (TURN - 1) * SECONDS_A_REQUEST


def start_rounds(context: Context) -> None:
    """Of every installation, also one that no event has told of. An unfinished round goes on instead."""
    with context.database.reading() as connection:
        before = overview.installations(connection)
    with context.github.own_client() as client:
        found = listing.installations(client)
    with context.database.writing() as connection:
        rounds = {name for name in periodic.names(connection) if name.startswith(PREFIX)}
        wanted = {f"{PREFIX}{installation}" for installation in found}
        for name in wanted:
            periodic.ensure(connection, name, time.time())
        for name in rounds - wanted:
            periodic.drop(connection, name)
        for installation in before - found:
            for known in repositories.of_installation(connection, installation):
                repositories.save(connection, known._replace(installed=False))


def take_next_turn(context: Context) -> float | None:
    """Returns 0 if there was one to take."""
    with context.database.reading() as connection:
        name = periodic.next_due(connection, PREFIX, time.time())
    if name is None:
        return None
    try:
        go_on_at = _take_turn(context, int(name.removeprefix(PREFIX)))
    except Exception as error:  # Whatever it is, the other installations must get their turns.
        log.warning("%s", error, extra={"chore": name}, exc_info=not isinstance(error, CloseoutError))
        pause = error.retry_after if isinstance(error, Unavailable) else None
        go_on_at = time.time() + (pause or AFTER_FAILURE)
    with context.database.writing() as connection:
        periodic.postpone(connection, name, go_on_at)
    return 0


def _take_turn(context: Context, installation: int) -> float:
    """Returns when to go on, which is never once the round is complete."""
    name = f"{PREFIX}{installation}"
    with context.database.reading() as connection:
        round = msgspec.json.decode(periodic.notes(connection, name) or "{}", type=SweepProgress)
        paused_until = queue.paused_until(connection, installation)
    if round.spent or paused_until > time.time():
        return max(round.paid_at, paused_until)
    try:
        if not round.rest:
            with _metered(context, installation, round) as client:
                round.rest = _repositories(context, client, installation)
        while round.rest and not round.spent and not context.stopping.is_set():
            _visit_next(context, installation, round)
    finally:
        with context.database.writing() as connection:
            periodic.note(connection, name, msgspec.json.encode(round).decode())
    return round.paid_at if round.rest else math.inf


@contextmanager
def _metered(context: Context, installation: int, round: SweepProgress) -> Iterator[Client]:
    with context.github.client(installation) as client:
        try:
            yield client
        finally:
            round.charge(client)


def _repositories(context: Context, client: Client, installation: int) -> list[Subject]:
    with context.database.reading() as connection:
        before = {known.id: known for known in repositories.of_installation(connection, installation)}
    listed = {
        found.id: InstalledRepository(found.id, installation, found.name, found.default_branch, found.private)
        for found in listing.repositories(client)
    }
    gone = {id: known._replace(installed=False) for id, known in before.items()}
    with context.database.writing() as connection:
        for id, known in (gone | listed).items():
            # An event that changed it meanwhile is newer than the list.
            stored = repositories.find(connection, id)
            if stored in (None, before.get(id)) or (id not in before and stored.installation != installation):
                routing.remember(connection, known, time.time())
    return [Subject(id) for id in listed]


def _visit_next(context: Context, installation: int, round: SweepProgress) -> None:
    """A failure ends the turn, so an outage is not met once for each pull request."""
    subject = round.rest.pop(0)
    with context.database.reading() as connection:
        known = repositories.find(connection, subject.repository)
    if known is None or not known.installed or known.installation != installation:
        return
    if not subject.number:
        try:
            with _metered(context, installation, round) as client:
                round.rest[:0] = _open_pulls(context, client, known)
        except (Missing, Denied) as refusal:
            log.warning("%s", refusal, extra={"repository": known.name})
        except Unavailable:
            with context.database.writing() as connection:  # A job is tried again until it works.
                queue.add(connection, subject, time.time())
            raise
    elif checked := work.look_again(context, known, subject, round.charge):
        round.spend(A_JOB * (len(checked.other_groups) + len(checked.other_pulls)))
        if checked.written:
            metrics.CORRECTIONS.inc()


def _open_pulls(context: Context, client: Client, known: InstalledRepository) -> list[Subject]:
    """Those known to be out of date first, then the green ones. A queued one brings its merge groups."""
    with context.database.reading() as connection:
        watched = overview.open_watches(connection, known.id)
    listed = {Subject.pull(known.id, n): at for n, at in listing.open_pulls(client, known.name).items()}
    groups = {subject: watch.base for subject, watch in watched.items() if subject.group_head}
    remote = context.github.remote(client, known.id, known.name)
    queued = {head for base in set(groups.values()) for head in listing.queued_groups(remote, base)}
    with context.database.writing() as connection:
        for group in groups:
            if group.group_head not in queued:
                _forget_unless_due(connection, group)
        for subject in listed.keys() - watched.keys():
            routing.expect(connection, subject, *listed[subject])

    def urgency(subject: Subject) -> tuple[bool, bool, int | None]:
        watch = watched.get(subject)
        current = watch is not None and listed.get(subject) == (watch.head, watch.base)
        return current, not (watch and watch.accepted), subject.number

    return sorted((listed.keys() | watched.keys()) - groups.keys(), key=urgency)


def _forget_unless_due(connection: Connection, group: Subject) -> None:
    """GitHub can announce a group before its queue lists it."""
    due = queue.find(connection, group)
    if due is None or due.at > time.time() + work.SOON:
        subscriptions.forget(connection, group)
