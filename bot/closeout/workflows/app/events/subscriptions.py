"""From the result of an evaluation to the events that could change it. When unsure, heed the event."""

from collections.abc import Iterator

from closeout.adapters.database.subscriptions import About, Subscription, base_topic, head_topic, issue_topic
from closeout.core.kinds.registry import kind_of
from closeout.core.model.case import SETTLING, Case
from closeout.core.model.facts import Ci
from closeout.core.model.ledger import Head, Requester
from closeout.core.model.loaded_policy import LoadedPolicy
from closeout.core.model.policy import POLICY_PATHS
from closeout.workflows.github.repository import PublishResult

SHORTEST_BACKSTOP = 300


def topics(repository: int, published: PublishResult) -> Iterator[str]:
    if published.open:
        yield head_topic(repository, published.head)
        yield from (base_topic(repository, branch) for branch in (published.base, published.parent) if branch)
        for link in published.issues:
            yield issue_topic(link.repository, link.number)
            yield issue_topic(link.repository)


def subscription_of(
    published: PublishResult, ci: Ci, head: Head | None, live: LoadedPolicy, pinned: LoadedPolicy
) -> Subscription:
    applying = {result.id for result in published.verdict.items if result.state != "skipped"}
    policy_items = pinned.policy.items if pinned.policy else ()
    items = [item for item in policy_items if item.id in applying]
    checks = [awaited(item, ci) for item in items if (awaited := kind_of(item).awaited_checks)]
    settling = checks and all(each.settles for each in checks)
    blockers = published.verdict.blockers
    stalled = [result for result in blockers if result.who != "ci"]
    stalled_ci = {result.state for result in stalled if kind_of(result).awaited_checks}
    unpassed = frozenset(check.name for check in ci.checks if check.state not in ("success", "pending"))
    return Subscription(
        head=published.head,
        base=published.base,
        open=published.open,
        accepted=published.verdict.decision == "accepted",
        held_back=[result.kind for result in blockers] == ["shared-head"],
        heeds_checks=bool(checks),
        heeds_workflows=not published.verdict.ungated,
        stalled=bool(stalled_ci) or any(kind_of(result).awaits_runs for result in stalled),
        restartable=None if "missing" in stalled_ci else unpassed if stalled_ci else frozenset(),
        awaits_runs=any(kind_of(result).awaits_runs for result in blockers),
        # Only the checks that every item waits for. Any other might never end, and hide the rest.
        awaited=frozenset.intersection(*(each.pending for each in checks)) if checks else frozenset(),
        settles_at=(head.at + SETTLING).timestamp() if head and settling else 0,
        policy_files=("**",) if live.errors else (*POLICY_PATHS, *live.files, *pinned.files),
    )


def about(case: Case) -> About:
    pull, rules = case.facts.pull, case.settings.maintainers
    return About(
        title=pull.title if pull else "",
        author=pull.author.login.lower() if pull and pull.author else "",
        requesters=tuple(requester.login.lower() for requester in case.ledger.all(Requester)),
        allow_author=rules.allow_author,
        only=() if rules.teams else tuple(user.lower() for user in rules.users),
    )


def next_look(published: PublishResult, head: Head | None, now: float) -> float | None:
    """When to evaluate again. Unfinished CI is polled, ever more rarely: the API can lag behind events."""
    if not published.open:
        return None
    times = [published.recheck_at.timestamp()] if published.recheck_at else []
    if published.ci_unfinished:
        age = now - head.at.timestamp() if head else 0
        times += (
            []
            if published.verdict.ungated and not published.check
            else [now + max(SHORTEST_BACKSTOP, age / 2)]
        )
    return min(times, default=None)
