"""An audit: each merged pull request as it stood at its merge, and the totals."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from datetime import UTC, datetime
from statistics import median
from typing import Literal

from closeout.core.model.audit import AcceptedTests, Approver, Blocking, OverrideGiven, PullEnding
from closeout.core.model.errors import WrongUsage
from closeout.core.model.values import Value
from closeout.core.model.verdict import PinnedPolicy
from closeout.core.model.wording import code, count

# `unjudged`: the merged head had no verdict. `ungated`: there was no policy.
VerdictAtMerge = Literal["accepted", "rejected", "blocked", "unjudged", "ungated"]


class MergedPull(Value, frozen=True, kw_only=True):
    number: int
    title: str
    author: str | None
    url: str
    merged_at: datetime
    merged_by: str | None
    base: str
    head: str
    merge_commit: str | None
    verdict: VerdictAtMerge
    past_blocker: bool
    blockers: tuple[Blocking, ...]
    mode: Literal["enforce", "observe"] | None
    policy: PinnedPolicy | None
    approvals: tuple[Approver, ...]
    overrides: tuple[OverrideGiven, ...]
    accepted_tests: tuple[AcceptedTests, ...]
    blocked_seconds: int
    blocked_seconds_by_item: dict[str, int]
    from_ledger: bool


class ItemTotal(Value, frozen=True, kw_only=True):
    item: str
    merged_past: int  # Pull requests that it still blocked at their merge.
    blocked: int  # Pull requests that it blocked at any time.
    seconds: int
    median_seconds: int


class AuditTotals(Value, frozen=True, kw_only=True):
    merged: int
    accepted: int
    past_blocker: int
    observed: int  # Of those past a blocker, the ones in observe mode.
    unjudged: int  # Of those past a blocker, the ones with no verdict.
    ungated: int
    overridden: int
    with_accepted_tests: int
    blocked_seconds: int
    items: tuple[ItemTotal, ...]


class Audit(Value, frozen=True, kw_only=True):
    repository: str
    since: datetime | None
    source: Literal["app", "gate"]
    notices: tuple[str, ...]  # What it does not cover.
    totals: AuditTotals
    pulls: tuple[MergedPull, ...]  # The latest merge first.


def read_since(text: str | None) -> datetime | None:
    """An ISO 8601 date or time, which is in UTC unless it says otherwise."""
    if text is None:
        return None
    try:
        moment = datetime.fromisoformat(text.strip())
        return moment.replace(tzinfo=moment.tzinfo or UTC).astimezone(UTC)
    except (ValueError, OverflowError):
        raise WrongUsage(f"{code(text)} is not a date; write it as 2026-01-31") from None


def audit_of(
    repository: str,
    endings: Iterable[PullEnding],
    since: datetime | None,
    source: Literal["app", "gate"],
    notices: Sequence[str] = (),
) -> Audit:
    merges = (each for each in endings if each.closure.merged and (since is None or each.closure.at >= since))
    pulls = sorted(map(_merged_pull, merges), key=lambda pull: (pull.merged_at, pull.number), reverse=True)
    if older := sum(pull.from_ledger for pull in pulls):
        notices = (
            *notices,
            f"for {count(older, 'pull request')} only the ledger was kept, which does not say which items"
            " blocked, or whether an approval was withdrawn or came from someone who can write",
        )
    return Audit(
        repository=repository,
        since=since,
        source=source,
        notices=tuple(notices),
        totals=_totals(pulls),
        pulls=tuple(pulls),
    )


def _merged_pull(ending: PullEnding) -> MergedPull:
    closure, standing = ending.closure, ending.standing
    verdict: VerdictAtMerge = "ungated" if standing.ungated else standing.decision or "unjudged"
    return MergedPull(
        number=closure.number,
        title=closure.title,
        author=closure.author,
        url=closure.url,
        merged_at=closure.at,
        merged_by=closure.by,
        base=closure.base,
        head=closure.head,
        merge_commit=closure.merge_commit,
        verdict=verdict,
        past_blocker=verdict not in ("accepted", "ungated"),
        blockers=standing.blockers,
        mode=standing.mode,
        policy=None if standing.ungated else standing.policy,
        approvals=standing.approvals,
        overrides=standing.overrides,
        accepted_tests=standing.accepted_tests,
        blocked_seconds=round(standing.blocked.seconds),
        blocked_seconds_by_item={item: round(watch.seconds) for item, watch in standing.blocked_by.items()},
        from_ledger=standing.from_ledger,
    )


def _totals(pulls: Sequence[MergedPull]) -> AuditTotals:
    merged_past = Counter(item for pull in pulls for item in {blocker.item for blocker in pull.blockers})
    times: dict[str, list[int]] = defaultdict(list)
    for pull in pulls:
        last = {blocker.item: 0 for blocker in pull.blockers}
        for item, seconds in (last | pull.blocked_seconds_by_item).items():
            times[item].append(seconds)
    items = [
        ItemTotal(
            item=item,
            merged_past=merged_past[item],
            blocked=len(seconds),
            seconds=sum(seconds),
            median_seconds=round(median(seconds)),
        )
        for item, seconds in times.items()
    ]
    return AuditTotals(
        merged=len(pulls),
        accepted=sum(pull.verdict == "accepted" for pull in pulls),
        past_blocker=sum(pull.past_blocker for pull in pulls),
        observed=sum(pull.past_blocker and pull.mode == "observe" for pull in pulls),
        unjudged=sum(pull.verdict == "unjudged" for pull in pulls),
        ungated=sum(pull.verdict == "ungated" for pull in pulls),
        overridden=sum(bool(pull.overrides) for pull in pulls),
        with_accepted_tests=sum(bool(pull.accepted_tests) for pull in pulls),
        blocked_seconds=sum(pull.blocked_seconds for pull in pulls),
        items=tuple(sorted(items, key=lambda total: (-total.merged_past, -total.seconds, total.item))),
    )
