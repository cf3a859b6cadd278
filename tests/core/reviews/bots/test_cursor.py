import pytest

from closeout.core.reviews.bots.cursor import FORMAT
from closeout.core.reviews.bots.reading import Listed, Reading
from tests.core.reviews.bots.shapes import BUGBOT, HEAD


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ("Bugbot is paused.", Reading("unknown", [])),
        ("Bugbot found 2 new potential issues." + BUGBOT, Reading("reviewed", [], announced=2, commit=HEAD)),
        ("### Tax\n\n**High Severity**", Reading("reviewed", [Listed("P1", "Tax High Severity")])),
        ("**Low Severity**", Reading("reviewed", [Listed("P3", "Low Severity")])),
    ],
)
def test_reviews_and_comments_read_alike(body, expected):
    assert FORMAT.review(body) == FORMAT.comment(body) == expected
