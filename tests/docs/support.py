"""The manual's pages and the product's source, parsed for the tests that compare them."""

import ast
from functools import cache

from markdown_it import MarkdownIt

from tests.support import tools

DOCS = tools.ROOT / "docs"
SOURCE = tools.ROOT / "bot" / "closeout"
PAGES = [tools.ROOT / "README.md", *sorted(DOCS.rglob("*.md"))]


@cache
def tokens(page):
    return MarkdownIt("js-default").parse(page.read_text())


def spans(page):
    """The page's inline tokens: text, code, links and pictures."""
    return [child for token in tokens(page) for child in token.children or ()]


def first_cells(page):
    """The Markdown in the first column of the page's tables, without the headings."""
    found = tokens(page)
    return [
        cell.content
        for row, opening, cell in zip(found, found[1:], found[2:], strict=False)
        if (row.type, opening.type) == ("tr_open", "td_open")
    ]


@cache
def source_nodes():
    return [node for file in SOURCE.rglob("*.py") for node in ast.walk(ast.parse(file.read_text()))]


def source_strings():
    return {n.value for n in source_nodes() if isinstance(n, ast.Constant) and isinstance(n.value, str)}
