"""Doing what is due for one subject, and recording how that went."""

import io
import logging
import random
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass

from msgspec.structs import replace
from sqlalchemy import Connection

from closeout.adapters.database import deliveries, queue, repositories, subscriptions
from closeout.adapters.database.queue import Due
from closeout.adapters.database.repositories import InstalledRepository
from closeout.adapters.database.subjects import Subject
from closeout.adapters.database.subscriptions import Subscription
from closeout.adapters.github import listing
from closeout.adapters.github.client import Client, Denied, Missing
from closeout.adapters.github.content import RemoteCommits
from closeout.core.model.case import Case
from closeout.core.model.errors import CloseoutError, Unavailable, Unreadable
from closeout.core.model.facts import Ci
from closeout.core.model.ledger import Head
from closeout.core.model.policy import LoadedPolicy
from closeout.core.model.values import digest
from closeout.core.model.verdict import Verdict
from closeout.workflows.app import metrics
from closeout.workflows.app.context import Context
from closeout.workflows.app.events import routing
from closeout.workflows.app.events import subscriptions as watching
from closeout.workflows.app.hosted import queueing
from closeout.workflows.bundles.find import bundles
from closeout.workflows.github.groups import evaluate_group, publish_group
from closeout.workflows.github.pulls import evaluate_pull, publish_pull
from closeout.workflows.github.repository import GatedRepository, PublishResult
from closeout.workflows.github.undecided import publish_undecided
from closeout.workflows.page.gather import pinned_text

log = logging.getLogger("closeout")

SHOWN_AFTER = 3  # Failures in a row, before the check shows their cause.
MISSING_AFTER = 6  # GitHub also answers "not found" for what it has only just announced.
LONGEST_WAIT = 900
SOON = 60
# A subject that is asked for this often during its job rests for these seconds, or a stream of events would
# use up the rate limit on it. One that is accepted never rests, since its green may have to go.
BURST, REST = 5, 2


@dataclass(frozen=True)
class _Job:
    due: Due
    known: InstalledRepository
    watch: Subscription | None
    last_delivery: int  # The number of the last that had come when it began.


@dataclass(frozen=True)
class _JobResult:
    checked: PublishResult
    watch: Subscription
    again_at: float | None = None
    case: Case | None = None  # Of a pull request.


def run(context: Context, subject: Subject) -> None:
    """Does nothing unless the subject is due or resting. A failure is recorded for a retry, not raised."""
    with context.lock(subject):
        with context.database.reading() as connection:
            due, known = queue.find(connection, subject), repositories.find(connection, subject.repository)
            if due is None or known is None or (due.at > time.time() and not due.resting):
                return
            job = _Job(due, known, subscriptions.find(connection, subject), deliveries.latest(connection))
        try:
            with metrics.JOB_SECONDS.time():
                if subject == Subject(known.id):
                    _survey(context, job)
                elif _check(context, job):
                    metrics.TO_VERDICT.observe(time.time() - due.at)
            metrics.JOBS.labels("done").inc()
        except CloseoutError as error:
            log.warning("%s", error, extra=_named(job))
            _failed(context, job, error)
        except Exception:
            log.exception("a job failed", extra=_named(job))
            _failed(
                context, job, CloseoutError("Closeout met an error of its own, which is in the App's log")
            )
    context.wake.set()


def look_again(
    context: Context, known: InstalledRepository, subject: Subject, meter: Callable[[Client], None]
) -> PublishResult | None:
    """For the sweep: checks a subject that no job is about to. A failure makes it a job, and is raised."""
    with context.lock(subject):
        with context.database.writing() as connection:
            due = queue.find(connection, subject)
            if due and (due.failures or due.at <= time.time()):
                return None
            queue.add(connection, subject, time.time() + SOON)  # In case this process dies half-way.
            if (due := queue.find(connection, subject)) is None:
                return None
            job = _Job(due, known, subscriptions.find(connection, subject), deliveries.latest(connection))
        try:
            return _check(context, job, meter)
        except Exception:
            with context.database.writing() as connection:
                queue.add(connection, subject, time.time())
            raise
        finally:
            context.wake.set()


def _named(job: _Job) -> dict[str, str | None]:
    return {"delivery": job.due.delivery, "repository": job.known.name, "subject": job.due.subject.name}


def _survey(context: Context, job: _Job) -> None:
    """Brings a repository's name and visibility up to date, and makes its open pull requests due."""
    known, numbers = job.known._replace(installed=False), []
    with suppress(Missing):
        if (found := context.look_up(known.name)).id == known.id:
            with context.github.client(found.installation) as client:
                known, numbers = found, list(listing.open_pulls(client, found.name))
    with context.database.writing() as connection:
        # An event that changed it meanwhile is newer than this, and has asked for another look.
        if repositories.find(connection, known.id) == job.known:
            routing.remember(connection, known, time.time())
        for number in numbers:
            queue.add(connection, Subject.pull(known.id, number), time.time(), job.due.fresh)
        queue.done(connection, job.due, None)


