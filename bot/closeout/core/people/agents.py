"""How coding agents show on GitHub: as authors, and as reviewers."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from closeout.core.model.facts import Account, Facts
from closeout.core.model.items import PROVIDERS
from closeout.core.model.policy import Policy


@dataclass(frozen=True)
class Agent:
    provider: str
    authors: tuple[int, ...] = ()  # Account ids: one bot has several logins.
    reviewers: tuple[int, ...] = ()
    emails: tuple[str, ...] = ()  # Endings of a commit author's or co-author's address.
    on_request: bool = True  # It works because a person asked it to.
    renamable: bool = (
        False  # Policies listed its account before it was built in, and their name for it holds.
    )


BUILT_IN = (
    Agent("copilot", (198982749, 223556219), (175728472,)),
    Agent("codex", (199175422,), (199175422,), ("@openai.com",)),
    Agent("claude", (209825114,), (209825114,), ("noreply@anthropic.com",)),
    Agent("devin", (158243242,), (158243242,)),
    Agent("cursor", (206951365,), (206951365,), ("cursoragent@cursor.com",)),
    Agent("coderabbit", reviewers=(136622811,), renamable=True),
    Agent("dependabot", (49699333,), on_request=False),
    Agent("renovate", (29139614,), on_request=False),
)

_TRAILER = re.compile(r"^(?:co-authored-by|made-with|generated-(?:by|with)|assisted-by):(.*)$", re.I | re.M)
_REQUESTED_BY = re.compile(r"^[^\w\n]*Requested by:(.*)$", re.I | re.M)
_LOGIN = r"[A-Za-z0-9][\w-]*"


def known(policy: Policy) -> tuple[Agent, ...]:
    """The first that has an account names it."""
    listed = (Agent(agent.provider, agent.authors, agent.reviewers) for agent in policy.agents)
    return tuple(sorted((*BUILT_IN, *listed), key=lambda agent: agent.renamable))


def providers(policy: Policy) -> list[str]:
    return list(dict.fromkeys((*PROVIDERS, *(agent.provider for agent in known(policy)))))


def author(policy: Policy, account: Account | None) -> Agent | None:
    return next((a for a in known(policy) if account and account.bot and account.id in a.authors), None)


def reviewer(policy: Policy, account: Account | None) -> Agent | None:
    return next((a for a in known(policy) if account and account.bot and account.id in a.reviewers), None)


def implementers(policy: Policy, facts: Facts) -> Iterator[str]:
    """Providers that the author, the commits or the branch name point to."""
    accounts = [facts.pull.author if facts.pull else None]
    accounts += [account for commit in facts.commits for account in (commit.author, *commit.co_authors)]
    ids = {account.id for account in accounts if account}
    trailers = [text.strip().lower() for c in facts.commits for text in _TRAILER.findall(c.message)]
    emails = [email.lower() for commit in facts.commits for email in commit.emails]
    emails += [email for trailer in trailers for email in re.findall(r"<([^<>]*)>", trailer)]
    # A reviewer becomes a co-author when its suggestion is committed, so names count only without an address.
    tools = {trailer.split()[0] for trailer in trailers if trailer and "<" not in trailer}
    for agent in known(policy):
        noreply = tuple(f"{id}+" for id in agent.authors)
        if (
            ids.intersection(agent.authors)
            or facts.branch.startswith(f"{agent.provider}/")
            or agent.provider in tools
            or any(email.endswith(agent.emails) or email.startswith(noreply) for email in emails)
        ):
            yield agent.provider


def requested_by(body: str) -> list[str]:
    """Logins on a description's `Requested by:` line."""
    return [
        login
        for line in _REQUESTED_BY.findall(body)
        for login in re.findall(rf"(?<![\w.])@({_LOGIN})", line) or re.findall(_LOGIN, line)[:1]
    ]
