"""Digests an issue, and collects its `@bdd-` tags with whatever it spells out for them."""

import re
from collections.abc import Iterator

from closeout.core.model.browser_cases import BrowserCase
from closeout.core.model.errors import Unreadable
from closeout.core.model.issues import Declared, Issue
from closeout.core.model.scenarios import ID_TAG
from closeout.core.model.values import digest
from closeout.core.model.wording import quoted
from closeout.formats.issue import browser_cases
from closeout.formats.issue.blocks import gherkin_blocks
from closeout.formats.issue.criteria import criteria
from closeout.formats.issue.gherkin import BadGherkin, ParseBudget, declarations
from closeout.formats.issue.markdown import Piece, visible
from closeout.formats.text import decode, unix_lines

MAX_FILE_BYTES = 2**20

_TITLE = re.compile(r"(\s*)#[ \t]+(?!\s*language\s*:)(.*)")
_TICKED = re.compile(r"^([ \t>]*(?:(?:[-*+]|\d{1,9}[.)])[ \t]+)+)\[[xX]\](?!\S)")
_URL = re.compile(r"https?://[^\s<>()|`]+")
# A letter or digit before the @ makes an e-mail address. An id never ends in punctuation.
_TAG = re.compile(rf"(?:(?<=(_))|(?<!\w)){ID_TAG}(\w+(?:[-./]+\w+)*)")


def read_issue(ref: str, title: str, body: str) -> Issue:
    ref, title, body = (unix_lines(text.encode(errors="replace").decode()) for text in (ref, title, body))
    lines = body.removeprefix("\ufeff").split("\n")
    pieces = list(visible(lines))

    found: list[Declared] = []
    problems = []
    parsed: set[int] = set()
    allowance = ParseBudget()
    for block in gherkin_blocks(pieces):
        try:
            for line, declared in declarations(block, allowance):
                parsed.add(line)
                found.append(declared)
        except BadGherkin as error:
            problems.append(_unreadable(ref, error))
    found += (Declared(name) for name in _mentions(pieces, parsed))

    # Drop a bare mention of a scenario that is also spelled out, so that deleting the mention is no change.
    spelled = {declared.id for declared in found if declared.examples}
    scenarios = dict.fromkeys(d for d in found if d.examples or d.id not in spelled)
    # Ticks are removed from what a reviewer reads: a ticked box is only a claim that the work is done.
    unticked = _unticked(lines, pieces)
    seen = list(visible(unticked.split("\n")))
    text = "\n".join([title.strip(), "", *(line for piece in seen for line in piece.lines)]).strip()
    text_digest, walked = digest([title.strip(), unticked]), _browser_cases(ref, pieces)
    return Issue(ref, text_digest, tuple(scenarios), tuple(problems), text, criteria(seen), *walked)


def read_issue_file(name: str, data: bytes) -> Issue:
    """A `# ` heading on the first line of text is the title."""
    if len(data) > MAX_FILE_BYTES:
        raise Unreadable(f"{name} is larger than the limit of 1 MB for an issue")
    text = decode(data, name)
    if heading := _TITLE.match(text):
        # The heading's line stays, empty, so that problems give the file's own line numbers.
        return read_issue(name, heading[2], heading[1] + text[heading.end() :])
    return read_issue(name, "", text)


def _browser_cases(ref: str, pieces: list[Piece]) -> tuple[tuple[BrowserCase, ...], tuple[str, ...]]:
    """The cases, or else the problem."""
    try:
        return tuple(browser_cases.in_issue(ref, pieces)), ()
    except BadGherkin as error:
        return (), (_unreadable(ref, error),)


def _unreadable(ref: str, error: BadGherkin) -> str:
    return f"the Gherkin in {quoted(ref)} cannot be read at line {error.line}: {error}"


def _mentions(pieces: list[Piece], parsed: set[int]) -> Iterator[str]:
    for piece in pieces:
        for number, line in enumerate(piece.lines, piece.start):
            if number not in parsed:
                for emphasis, name in _TAG.findall(_URL.sub("", line)):
                    yield name.rstrip(emphasis) or name


def _unticked(lines: list[str], pieces: list[Piece]) -> str:
    """In code, `[x]` is no checkbox: it may be part of a scenario."""
    code = {number for p in pieces if p.fenced for number in range(p.start, p.start + len(p.lines))}
    return "\n".join(
        line if number in code else _TICKED.sub(r"\1[ ]", line) for number, line in enumerate(lines, 1)
    ).strip()
