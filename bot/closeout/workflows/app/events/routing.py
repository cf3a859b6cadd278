"""From an event to the work that it makes due, without a request to GitHub."""

import logging
import time
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from msgspec.structs import replace
from sqlalchemy import Connection

from closeout.adapters.database import deliveries, left_groups, queue, repositories, subscriptions
from closeout.adapters.database.repositories import InstalledRepository
from closeout.adapters.database.subjects import Subject
from closeout.adapters.database.subscriptions import Subscription, base_topic, head_topic, issue_topic
from closeout.adapters.github.checks import REVIEW_STATUS
from closeout.core.model import globs
from closeout.core.model.merge_base import moves_merge_base
from closeout.formats.github import webhook
from closeout.formats.github.webhook import EventHint, WebhookEvent
from closeout.workflows.app import metrics
from closeout.workflows.app.context import Context

log = logging.getLogger("closeout")

GATHERING = 0.1  # One act on GitHub sends several events. This long a wait makes them one job.


@dataclass
class _Batch:
    """What the events of one transaction ask for. It is written at the end, since statements cost most."""

    wanted: dict[Subject, queue.Wanted] = field(default_factory=dict)
    expected: dict[Subject, tuple[str, str]] = field(default_factory=dict)  # A pull request's head and base.
    noted: dict[int, tuple[int, webhook.Named]] = field(default_factory=dict)  # By the repository's id.

    def write(self, connection: Connection) -> None:
        _expect_all(connection, self.expected)
        queue.add_all(connection, self.wanted)


class _Trigger(NamedTuple):
    """The delivery that makes subjects due, and when."""

    batch: _Batch
    delivery: str
    at: float

    def add(self, subject: Subject, fresh: bool = False) -> None:
        wanted = queue.Wanted(self.at, fresh, self.delivery)
        before = self.batch.wanted.get(subject, wanted)
        self.batch.wanted[subject] = queue.Wanted(
            min(self.at, before.at), fresh or before.fresh, self.delivery
        )


def take(context: Context, events: Mapping[str, WebhookEvent]) -> None:
    """Takes events by delivery id. When it returns, they and the work that they cause are on disk."""
    now, batch = time.time(), _Batch()
    with context.database.writing() as connection:
        for delivery, event in deliveries.add(connection, events, now).items():
            _route(connection, event, _Trigger(batch, delivery, now + GATHERING))
        batch.write(connection)
    context.wake.set()
    metrics.WEBHOOKS.labels("stored").inc(len(events))
    for delivery, event in events.items():
        log.info("webhook", extra=_named(event) | {"delivery": delivery, "result": "stored"})


def _named(event: WebhookEvent) -> dict[str, object]:
    return {
        "event": event.name,
        "repository": event.repositories[0].full_name if len(event.repositories) == 1 else None,
        "subject": f"pull/{event.hint.number}" if isinstance(event.hint, webhook.PullChanged) else None,
    }


def replay(connection: Connection, subject: Subject, after: int) -> None:
    """Routes the events that came during a job again, by the subscription that the job saved."""
    at, batch = time.time() + GATHERING, _Batch()
    followed = subscriptions.topics_of(connection, subject)
    for delivery, event in deliveries.since(connection, after).items():
        for named in event.repositories:
            if _topic(named.id, event.hint) in followed:
                _notify(connection, named.id, event.hint, _Trigger(batch, delivery, at), only=subject)
    batch.write(connection)


def expect(connection: Connection, subject: Subject, head: str, base: str) -> None:
    """Stores the head and base that an event reported, until an evaluation reads them from GitHub."""
    _expect_all(connection, {subject: (head, base)})


def _expect_all(connection: Connection, expected: Mapping[Subject, tuple[str, str]]) -> None:
    stored, changed = subscriptions.find_all(connection, expected), {}
    for subject, (head, base) in expected.items():
        if (before := stored.get(subject)) is None:
            changed[subject] = Subscription(head=head, base=base)
        elif (before.head, before.base) != (head, base):
            changed[subject] = replace(before, head=head, base=base)
    subscriptions.put_all(connection, changed)


def remember(connection: Connection, repository: InstalledRepository, at: float) -> None:
    """Saves a repository. Issue links use its name, so a rename makes the linking subjects due."""
    before = repositories.find(connection, repository.id)
    if before != repository:
        repositories.save(connection, repository)
    if before and before.name != repository.name:
        for subject in subscriptions.following(connection, issue_topic(before.name)):
            queue.add(connection, subject, at)


