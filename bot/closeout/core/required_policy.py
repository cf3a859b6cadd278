"""A repository's settings under the policy that the App's operator requires: the stricter of each."""

from closeout.core.model.policy import ANY_PROVIDER, Maintainers, Policy, Retry
from closeout.core.people.agents import BUILT_IN


def under(required: Policy, own: Policy, reviewers: set[str]) -> Policy:
    """`reviewers` are the providers that the required items list. The caller merges the items."""
    # Otherwise a repository could give its own bot a required reviewer's name, or that reviewer another.
    accounts = {id for agent in BUILT_IN if agent.provider in reviewers for id in agent.reviewers}
    agents = [
        agent
        for agent in own.agents
        if reviewers.isdisjoint((agent.provider, ANY_PROVIDER)) and accounts.isdisjoint(agent.reviewers)
    ]
    return own.model_copy(
        update={
            "mode": "enforce" if required.mode == "enforce" else own.mode,
            "pin": "latest" if required.pin == "latest" else own.pin,
            "revisions": "strict" if required.revisions == "strict" else own.revisions,
            "retry": _retry(required.retry, own.retry),
            "trust": tuple(kind for kind in own.trust if kind in required.trust) or required.trust,
            "maintainers": _maintainers(required.maintainers, own.maintainers),
            "agents": (*required.agents, *agents),
            "protect": (*required.protect, *own.protect),
            "ignore": (*required.ignore, *own.ignore),
        }
    )


def _retry(required: Retry, own: Retry) -> Retry:
    limits = {
        name: min(filter(None, (getattr(required, name), getattr(own, name))), default=None)
        for name in ("max_failed_attempts_per_item", "max_failed_review_attempts")
    }
    return own.model_copy(update=limits | {"scope": "task" if required.scope == "task" else own.scope})


def _maintainers(required: Maintainers, own: Maintainers) -> Maintainers:
    listed = required if required.users or required.teams else own
    return listed.model_copy(update={"allow_author": required.allow_author and own.allow_author})
