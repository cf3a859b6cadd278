"""An issue's acceptance criteria: its checklist, and the list under a heading that announces them."""

import re
from collections.abc import Iterable

from closeout.formats.issue.markdown import Piece

_ITEM = re.compile(r"([ \t]*)(?:[-*+]|\d{1,9}[.)])[ \t]+(\[ \](?!\S))?(.*)")
_HEADING = re.compile(r" {0,3}(?:(#{1,6})[ \t]|\*\*[^*]+\*\*:?\s*$|\w[\w ]{0,40}:\s*$)")
_ANNOUNCES = re.compile(r"[#*_ ]*(?:acceptance criteria|done when|definition of done)[#*_:\s]*", re.I)
_PLAIN = 7  # The level of a heading that is only a line of text.


def criteria(pieces: Iterable[Piece]) -> tuple[str, ...]:
    """The text of each criterion, with its wrapped lines and any plain list nested in it."""
    found: list[list[str]] = []
    section = 0  # The level of the announcing heading, while under it.
    indent: int | None = None  # Of the item that is being read.
    for line in (piece.lines[0] for piece in pieces if not piece.fenced and piece.lines[0].strip()):
        item, heading = _ITEM.match(line), _HEADING.match(line)
        level = len(heading[1]) if heading and heading[1] else _PLAIN
        if indent is not None and len(line) - len(line.lstrip()) > indent and not (item and item[2]):
            found[-1].append(line.strip())
            continue
        indent = None
        if item and (item[2] or section):
            found.append([item[3].strip()])
            indent = len(item[1])
        elif _ANNOUNCES.fullmatch(line):
            section = level
        elif heading and level <= section:
            section = 0
    return tuple(dict.fromkeys(filter(None, (" ".join(lines).strip() for lines in found))))
