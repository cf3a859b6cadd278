"""Devin: a review's first line counts its findings, and a symbol opens each of them."""

import re

from closeout.core.model.items import Severity
from closeout.core.reviews.bots.reading import (
    UNMARKED,
    BotFormat,
    Reading,
    by_opening,
    listed,
    number,
    opening,
    plain,
)

_SYMBOLS: dict[str, Severity] = {
    **dict.fromkeys("🔴🟥", "P1"),  # Severe.
    **dict.fromkeys("🟡🟨🚩🔍", "P2"),  # Not severe, or flagged to be looked into.
    "📝": "P3",  # A note.
}
_CLEAN = re.compile(r"\W*Devin Review(?:: No Issues Found| found (?:no|0) )", re.I)
_FLAGS = re.compile(r"\bDevin Review: [1-9]\d{0,5} flags?\b|\b[1-9]\d{0,5} flags? not posted")


def _review(body: str) -> Reading:
    first = opening(body)
    announced = number(r"^\W*Devin Review found (\d{1,6}) ", first)
    findings = [
        listed(severity, line)
        for line in body.splitlines()
        if not _FLAGS.search(plain(line)) and (severity := _in_body(line))
    ]
    # Flags that its settings keep off GitHub are only counted, and apart from the issues.
    flags = [listed("P2", line) for line in body.splitlines() if _FLAGS.search(plain(line))][:1]
    reviewed = announced or _CLEAN.match(first) or _FLAGS.search(first)
    announced += len(flags) if announced else 0
    return Reading("reviewed" if reviewed else "unknown", findings + flags, announced)


def _in_body(line: str) -> Severity | None:
    """A finding outside the diff is a heading, which may have a warning sign and no severity."""
    return UNMARKED if line.startswith("#") and plain(line).startswith("⚠") else _severity(line)


def _severity(body: str) -> Severity | None:
    return by_opening(opening(body).lstrip("0123456789. "), _SYMBOLS)


FORMAT = BotFormat(_review, severity=_severity)
