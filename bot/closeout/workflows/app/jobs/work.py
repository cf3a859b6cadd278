"""Doing what is due for one subject, and recording how that went."""

import io
import logging
import math
import random
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass

from msgspec.structs import replace
from sqlalchemy import Connection

from closeout.adapters.database import (
    acceptances,
    deliveries,
    endings,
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
from closeout.adapters.github.content import RemoteCommits
from closeout.adapters.github.groups import GroupSnapshot
from closeout.adapters.github.pace import JobPace
from closeout.adapters.github.pulls import HeadChecks
from closeout.core.audit import standing
from closeout.core.audit.acceptance import acceptance_of
from closeout.core.model.acceptance import Acceptance
from closeout.core.model.audit import Standing
from closeout.core.model.case import Case
from closeout.core.model.errors import CloseoutError, Unavailable, Unreadable
from closeout.core.model.facts import Ci
from closeout.core.model.ledger import Head
from closeout.core.model.loaded_policy import LoadedPolicy
from closeout.core.model.merge_base import own_commits
from closeout.core.model.values import digest
from closeout.core.model.verdict import Verdict
from closeout.workflows.app import metrics
from closeout.workflows.app.context import INTERNAL_ERROR, Context
from closeout.workflows.app.events import routing
from closeout.workflows.app.events.subscriptions import about, next_look, subscription_of, topics
from closeout.workflows.app.hosted import queueing
from closeout.workflows.app.jobs.endings import record as record_ending
from closeout.workflows.bundles.find import bundles
from closeout.workflows.gate.evaluate import now
from closeout.workflows.gate.policies import live_and_held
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
# A subject that is requested BURST times during its job waits REST seconds, so that a stream of events cannot
# use up the rate limit. An accepted subject never waits, since its green check may need withdrawing.
BURST, REST = 5, 2


@dataclass(frozen=True)
class _Job:
    due: Due
    installed: InstalledRepository
    subscription: Subscription | None
    last_delivery: int  # The number of the newest delivery when the job began.


@dataclass(frozen=True)
class _JobResult:
    published: PublishResult
    subscription: Subscription
    again_at: float | None = None
    case: Case | None = None  # Of a pull request.
    acceptance: Acceptance | None = None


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
            log.warning("%s", error, extra=_named(job))
            _failed(context, job, error)
        except Exception:
            log.exception("a job failed", extra=_named(job))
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


def _load_job(connection: Connection, due: Due, installed: InstalledRepository) -> _Job:
    return _Job(due, installed, subscriptions.find(connection, due.subject), deliveries.latest(connection))


def _named(job: _Job) -> dict[str, str | None]:
    return {"delivery": job.due.delivery, "repository": job.installed.name, "subject": job.due.subject.name}


def _refresh_repository(context: Context, job: _Job) -> None:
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
    context: Context, job: _Job, meter: Callable[[Client], None] = lambda _: None
) -> PublishResult | None:
    subject, result, pace = job.due.subject, None, _pace(context, job)
    if subject.number or job.subscription:  # A destroyed merge group has no subscription.
        with context.repository(job.installed) as repository:
            repository.github.may_write = pace.may_write
            try:
                result = _evaluate(repository, job)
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
            _save(connection, job, result)
        if result and result.case:
            queueing.align(connection, subject, result.case)
    context.host.wake.set()
    return result.published if result else None


def _pace(context: Context, job: _Job) -> JobPace:
    return JobPace(context.github.pace(job.installed.installation), job.due.subject)


