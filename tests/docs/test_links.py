"""Links in the manual, and the pages that other files name, lead somewhere."""

import re
from itertools import pairwise
from urllib.parse import unquote, urlsplit

import pytest

from tests.docs.support import DOCS, PAGES, source_strings, spans, tokens
from tests.support import tools


def anchors(page):
    """The anchors that GitHub gives the page's headings."""
    titles = [text.content for opening, text in pairwise(tokens(page)) if opening.type == "heading_open"]
    return {re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in titles}


def links(page):
    """Each relative link, as a file and an anchor."""
    addresses = [
        urlsplit(url) for span in spans(page) if (url := span.attrGet("href") or span.attrGet("src"))
    ]
    return [
        ((page.parent / unquote(url.path)).resolve() if url.path else page, url.fragment)
        for url in addresses
        if not url.scheme
    ]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(tools.ROOT)))
def test_every_relative_link_and_anchor_resolves(page):
    broken = [
        f"{file}#{anchor}"
        for file, anchor in links(page)
        if not file.exists() or (anchor and anchor not in anchors(file))
    ]
    assert broken == []


def test_the_index_lists_every_page():
    index = DOCS / "README.md"
    assert set(DOCS.rglob("*.md")) - {file for file, _ in links(index)} == {index}


def test_the_pages_that_messages_name_exist():
    named = {path for text in source_strings() for path in re.findall(r"\bdocs/[\w/-]+\.md", text)}
    assert named
    assert [path for path in named if not (tools.ROOT / path).exists()] == []
