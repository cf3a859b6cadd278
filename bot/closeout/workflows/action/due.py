"""Which pull requests and merge groups a run of the gate looks at, and in what order."""

from collections.abc import Collection, Mapping
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from functools import cache

from msgspec.structs import replace

from closeout.adapters.github.content import RemoteCommits
from closeout.adapters.github.open_pulls import OpenPulls, PullSummary, commits_gained
from closeout.adapters.github.owners import owners_file
from closeout.adapters.github.remote import Remote
from closeout.core.model.errors import CloseoutError
from closeout.core.model.merge_base import moves_merge_base
from closeout.core.model.values import digest
from closeout.workflows.action.state import GateState
from closeout.workflows.gate.policies import resolve_policy

# Unchanged subjects are judged again after this: a fingerprint misses a revoked permission, for one.
REFRESH_AFTER = timedelta(hours=6)
_REFRESHED_A_RUN = 10
_NEVER = datetime.min.replace(tzinfo=UTC)


def fingerprints(remote: Remote, open_pulls: OpenPulls) -> dict[str, str]:
    """Each subject's digest of its own summary, its base's policy, its members and those with its head."""
    pulls = [summary for summary in open_pulls.summaries if not summary.is_group]
    policies = {
        tip: _policy_digest(remote, tip) for tip in {summary.base_tip for summary in open_pulls.summaries}
    }

    def of(summary: PullSummary) -> str:
        bound = [pull.fingerprint for pull in pulls if _depends(summary, pull)]
        return digest([summary.fingerprint, policies[summary.base_tip], bound])

    return {summary.subject: of(summary) for summary in open_pulls.summaries}


def follow_bases(remote: Remote, open_pulls: OpenPulls, state: GateState) -> None:
    """Makes the subjects due whose diff a move of their base has changed. One request serves them all."""

    @cache
    def gained(old: str | None, new: str | None) -> list[str] | None:
        with suppress(CloseoutError):
            return commits_gained(remote, old, new) if old and new else None
        return None

    for summary in open_pulls.summaries:
        last, tip = state.subjects.get(summary.subject), summary.base_tip
        if last and last.fingerprint and last.base_tip != tip:
            moved = moves_merge_base(last.commits, gained(last.base_tip, tip))
            followed = replace(last, fingerprint=None) if moved else replace(last, base_tip=tip)
            state.subjects[summary.subject] = followed


def due(
    open_pulls: OpenPulls,
    fingerprints: Mapping[str, str],
    state: GateState,
    named: Collection[int],
    now: datetime,
) -> list[PullSummary]:
    """The subjects to judge: those showing success first, then the longest waiting, then groups.

    One that used up the requests last time goes last, so that it cannot starve the others again.
    """
    judged = state.subjects

    def judged_at(summary: PullSummary) -> datetime:
        return judged[summary.subject].judged_at if summary.subject in judged else _NEVER

    def has_changed(summary: PullSummary) -> bool:
        last = judged.get(summary.subject)
        if (
            last is None
            or last.fingerprint != fingerprints[summary.subject]
            or set(named) & set(summary.pulls)
        ):
            return True
        return (last.verdict.recheck_at or now) < now

    changed = [summary for summary in open_pulls.summaries if has_changed(summary)]
    changed = [
        summary for summary in open_pulls.summaries if any(_depends(summary, other) for other in changed)
    ]
    old = [
        summary
        for summary in open_pulls.summaries
        if summary not in changed and now - judged_at(summary) > REFRESH_AFTER
    ]
    ordered = [
        *sorted(changed, key=lambda summary: (not summary.successes, summary.is_group, judged_at(summary))),
        *sorted(old, key=judged_at)[:_REFRESHED_A_RUN],
    ]
    return sorted(ordered, key=lambda summary: summary.subject in state.costly)


def _depends(summary: PullSummary, other: PullSummary) -> bool:
    return summary.head == other.head or (not other.is_group and other.pulls[0] in summary.pulls)


def _policy_digest(remote: Remote, tip: str | None) -> str | None:
    """The digest of the base's policy and code owners, or None if unreadable. Judging reports the cause."""
    if tip is None:
        return None
    try:
        loaded = resolve_policy(RemoteCommits(remote), tip)
        if loaded.policy and any(item.code_owners for item in loaded.policy.reviews):
            return digest([loaded.digest, owners_file(remote, tip)])
        return loaded.digest
    except CloseoutError:
        return None
