"""Reviewing in a default-branch job, to which the head is only data.

The job cannot read the App's ledger, and the gate's holds no logs. So it works the case out afresh from
GitHub. That only decides what to start: the gate or the App judges what it leaves.
"""

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import partial
from importlib.util import find_spec
from pathlib import Path
from threading import Event

import msgspec
from msgspec import structs

from closeout.adapters.github import review_claims
from closeout.adapters.github.content import RemoteCommits
from closeout.adapters.github.open_pulls import PullSummary
from closeout.adapters.github.recording import JobSource
from closeout.adapters.github.remote import Remote
from closeout.adapters.github.review_claims import Claim
from closeout.adapters.github.source import Deployment, PullSource
from closeout.adapters.github.tarballs import Tarballs
from closeout.adapters.reviewers.launch import Operator
from closeout.adapters.storage.blobs import BlobFolder
from closeout.adapters.storage.ledger_file import LedgerFile
from closeout.core import review_plan, walk_plan
from closeout.core.decide import decide
from closeout.core.kinds.browser import places, records
from closeout.core.kinds.browser.item import BrowserItem, browser_items
from closeout.core.kinds.browser.results import summary
from closeout.core.kinds.registry import kind_of
from closeout.core.kinds.review import reviewer_runs
from closeout.core.model.case import Case
from closeout.core.model.errors import CloseoutError, Unavailable
from closeout.core.model.items import ReviewItem
from closeout.core.model.review_records import Identity, ReviewRecord
from closeout.core.model.wording import code
from closeout.core.reviews import independence
from closeout.formats import bundle
from closeout.formats.bundle import LeftReview
from closeout.workflows.action import plan
from closeout.workflows.browser import sites
from closeout.workflows.browser.walk import walk
from closeout.workflows.bundles.find import bundles, take_reviews
from closeout.workflows.bundles.reviews import RECORDER
from closeout.workflows.gate.evaluate import Gate, update_ledger
from closeout.workflows.gate.policies import live_and_held
from closeout.workflows.github.repository import GatheredFacts
from closeout.workflows.review import start


@dataclass(frozen=True, kw_only=True)
class ReviewJob:
    remote: Remote
    repository_url: str
    run: int
    attempt: int
    operator: Operator
    cancelled: Event
    scratch: Path
    folder: Path  # It becomes the artifact.
    left: list[LeftReview] = field(default_factory=list)


def review(job: ReviewJob, pull: PullSummary) -> Iterator[str]:
    """Runs the reviews that are due, and says what it did or waits for."""
    gate = _open(job, pull)
    case = take_reviews(job.remote, gate, _now(gate))
    for item in browser_items(case.policy):
        if refusal := places.why_not_in_workflow(item, case):
            yield f"{code(item.id)} is refused: {refusal}"
    if reason := _why_not(case):
        yield f"nothing to review: {reason}"
        return
    bundles(job.remote)(gate, case)
    while not job.cancelled.is_set() and (due := _due(case := _now(gate))):
        left = _claim_and_review(job, gate, case, due[0], pull.pulls[0])
        yield f"{left.review.item} {left.review.state}: {summary(left.review)}"
        if left.review.fault and left.review.id not in gate.store.read():
            return  # It was cut short, so it would be due again.
    reviews = {item.id for item in (*case.policy.reviews, *_walkable(case))}
    for result in decide(_now(gate)).blockers:
        if kind_of(result).before_reviews:
            yield f"reviews wait for {code(result.id)}: {result.message}"
        elif result.id in reviews and result.who == "maintainer":
            yield f"{code(result.id)} waits for a maintainer: {result.next}"


def announce(remote: Remote, left: LeftReview) -> None:
    """Posts the review's final status, which makes the App fetch the record. Call it after the upload."""
    review = left.review
    green = review.state == "passed" or left.observing
    about = f"{review.state}; Closeout's comment has the details"
    review_claims.post(
        remote, review.commit, review.item, left.claim, "success" if green else "failure", about
    )