def _check(
    context: Context, job: _Job, meter: Callable[[Client], None] = lambda _: None
) -> PublishResult | None:
    subject, result = job.due.subject, None
    if subject.number or job.watch:  # A merge group that was destroyed has no watch.
        with context.repository(job.known) as repository:
            try:
                result = _evaluate(repository, job)
            finally:
                meter(repository.github.client)
                for resource, left in repository.github.client.remaining.items():
                    metrics.RATE_LIMIT.labels(job.known.installation, resource).set(left)
    with context.database.writing() as connection:
        if result and not result.watch.accepted:
            queue.rest(connection, job.due, BURST, time.time() + REST)
        queue.done(connection, job.due, result.again_at if result else None)
        if result:
            _keep(connection, job, result)
        if result and result.case:
            queueing.align(connection, subject, result.case)
    context.host.wake.set()
    return result.checked if result else None


def _evaluate(repository: GatedRepository, job: _Job) -> _JobResult:
    take_in, case = bundles(repository.github), None
    if number := job.due.subject.number:
        pull = evaluate_pull(repository, number, fresh=job.due.fresh, take_in=take_in)
        checked, ledger, ci = publish_pull(repository, pull), pull.ledger, pull.seen.standing.ci
        commits, pin, case = RemoteCommits(repository.github), checked.verdict.policy, pull.case
        live = commits.policy(pull.seen.base_tip) if pull.seen.base_tip else LoadedPolicy()
        pinned = commits.policy(pin.commit) if pin and pin.digest != live.digest else live
    else:
        assert job.watch
        group = evaluate_group(repository, job.watch.head, job.watch.base, take_in=take_in)
        checked, own = publish_group(repository, group), group.case
        ledger, ci, live = own.ledger, own.facts.ci or Ci(), own.policies.live
        pinned = own.pinned if checked.verdict.policy else live
    for refusal in checked.refusals:
        log.warning("%s", refusal, extra=_named(job))
    if checked.written:
        log.info("published", extra=_named(job) | {"result": checked.verdict.decision})
    metrics.DECISIONS.labels(checked.verdict.decision).inc()
    head = ledger.last(Head)
    watch = watching.watch_of(checked, ci, head, live, pinned)
    watch = replace(watch, policy_blob=_keep_policy(repository, checked.verdict) if pinned.policy else None)
    if case:
        watch = replace(watch, about=watching.about(case))
    return _JobResult(checked, watch, watching.next_look(checked, head, time.time()), case)


def _keep_policy(repository: GatedRepository, verdict: Verdict) -> str | None:
    """It is only for the proof page, so a store that is down must not fail a published verdict."""
    text = (pinned_text(RemoteCommits(repository.github), verdict) or "").encode()
    with suppress(Unavailable, OSError):
        return digest(text) if repository.blobs.has(digest(text)) else repository.blobs.put(io.BytesIO(text))
    return None


def _keep(connection: Connection, job: _Job, result: _JobResult) -> None:
    subject, checked, soon = job.due.subject, result.checked, time.time() + routing.GATHERING
    if subject.group_head and subscriptions.find(connection, subject) is None:
        return
    subscriptions.save(
        connection, subject, result.watch, watching.topics(job.known.id, checked), checked.verdict
    )
    routing.replay(connection, subject, job.last_delivery)
    for number in checked.other_pulls:
        queue.add(connection, Subject.pull(job.known.id, number), soon)
    for head in checked.other_groups:
        routing.expect(connection, Subject.group(job.known.id, head), head, checked.base)
        queue.add(connection, Subject.group(job.known.id, head), soon)


def _failed(context: Context, job: _Job, error: CloseoutError) -> None:
    metrics.JOBS.labels("failed").inc()
    failures, subject = job.due.failures + 1, job.due.subject
    pause = error.retry_after if isinstance(error, Unavailable) else None
    lasting = failures >= SHOWN_AFTER or isinstance(error, Unreadable | Denied)
    shown = _show(context, job, error) if lasting and pause is None else None
    wait = pause or min(2 ** min(failures - 1, 20), LONGEST_WAIT) * random.uniform(0.75, 1)
    with context.database.writing() as connection:
        if isinstance(error, Missing) and (failures >= MISSING_AFTER or not (job.watch or job.due.fresh)):
            queue.done(connection, job.due, None)
            subscriptions.forget(connection, subject)
            return
        if pause:
            queue.pause(connection, job.known.installation, time.time() + pause)
        queue.failed(connection, job.due, str(error), time.time() + wait)
        if shown:
            _keep(
                connection,
                job,
                _JobResult(shown, Subscription(head=shown.head, base=shown.base, open=shown.open)),
            )


def _show(context: Context, job: _Job, error: CloseoutError) -> PublishResult | None:
    if job.watch is None:
        return None
    try:
        with context.repository(job.known) as repository:
            return publish_undecided(
                repository,
                job.due.subject.name,
                error,
                head=job.watch.head,
                base=job.watch.base,
                default_branch=job.known.default_branch,
            )
    except Exception as second:  # Whatever it is, the first failure must still be recorded.
        log.warning("the check cannot show that: %s", second, extra=_named(job))
        return None
