"""A bot's format as a policy's `agents` describes it. Marks are plain text, never patterns."""

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from functools import partial

from closeout.core.model.items import Severity
from closeout.core.model.policy import AgentAccounts
from closeout.core.reviews.bots.reading import BotFormat, Reading, listed, reviewed_commit


def extended(format: BotFormat, agents: Sequence[AgentAccounts]) -> BotFormat:
    return BotFormat(
        partial(_read, format.review, agents),
        partial(_read, format.comment, agents),
        lambda body: _severity(agents, body) or format.severity(body),
    )


def _read(built_in: Callable[[str], Reading], agents: Sequence[AgentAccounts], body: str) -> Reading:
    reading = built_in(body)
    found = [listed(severity, line) for line in body.splitlines() if (severity := _severity(agents, line))]
    clean = _has(body, (mark for agent in agents for mark in agent.clean))
    commit = reading.commit or reviewed_commit(body)
    return replace(
        reading,
        result="reviewed" if reading.result == "unknown" and (clean or found) else reading.result,
        findings=[*reading.findings, *found],
        commit=commit,
        edition=reading.edition or commit or "",
    )


def _severity(agents: Sequence[AgentAccounts], text: str) -> Severity | None:
    marked = (severity for agent in agents for severity, marks in agent.findings.items() if _has(text, marks))
    return min(marked, default=None)


def _has(text: str, marks: Iterable[str]) -> bool:
    """A mark does not match part of a word or number: `0 issues` is not in `10 issues`."""
    for mark in marks:
        before, after = r"(?<![^\W_])" * mark[0].isalnum(), r"(?![^\W_])" * mark[-1].isalnum()
        if re.search(before + re.escape(mark) + after, text, re.I):
            return True
    return False
