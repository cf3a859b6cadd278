import pytest

from closeout.core.reviews.bots.devin import FORMAT
from closeout.core.reviews.bots.reading import Listed, Reading

FLAGS = "🔍 Devin Review: 2 flags"


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ("Devin Review found 2 issues.", Reading("reviewed", [], announced=2)),
        (f"{FLAGS}\n\n2 flags not posted.", Reading("reviewed", [Listed("P2", FLAGS)])),
        (
            "Devin Review found 1 issue.\n10. 🔴 Tax\n2 flags not posted.",
            Reading(
                "reviewed", [Listed("P1", "10. 🔴 Tax"), Listed("P2", "2 flags not posted.")], announced=2
            ),
        ),
        ("### ⚠️ Tax\n⚠️ It is in beta.\n### Thanks", Reading("unknown", [Listed("P1", "⚠️ Tax")])),
    ],
)
def test_a_review_counts_its_issues_and_its_flags_once(body, expected):
    assert FORMAT.review(body) == expected
