"""Claude: a coloured circle opens each finding, and a review's opening words are its result."""

import re

from closeout.core.model.items import Severity
from closeout.core.reviews.bots.reading import (
    UNMARKED,
    BotFormat,
    Listed,
    Reading,
    by_opening,
    is_notice,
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
_STILL_OPEN = re.compile(r"[\W\d]*Still open\b")
_LIST_ITEM = re.compile(r"(?:[-*+]|\d{1,3}[.)]) ")
# What may precede a circle: a list's number, and a place in the code.
_BEFORE_MARK = re.compile(r"[\d.)|\[ ]*(?:`?[\w./-]+:[\d-]+`?[\]|:—\u2013 -]+)?")
_OPEN_ITEM = re.compile(r"^r(\d+) (\w+) (\S+) (.+)$", re.M)  # Thread, severity, line and path.
_ONLY_MINOR = re.compile(r"_?Unresolved: \d+ minor or pre-existing\W*_?$")


def _review(body: str) -> Reading:
    lead = plain_lines(body.partition("<details")[0])[:2]
    findings = [
        found
        for title, lines in sections(body.splitlines(), _is_title)
        for found in (_still_open(title, lines) if _is_still_open(title) else _marked([title, *lines]))
    ]
    nothing_new = any(text.startswith("Nothing new to post") for text in lead)
    # A notice may go on to say that nothing was found.
    clean = next(
        (bool(_CLEAN.search(text)) for text in lead if _CLEAN.search(text) or is_notice(text)), False
    )
    return Reading(
        "reviewed" if findings or nothing_new or clean else "unknown",
        findings,
        announced=number(r"\bFound (\d{1,6}) issues?\b", " ".join(lead)),
        earlier_threads_stand=nothing_new,
    )


def _is_still_open(line: str) -> bool:
    return bool(_STILL_OPEN.match(plain(line)))


def _is_title(line: str) -> bool:
    """The list of what is still open ends where the reasoning begins."""
    return _is_still_open(line) or ("<summary>" in line and "reasoning" in line.lower())


def _marked(lines: list[str]) -> list[Listed]:
    """A label counts only in a list, since prose may open with the word "Important"."""
    marks = ((_severity(line) or (label(line) if _LIST_ITEM.match(line) else None), line) for line in lines)
    return [listed(severity, line) for severity, line in marks if severity]


def _still_open(title: str, lines: list[str]) -> list[Listed]:
    """A hidden list, where there is one, repeats the visible one and names each finding's thread."""
    total = number(r"(\d{1,6})", title)
    hidden = [
        Listed("P3" if kind in ("nit", "pre_existing") else UNMARKED, f"still open: {path}:{line}", thread)
        for thread, kind, line, path in _OPEN_ITEM.findall("\n".join(lines))
    ]
    if hidden and len(hidden) >= total:
        worst = min(each.severity for each in hidden)
        return hidden + [each for each in _marked(lines) if each.severity < worst]
    shown = [
        listed(_severity(line) or label(line) or ("P3" if _ONLY_MINOR.match(plain(line)) else UNMARKED), line)
        for line in lines
        if _LIST_ITEM.match(line) or _severity(line)
    ]
    return hidden + shown or ([listed(UNMARKED, title)] if total else [])


def _severity(body: str) -> Severity | None:
    return by_opening(_BEFORE_MARK.sub("", opening(body), count=1), _CIRCLES)


FORMAT = BotFormat(_review, severity=_severity)
