"""The means of reading that all vendors share."""

import pytest

from closeout.core.reviews import bots
from closeout.core.reviews.bots import reading
from closeout.core.reviews.bots.reading import Listed


@pytest.mark.parametrize(
    ("line", "text"),
    [
        ("> - ## **Tax**  is\tlost", "Tax is lost"),
        ("* XML is [lost](https://x.test) ![P1](p1.png)<br>", "XML is [lost]"),
        ("<details>", ""),
    ],
)
def test_a_line_is_read_without_its_markup(line, text):
    assert reading.plain(line) == reading.opening(f"\n{line}\n") == text


def test_a_listed_finding_is_one_short_line_with_the_thread_that_it_links():
    line = "- [Tax](https://github.test/7#discussion_r12)\n  is lost"
    assert reading.listed("P2", line) == Listed("P2", "[Tax] is lost", "12")
    assert reading.listed("P1", "x" * 300) == Listed("P1", "x" * 200)


@pytest.mark.parametrize(
    ("body", "severity"),
    [
        ("Tax is lost", None),
        ("[P0] Tax is lost", "P0"),
        ("Tax is lost\n\nImportant: it is the law", "P1"),
        ("Tax is lost\n\n[P0] It is the law", "P0"),
        ("Nit: a name\n\nImportant: tax is lost", "P1"),
        ("### A name\n\nNit: it is long", "P3"),
        ("**A name**\n\nNit: it is long", "P3"),
        ("**Tax**\n\nIt is lost.\n\nNit: a name", None),
        ("A name\n\nIt is long. ![P2 Badge](p2.png)", "P2"),
        ("![P2 Badge](p2.png)\nA name", "P2"),
        ("Tax is lost\n~~~\n![P3 Badge](p3.png)\n~~~", None),
        ("Tax is lost\n```\n[P0] It is the law\n```", "P0"),
    ],
)
def test_a_label_makes_a_thread_minor_only_where_the_bot_would_put_it(body, severity):
    assert reading.thread_label(body) == severity


@pytest.mark.parametrize(
    ("line", "asks"), [("## Needs changes", True), ("**Changes requested**", True), ("Needs changes", False)]
)
def test_only_a_heading_asks_for_changes(line, asks):
    assert reading.asks_for_changes(f"Hello.\n\n{line}") == asks


def test_a_commit_is_read_in_any_case():
    assert reading.reviewed_commit("REVIEWED COMMIT: `ABCDEF1`") == "abcdef1"


@pytest.mark.parametrize(
    ("comment", "may"),
    [
        ("Reviewed commit: abcdef1", True),
        ("Reviewed commit: abcdef1 [View task](https://codex.test)", True),
        ("Reviewed by Bugbot for commit abcdef1", True),
        ("Your quota is exhausted.", True),
        ("I am looking at it.", False),
        ("Let me explain. " * 30 + "Your quota is exhausted.", False),
    ],
)
def test_a_comment_matters_if_it_names_a_commit_or_opens_with_a_notice(comment, may):
    assert bots.may_be_a_result(comment) == may
