"""Reviews and findings, recorded when first seen: on GitHub they can later move, change or vanish."""

from collections.abc import Iterator

from msgspec.structs import replace

from closeout.core.model.case import Case
from closeout.core.model.facts import Account, Pull, Review
from closeout.core.model.ledger import Entry, Reviewed
from closeout.core.people import acts
from closeout.core.reviews import bots
from closeout.core.reviews.bot_reviews import BotReview, bot_reviews


def reviews(case: Case) -> Iterator[Entry]:
    pull = case.facts.pull
    if pull is None:
        return
    for review in pull.reviews:
        if review.author and not review.author.bot and review.state == "APPROVED":
            yield _seen(case, review, review.author, _head_reviewed(case, pull, review))
    for read in bot_reviews(case, pull):
        if read.findings or not read.doubt:
            seen = _seen(case, read.review, read.by, _head_read(case, pull, read))
            base = case.facts.base if bots.marks_for(case.policy, read.provider) else None
            yield replace(seen, provider=read.provider, inconclusive=bool(read.doubt), marked_on=base)
            # One base's marks can make light of a finding, so another's reading of it is kept as well.
            yield from (replace(each, key=f"{each.key}:{base}") if base else each for each in read.findings)


def _seen(case: Case, review: Review, by: Account, head: str | None) -> Reviewed:
    return Reviewed(
        key=f"review:{review.id}",
        at=review.submitted_at,
        id=review.id,
        by=by,
        head=head,
        base=acts.base_at(case, review.submitted_at),
        revision=acts.revision_at(case, review.submitted_at),
        url=review.url,
    )


def _head_read(case: Case, pull: Pull, read: BotReview) -> str | None:
    """A bot reads the head that it started on, and GitHub may file its review under a newer one."""
    named, review = read.named_commit, read.review
    if named and len(named) == 40:
        return named
    # A later head could be made to match a short SHA, so that is checked like the commit that GitHub gives.
    return _head_reviewed(case, pull, replace(review, commit=_full_sha(case, named)) if named else review)


def _head_reviewed(case: Case, pull: Pull, review: Review) -> str | None:
    """GitHub can move a review to a later head, after a force-push and after Update branch."""
    if pull.force_pushed_at and pull.force_pushed_at >= review.submitted_at:
        return None
    # A commit dated after the pull request's last update has a wrong date, which shows nothing.
    updated_at = case.facts.updated_at or case.now
    younger = {
        commit.sha: commit
        for commit in case.facts.commits
        if commit.committed_at and review.submitted_at < commit.committed_at <= updated_at
    }
    head = review.commit
    while head in younger:
        head = next(iter(younger[head].parents), None)
    return head


def _full_sha(case: Case, prefix: str) -> str | None:
    matches = {sha for sha, _ in case.heads if sha and sha.startswith(prefix)}
    return matches.pop() if len(matches) == 1 else None
