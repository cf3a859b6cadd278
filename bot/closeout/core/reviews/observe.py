"""Reviews and findings, recorded when first seen: on GitHub they can later move, change or vanish."""

from collections.abc import Iterator

from closeout.core.model.case import Case
from closeout.core.model.facts import Account, Pull, Review
from closeout.core.model.ledger import Entry, Finding, Reviewed
from closeout.core.people import acts, agents


def reviews(case: Case) -> Iterator[Entry]:
    pull = case.facts.pull
    if pull is None:
        return
    with_threads = {thread.review for thread in pull.threads}
    for review in pull.reviews:
        if review.author is None:
            continue
        agent = agents.reviewer(case.policy, review.author)
        if agent and (review.id in with_threads or _is_a_result(review)):
            yield _seen(case, pull, review, review.author, agent.provider)
            yield from _summary_findings(case, review, review.id in with_threads)
        elif not review.author.bot and review.state == "APPROVED":
            yield _seen(case, pull, review, review.author, "human")
    yield from _thread_findings(case, pull)
    for review in _comments_as_reviews(case, pull):
        if review.author and (agent := agents.reviewer(case.policy, review.author)):
            yield _seen(case, pull, review, review.author, agent.provider)
            yield from _summary_findings(case, review)


def _is_a_result(review: Review) -> bool:
    """A reply in a thread also makes a review, with no body. A writer can edit a notice into praise."""
    if review.state == "APPROVED" or agents.findings_in_summary(review.body):
        return True
    return bool(review.body.strip()) and not review.edited and not agents.is_notice(review.body)


def _comments_as_reviews(case: Case, pull: Pull) -> Iterator[Review]:
    for comment in pull.comments:
        agent = agents.reviewer(case.policy, comment.author)
        if agent is None or not agent.comments_when_clean or comment.edited:
            continue
        if (commit := agents.reviewed_commit(comment.body)) and not agents.is_notice(comment.body):
            yield Review(
                id=f"comment:{comment.id}",
                author=comment.author,
                state="COMMENTED",
                commit=_full_sha(case, commit),
                submitted_at=comment.created_at,
                body=comment.body,
                url=comment.url,
            )


def _seen(case: Case, pull: Pull, review: Review, by: Account, provider: str) -> Reviewed:
    head = _head_reviewed(case, pull, review)
    # A bot reads the head that it started on, and GitHub may file its review under a newer one.
    if provider != "human" and head and (named := agents.reviewed_commit(review.body)):
        head = _full_sha(case, named)
    return Reviewed(
        key=f"review:{review.id}",
        at=review.submitted_at,
        id=review.id,
        by=by,
        head=head,
        base=acts.base_at(case, review.submitted_at),
        revision=acts.revision_at(case, review.submitted_at),
        provider=provider,
        url=review.url,
    )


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


def _thread_findings(case: Case, pull: Pull) -> Iterator[Finding]:
    for thread in pull.threads:
        if thread.review and agents.reviewer(case.policy, thread.author):
            severity = agents.severity(thread.body)
            yield Finding(
                key=f"finding:{thread.id}",
                at=case.now,
                review=thread.review,
                severity="P0" if thread.edited else severity,  # Its label may have been edited down.
                text=agents.headline(thread.body),
                url=thread.url,
                thread=thread.id,
            )


def _summary_findings(case: Case, review: Review, has_threads: bool = False) -> Iterator[Finding]:
    texts = agents.findings_in_summary(review.body, has_threads)
    if review.state == "CHANGES_REQUESTED" and not (texts or has_threads):
        texts = [review.body or "changes requested"]
    for number, text in enumerate(texts):
        yield Finding(
            key=f"finding:{review.id}:{number}",
            at=case.now,
            review=review.id,
            severity=agents.severity(text),
            text=agents.headline(text),
            url=review.url,
        )
