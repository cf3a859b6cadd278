"""Devin: a review's first line counts its findings, and a symbol opens each of them."""

import re

from closeout.core.model.policy import Severity
from closeout.core.reviews.bots.reading import BotFormat, Reading, by_opening, listed, number, opening

_SYMBOLS: dict[str, Severity] = {
    **dict.fromkeys("🔴🟥", "P1"),  # Severe.
    **dict.fromkeys("🟡🟨🚩", "P2"),  # Not severe, or flagged to be looked into.
    "📝": "P3",  # A note.
}
_CLEAN = re.compile(r"\W*Devin Review(?:: No Issues Found| found (?:no|0) )", re.I)


def _review(body: str) -> Reading:
    first = opening(body)
    announced = number(r"^\W*Devin Review found (\d{1,6}) ", first)
    findings = [listed(severity, line) for line in body.splitlines() if (severity := _severity(line))]
    return Reading("reviewed" if announced or _CLEAN.match(first) else "unknown", findings, announced)


def _severity(body: str) -> Severity | None:
    return by_opening(opening(body), _SYMBOLS)


FORMAT = BotFormat(_review, severity=_severity)
