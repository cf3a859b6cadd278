"""Copilot: an overview whose heading is its result, and which alone gives the severity of each thread."""

import re
from collections.abc import Iterator
from itertools import pairwise

from closeout.core.reviews.bots.reading import (
    LABELS,
    UNMARKED,
    BotFormat,
    Listed,
    Reading,
    Result,
    completed,
    label,
    listed,
    number,
    plain,
    sections,
)

_HEADINGS: dict[str, Result] = {
    "approval recommended": "reviewed",
    "approved": "reviewed",
    "changes recommended": "changes",
    "needs a closer look": "undecided",
}
_SEVERITY = re.compile(r"""alt=["'](\w+) severity["']""")
_NONE_OPEN = re.compile(r"Findings: None|(?:No|0) open (?:issues|findings)")
_GENERATED = re.compile(r"Copilot reviewed [1-9]\d* out of \d+ changed files.{0,40} generated (no|\d{1,6}) ")
_LOCATION = re.compile(r"\*\*[^*]+:[\d-]+\*\*\s*$")


def _review(body: str) -> Reading:
    lines = [line for line in body.splitlines() if plain(line) or _SEVERITY.search(line)]
    texts = list(map(plain, lines))
    generated = next(filter(None, map(_GENERATED.match, texts)), None)  # The older overview's only result.
    none_open = "<!-- ccr-overview-v2 -->" in body and any(map(_NONE_OPEN.match, texts))
    counts = [number(r"^Findings: (\d{1,6})", text) for text in texts]
    return Reading(
        _heading(lines) or ("reviewed" if generated or none_open else "unknown"),
        [found for title, content in sections(lines, _is_title) for found in _findings(title, content)],
        announced=max([*counts, number(r"generated (\d+)", generated[0] if generated else "")]),
    )


def _heading(lines: list[str]) -> Result | None:
    """A result that is new to us is no pass."""
    first = next((line for line in lines if plain(line) != "Copilot review overview"), "")
    words = " ".join(re.findall(r"[a-z]+", plain(first).lower()))
    return _HEADINGS.get(words, "undecided" if first.startswith("### ") else None)


def _is_title(line: str) -> bool:
    return "<summary>" in line and not _SEVERITY.search(line)


def _findings(title: str, lines: list[str]) -> list[Listed]:
    name = plain(title).lower()
    if re.search(r"\bresolved\b", name):
        return []
    if "suppressed" in name:
        return completed(list(_suppressed(lines)), title)
    found = [
        listed(LABELS.get(mark[1].title(), UNMARKED), line)._replace(has_thread="missed" not in name)
        for line in lines
        if (mark := _SEVERITY.search(line)) and not plain(line).startswith("Findings:")
    ]
    return completed(found, title) if re.search(r"\bopen\b|previously missed", name) else found


def _suppressed(lines: list[str]) -> Iterator[Listed]:
    """Each is a bold place, with its text on the next line."""
    for place, text in pairwise(lines):
        if _LOCATION.match(place):
            yield listed(label(text) or UNMARKED, f"{place} {plain(text)}")


FORMAT = BotFormat(_review)
