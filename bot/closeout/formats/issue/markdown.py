"""An issue as lines of prose and code fences, without HTML comments and quote marks.

Two slips are forgiven that CommonMark punishes, so that neither drops or garbles a scenario: a fence counts
however it is indented, and a comment that is never closed hides nothing.
"""

import re
from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

from markdown_it.parser_block import RuleFuncBlockType
from markdown_it.rules_block import StateBlock, fence, paragraph
from markdown_it.token import Token

from closeout.core.model.errors import Unreadable
from closeout.formats import markdown


class Piece(NamedTuple):
    """One line of prose, or one code fence with its opening line and any closing line."""

    start: int
    lines: list[str]
    fenced: bool = False
    language: str = ""
    closed: bool = False


def visible(lines: list[str]) -> Iterator[Piece]:
    text = "\n".join([*lines, ""])
    blocks: dict[int, tuple[int, Token]] = {}
    with suppress(Unreadable):  # Then every line is prose, and every tag counts.
        tokens = _PARSER.parse(text, {"last_comment_end": text.rfind("-->")})
        blocks = {token.map[0]: (token.map[1], token) for token in tokens if token.map and not token.nesting}
    index = 0
    while index < len(lines):
        end, token = blocks.get(index, (index + 1, None))
        if token and token.type == "fence":
            depth = lines[index].partition(token.markup)[0].count(">")
            language = "".join(token.info.lower().split()[:1])
            closed = end - index > token.content.count("\n") + 1
            yield Piece(index + 1, _unquoted(lines[index:end], depth), True, language, closed)
        else:
            yield from _prose(index + 1, "\n".join(_unquoted(lines[index:end], len(text))))
        index = end


def _prose(number: int, text: str) -> Iterator[Piece]:
    # A comment leaves a carriage return for each line break in it, so that later lines keep their numbers.
    for line in markdown.replace_comments(text, lambda comment: "\r" * comment.count("\n")).split("\n"):
        yield Piece(number, [line.replace("\r", "")])
        number += line.count("\r") + 1


def _unquoted(lines: list[str], depth: int) -> list[str]:
    return [re.sub(f"^(?: {{0,3}}> ?){{0,{depth}}}", "", line) for line in lines]


def _with_margin(rule: RuleFuncBlockType, margin: int) -> RuleFuncBlockType:
    """The rule, as if it stood in no list, and its text began at the column `margin`."""

    def run(state: StateBlock, start: int, end: int, silent: bool) -> bool:
        outer = state.blkIndent, state.listIndent
        state.blkIndent, state.listIndent = margin, -1
        found = rule(state, start, end, silent)
        state.blkIndent, state.listIndent = outer
        return found

    return run


def _fence(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    """Marks that stand four columns deeper than the opening ones are a doc string, and close nothing."""
    vars(state)["is_code_block"] = lambda line: state.sCount[line] >= state.sCount[start] + 4
    found = _with_margin(fence, 0)(state, start, end, silent)
    del vars(state)["is_code_block"]
    return found


def _long_comment(state: StateBlock, start: int, _end: int, silent: bool) -> bool:
    """A comment that starts its line and closes on a later one, even past the end of its list or quote."""
    line = state.src[state.bMarks[start] + state.tShift[start] : state.eMarks[start]]
    opens = line.startswith("<!--") and "-->" not in line and state.sCount[start] < state.blkIndent + 4
    found: bool = opens and state.eMarks[start] < state.env["last_comment_end"]
    if found and not silent:
        closing = state.src.index("-->", state.eMarks[start])
        state.line = start + 1 + state.src.count("\n", state.eMarks[start], closing)
        state.push("html_block", "", 0).map = [start, state.line]
    return found


_PARSER = markdown.parser(maxNesting=100).disable(["code", "hr", "lheading", "reference"])
_PARSER.core.ruler.enableOnly(["normalize", "block"])
_PARSER.block.ruler.at("fence", _fence, {"alt": ["paragraph", "blockquote", "list"]})
_PARSER.block.ruler.at("html_block", _long_comment, {"alt": ["paragraph", "blockquote"]})
# A wide margin lets a fence interrupt a paragraph at any depth, as a step's doc string does.
_PARSER.block.ruler.at("paragraph", _with_margin(paragraph, 1000))
