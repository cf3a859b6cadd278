"""What a review bot's text says, and the means of reading it that the vendors' modules share.

A bot may quote the author's code. So a finding is looked for everywhere, and a clean result only where the
vendor puts it.
"""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

from closeout.core.model.items import Severity

# `unknown` is no review. `changes` asks for them. `undecided` is a review that declines to pass the change.
Result = Literal["unknown", "reviewed", "changes", "undecided"]
UNMARKED: Severity = "P1"

_MARKUP = re.compile(r"!\[[^\[\]]*\]\([^()]*\)|(?<=\])\([^()]*\)|<[^<>]*>|\*\*")
_THREAD_LINK = re.compile(r"#discussion_r(\d+)")
_REVIEWED_COMMIT = re.compile(r"Reviewed commit:\W{0,20}([0-9a-f]{7,40})\b", re.I)
_BADGE = re.compile(r"!\[(P[0-3]) Badge\]")
_WRITTEN_BADGE = re.compile(r"\W*P[0-3]\]")
_FENCE = re.compile(r"```|~~~")
_SEVERITY_LINE = re.compile(r"^[^\w\n]{0,10}(?:High|Medium|Low) Severity\b", re.M)
_LABEL = re.compile(
    r"\W*(?:(High|Medium|Low) Severity\b|(P[0-3])\]"
    r"|(Important|Pre-existing|(?ai:nit|nitpick))(?:\*\*|[:\]]| \(optional\)|\s*$))"
)
LABELS: dict[str, Severity] = {
    "P0": "P0",
    **dict.fromkeys(("P1", "High", "Important"), "P1"),
    **dict.fromkeys(("P2", "Medium"), "P2"),
    **dict.fromkeys(("P3", "Low", "Nit", "Nitpick", "Pre-Existing"), "P3"),
}
_ASKS_FOR_CHANGES = re.compile(
    r"\W*(?:changes (?:recommended|requested|required|needed)|(?:needs|request(?:ing|s)?) changes)\W*", re.I
)
_NOTICE = re.compile(
    r"(?:reached|exceeded|hit|out of)\b.{0,60}\b(?:limits?|quota|credits)\b"
    r"|\b(?:limits?|quota)\b.{0,20}\b(?:reached|exceeded|exhausted)|rate limited"
    r"|(?:unable|not able|n't able|failed) to (?:review|complete|run)|could(?: not|n't) (?:review|run)"
    r"|encountered an error|something went wrong|review (?:was )?(?:skipped|failed)",
    re.I,
)


class Listed(NamedTuple):
    """A finding in the body of a review or comment."""

    severity: Severity
    text: str
    link: str | None = None  # The number in the `#discussion_r…` address of its thread.
    has_thread: bool = False  # It repeats a thread, though it may not say which.


@dataclass(frozen=True)
class Reading:
    result: Result = "unknown"
    findings: Sequence[Listed] = ()
    announced: int = 0  # How many findings it says that it has, in threads or in the body.
    earlier_threads_stand: bool = False  # It says so without listing them.
    commit: str | None = None  # A SHA, or the start of one.
    edition: str = ""  # Tells apart the reviews that one comment reports in turn.


@dataclass(frozen=True)
class BotFormat:
    review: Callable[[str], Reading] = lambda body: Reading()
    comment: Callable[[str], Reading] = lambda body: Reading()  # It counts only if it names a commit.
    severity: Callable[[str], Severity | None] = lambda body: None  # Of a thread, by the vendor's own marks.


def plain(line: str) -> str:
    """A line without tags, images, links' addresses, bold, or the marks of a quote, list or heading."""
    return " ".join(_MARKUP.sub("", line).lstrip(">#-* \t").split())


def plain_lines(body: str) -> list[str]:
    return [text for line in body.splitlines() if (text := plain(line))]


def opening(body: str) -> str:
    return next((text for line in body.splitlines() if (text := plain(line))), "")


def headline(body: str) -> str:
    return " ".join(plain_lines(body[:4000]))[:200]


def listed(severity: Severity, line: str) -> Listed:
    link = _THREAD_LINK.search(line)
    return Listed(severity, headline(line), link[1] if link else None)


def by_opening(text: str, marks: Mapping[str, Severity]) -> Severity | None:
    return next((severity for mark, severity in marks.items() if text.startswith(mark)), None)


def label(body: str) -> Severity | None:
    """The worst of the labels that several vendors use: a badge, or a word that opens a line."""
    words = [word for line in body.splitlines() if (found := _LABEL.match(line)) for word in found.groups()]
    return min((LABELS[word.title()] for word in words + _BADGE.findall(body) if word), default=None)


def thread_label(body: str) -> Severity | None:
    """A thread is minor by a badge or severity line, or by a word that opens it or follows its title.

    A later "nit" may be an aside, and any label in a code block may be the author's own.
    """
    prose = _FENCE.split(body, maxsplit=1)[0]
    first, second, *_ = [line for line in prose.splitlines() if plain(line) or label(line)] + ["", ""]
    opens = label(first) or (first.startswith(("#", "**")) and label(second))
    is_marked = opens or _BADGE.search(prose) or _SEVERITY_LINE.search(prose)
    return label(body) if is_marked or label(body) in ("P0", "P1") else None


def badged(body: str) -> list[Listed]:
    lines = [line for line in body.splitlines() if _BADGE.search(line) or _WRITTEN_BADGE.match(line)]
    return [listed(label(line) or UNMARKED, line) for line in lines]


def sections(lines: Iterable[str], is_title: Callable[[str], object]) -> Iterator[tuple[str, list[str]]]:
    """Each title with the lines up to the next. What precedes the first has an empty title."""
    title, content = "", list[str]()
    for line in lines:
        if is_title(line):
            yield title, content
            title, content = line, []
        else:
            content.append(line)
    yield title, content


def completed(findings: list[Listed], title: str, severity: Severity = UNMARKED) -> list[Listed]:
    """A section's findings, and its title as one more if that counts more than could be read."""
    missed = number(r"(\d{1,6})", plain(title)) > len(findings)
    return [*findings, listed(severity, title)] if missed else findings


def number(pattern: str, text: str) -> int:
    """The number in the pattern's group, or 0."""
    found = re.search(pattern, text)
    return int(found[1]) if found else 0


def reviewed_commit(body: str) -> str | None:
    found = _REVIEWED_COMMIT.search(body)
    return found[1].lower() if found else None


def asks_for_changes(body: str) -> bool:
    """Whether any heading does, whatever the review opens with."""
    headings = (plain(line) for line in body.splitlines() if line.startswith(("#", "**")))
    return any(map(_ASKS_FOR_CHANGES.fullmatch, headings))


def is_notice(body: str) -> bool:
    """Whether it reads like a quota or error notice. That explains a missing review, and undoes none."""
    return bool(_NOTICE.search(body[:400]))
