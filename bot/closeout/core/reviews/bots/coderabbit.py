"""CodeRabbit: findings in threads and in folded sections, and a clean result in its walkthrough comment."""

import re
from itertools import pairwise

from closeout.core.model.items import Severity
from closeout.core.reviews.bots.reading import (
    UNMARKED,
    BotFormat,
    Listed,
    Reading,
    completed,
    listed,
    number,
    opening,
    plain,
    sections,
)

_SEVERITIES: dict[str, Severity] = {
    "critical": "P0",
    "major": "P1",
    "minor": "P2",
    **dict.fromkeys(("trivial", "info", "nitpick"), "P3"),
}
_SECTION = re.compile(
    r"\W*(?:([A-Z][\w ]{0,40}) comments?|Comments failed to post)[\w ]{0,30}(?: \(\d+\)|: \d+)$"
)
# A severity is a field of its own, in italics or bold, after a symbol or an icon.
_FIELD = re.compile(
    r"(?:_|\*\*|<strong>|<em>|</picture>)[^\w<|]{0,6}(Critical|Major|Minor|Trivial|Info|Nitpick)"
    r"(?: \(assertive\))?(?:_|\*\*|</strong>|</em>)"
)
_POSTED = r"^Actionable comments posted: (\d{1,6})"
_RANGE = re.compile(r"between [0-9a-f]{7,40} and ([0-9a-f]{7,40})\b")


def _review(body: str) -> Reading:
    lines = [line for line in body.splitlines() if plain(line)]
    findings = [found for title, content in sections(lines, _is_title) for found in _findings(title, content)]
    first = opening(body)
    commit = _RANGE.search(body.rpartition("Commits<")[2])
    return Reading(
        "reviewed" if findings or re.match(_POSTED, first) else "unknown",
        findings,
        number(_POSTED, first),
        commit=commit[1] if commit else None,
    )


def _comment(body: str) -> Reading:
    """Only the block on the latest review counts. A rate-limit notice beside it names an unread commit."""
    recent = body.partition("<!-- recent_review_start -->")[2].partition("<!-- recent_review_end -->")[0]
    commit = _RANGE.search(recent)
    if commit is None or not opening(recent).startswith("No actionable comments were generated"):
        return Reading()
    # What precedes the commits holds the run's id.
    return Reading("reviewed", _review(recent).findings, commit=commit[1], edition=recent[: commit.end()])


def _is_title(line: str) -> bool:
    text = plain(line)
    is_section = _SECTION.match(text) or ("<summary>" in line and "Outside diff range comment" in text)
    return bool(is_section) and not re.match(_POSTED, text)


def _findings(title: str, lines: list[str]) -> list[Listed]:
    kind = next(iter(re.findall(r"[a-z]+", plain(title).lower())), "")
    found, repeated = [], False
    for line, after in pairwise([*lines, ""]):
        if severity := _marked(line):
            # A finding that is folded by itself has its severity in the fold's title, and again inside.
            folded = "<summary>" in line
            if folded or not repeated:
                found.append(listed(severity, line if folded else after or line))
            repeated = folded
    if kind == "additional":  # Those with no severity are praise, and remarks that it does not stand behind.
        return found
    if not found and kind == "outside":
        return [listed(UNMARKED, title)] if "(0)" not in title else []
    return completed(found, title, _SEVERITIES.get(kind, UNMARKED))


def _marked(line: str) -> Severity | None:
    return min((_SEVERITIES[field.lower()] for field in _FIELD.findall(line)), default=None)


def _severity(body: str) -> Severity | None:
    return _marked(next(filter(plain, body.splitlines()), ""))


FORMAT = BotFormat(_review, _comment, _severity)