def _route(connection: Connection, event: WebhookEvent, trigger: _Trigger) -> None:
    hint = event.hint
    if isinstance(hint, webhook.Uninstalled):
        trigger.batch.noted.clear()
        listed = {named.id for named in event.repositories}
        for repository in repositories.of_installation(connection, event.installation):
            if hint.everywhere or repository.id in listed:
                repositories.save(connection, repository._replace(installed=False))
        return
    for named in event.repositories:
        if trigger.batch.noted.get(named.id) != (event.installation, named):
            trigger.batch.noted[named.id] = event.installation, named
            _note_repository(connection, event, named, trigger)
        _schedule(connection, named.id, hint, trigger)
    if isinstance(hint, webhook.RepositoryChanged) and not event.repositories:
        for repository in repositories.of_installation(connection, event.installation):
            repositories.save(connection, repository._replace(installed=True))
            trigger.add(Subject(repository.id))


def _note_repository(
    connection: Connection, event: WebhookEvent, named: webhook.Named, trigger: _Trigger
) -> None:
    """Events can be late, so a change is confirmed by a job, and no event makes a repository public."""
    before = repositories.find(connection, named.id)
    branch = named.default_branch or (before.default_branch if before else "")
    told = InstalledRepository(named.id, event.installation, named.full_name, branch, named.private)
    if told != before:
        remember(
            connection, told._replace(private=told.private or bool(before and before.private)), trigger.at
        )
        if before:
            trigger.add(Subject(named.id))


def _schedule(connection: Connection, repository: int, hint: EventHint, trigger: _Trigger) -> None:
    match hint:
        case webhook.PullChanged(number, head, base, commanded):
            subject = Subject.pull(repository, number)
            if head and base:
                trigger.batch.expected[subject] = head, base
            trigger.add(subject, fresh=commanded)
        case webhook.GroupChanged(head, _, True):
            left_groups.leave(connection, Subject.group(repository, head))
        case webhook.GroupChanged(head, base):
            expect(connection, Subject.group(repository, head), head, base)
            trigger.add(Subject.group(repository, head))
        case webhook.RepositoryChanged():
            trigger.add(Subject(repository))
        case webhook.RecheckAsked(head):
            for subject in subscriptions.following(connection, head_topic(repository, head)) or [
                Subject(repository)
            ]:
                trigger.add(subject, fresh=True)
        case _:
            _notify(connection, repository, hint, trigger)


def _topic(repository: int, hint: EventHint) -> str | None:
    match hint:
        case webhook.IssueChanged(name, number):
            return issue_topic(name, number)
        case webhook.Pushed(branch):
            return base_topic(repository, branch)
        case webhook.CheckChanged(head):
            return head_topic(repository, head)
    return None


def _notify(
    connection: Connection, repository: int, hint: EventHint, trigger: _Trigger, only: Subject | None = None
) -> None:
    if (topic := _topic(repository, hint)) is None:
        return
    for subject, subscription in subscriptions.following(connection, topic).items():
        if only not in (None, subject):
            continue
        if isinstance(hint, webhook.CheckChanged) and not (hint.name or "").startswith(REVIEW_STATUS):
            _check_changed(connection, subject, subscription, hint, trigger)
        elif not isinstance(hint, webhook.Pushed) or _push_matters(hint, subscription):
            trigger.add(subject)


def _push_matters(push: webhook.Pushed, subscription: Subscription) -> bool:
    """Whether a push to the base may change the policy, or move the merge base and with it the diff."""
    if push.paths is None or globs.matching(push.paths, subscription.policy_files):
        return True
    return moves_merge_base(subscription.commits, push.commits)


def _check_changed(
    connection: Connection,
    subject: Subject,
    subscription: Subscription,
    check: webhook.CheckChanged,
    trigger: _Trigger,
) -> None:
    """Never adds to `awaited`: a check whose start is delivered after its end would be awaited for ever."""
    if check.name is None:
        heeded = subscription.heeds_workflows or check.state != "pending"
        unblocks = subscription.stalled or (check.state == "ended" and subscription.awaits_runs)
    else:
        heeded = subscription.heeds_checks
        unblocks = subscription.restartable is None or check.name in subscription.restartable
    if not heeded:
        return
    if check.state == "failed" or subscription.accepted or subscription.held_back or unblocks:
        trigger.add(subject)
    elif check.state == "ended":
        awaited = subscription.awaited - {check.name}
        if awaited != subscription.awaited:
            subscriptions.amend(connection, subject, replace(subscription, awaited=awaited))
        if not awaited:
            trigger._replace(at=max(trigger.at, subscription.settles_at)).add(subject)
