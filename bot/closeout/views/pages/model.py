"""What the proof page shows. Every list in it is already bounded."""

from datetime import datetime
from typing import Literal

from closeout.core.model.ledger import Finding, Reviewed, ReviewerRan
from closeout.core.model.review_records import Assessment
from closeout.core.model.runs import Run
from closeout.core.model.values import Value
from closeout.core.model.verdict import Decision, Verdict

ExhibitMedium = Literal["image", "video", "markdown", "text", "file", "link", "preview"]


class ShownFile(Value, frozen=True, kw_only=True):
    name: str
    size: int | None  # None if it is no longer stored.
    address: str | None  # None if it is not stored, or was left out.
    text: str = ""  # Of a log or a note: as much as the page shows.
    whole: bool = False  # `text` is all of it.


class ShownRun(Value, frozen=True):
    run: Run
    log: ShownFile | None
    attempt: int | None  # Counted for its item, since the last feedback on it.


class ShownStep(Value, frozen=True):
    text: str
    state: str
    message: str = ""


class ShownScenario(Value, frozen=True, kw_only=True):
    name: str
    place: str
    ids: tuple[str, ...]
    state: str
    flaky: bool
    message: str
    run: str
    steps: tuple[ShownStep, ...] = ()


class RedGreenPair(Value, frozen=True):
    red: Run
    green: Run


class WalkedStep(Value, frozen=True, kw_only=True):
    text: str
    assessment: Assessment | None
    picture: ShownFile | None
    observed: ShownFile | None


class ShownWalk(Value, frozen=True):
    ran: ReviewerRan
    summary: str  # A message.
    steps: tuple[WalkedStep, ...]


class GitHubReview(Value, frozen=True):
    review: Reviewed
    findings: tuple[Finding, ...]


class Exhibit(Value, frozen=True, kw_only=True):
    key: str  # Tells it from every other exhibit.
    medium: ExhibitMedium
    commit: str
    source: str  # A message: who added it, or which run captured it.
    stale: bool  # It is from an earlier head, or from a run that the verdict does not rest on.
    same_as: str | None = None  # A message naming the first exhibit with the same content.
    file: ShownFile | None = None
    url: str | None = None


class Ended(Value, frozen=True, kw_only=True):
    """How a pull request or merge group stopped being judged."""

    how: Literal["merged", "closed", "no longer open", "no longer queued"]
    decision: Decision | None  # None if no verdict from before that moment is known.
    at: datetime | None = None
    by: str | None = None
    unjudged: str | None = None  # Its last head, if that had no verdict on its last base.


class TimelineEvent(Value, frozen=True):
    at: datetime
    text: str  # A message.
    state: str | None = None
    quote: str | None = None


class Chapter(Value, frozen=True):
    """What happened while one commit was the head, newest first."""

    head: str
    at: datetime
    events: tuple[TimelineEvent, ...]


class ProofPage(Value, frozen=True, kw_only=True):
    verdict: Verdict
    at: datetime
    policy_text: str | None
    runs: tuple[ShownRun, ...]
    scenarios: tuple[ShownScenario, ...]
    red_green: tuple[RedGreenPair, ...]
    kept_runs: tuple[Run, ...]
    walks: tuple[ShownWalk, ...]
    reviews: tuple[ReviewerRan, ...]
    github_reviews: tuple[GitHubReview, ...]
    gallery: tuple[Exhibit, ...]
    timeline: tuple[Chapter, ...]
    totals: dict[str, int]  # How many runs, scenarios, reviews, exhibits and events there are in all.
    left_out: tuple[str, ...]  # The files that were given no address.
