"""Copilot: an overview whose heading is its result, and which alone gives the severity of each thread."""

import re
from collections.abc import Iterator
from itertools import accumulate, pairwise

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
    "ready to approve": "reviewed",
    "not ready to approve": "changes",
    "changes recommended": "changes",
    "needs a closer look": "undecided",
}
_SEVERITY = re.compile(r"""(?:alt=["']|!\[)(\w+) [Ss]everity["'\]]""")
_NONE_OPEN = re.compile(r"Findings: None|(?:No|0) open (?:issues|findings)")
_GENERATED = re.compile(r"Copilot reviewed [1-9]\d* out of \d+ changed files?.{0,40} generated (no|\d{1,6}) ")
_LIST_HEADING = re.compile(
    r"(?:#{2,6} |\*\*)(?:Suppressed comments|Previously missed|Open)(?: \(\w+\))?\**\s*$"
)
_RESOLVED = re.compile(r"[\W\d]*(?:(?:issue|finding)s? )?resolved\b")
_NO_THREADS = re.compile(r"missed|suppressed")
_LOCATION = re.compile(r"\*\*[^*]+:[\d-]+\*\*\s*$")


def _review(body: str) -> Reading:
    lines = [line for line in body.splitlines() if plain(line) or _SEVERITY.search(line)]
    texts = list(map(plain, lines))
    generated = next(filter(None, map(_GENERATED.match, texts)), None)  # The older overview's only result.
    none_open = "<!-- ccr-overview-v2 -->" in body and any(map(_NONE_OPEN.match, texts))
    counts = [number(r"^(?:Findings|Comments generated): (\d{1,6})", text) for text in texts]
    return Reading(
        _heading(lines) or ("reviewed" if generated or none_open else "unknown"),
        [found for title, content in _sections(body) for found in _findings(title, content)],
        announced=max([*counts, number(r"generated (\d+)", generated[0] if generated else "")]),
    )


def _heading(lines: list[str]) -> Result | None:
    """A result that is new to us is no pass."""
    first = next((line for line in lines if plain(line) != "Copilot review overview"), "")
    words = " ".join(re.findall(r"[a-z]+", plain(first).lower()))
    return _HEADINGS.get(words, "undecided" if first.startswith("### ") else None)


def _sections(body: str) -> Iterator[tuple[str, list[str]]]:
    """Each list of findings, folded or under a heading. The list of resolved ones ends with its fold."""
    outer = ""
    for title, lines in sections(body.splitlines(), _is_title):
        # A list with no entries of its own holds the next one, as suppressed comments hold missed ones.
        title, outer = outer or title, ""
        if _RESOLVED.match(plain(title).lower()):
            yield "", _after_the_fold(lines)
        elif "suppressed" in title.lower() and not any(map(plain, lines)):
            outer = title
        else:
            yield title, [line for line in lines if plain(line) or _SEVERITY.search(line)]
    if outer:
        yield outer, []


def _after_the_fold(lines: list[str]) -> list[str]:
    depths = accumulate(line.count("<details") - line.count("</details") for line in lines)
    return next((lines[index + 1 :] for index, depth in enumerate(depths) if depth < 0), [])


def _is_title(line: str) -> bool:
    return ("<summary>" in line or bool(_LIST_HEADING.match(line))) and not _SEVERITY.search(line)


def _findings(title: str, lines: list[str]) -> list[Listed]:
    name = plain(title).lower()
    found = [
        listed(LABELS.get(mark[1].title(), UNMARKED), line)._replace(has_thread=not _NO_THREADS.search(name))
        for line in lines
        if (mark := _SEVERITY.search(line)) and not plain(line).startswith("Findings:")
    ]
    if "suppressed" in name:
        found = found or list(_suppressed(lines)) or ([] if "(0)" in name else [listed(UNMARKED, title)])
    return completed(found, title) if re.search(r"\bopen\b|previously missed|suppressed", name) else found


def _suppressed(lines: list[str]) -> Iterator[Listed]:
    """Each is a bold place, with its text on the next line."""
    for place, text in pairwise(lines):
        if _LOCATION.match(place):
            yield listed(label(text) or UNMARKED, f"{place} {plain(text)}")


FORMAT = BotFormat(_review)
