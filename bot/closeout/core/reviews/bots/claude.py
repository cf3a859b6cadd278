"""Claude: a coloured circle opens each finding, and a review's opening words are its result."""

import re

from closeout.core.model.policy import Severity
from closeout.core.reviews.bots.reading import (
    UNMARKED,
    BotFormat,
    Listed,
    Reading,
    by_opening,
    label,
    listed,
    number,
    opening,
    plain,
    plain_lines,
    sections,
)

_CIRCLES: dict[str, Severity] = {"🔴": "P1", "🟡": "P3", "🟣": "P3"}
_ISSUES = r"(?:(?:new|blocking|major|high-confidence) ){0,2}(?:issues|bugs)"  # Not "no security issues".
_CLEAN = re.compile(
    rf"(?:^|[.!—] )(?:LGTM\b|Nothing blocking|No {_ISSUES}(?: found| detected|[.!]|$))"
    rf"|\b(?:found no|(?:did not|didn.t) find any) {_ISSUES}\b"
)
_STILL_OPEN = "Still open from earlier reviews"
_OPEN_ITEM = re.compile(r"^r(\d+) (\w+) (\S+) (.+)$", re.M)  # Thread, severity, line and path.
_ONLY_MINOR = re.compile(r"_?Unresolved: \d+ minor or pre-existing\W*_?$")


def _review(body: str) -> Reading:
    lead = plain_lines(body.partition("<details")[0])[:2]
    findings = [
        found
        for title, lines in sections(body.splitlines(), lambda line: plain(line).startswith(_STILL_OPEN))
        for found in (_still_open(title, lines) if title else _circled(lines))
    ]
    nothing_new = any(text.startswith("Nothing new to post") for text in lead)
    return Reading(
        "reviewed" if findings or nothing_new or any(map(_CLEAN.search, lead)) else "unknown",
        findings,
        announced=number(r"\bFound (\d{1,6}) issues?\b", " ".join(lead)),
        earlier_threads_stand=nothing_new,
    )


def _circled(lines: list[str]) -> list[Listed]:
    return [listed(severity, line) for line in lines if (severity := _severity(line))]


def _still_open(title: str, lines: list[str]) -> list[Listed]:
    """A hidden list, where there is one, repeats the visible one and names each finding's thread."""
    total = number(r"(\d{1,6})", title)
    hidden = [
        Listed("P3" if kind in ("nit", "pre_existing") else UNMARKED, f"still open: {path}:{line}", thread)
        for thread, kind, line, path in _OPEN_ITEM.findall("\n".join(lines))
    ]
    if hidden and len(hidden) >= total:
        return hidden
    shown = [
        listed(_severity(line) or label(line) or ("P3" if _ONLY_MINOR.match(plain(line)) else UNMARKED), line)
        for line in lines
        if line.startswith(("- ", "* ")) or _severity(line)
    ]
    return hidden + shown or ([listed(UNMARKED, title)] if total else [])


def _severity(body: str) -> Severity | None:
    return by_opening(opening(body).lstrip("0123456789.|[ "), _CIRCLES)


FORMAT = BotFormat(_review, severity=_severity)
