"""The sweep: rechecking every open pull request, so that a lost webhook leaves nothing stale for long.

Each installation has its own round, which is taken in turns: a turn ends when its requests are spent.
"""

import logging
import math
import time
from collections.abc import Iterator
from contextlib import contextmanager

import msgspec
from sqlalchemy import Connection

from closeout.adapters.database import left_groups, overview, periodic, queue, repositories, subscriptions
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
A_JOB = 4  # The requests charged for each job that a visit causes.
RESERVE = 1000  # With fewer requests left in the hour, a turn is one visit.


class SweepProgress(msgspec.Struct):
    rest: list[Subject] = []  # Still to visit. A repository stands for its open pull requests.
    paid_at: float = 0  # When the budget will have covered the requests made so far.

    def spend(self, requests: int) -> None:
        self.paid_at = max(self.paid_at, time.time()) + requests * SECONDS_A_REQUEST

    def charge(self, client: Client) -> None:
        scarce = min(client.remaining.values(), default=RESERVE) < RESERVE
        self.spend(client.sent + (TURN if scarce else 0))

    @property
    def spent(self) -> bool:
        return self.paid_at - time.time() > (TURN - 1) * SECONDS_A_REQUEST


def start_rounds(context: Context) -> None:
    """Starts a round for every installation that GitHub lists. An unfinished round continues instead."""
    with context.database.reading() as connection:
        before = overview.installations(connection)
    with context.github.own_client() as client:
        found = listing.installations(client)
    with context.database.writing() as connection:
        wanted = {f"{PREFIX}{installation}" for installation in found}
        for name in wanted:
            periodic.ensure(connection, name, time.time())
        periodic.drop_others(connection, PREFIX, wanted)
        for installation in before - found:
            for repository in repositories.of_installation(connection, installation):
                repositories.save(connection, repository._replace(installed=False))


def take_next_turn(context: Context) -> float | None:
    """Takes the turn that is due, if any, and then returns 0 so that the next follows at once."""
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
    """Returns the time of the next turn, or infinity when the round is complete."""
    name = f"{PREFIX}{installation}"
    with context.database.reading() as connection:
        progress = msgspec.json.decode(periodic.notes(connection, name) or "{}", type=SweepProgress)
        paused_until = queue.paused_until(connection, installation)
    if progress.spent or paused_until > time.time():
        return max(progress.paid_at, paused_until)
    try:
        if not progress.rest:
            with _metered(context, installation, progress) as client:
                progress.rest = _repositories(context, client, installation)
        while progress.rest and not progress.spent and not context.stopping.is_set():
            _visit_next(context, installation, progress)
    finally:
        with context.database.writing() as connection:
            periodic.note(connection, name, msgspec.json.encode(progress).decode())
    return progress.paid_at if progress.rest else math.inf


@contextmanager
def _metered(context: Context, installation: int, progress: SweepProgress) -> Iterator[Client]:
    with context.github.client(installation) as client:
        try:
            yield client
        finally:
            progress.charge(client)


def _repositories(context: Context, client: Client, installation: int) -> list[Subject]:
    with context.database.reading() as connection:
        before = {
            repository.id: repository for repository in repositories.of_installation(connection, installation)
        }
    listed = {
        found.id: InstalledRepository(found.id, installation, found.name, found.default_branch, found.private)
        for found in listing.repositories(client)
    }
    gone = {id: repository._replace(installed=False) for id, repository in before.items()}
    with context.database.writing() as connection:
        for id, repository in (gone | listed).items():
            # If an event changed the row meanwhile, that event is newer than the list.
            stored = repositories.find(connection, id)
            if stored in (None, before.get(id)) or (id not in before and stored.installation != installation):
                routing.remember(connection, repository, time.time())
    return [Subject(id) for id in listed]


def _visit_next(context: Context, installation: int, progress: SweepProgress) -> None:
    """A failure ends the turn, so an outage is not met once for each pull request."""
    subject = progress.rest.pop(0)
    with context.database.reading() as connection:
        repository = repositories.find(connection, subject.repository)
    if repository is None or not repository.installed or repository.installation != installation:
        return
    if not subject.number:
        try:
            with _metered(context, installation, progress) as client:
                progress.rest[:0] = _open_pulls(context, client, repository)
        except (Missing, Denied) as refusal:
            log.warning("%s", refusal, extra={"repository": repository.name})
        except Unavailable:
            context.make_due(subject)  # Unlike the sweep, a job is retried until it works.
            raise
    elif published := work.look_again(context, repository, subject, progress.charge):
        progress.spend(A_JOB * (len(published.other_groups) + len(published.other_pulls)))
        if published.written:
            metrics.CORRECTIONS.inc()


def _open_pulls(context: Context, client: Client, repository: InstalledRepository) -> list[Subject]:
    """Pull requests to visit: outdated ones first, then accepted ones. They bring their merge groups."""
    with context.database.reading() as connection:
        subscribed = subscriptions.open_in(connection, repository.id)
    pulls = listing.open_pulls(client, repository.name)
    listed = {Subject.pull(repository.id, number): at for number, at in pulls.items()}
    groups = {subject: each.base for subject, each in subscribed.items() if subject.group_head}
    remote = context.github.remote(client, repository.id, repository.name)
    queued = {head for base in set(groups.values()) for head in listing.queued_groups(remote, base)}
    with context.database.writing() as connection:
        for group in groups:
            if group.group_head not in queued:
                _forget_unless_due(connection, group)
        for subject in listed.keys() - subscribed.keys():
            routing.expect(connection, subject, *listed[subject])

    def urgency(subject: Subject) -> tuple[bool, bool, int | None]:
        subscription = subscribed.get(subject)
        current = subscription is not None and listed.get(subject) == (subscription.head, subscription.base)
        return current, not (subscription and subscription.accepted), subject.number

    return sorted((listed.keys() | subscribed.keys()) - groups.keys(), key=urgency)


def _forget_unless_due(connection: Connection, group: Subject) -> None:
    """GitHub can announce a group before its queue lists it."""
    due = queue.find(connection, group)
    if due is None or due.at > time.time() + work.SOON:
        left_groups.leave(connection, group)
