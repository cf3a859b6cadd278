import pytest

from closeout.core.reviews.bots.claude import FORMAT
from closeout.core.reviews.bots.reading import Listed, Reading
from tests.core.reviews.bots.shapes import fold


def still_open(total, *lines):
    return "\n".join([f"**Still open from earlier reviews** ({total}):", *lines])


def hidden(*items):
    return "\n".join(["<!-- bughunter:open-items:v1", *items, "-->"])


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ("## Review\n\nLGTM", Reading("reviewed", [])),
        ("## Review\n\nThe author writes:\n\nLGTM", Reading("unknown", [])),
        (fold("Reasoning", "LGTM") + fold("More", "LGTM"), Reading("unknown", [])),
        ("## Review\n\nFound 2 issues.", Reading("unknown", [], announced=2)),
        ("Nothing new to post.", Reading("reviewed", [], earlier_threads_stand=True)),
        ("1. 🔴 Tax is lost", Reading("reviewed", [Listed("P1", "1. 🔴 Tax is lost")])),
        ("Important: read the docs first.", Reading("unknown", [])),
    ],
)
def test_only_the_first_two_lines_give_the_result(body, expected):
    assert FORMAT.review(body) == expected


@pytest.mark.parametrize(
    ("body", "findings"),
    [
        (still_open(0), []),
        (still_open(2), [Listed("P1", "Still open from earlier reviews (2):")]),
        (
            still_open(3, "- Nit: a name", "🟡 A comma", "- Tax", "Thanks."),
            [Listed("P3", "Nit: a name"), Listed("P3", "🟡 A comma"), Listed("P1", "Tax")],
        ),
        (
            still_open(2, "- 🟡 A name", "- 🟣 A leak", hidden("r5 nit 3 a.py", "r6 pre_existing 4 b.py")),
            [Listed("P3", "still open: a.py:3", "5"), Listed("P3", "still open: b.py:4", "6")],
        ),
        (
            still_open(2, "- 🔴 Tax", hidden("r5 nit 3 a.py", "r6 normal 4 b.py")),
            [Listed("P3", "still open: a.py:3", "5"), Listed("P1", "still open: b.py:4", "6")],
        ),
        (
            still_open(2, "- Tax", hidden("r5 nit 3 a.py")),
            [Listed("P3", "still open: a.py:3", "5"), Listed("P1", "Tax")],
        ),
        (still_open(1, "- Tax", "Its reasoning:", "- Tea"), [Listed("P1", "Tax"), Listed("P1", "Tea")]),
    ],
)
def test_the_hidden_list_of_open_findings_replaces_the_visible_one_if_it_is_whole(body, findings):
    assert FORMAT.review(body).findings == findings


@pytest.mark.parametrize(
    ("thread", "severity"), [("1. `a.py:3` — 🟡 A name", "P3"), ("🔴 Tax", "P1"), ("Not 🟡", None)]
)
def test_a_circle_counts_where_it_opens_a_thread(thread, severity):
    assert FORMAT.severity(thread) == severity
