from html.parser import HTMLParser

import pytest
from hypothesis import given, seed, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from closeout.core.decide import held_back
from closeout.core.model.verdict import Detail, ItemResult, Verdict, decision_of
from closeout.views.check import check
from closeout.views.comment import MARKER, comment
from closeout.views.terminal import verdict_text

PIECES = [
    "@org/team",
    "|",
    "\\",
    "`",
    "</details>",
    MARKER,
    "\n",
    "[x](https://a.test)",
    "*",
    "#1",
    "\x1b[2J",
    " ",
    "&#64;a",
]


def verdict(*items, **fields):
    return Verdict(
        decision=decision_of(items), head="9" * 40, base="main", items=items, author_done=False, **fields
    )


def item(state, who="author", id="tests", message="why", **fields):
    return ItemResult(id=id, kind="command", state=state, message=message, who=who, next="push", **fields)


class Page(HTMLParser):
    def __init__(self, markdown):
        super().__init__()
        self.tags, self.prose, self.in_code = [], "", False
        self.feed(MarkdownIt("commonmark").enable(["table", "strikethrough"]).render(markdown))

    def handle_starttag(self, tag, attrs):
        self.in_code = tag == "code"
        self.tags += [] if self.in_code else [tag]

    def handle_endtag(self, tag):
        self.in_code = False

    def handle_data(self, data):
        self.prose += "" if self.in_code else data


@seed(3)
@settings(max_examples=200, deadline=None, database=None)
@given(st.lists(st.sampled_from(PIECES), min_size=1, max_size=8).map("".join))
def test_any_text_stays_text(text):
    def saying(words):
        blocker = item(
            "failed", "maintainer", message=words, hint=words, feedback=words, details=(Detail(words),)
        )
        return verdict(blocker, notices=(words,))

    body = comment(saying(text))
    assert Page(body).tags == Page(comment(saying("plain"))).tags
    assert "@org" not in Page(body).prose
    assert "@a" not in Page(body).prose
    assert body.count(MARKER) == 1
    assert "\x1b" not in verdict_text(saying(text))


def test_a_huge_verdict_is_cut_by_bytes_with_blockers_first():
    failures = tuple(Detail(f"`テスト {number}` {'é' * 80}") for number in range(5000))
    proven = [item("passed", None, f"ok-{number}", "é" * 400) for number in range(127)]
    view = check(verdict(*proven, item("failed", id="last", details=failures)), "main")
    assert len(view.summary.encode()) <= 65_535
    assert "| ❌ | last |" in view.summary
    view = check(verdict(item("failed", details=failures)), "main")
    assert len(view.summary.encode()) <= 65_535
    assert "テスト 0" in view.summary
    assert view.summary.count("<details>") == view.summary.count("</details>")


@pytest.mark.parametrize(
    ("items", "conclusion", "status"),
    [
        ([item("passed", None), item("skipped", None), item("waived", None)], "success", "success"),
        ([item("failed"), item("exhausted", "maintainer")], "failure", "failure"),
        ([item("missing"), item("exhausted", "maintainer")], "action_required", "pending"),
        ([item("stale")], None, "pending"),
    ],
)
def test_the_checks_conclusion(items, conclusion, status):
    view = check(verdict(*items), "main")
    assert (view.name, view.conclusion, view.status) == ("closeout", conclusion, status)
    observed = check(verdict(*items, mode="observe"), "trunk")
    assert (observed.name, observed.status) == ("closeout-observe: main", "success")


def test_a_shared_head_holds_the_green_back():
    view = check(held_back(verdict(item("passed", None)), [8]), "main")
    assert view.conclusion is None
    assert "#8 has the same head" in view.title
