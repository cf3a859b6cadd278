"""Which pull requests and merge groups a run of the gate looks at, and in what order."""

from collections.abc import Collection, Mapping
from datetime import UTC, datetime, timedelta

from closeout.adapters.github.content import RemoteCommits
from closeout.adapters.github.open_pulls import OpenPulls, PullSummary
from closeout.adapters.github.remote import Remote
from closeout.core.model.errors import CloseoutError
from closeout.core.model.values import digest
from closeout.workflows.action.state import GateState

# Unchanged subjects are judged again after this: a fingerprint misses a revoked permission, for one.
REFRESH_AFTER = timedelta(hours=6)
_REFRESHED_A_RUN = 10
_NEVER = datetime.min.replace(tzinfo=UTC)


def fingerprints(remote: Remote, survey: OpenPulls) -> dict[str, str]:
    """Each subject's digest of its own summary, its base's policy, its members and those with its head."""
    pulls = [glance for glance in survey.glances if not glance.is_group]
    policies = {tip: _policy_digest(remote, tip) for tip in {glance.base_tip for glance in survey.glances}}

    def of(glance: PullSummary) -> str:
        bound = [pull.fingerprint for pull in pulls if _depends(glance, pull)]
        return digest([glance.fingerprint, policies[glance.base_tip], bound])

    return {glance.subject: of(glance) for glance in survey.glances}


def due(
    survey: OpenPulls,
    prints: Mapping[str, str],
    state: GateState,
    named: Collection[int],
    now: datetime,
) -> list[PullSummary]:
    """The subjects to judge: those showing success first, then the longest waiting, then groups.

    One that used up the requests last time goes last, so that it cannot starve the others again.
    """
    known = state.subjects

    def judged_at(glance: PullSummary) -> datetime:
        return known[glance.subject].judged_at if glance.subject in known else _NEVER

    def has_changed(glance: PullSummary) -> bool:
        last = known.get(glance.subject)
        if last is None or last.fingerprint != prints[glance.subject] or set(named) & set(glance.pulls):
            return True
        return (last.verdict.recheck_at or now) < now

    changed = [glance for glance in survey.glances if has_changed(glance)]
    changed = [glance for glance in survey.glances if any(_depends(glance, other) for other in changed)]
    old = [
        glance
        for glance in survey.glances
        if glance not in changed and now - judged_at(glance) > REFRESH_AFTER
    ]
    ordered = [
        *sorted(changed, key=lambda glance: (not glance.greens, glance.is_group, judged_at(glance))),
        *sorted(old, key=judged_at)[:_REFRESHED_A_RUN],
    ]
    return sorted(ordered, key=lambda glance: glance.subject in state.costly)


def _depends(glance: PullSummary, other: PullSummary) -> bool:
    return glance.head == other.head or (not other.is_group and other.pulls[0] in glance.pulls)


def _policy_digest(remote: Remote, tip: str | None) -> str | None:
    """The digest of the base's policy, or None if it is unreadable. Judging reports the cause."""
    try:
        return tip and RemoteCommits(remote).policy(tip).digest
    except CloseoutError:
        return None
