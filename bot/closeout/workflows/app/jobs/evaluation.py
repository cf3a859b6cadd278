"""One job's evaluation of a pull request or merge group, and what the App stores of its result."""

import io
import logging
import time
from contextlib import suppress
from dataclasses import dataclass

from msgspec.structs import replace
from sqlalchemy import Connection

from closeout.adapters.database import (
    acceptances,
    endings,
    left_groups,
    queue,
    subscriptions,
)
from closeout.adapters.database.queue import Due
from closeout.adapters.database.repositories import InstalledRepository
from closeout.adapters.database.subjects import Subject
from closeout.adapters.database.subscriptions import Subscription
from closeout.adapters.github.content import RemoteCommits
from closeout.adapters.github.groups import GroupSnapshot
from closeout.adapters.github.pulls import HeadChecks
from closeout.core.audit import standing
from closeout.core.audit.acceptance import acceptance_of
from closeout.core.model.acceptance import Acceptance
from closeout.core.model.audit import Standing
from closeout.core.model.case import Case
from closeout.core.model.errors import Unavailable
from closeout.core.model.facts import Ci
from closeout.core.model.ledger import Head
from closeout.core.model.loaded_policy import LoadedPolicy
from closeout.core.model.merge_base import own_commits
from closeout.core.model.values import digest
from closeout.core.model.verdict import Verdict
from closeout.workflows.app import metrics
from closeout.workflows.app.events import routing
from closeout.workflows.app.events.subscriptions import about, next_look, subscription_of, topics
from closeout.workflows.bundles.find import bundles
from closeout.workflows.gate.evaluate import now
from closeout.workflows.gate.policies import live_and_held
from closeout.workflows.github.groups import evaluate_group, publish_group
from closeout.workflows.github.pulls import evaluate_pull, publish_pull
from closeout.workflows.github.repository import GatedRepository, PublishResult
from closeout.workflows.page.gather import pinned_text

log = logging.getLogger("closeout")


@dataclass(frozen=True)
class Job:
    due: Due
    installed: InstalledRepository
    subscription: Subscription | None
    last_delivery: int  # The number of the newest delivery when the job began.


@dataclass(frozen=True)
class JobResult:
    published: PublishResult
    subscription: Subscription
    again_at: float | None = None
    case: Case | None = None  # Of a pull request.
    acceptance: Acceptance | None = None


def log_fields(job: Job) -> dict[str, str | None]:
    return {"delivery": job.due.delivery, "repository": job.installed.name, "subject": job.due.subject.name}


def evaluate_subject(repository: GatedRepository, job: Job) -> JobResult:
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
        log.warning("%s", refusal, extra=log_fields(job))
    if published.written:
        log.info("published", extra=log_fields(job) | {"result": published.verdict.decision})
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
    return JobResult(published, subscription, next_look(published, head, time.time()), case, acceptance)


def _acceptance(
    job: Job, case: Case | None, published: PublishResult, seen: HeadChecks | GroupSnapshot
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


def save_result(connection: Connection, job: Job, result: JobResult) -> None:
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


def _standing(connection: Connection, job: Job, result: JobResult) -> Standing | None:
    """A closed pull request keeps its standing, as does one that may have been merged before an outage."""
    subject, before = job.due.subject, job.subscription.standing if job.subscription else None
    if not (subject.number and result.published.open) or result.published.blind:
        return before
    if (ended := endings.find(connection, subject)) and not ended.closure.merged:  # It was reopened.
        before = ended.standing
        endings.forget(connection, subject)
    return standing.after(before, result.published.verdict, result.case, now())
