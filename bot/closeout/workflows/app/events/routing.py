"""From an event to the work that it makes due, without a request to GitHub."""

import logging
import time
from collections.abc import Mapping
from typing import NamedTuple

from msgspec.structs import replace
from sqlalchemy import Connection

from closeout.adapters.database import deliveries, queue, repositories, subscriptions
from closeout.adapters.database.repositories import InstalledRepository
from closeout.adapters.database.subjects import Subject
from closeout.adapters.database.subscriptions import Subscription, base_topic, head_topic, issue_topic
from closeout.adapters.github.checks import REVIEW_STATUS
from closeout.core.model import globs
from closeout.formats.github import webhook
from closeout.formats.github.webhook import EventHint, WebhookEvent
from closeout.workflows.app import metrics
from closeout.workflows.app.context import Context

log = logging.getLogger("closeout")

GATHERING = 0.1  # One act on GitHub sends several events. This long a wait makes them one job.


class _Asking(NamedTuple):
    delivery: str
    at: float

    def add(self, connection: Connection, subject: Subject, fresh: bool = False) -> None:
        queue.add(connection, subject, self.at, fresh, self.delivery)


def take(context: Context, events: Mapping[str, WebhookEvent]) -> None:
    """Takes events by delivery id. When it returns, they and the work that they cause are on disk."""
    now = time.time()
    with context.database.writing() as connection:
        for event, ids in _alike(deliveries.add(connection, events, now)).items():
            _route(connection, event, _Asking(ids[-1], now + GATHERING))
    context.wake.set()
    metrics.WEBHOOKS.labels("stored").inc(len(events))
    for event, ids in _alike(events).items():
        log.info("webhook", extra=_named(event) | {"delivery": ids[-1], "also": ids[:-1], "result": "stored"})


def _alike(events: Mapping[str, WebhookEvent]) -> dict[WebhookEvent, list[str]]:
    """Deliveries that say the same, such as a review's comments, count once, in the place of the last."""
    alike: dict[WebhookEvent, list[str]] = {}
    for delivery, event in events.items():
        alike[event] = ids = alike.pop(event, [])
        ids.append(delivery)
    return alike


def _named(event: WebhookEvent) -> dict[str, object]:
    return {
        "event": event.name,
        "repository": event.repositories[0].full_name if len(event.repositories) == 1 else None,
        "subject": f"pull/{event.hint.number}" if isinstance(event.hint, webhook.PullChanged) else None,
    }


def replay(connection: Connection, subject: Subject, after: int) -> None:
    """Events that came during a job were routed by the old watch. This routes them by the new one."""
    at = time.time() + GATHERING
    for event, ids in _alike(deliveries.since(connection, after)).items():
        for named in event.repositories:
            _notify(connection, named.id, event.hint, _Asking(ids[-1], at), only=subject)


def expect(connection: Connection, subject: Subject, head: str, base: str) -> None:
    """Notes where a subject is said to be, until an evaluation finds out."""
    watch = subscriptions.find(connection, subject)
    if watch is None:
        subscriptions.save(connection, subject, Subscription(head=head, base=base), (), None)
    elif (watch.head, watch.base) != (head, base):
        subscriptions.amend(connection, subject, replace(watch, head=head, base=base))


def remember(connection: Connection, known: InstalledRepository, at: float) -> None:
    """Links to issues go by a repository's name, so a new name has them read again."""
    before = repositories.find(connection, known.id)
    if before != known:
        repositories.save(connection, known)
    if before and before.name != known.name:
        for subject in subscriptions.following(connection, issue_topic(before.name)):
            queue.add(connection, subject, at)


def _route(connection: Connection, event: WebhookEvent, asking: _Asking) -> None:
    hint = event.hint
    if isinstance(hint, webhook.Uninstalled):
        listed = {named.id for named in event.repositories}
        for known in repositories.of_installation(connection, event.installation):
            if hint.everywhere or known.id in listed:
                repositories.save(connection, known._replace(installed=False))
        return
    for named in event.repositories:
        _note_repository(connection, event, named, asking)
        _schedule(connection, named.id, hint, asking)
    if isinstance(hint, webhook.RepositoryChanged) and not event.repositories:
        for known in repositories.of_installation(connection, event.installation):
            repositories.save(connection, known._replace(installed=True))
            asking.add(connection, Subject(known.id))


def _note_repository(
    connection: Connection, event: WebhookEvent, named: webhook.Named, asking: _Asking
) -> None:
    """An event can be late. So a difference is checked with GitHub, and only GitHub makes one public."""
    before = repositories.find(connection, named.id)
    branch = named.default_branch or (before.default_branch if before else "")
    told = InstalledRepository(named.id, event.installation, named.full_name, branch, named.private)
    if told != before:
        remember(
            connection, told._replace(private=told.private or bool(before and before.private)), asking.at
        )
        if before:
            asking.add(connection, Subject(named.id))


def _schedule(connection: Connection, repository: int, hint: EventHint, asking: _Asking) -> None:
    match hint:
        case webhook.PullChanged(number, head, base, commanded):
            subject = Subject.pull(repository, number)
            if head and base:
                expect(connection, subject, head, base)
            asking.add(connection, subject, fresh=commanded)
        case webhook.GroupChanged(head, _, True):
            subscriptions.forget(connection, Subject.group(repository, head))
        case webhook.GroupChanged(head, base):
            expect(connection, Subject.group(repository, head), head, base)
            asking.add(connection, Subject.group(repository, head))
        case webhook.RepositoryChanged():
            asking.add(connection, Subject(repository))
        case webhook.RecheckAsked(head):
            for subject in subscriptions.following(connection, head_topic(repository, head)) or [
                Subject(repository)
            ]:
                asking.add(connection, subject, fresh=True)
        case _:
            _notify(connection, repository, hint, asking)


def _notify(
    connection: Connection, repository: int, hint: EventHint, asking: _Asking, only: Subject | None = None
) -> None:
    match hint:
        case webhook.IssueChanged(name, number):
            topic = issue_topic(name, number)
        case webhook.Pushed(branch):
            topic = base_topic(repository, branch)
        case webhook.CheckChanged(head):
            topic = head_topic(repository, head)
        case _:
            return
    for subject, watch in subscriptions.following(connection, topic).items():
        if only not in (None, subject):
            continue
        if isinstance(hint, webhook.CheckChanged) and not (hint.name or "").startswith(REVIEW_STATUS):
            _check_changed(connection, subject, watch, hint, asking)
        elif not isinstance(hint, webhook.Pushed) or _may_change_policy(hint, watch):
            asking.add(connection, subject)


def _may_change_policy(push: webhook.Pushed, watch: Subscription) -> bool:
    return push.paths is None or bool(globs.matching(push.paths, watch.policy_files))


def _check_changed(
    connection: Connection,
    subject: Subject,
    watch: Subscription,
    check: webhook.CheckChanged,
    asking: _Asking,
) -> None:
    """Only an evaluation adds to `awaited`. A start that arrives after its own end would stay there."""
    if not (watch.heeds_workflows if check.name is None else watch.heeds_checks):
        return
    brings_runs = check.name is None and check.state == "ended" and watch.awaits_runs
    if check.state == "failed" or watch.accepted or brings_runs:
        asking.add(connection, subject)
    elif check.state == "ended":
        awaited = watch.awaited - {check.name}
        if awaited != watch.awaited:
            subscriptions.amend(connection, subject, replace(watch, awaited=awaited))
        if not awaited:
            asking._replace(at=max(asking.at, watch.settles_at)).add(connection, subject)