def _evaluate(repository: GatedRepository, job: _Job) -> _JobResult:
    import_bundles, case = bundles(repository.github), None
    if number := job.due.subject.number:
        pull = evaluate_pull(repository, number, fresh=job.due.fresh, import_bundles=import_bundles)
        published, ledger, ci = publish_pull(repository, pull), pull.ledger, pull.seen.head_checks.ci
        case, live, pinned = pull.case, LoadedPolicy(), LoadedPolicy()
        facts = case.facts if case else None
        acceptance = _acceptance(job, case, published, pull.seen.head_checks)
        if tip := pull.seen.base_tip:
            live, pinned = live_and_held(RemoteCommits(repository.github), tip, published.verdict.policy)
    else:
        assert job.subscription
        group = evaluate_group(
            repository, job.subscription.head, job.subscription.base, import_bundles=import_bundles
        )
        published, own = publish_group(repository, group), group.case
        facts, acceptance = own.facts, _acceptance(job, own, published, group.seen)
        ledger, ci, live = own.ledger, own.facts.ci or Ci(), own.policies.live
        pinned = own.pinned if published.verdict.policy else live
    for refusal in published.refusals:
        log.warning("%s", refusal, extra=_named(job))
    if published.written:
        log.info("published", extra=_named(job) | {"result": published.verdict.decision})
    metrics.DECISIONS.labels(published.verdict.decision).inc()
    head = ledger.last(Head)
    subscription = subscription_of(published, ci, head, live, pinned)
    subscription = replace(
        subscription, policy_blob=_keep_policy(repository, published.verdict) if pinned.policy else None
    )
    if case:
        subscription = replace(subscription, about=about(case))
    if facts:
        subscription = replace(subscription, commits=own_commits(facts))
    return _JobResult(published, subscription, next_look(published, head, time.time()), case, acceptance)


def _acceptance(
    job: _Job, case: Case | None, published: PublishResult, seen: HeadChecks | GroupSnapshot
) -> Acceptance | None:
    if case is None or not published.open:
        return None
    return acceptance_of(
        case,
        published.verdict,
        repository_id=job.installed.id,
        tree=seen.tree,
        default_branch=seen.default_branch,
    )


def _keep_policy(repository: GatedRepository, verdict: Verdict) -> str | None:
    """Stores the policy's text for the proof page. A store that is down must not fail the job."""
    text = (pinned_text(RemoteCommits(repository.github), verdict) or "").encode()
    with suppress(Unavailable, OSError):
        return digest(text) if repository.blobs.has(digest(text)) else repository.blobs.put(io.BytesIO(text))
    return None


def _save(connection: Connection, job: _Job, result: _JobResult) -> None:
    subject, published, soon = job.due.subject, result.published, time.time() + routing.GATHERING
    # Only a verdict on known facts withdraws an acceptance. An outage just after a merge must not.
    if published.open and published.verdict.policy:
        acceptances.put(connection, subject, published.head, result.acceptance)
    if subject.group_head and subscriptions.find(connection, subject) is None:
        # It left the queue during this job, perhaps because of the check that the job published.
        left_groups.save(connection, subject, result.subscription, published.verdict)
        return
    subscription = replace(result.subscription, standing=_standing(connection, job, result))
    subscriptions.save(
        connection, subject, subscription, topics(job.installed.id, published), published.verdict
    )
    routing.replay(connection, subject, job.last_delivery)
    for number in published.other_pulls:
        queue.add(connection, Subject.pull(job.installed.id, number), soon)
    for head in published.other_groups:
        routing.expect(connection, Subject.group(job.installed.id, head), head, published.base)
        queue.add(connection, Subject.group(job.installed.id, head), soon)


def _standing(connection: Connection, job: _Job, result: _JobResult) -> Standing | None:
    """A closed pull request keeps its standing, as does one that may have been merged before an outage."""
    subject, before = job.due.subject, job.subscription.standing if job.subscription else None
    if not (subject.number and result.published.open) or result.published.blind:
        return before
    if (ended := endings.find(connection, subject)) and not ended.closure.merged:  # It was reopened.
        before = ended.standing
        endings.forget(connection, subject)
    return standing.after(before, result.published.verdict, result.case, now())


def _failed(context: Context, job: _Job, error: CloseoutError) -> None:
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
            _save(connection, job, _JobResult(undecided, subscription))


def _publish_failure(
    context: Context, job: _Job, error: CloseoutError, pace: JobPace
) -> PublishResult | None:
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
        log.warning("the check cannot show that: %s", second, extra=_named(job))
        return None