def _open(job: ReviewJob, pull: PullSummary) -> Gate:
    remote, number = job.remote, pull.pulls[0]
    commits, store = RemoteCommits(remote), LedgerFile(job.scratch / f"{number}.jsonl")
    if pin := plan.hinted_pin(JobSource(remote, pull.head, pull.base, number), commits):
        store.append(pin, 0)
    # Gather once, so that a push cannot swap the head between the `allow-run` check and the review.
    facts = PullSource(remote, number, Deployment(), partial(live_and_held, commits)).gather(store.read())
    return Gate(GatheredFacts(facts), commits, store, BlobFolder(job.scratch / "blobs"))


def _now(gate: Gate) -> Case:
    return update_ledger(gate, lambda _: ())


def _walkable(case: Case) -> list[BrowserItem]:
    return [item for item in browser_items(case.policy) if not places.why_not_in_workflow(item, case)]


def _due(case: Case) -> list[ReviewItem | BrowserItem]:
    walks = [item for item in walk_plan.due_walks(case) if item in _walkable(case)]
    return [*review_plan.due_reviews(case), *walks]


def _why_not(case: Case) -> str | None:
    """Why no review can start, if that is clear before any bundle is downloaded."""
    if not case.facts.review_workflow:
        return "the base is not the default branch, or its policy has no reviewer to start"
    if "actions" not in case.policy.trust:
        return "the policy's `trust` does not list `actions`"
    if step := reviewer_runs.permission_step(case):
        return f"it waits for a maintainer: {step.next}"
    items = case.policy.reviews
    if any(reviewer_runs.is_running(item, case) for item in (*items, *_walkable(case))):
        return "another run is reviewing this head"
    if any(records.untried(item, case) for item in _walkable(case)):
        return None
    if not any(independence.unheard(item, case) and not independence.failure(item, case) for item in items):
        return "no independent reviewer is left to ask, or a failure stands until a `/closeout retry` comment"
    return None


def _claim_and_review(
    job: ReviewJob, gate: Gate, case: Case, item: ReviewItem | BrowserItem, number: int
) -> LeftReview:
    """Posts a claim status, then reviews. Without the claim, a failed review could be discarded unseen."""
    comments = case.facts.pull.comments if case.facts.pull else ()
    url = Claim(
        run=job.run,
        attempt=job.attempt,
        turn=len(job.left),
        pull=number,
        item=item.id,
        digest=case.pinned.item_digests[item.id][-12:],
        comment=max((comment.id for comment in comments), default=0),
    ).url(job.repository_url)
    review_claims.post(job.remote, case.facts.head, item.id, url, "pending", "The reviewer is at work")

    tarballs = Tarballs(job.remote)
    env = start.ReviewEnvironment(
        gate,
        lambda commit: tarballs.files(tarballs.tree(commit), commit),
        RECORDER,
        job.operator,
        job.cancelled,
    )
    try:
        result = (
            _walk_one(job, env, case, item) if isinstance(item, BrowserItem) else start.review(env, item.id)
        )
    except CloseoutError as error:
        result = structs.replace(start.new_record(case, item, Identity()), fault=str(error))
    left = LeftReview(claim=url, base=case.facts.base, observing=case.mode == "observe", review=result)
    job.left.append(left)
    (job.folder / bundle.REVIEWS).write_bytes(msgspec.json.encode(job.left))
    return left


def _walk_one(job: ReviewJob, env: start.ReviewEnvironment, case: Case, item: BrowserItem) -> ReviewRecord:
    """Walks the next case, since a claim holds one record, and adds its evidence to the artifact."""
    if find_spec("playwright") is None:
        raise Unavailable("the review job lacks Playwright; give its Closeout step `browser: true`")
    record, *_ = walk(env, case, item, records.untried(item, case)[:1], sites.deployed(env, case, item))
    for file in record.walk.files if record.walk else ():
        path = job.folder / bundle.file_name(file.digest)
        path.parent.mkdir(exist_ok=True)
        with env.gate.blobs.open(file.digest) as content:
            path.write_bytes(content.read())
    return record
