"""Taking the review workflow's results into a ledger. The App, the gate and that workflow share this."""

from collections.abc import Iterator
from contextlib import suppress
from io import BytesIO

from closeout.adapters.github import artifacts, lookups, review_claims
from closeout.adapters.github.checks import REVIEW_EVENTS, REVIEW_WORKFLOW
from closeout.adapters.github.client import Missing
from closeout.adapters.github.lookups import RunInfo
from closeout.adapters.github.remote import Remote
from closeout.adapters.github.review_claims import Claim
from closeout.adapters.storage.blobs import Blobs
from closeout.core.kinds.review.reviewer_runs import claim_key
from closeout.core.model.case import Case
from closeout.core.model.errors import Refused, Unreadable
from closeout.core.model.ledger import Collected, Entry, Feedback, ReviewerRan
from closeout.core.model.records import Recorder
from closeout.core.model.review_records import Identity, ReviewRecord
from closeout.core.model.values import digest
from closeout.formats import bundle

# The recorder has no workflow attempt to vet: a pull request cannot change the review workflow.
RECORDER = Recorder("actions")
_MAX_EVIDENCE_BYTES = 10 * 2**20


def entries(remote: Remote, case: Case, blobs: Blobs) -> Iterator[Entry]:
    """An entry for each finished review claim on the head. Makes no request if the head has no claim."""
    pull, ci = case.facts.pull, case.facts.ci
    if not (pull and ci and ci.reviews):
        return
    for url in review_claims.links(remote, case.facts.head):
        if claim_key(url) in case.ledger:
            continue
        claim = review_claims.read(url)
        if claim is None or claim.pull != pull.number or _was_retried(case, claim):
            yield _ignored(case, url)
        elif entry := _settled(remote, case, claim, url, blobs):
            yield entry


def _settled(remote: Remote, case: Case, claim: Claim, url: str, blobs: Blobs) -> Entry | None:
    """The claim's entry, or None while its review is running.

    The workflow run is read before its artifacts, so a run that ends in between is not taken for lost.
    """
    left = None
    with suppress(Missing):
        run = lookups.workflow_run(remote.client, remote.name, claim.run)
        if not _is_the_reviewers(remote, run):
            return _ignored(case, url)
        left = _left_by(remote, claim, url, case.facts.head, blobs)
        if left is None and not run.completed and run.attempt == claim.attempt:
            return None
    review, base = (left.review, left.base) if left else (_lost(case, claim, url), case.facts.base)
    return ReviewerRan(key=claim_key(url), at=case.now, review=review, recorder=RECORDER, base=base)


def _is_the_reviewers(remote: Remote, run: RunInfo) -> bool:
    if (run.path, run.head_repository_id) != (REVIEW_WORKFLOW, remote.id) or run.event not in REVIEW_EVENTS:
        return False
    return run.head_branch == lookups.repository(remote.client, remote.name).default_branch


def _left_by(remote: Remote, claim: Claim, url: str, head: str, blobs: Blobs) -> bundle.LeftReview | None:
    for artifact in artifacts.of_run(remote, claim.run):
        if artifact.name == bundle.reviews_name(claim.attempt):
            with suppress(Unreadable), artifacts.opened(remote, artifact) as archive:
                reviews = bundle.decode_reviews(archive.read(bundle.REVIEWS, bundle.MAX_REVIEWS_BYTES))
                left = next((r for r in reviews if (r.claim, r.review.commit) == (url, head)), None)
                for file in left.review.walk.files if left and left.review.walk else ():
                    with suppress(Unreadable, Refused):  # The judgement counts without its picture.
                        content = archive.read(bundle.file_name(file.digest), _MAX_EVIDENCE_BYTES)
                        blobs.put(BytesIO(content), file.digest)
                return left
    return None


def _lost(case: Case, claim: Claim, url: str) -> ReviewRecord:
    pinned = case.pinned.item_digests.get(claim.item, "")
    return ReviewRecord(
        id=f"rev_{digest(url)[-20:]}",
        item=claim.item,
        item_digest=pinned if pinned.endswith(claim.digest) else claim.digest,
        commit=case.facts.head,
        revision=case.revision,
        fail_on="P1",
        reviewer=Identity(),
        lost=True,
    )


def _was_retried(case: Case, claim: Claim) -> bool:
    """Whether a `retry` came after the claim. Storing the review now would wrongly put it after that."""
    comments = case.facts.pull.comments if case.facts.pull else ()
    later = {f"command:{comment.id}" for comment in comments if comment.id > claim.comment}
    return any(retry.item == claim.item and retry.key in later for retry in case.ledger.all(Feedback))


def _ignored(case: Case, url: str) -> Collected:
    return Collected(key=claim_key(url), at=case.now)
