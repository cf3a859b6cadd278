"""Linked issues, the scenarios they declare, and the revision that names their text."""

import re
from collections.abc import Iterable

from closeout.core.model.browser_cases import BrowserCase
from closeout.core.model.values import Value, digest

NO_ISSUE = "0" * 16
# A closing keyword and its reference. The groups are the `owner/name`, if one is given, and the number.
CLOSES = re.compile(
    r"\b(?:close[sd]?|fix(?:e[sd])?|resolve[sd]?):? +"
    r"(?:(?:https?://[^/\s]+/)?([\w-]+/\.?\w[\w.-]*)(?:#|/issues/)|#|GH-)(\d{1,9})\b",
    re.I | re.ASCII,
)
_HOST = re.compile(r"://(?:www\.)?([^/\s]+)", re.I)


def is_on_site(reference: re.Match[str], pull_url: str | None) -> bool:
    """Whether a match of CLOSES can be an issue of this GitHub. Other trackers' addresses look alike."""
    hosts = [found[1].lower() for text in (reference[0], pull_url or "") if (found := _HOST.search(text))]
    return len(set(hosts)) < 2


class Example(Value, frozen=True, order=True):
    """One scenario, or one row of an outline, as an issue spells it out. Either part may be absent."""

    steps: tuple[str, ...] = ()
    row: tuple[tuple[str, str], ...] = ()


class Declared(Value, frozen=True):
    """The tag `@bdd-<id>` in an issue. Layout, names and keywords are left out: equal means not rewritten."""

    id: str
    examples: tuple[Example, ...] = ()


class Issue(Value, frozen=True):
    ref: str
    digest: str
    scenarios: tuple[Declared, ...] = ()
    problems: tuple[str, ...] = ()
    text: str = ""  # For a reviewer. No ledger entry holds it, or the criteria.
    criteria: tuple[str, ...] = ()
    browser_cases: tuple[BrowserCase, ...] = ()
    browser_problems: tuple[str, ...] = ()  # These block only where the policy has a `browser` item.


def revision_of(issues: Iterable[Issue]) -> str:
    return revision_of_texts(issue.digest for issue in issues)


def revision_of_texts(text_digests: Iterable[str]) -> str:
    digests = sorted(set(text_digests))
    # Long enough that an author cannot search for two texts with one revision.
    return digest(digests).removeprefix("sha256:")[:16] if digests else NO_ISSUE


def criteria_of(issues: Iterable[Issue]) -> dict[str, str]:
    """What a reviewer must answer, by id. One revision always gives the same ids."""
    texts = []
    for issue in sorted({issue.digest: issue for issue in issues}.values(), key=lambda issue: issue.digest):
        ids = dict.fromkeys(scenario.id for scenario in issue.scenarios)
        scenarios = [f"The scenario @bdd-{id} holds, as the issue means it." for id in ids]
        texts += [*issue.criteria, *scenarios] or [f"The change does what the issue {issue.ref} asks."]
    return {f"c{number}": text for number, text in enumerate(texts, 1)}
