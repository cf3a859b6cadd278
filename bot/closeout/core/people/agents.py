"""How coding agents show on GitHub: as authors, and as reviewers."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from closeout.core.model.facts import Account, Facts
from closeout.core.model.policy import PROVIDERS, Policy, Severity


@dataclass(frozen=True)
class Agent:
    provider: str
    authors: tuple[int, ...] = ()  # Account ids: one bot has several logins.
    reviewers: tuple[int, ...] = ()
    emails: tuple[str, ...] = ()  # Endings of a commit author's or co-author's address.
    on_request: bool = True  # It works because a person asked it to.
    comments_when_clean: bool = False  # Its clean result is a comment that names the commit.


BUILT_IN = (
    Agent("copilot", (198982749, 223556219), (175728472,)),
    Agent("codex", (199175422,), (199175422,), ("@openai.com",), comments_when_clean=True),
    Agent("claude", (209825114,), (209825114,), ("noreply@anthropic.com",)),
    Agent("devin", (158243242,), (158243242,)),
    Agent("cursor", (206951365,), (206951365,), ("cursoragent@cursor.com",), comments_when_clean=True),
    Agent("dependabot", (49699333,), on_request=False),
    Agent("renovate", (29139614,), on_request=False),
)

_TRAILER = re.compile(r"^(?:co-authored-by|made-with|generated-(?:by|with)|assisted-by):(.*)$", re.I | re.M)
_REQUESTED_BY = re.compile(r"^[^\w\n]*Requested by:(.*)$", re.I | re.M)
_LOGIN = r"[A-Za-z0-9][\w-]*"
_REVIEWED_COMMIT = re.compile(r"(?:Reviewed commit:|Bugbot\b.{0,200}? for commit)\W*([0-9a-f]{7,40})\b")
_BADGE = re.compile(r"!\[(P[0-3]) Badge\]")
_LABEL = re.compile(r"\W*(?:(High|Medium|Low) Severity\b|(Important|Nit|Pre-existing)(?:\*\*|:|\s*$))")
_SEVERITIES: dict[str, Severity] = {
    "P0": "P0",
    **dict.fromkeys(("P1", "High", "Important"), "P1"),
    **dict.fromkeys(("P2", "Medium"), "P2"),
    **dict.fromkeys(("P3", "Low", "Nit", "Pre-existing"), "P3"),
}
_NO_REVIEW = re.compile(
    r"(?:reached|exceeded|hit|out of)\b.{0,60}\b(?:limits?|quota|credits)\b"
    r"|\b(?:limits?|quota)\b.{0,20}\b(?:reached|exceeded|exhausted)"
    r"|(?:unable|not able|n't able|failed) to (?:review|complete|run)|could(?: not|n't) (?:review|run)"
    r"|encountered an error|something went wrong|review (?:was )?(?:skipped|failed)",
    re.I,
)


def known(policy: Policy) -> tuple[Agent, ...]:
    return BUILT_IN + tuple(Agent(agent.provider, agent.authors, agent.reviewers) for agent in policy.agents)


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


def reviewed_commit(body: str) -> str | None:
    match = _REVIEWED_COMMIT.search(body)
    return match[1] if match else None


def is_notice(body: str) -> bool:
    """A quota or error notice, which is no review."""
    return bool(_NO_REVIEW.search(body[:400]))


def severity(body: str) -> Severity:
    """The worst label that opens one of its lines. A finding with none is P1."""
    labels = [match[1] or match[2] for line in body.splitlines() if (match := _LABEL.match(line))]
    return min((_SEVERITIES[label] for label in labels + _BADGE.findall(body)), default="P1")


def findings_in_summary(body: str, has_threads: bool = False) -> list[str]:
    """Findings that have no thread. Beside threads, a label in the summary only counts them."""
    badged = [line for line in body.splitlines() if _BADGE.search(line)]
    labelled = not has_threads and any(_LABEL.match(line) for line in body.splitlines())
    return badged or ([body] if labelled else [])


def headline(body: str) -> str:
    plain = re.sub(r"!\[[^\]]*\]\([^)]*\)|<[^>]*>|\*\*|^#+", "", body[:2000], flags=re.M)
    return " ".join(plain.split())[:200]
