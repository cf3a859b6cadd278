"""Doing what is due for one subject, and scheduling its next look or its retry."""

import logging
import math
import random
import time
from collections.abc import Callable
from contextlib import suppress

from sqlalchemy import Connection

from closeout.adapters.database import (
    deliveries,
    left_groups,
    queue,
    repositories,
    subscriptions,
)
from closeout.adapters.database.queue import Due
from closeout.adapters.database.repositories import InstalledRepository
from closeout.adapters.database.subjects import Subject
from closeout.adapters.database.subscriptions import Subscription
from closeout.adapters.github import listing
from closeout.adapters.github.client import Client, Denied, Missing
from closeout.adapters.github.pace import JobPace
from closeout.core.model.errors import CloseoutError, Unavailable, Unreadable
from closeout.workflows.app import metrics
from closeout.workflows.app.context import INTERNAL_ERROR, Context
from closeout.workflows.app.events import routing
from closeout.workflows.app.hosted import queueing
from closeout.workflows.app.jobs.endings import record as record_ending
from closeout.workflows.app.jobs.evaluation import Job, JobResult, evaluate_subject, log_fields, save_result
from closeout.workflows.github.repository import PublishResult
from closeout.workflows.github.undecided import publish_undecided

log = logging.getLogger("closeout")

SHOWN_AFTER = 3  # Failures in a row, before the check shows their cause.
MISSING_AFTER = 6  # GitHub also answers "not found" for what it has only just announced.
LONGEST_WAIT = 900
SOON = 60
# A subject that is requested BURST times during its job waits REST seconds, so that a stream of events cannot
# use up the rate limit. An accepted subject never waits, since its green check may need withdrawing.
BURST, REST = 5, 2


def run(context: Context, subject: Subject) -> None:
    """Does nothing unless the subject is due or resting. A failure is recorded for a retry, not raised."""
    with context.lock(subject):
        with context.database.reading() as connection:
            due = queue.find(connection, subject)
            installed = repositories.find(connection, subject.repository)
            if due is None or installed is None or (due.at > time.time() and not due.resting):
                return
            job = _load_job(connection, due, installed)
        try:
            with metrics.JOB_SECONDS.time():
                if subject == Subject(installed.id):
                    _refresh_repository(context, job)
                elif _check(context, job):
                    metrics.TO_VERDICT.observe(time.time() - due.at)
            metrics.JOBS.labels("done").inc()
        except CloseoutError as error:
            log.warning("%s", error, extra=log_fields(job))
            _failed(context, job, error)
        except Exception:
            log.exception("a job failed", extra=log_fields(job))
            _failed(context, job, CloseoutError(INTERNAL_ERROR))
    context.wake.set()


def look_again(
    context: Context, installed: InstalledRepository, subject: Subject, meter: Callable[[Client], None]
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
            job = _load_job(connection, due, installed)
        try:
            return _check(context, job, meter)
        except Exception:
            context.make_due(subject)
            raise
        finally:
            context.wake.set()


def _load_job(connection: Connection, due: Due, installed: InstalledRepository) -> Job:
    return Job(due, installed, subscriptions.find(connection, due.subject), deliveries.latest(connection))


def _refresh_repository(context: Context, job: Job) -> None:
    """Brings a repository's name and visibility up to date, and makes its open pull requests due."""
    installed, numbers = job.installed._replace(installed=False), []
    with suppress(Missing):
        if (found := context.look_up(installed.name)).id == installed.id:
            with context.github.client(found.installation) as client:
                installed, numbers = found, list(listing.open_pulls(client, found.name))
    with context.database.writing() as connection:
        # If an event changed the row meanwhile, that event is newer, and has queued another job.
        if repositories.find(connection, installed.id) == job.installed:
            routing.remember(connection, installed, time.time())
        for number in numbers:
            queue.add(connection, Subject.pull(installed.id, number), time.time(), job.due.fresh)
        queue.done(connection, job.due, None)


def _check(
    context: Context, job: Job, meter: Callable[[Client], None] = lambda _: None
) -> PublishResult | None:
    subject, result, pace = job.due.subject, None, _pace(context, job)
    if subject.number or job.subscription:  # A destroyed merge group has no subscription.
        with context.repository(job.installed) as repository:
            repository.github.may_write = pace.may_write
            try:
                result = evaluate_subject(repository, job)
                if result.published.closure:
                    record_ending(context, subject, result.published.closure)
            finally:
                meter(repository.github.client)
                for resource, left in repository.github.client.remaining.items():
                    metrics.RATE_LIMIT.labels(job.installed.installation, resource).set(left)
    with context.database.writing() as connection:
        if result and not (result.subscription.accepted or result.subscription.held_back):
            queue.rest(connection, job.due, BURST, time.time() + REST)
        queue.done(connection, job.due, result.again_at if result else None)
        if pace.resume_at:
            queue.add(connection, subject, pace.resume_at)
        if result:
            save_result(connection, job, result)
        if result and result.case:
            queueing.align(connection, subject, result.case)
    context.host.wake.set()
    return result.published if result else None


def _pace(context: Context, job: Job) -> JobPace:
    return JobPace(context.github.pace(job.installed.installation), job.due.subject)


def _failed(context: Context, job: Job, error: CloseoutError) -> None:
    metrics.JOBS.labels("failed").inc()
    failures, subject = job.due.failures + 1, job.due.subject
    pause = error.retry_after if isinstance(error, Unavailable) else None
    lasting = failures >= SHOWN_AFTER or isinstance(error, Unreadable | Denied)
    pace = _pace(context, job)
    undecided = _publish_failure(context, job, error, pace) if lasting and pause is None else None
    wait = pause or min(2 ** min(failures - 1, 20), LONGEST_WAIT) * random.uniform(0.75, 1)
    with context.database.writing() as connection:
        if isinstance(error, Missing) and (
            failures >= MISSING_AFTER or not (job.subscription or job.due.fresh)
        ):
            queue.done(connection, job.due, None)
            (left_groups.leave if subject.group_head else subscriptions.forget)(connection, subject)
            return
        if pause:
            queue.pause(connection, job.installed.installation, time.time() + pause)
        queue.failed(connection, job.due, str(error), min(time.time() + wait, pace.resume_at or math.inf))
        if undecided:
            subscription = Subscription(head=undecided.head, base=undecided.base, open=undecided.open)
            save_result(connection, job, JobResult(undecided, subscription))


def _publish_failure(context: Context, job: Job, error: CloseoutError, pace: JobPace) -> PublishResult | None:
    if job.subscription is None:
        return None
    try:
        with context.repository(job.installed) as repository:
            repository.github.may_write = pace.may_write
            published = publish_undecided(
                repository,
                job.due.subject.name,
                error,
                head=job.subscription.head,
                base=job.subscription.base,
                default_branch=job.installed.default_branch,
            )
            if published.closure:
                record_ending(context, job.due.subject, published.closure)
            return published
    except Exception as second:  # Whatever it is, the first failure must still be recorded.
        log.warning("the check cannot show that: %s", second, extra=log_fields(job))
        return None
