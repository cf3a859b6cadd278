import pytest

from closeout.core.reviews.bots.copilot import FORMAT
from closeout.core.reviews.bots.reading import Listed, Reading
from tests.core.reviews.bots.shapes import APPROVAL, LEGACY, details, entry, fold, overview

V2 = "<!-- ccr-overview-v2 -->\n"
TAX = Listed("P1", "Tax is lost", has_thread=True)
ONLY_HERE = Listed("P1", "Tax is lost")


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ("", Reading()),
        (f"{V2}**Findings:** None", Reading("reviewed")),
        (f"{V2}0 open issues", Reading("reviewed")),
        ("**Findings:** None", Reading()),
        (f"{V2}A summary.", Reading()),
        (overview("✅ Approved"), Reading("reviewed")),
        (overview("🟣 On hold"), Reading("undecided")),
        (overview("🟡 Changes recommended"), Reading("changes")),
        (overview(APPROVAL, '**Findings:** 2 <img alt="High severity">'), Reading("reviewed", announced=2)),
        (overview(APPROVAL, details(generated=3)), Reading("reviewed", announced=3)),
        (f"{LEGACY} 12 comments.", Reading("reviewed", announced=12)),
    ],
)
def test_the_result_and_how_many_findings_it_announces(body, expected):
    assert FORMAT.review(body) == Reading(expected.result, [], expected.announced)


@pytest.mark.parametrize(
    ("lists", "findings"),
    [
        (fold("Open (1)", entry("High")), [TAX]),
        (fold("Open (1)", entry("low", 4)), [Listed("P3", "[Tax is lost]", "4", has_thread=True)]),
        (fold("Open (1)", entry("Unheard_of")), [TAX]),
        (fold("Open (2)", entry("High")), [TAX, Listed("P1", "Open (2)")]),
        (fold("Open (1)", '<img alt="Low severity">'), [Listed("P3", "", has_thread=True)]),
        (fold("Files (2)", "a.py", "b.py"), []),
        (fold(entry("High"), "More words."), [TAX]),
        (fold("Previously missed (1)", entry("High")), [ONLY_HERE]),
        (fold("Suppressed comments (1)", entry("High")), [ONLY_HERE]),
        (fold("Suppressed comments (0)", "None."), []),
        (fold("Suppressed comments", "Tax"), [Listed("P1", "Suppressed comments")]),
        (fold("Suppressed comments (1)"), [Listed("P1", "Suppressed comments (1)")]),
        (
            fold("Suppressed comments (2)", "**a.py:3**", "", "* Tax", "**b.py:4-5**", "* [nitpick] Name"),
            [Listed("P1", "a.py:3 Tax"), Listed("P3", "b.py:4-5 [nitpick] Name")],
        ),
        (
            "### Suppressed comments (1)\n\n**Previously missed (1)**\n**a.py:3**\n* Tax\n"
            + fold("Open (1)", entry("High")),
            [Listed("P1", "a.py:3 Tax"), TAX],
        ),
        (fold("Open (0)") + fold("Files (2)", "a.py", "b.py"), []),
    ],
)
def test_the_findings_of_each_list(lists, findings):
    assert FORMAT.review(overview(APPROVAL, lists)).findings == findings


def test_the_resolved_findings_end_with_their_own_fold():
    resolved = fold("Resolved (2)", "<details>", entry("Low"), "</details>", entry("Medium")).rstrip()
    assert FORMAT.review(overview(APPROVAL, resolved, entry("High"))).findings == [TAX]
    assert FORMAT.review(overview(APPROVAL, resolved.removesuffix("</details>"))).findings == []
