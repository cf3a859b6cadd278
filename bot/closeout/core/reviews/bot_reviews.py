"""The reviews that bots gave on a pull request, each with its findings from threads and from its body."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from enum import Enum

from closeout.core.model.case import Case
from closeout.core.model.facts import Account, Comment, Pull, Review, Thread
from closeout.core.model.items import Severity
from closeout.core.model.ledger import Finding, Reviewed
from closeout.core.model.values import digest
from closeout.core.people import agents
from closeout.core.reviews import bots
from closeout.core.reviews.bots.reading import (
    UNMARKED,
    BotFormat,
    Listed,
    Reading,
    asks_for_changes,
    headline,
    label,
    opening,
    thread_label,
)


class Doubt(Enum):
    """Why a review passes nothing, whatever its findings are."""

    EDITED = "was edited by someone else"
    UNDECIDED = "does not recommend approval"
    INCOMPLETE = "counts more findings than are on this pull request"
    UNRECOGNISED = "has no result that Closeout recognises"


@dataclass(frozen=True)
class BotReview:
    review: Review  # A comment that reports a review is made into one, with no commit.
    by: Account
    provider: str
    named_commit: str | None  # The SHA in its text, or the start of it.
    findings: Sequence[Finding]
    doubt: Doubt | None


def bot_reviews(case: Case, pull: Pull) -> Iterator[BotReview]:
    """Less a bot's replies in threads, and the comments that report no review."""
    threads: dict[int, list[Thread]] = defaultdict(list)
    for thread in pull.threads:
        if thread.author:
            threads[thread.author.id].append(thread)
    seen = {review.id for review in case.ledger.all(Reviewed)}
    posts: list[Review | Comment] = [*pull.reviews, *pull.comments]
    for post in posts:
        agent = agents.reviewer(case.policy, post.author)
        if agent is None or post.author is None:
            continue
        format = bots.format_of(case.policy, post.author, agent.provider)
        reading = (format.comment if isinstance(post, Comment) else format.review)(post.body)
        review = _as_review(post, reading) if isinstance(post, Comment) else post
        if review is None:
            continue
        post_threads = _Threads(format, threads[post.author.id], review)
        if review.body.strip() or review.state != "COMMENTED" or post_threads.own or review.edited:
            findings = _findings(case, review, reading, post_threads, review.id in seen)
            doubt = _doubt(review, reading, bool(post_threads.own), len(findings))
            commit = None if review.edited else reading.commit
            yield BotReview(review, post.author, agent.provider, commit, findings, doubt)


def _as_review(comment: Comment, reading: Reading) -> Review | None:
    """Any writer can edit a bot's comment, so it counts only if the bot had the last word."""
    if reading.result == "unknown" or not reading.commit or (comment.edited and not comment.self_edited_at):
        return None
    edition = f":{digest(reading.edition)[-12:]}" if reading.edition else ""
    return Review(
        id=f"comment:{comment.id}{edition}",
        author=comment.author,
        state="COMMENTED",
        commit=None,
        submitted_at=comment.self_edited_at or comment.created_at,
        body=comment.body,
        url=comment.url,
    )


class _Threads:
    """One bot's threads, as one of its reviews sees them."""

    def __init__(self, format: BotFormat, threads: Sequence[Thread], review: Review) -> None:
        self._format, self._all = format, threads
        self.own = [thread for thread in threads if thread.review == review.id]

    def unresolved_of_others(self) -> list[Thread]:
        return [thread for thread in self._all if not thread.resolved and thread not in self.own]

    def meant_by(self, finding: Listed) -> Thread | None:
        """By its link, or else by having the same first line."""
        if finding.link:
            return next((t for t in self._all if t.url.endswith(f"#discussion_r{finding.link}")), None)
        return next((t for t in reversed(self._all) if opening(t.body)[:200] == finding.text), None)

    def severity(self, thread: Thread) -> Severity | None:
        if thread.edited:
            return "P0"  # A writer may have edited its mark down.
        return self._format.severity(thread.body) or thread_label(thread.body)


def _findings(case: Case, review: Review, reading: Reading, threads: _Threads, seen: bool) -> list[Finding]:
    def finding(key: str, severity: Severity, text: str, thread: Thread | None = None) -> Finding:
        return Finding(
            key=f"finding:{key}",
            at=case.now,
            review=review.id,
            severity=severity,
            text=text,
            url=thread.url if thread else review.url,
            thread=thread.id if thread else None,
        )

    severities, in_body = _matched(reading.findings, threads, trusted=not review.edited)
    found = [
        finding(thread.id, severities[thread.id], headline(thread.body), thread) for thread in threads.own
    ]
    if not found and not in_body and not seen:
        in_body = [(each, None) for each in _objection(review, reading)]
    if review.edited and not seen and (found or in_body or review.state == "APPROVED"):
        # It stands for whatever was taken out.
        in_body.append((Listed("P0", "someone else edited this review before Closeout read it"), None))
    if reading.earlier_threads_stand and not seen:
        in_body += [
            (Listed(threads.severity(thread) or UNMARKED, headline(thread.body), thread.id), thread)
            for thread in threads.unresolved_of_others()
        ]
    return found + [
        finding(f"{review.id}:{digest(each)[-12:]}", each.severity, each.text, thread)
        for each, thread in in_body
    ]


def _matched(
    listed: Sequence[Listed], threads: _Threads, trusted: bool
) -> tuple[dict[str, Severity], list[tuple[Listed, Thread | None]]]:
    """The severity of each of the review's threads, and the listed findings that repeat none of those."""
    pairs = [(each, threads.meant_by(each)) for each in listed]
    marks = {thread.id: [mark] if (mark := threads.severity(thread)) else [] for thread in threads.own}
    in_body = [(each, thread) for each, thread in pairs if thread is None or thread.id not in marks]
    for each, thread in pairs:
        if trusted and thread and thread.id in marks:
            marks[thread.id].append(each.severity)
    # An overview may list its threads with no link that we can follow. Each then has the worst severity.
    unmarked = [id for id in marks if not marks[id]]
    unlinked = [each for each, thread in in_body if thread is None and each.has_thread]
    if trusted and unmarked and len(unlinked) == len(unmarked):
        marks |= {id: [each.severity for each in unlinked] for id in unmarked}
        in_body = [(each, thread) for each, thread in in_body if each not in unlinked]
    return {id: min(marks[id], default=UNMARKED) for id in marks}, in_body


def _objection(review: Review, reading: Reading) -> list[Listed]:
    """What stands in for the findings of a review that objects and shows none, as when they were deleted."""
    asks = review.state == "CHANGES_REQUESTED" or reading.result == "changes" or asks_for_changes(review.body)
    if asks or reading.announced:
        return [Listed(UNMARKED, headline(review.body) or "changes requested")]
    severity = label(review.body) if reading.result == "unknown" else None
    return [Listed(severity, headline(review.body))] if severity else []


def _doubt(review: Review, reading: Reading, has_threads: bool, findings: int) -> Doubt | None:
    if review.edited:
        return Doubt.EDITED
    if reading.result == "undecided":
        return Doubt.UNDECIDED
    if reading.announced > findings:
        return Doubt.INCOMPLETE
    if reading.result == "unknown" and review.state != "APPROVED" and not has_threads:
        return Doubt.UNRECOGNISED
    return None
