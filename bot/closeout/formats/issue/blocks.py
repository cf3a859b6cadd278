"""Finds the Gherkin in an issue, fenced or not. Parsing it is left to the official parser."""

import re
from collections.abc import Iterable, Iterator
from functools import cache
from typing import NamedTuple

from closeout.core.model.scenarios import ID_TAG
from closeout.formats.issue.markdown import Piece

_GHERKIN_FENCES = ("gherkin", "feature", "cucumber")
_LANGUAGE = re.compile(r"\s*#\s*language\s*:\s*([a-zA-Z_-]+)\s*$")
_TAGS = re.compile(r"\s*@\S+(?:\s+@\S+)*(?:\s+#.*+)?\s*$")
_BULLET = re.compile(r"^\s*(?:[-*+]|\d+[.)])\s+(?:\[[ xX]\]\s+)?")
_LIKE_A_HEADING = re.compile(r"\w[\w ]*:")

Line = tuple[int, str]


class Keywords(NamedTuple):
    feature: tuple[str, ...]
    heading: tuple[str, ...]
    step: tuple[str, ...]


class Block(NamedTuple):
    """At most one feature, with each line's number in the issue."""

    lines: list[Line]
    language: str


@cache
def keywords(language: str) -> Keywords:
    """English keywords are listed here, so that an issue with no Gherkin does not import the parser."""
    if language != "en":
        from gherkin.dialect import Dialect

        if dialect := Dialect.for_name(language):
            s = dialect.spec
            headings = s["feature"] + s["rule"] + s["background"] + s["examples"]
            headings += s["scenario"] + s["scenarioOutline"]
            steps = s["given"] + s["when"] + s["then"] + s["and"] + s["but"]
            return Keywords(_colons(s["feature"]), _colons(headings), tuple(w for w in steps if w != "* "))
    features = ["Feature", "Business Need", "Ability"]
    scenarios = ["Scenario", "Example", "Scenario Outline", "Scenario Template", "Examples", "Scenarios"]
    headings = [*features, "Rule", "Background", *scenarios]
    return Keywords(_colons(features), _colons(headings), ("Given ", "When ", "Then ", "And ", "But "))


def gherkin_blocks(pieces: Iterable[Piece], tag: str = ID_TAG) -> Iterator[Block]:
    """The blocks that carry that tag, or one that starts with it."""
    for passage in _passages(pieces):
        for block in _features(passage):
            if any(tag in text for _, text in block.lines):
                yield block


def _passages(pieces: Iterable[Piece]) -> Iterator[Block]:
    prose = _Prose()
    for piece in pieces:
        lines = list(enumerate(piece.lines, piece.start))
        if not piece.fenced:
            prose.add(*lines[0])
        elif prose.awaits_doc_string and piece.language not in _GHERKIN_FENCES:
            prose.add_doc_string(lines)
        else:
            prose.end()
            yield from prose.take()
            yield from fenced_blocks(
                lines[1 : -1 if piece.closed else None], piece.language in _GHERKIN_FENCES
            )
    prose.end()
    yield from prose.take()


def fenced_blocks(lines: list[Line], marked: bool) -> Iterator[Block]:
    """A fence is Gherkin if its language says so, or if it has tags and a keyword. Bare tags are mentions."""
    texts = [text.strip() for _, text in lines]
    language = next((found[1] for text in texts if (found := _LANGUAGE.match(text))), "en")
    if all(not text or text.startswith("#") or _TAGS.match(text) for text in texts):
        return
    words = keywords(language)
    tagged = any(text.startswith("@") for text in texts)
    if marked or (tagged and any(text.startswith(words.heading + words.step) for text in texts)):
        yield Block(lines, language)


class _Prose:
    """Unfenced Gherkin starts at a heading such as `Scenario:`, with the tags above it.

    It ends at a list, or at a paragraph that neither starts like Gherkin nor is indented under it.
    """

    def __init__(self) -> None:
        self.awaits_doc_string = False
        self._passages: list[Block] = []
        self._language = "en"
        self._lines: list[Line] = []
        self._tags: list[Line] = []  # seen, but not yet known to head any Gherkin
        self._indent = 0
        self._in_doc_string = self._new_paragraph = self._needs_steps = self._in_list = False

    def add(self, number: int, line: str) -> None:
        text = line.strip()
        after_step, self.awaits_doc_string = self.awaits_doc_string, False
        if self._in_doc_string or (after_step and text.startswith('"""')):
            self._in_doc_string ^= text.startswith('"""')
            self.awaits_doc_string = self._in_doc_string
            self._lines.append((number, line))
        elif language := _LANGUAGE.match(line):
            self.end()
            self._language = language[1]
        elif not text or text.startswith("#"):
            self._new_paragraph = True
            if self._tags and (self._in_list or not _TAGS.match(self._tags[-1][1])):
                self.end()
        elif _TAGS.match(tags := _BULLET.sub("", line).replace("`", "")):
            self._in_list = bool(_BULLET.match(line))
            if self._in_list:
                self._tags = []
            self._tags.append((number, tags))
        else:
            self._add_text(number, line)

    def add_doc_string(self, lines: list[Line]) -> None:
        self._lines += lines
        self.awaits_doc_string = self._in_doc_string

    def end(self) -> None:
        if self._lines:
            self._passages.append(Block(self._lines, self._language))
        self._lines, self._tags = [], []
        self._in_doc_string = self._needs_steps = self.awaits_doc_string = False

    def take(self) -> list[Block]:
        passages, self._passages = self._passages, []
        return passages

    def _add_text(self, number: int, line: str) -> None:
        words, text = keywords(self._language), line.lstrip()
        indent = len(line) - len(text)
        is_step = text.startswith(words.step)
        under_tags = bool(self._tags) and self._tags[-1][0] == number - 1
        # Steps under a tag, with no heading or a misspelt one, go to the parser, which says what is wrong.
        if text.startswith(words.heading) or (under_tags and is_step):
            self._indent = min(indent, self._indent) if self._lines else indent
            self._needs_steps = bool(self._tags)
        elif under_tags and _LIKE_A_HEADING.match(text):
            self._tags.append((number, line))
            return
        elif self._tags or not self._continues(line, indent, is_step):
            self.end()
            return
        self._lines += [*self._tags, (number, line)]
        self._tags = []
        self._new_paragraph = False
        self._needs_steps &= not is_step
        self.awaits_doc_string = is_step or text.startswith("* ")

    def _continues(self, line: str, indent: int, is_step: bool) -> bool:
        if not self._lines:
            return False
        if indent > self._indent or line.lstrip().startswith("|"):
            return True
        if self._new_paragraph:
            return is_step and self._needs_steps
        return line.lstrip().startswith("* ") or not _BULLET.match(line)


def _features(passage: Block) -> Iterator[Block]:
    """Cuts before each `Feature:` and its tags, since the parser takes one at a time."""
    feature = keywords(passage.language).feature
    start = after_content = 0
    delimiter = ""
    for index, (_, line) in enumerate(passage.lines):
        text = line.strip()
        if delimiter or text.startswith(('"""', "```")):
            delimiter = "" if delimiter and text.startswith(delimiter) else delimiter or text[:3]
        elif text.startswith(feature) and after_content > start:
            yield Block(passage.lines[start:after_content], passage.language)
            start = after_content
        if text and not text.startswith(("@", "#")):
            after_content = index + 1
    yield Block(passage.lines[start:], passage.language)


def _colons(words: Iterable[str]) -> tuple[str, ...]:
    return tuple(f"{word}:" for word in words)
