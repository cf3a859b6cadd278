"""A plan in Markdown: the rows of each table that has the columns `ID` and `Verify`."""

from collections.abc import Iterator
from typing import NamedTuple

from markdown_it.token import Token

from closeout.formats import markdown
from closeout.formats.text import decode


class PlanRow(NamedTuple):
    id: str
    verify: str


def read_rows(data: bytes, name: str) -> list[PlanRow]:
    """Raises Unreadable."""
    text = decode(data, name).replace("\xa0", " ")
    # Emphasis stays off, since it would eat the marks in `__init__.py` and `tests/*_a*.py`.
    tokens = markdown.parser().enable("table").disable("emphasis").parse(text)
    rows = []
    for header, *body in _tables(tokens, text.split("\n")):
        columns = [cell.casefold() for cell in header]
        if "id" in columns and "verify" in columns:
            rows += [PlanRow(cells[columns.index("id")], cells[columns.index("verify")]) for cells in body]
    return [row for row in rows if row.id]


def _tables(tokens: list[Token], lines: list[str]) -> Iterator[list[list[str]]]:
    table: list[list[str]] = []
    cells: list[str] = []
    for token in tokens:
        if token.type == "tr_open" and token.map:
            cells = []
            if "|" in lines[token.map[0]]:  # Markdown also makes a row of a sentence right below the table.
                table.append(cells)
        elif token.type == "tr_close":
            cells = []
        elif token.type == "inline":
            cells.append(_text(token))
        elif token.type == "table_close":
            yield table
            table = []


def _text(cell: Token) -> str:
    """Without its code marks, links, comments and surrounding emphasis."""
    text = ""
    for part in cell.children or ():
        is_quoted = sum(map(text.count, '"\u201c\u201d')) % 2  # There `<n>` is a part of a case's name.
        if is_quoted or part.type != "html_inline":
            text += part.content
    text = text.strip()
    mark = text[: len(text) - len(text.lstrip("*_"))]
    return text[len(mark) : -len(mark)] if mark and text.endswith(mark[::-1]) else text
