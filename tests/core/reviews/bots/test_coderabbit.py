import pytest

from closeout.core.reviews.bots.coderabbit import FORMAT
from closeout.core.reviews.bots.reading import Listed, Reading
from tests.core.reviews.bots.shapes import HEAD, OLD, fold, rabbit, walkthrough

MINOR, MAJOR = "_Bug_ | _🟡 Minor_", "_Bug_ | _🟠 Major_"


def test_a_review_counts_its_threads_and_names_the_last_commit_that_it_read():
    quoted = fold("Commits<br>", f"The author wrote: between {HEAD} and {OLD}.")
    body = rabbit("Files", posted=2) + quoted + fold("📥 Commits", f"Changed between {OLD} and {HEAD}.")
    assert FORMAT.review(body) == Reading("reviewed", [], announced=2, commit=HEAD)
    assert FORMAT.review("Reviews are paused.") == Reading("unknown", [])


@pytest.mark.parametrize(
    ("body", "findings"),
    [
        (
            rabbit("Duplicate comments (2)", MINOR, "", "**Tea**", MAJOR, "**Tax**"),
            [Listed("P2", "Tea"), Listed("P1", "Tax")],
        ),
        (f"Duplicate comments (1)\n{MAJOR}", [Listed("P1", MAJOR)]),
        (f"{MAJOR} | _Critical_\nTax", [Listed("P0", "Tax")]),
        (
            "Duplicate comments (2)\n"
            + fold("_Minor_ Tea", MINOR, "Why.")
            + fold("_Major_ Tax", MAJOR, "Why."),
            [Listed("P2", "_Minor_ Tea"), Listed("P1", "_Major_ Tax")],
        ),
        (
            "Duplicate comments (2)\n" + fold("_Minor_ Tea") + fold("_Major_ Tax"),
            [Listed("P2", "_Minor_ Tea"), Listed("P1", "_Major_ Tax")],
        ),
        (rabbit("Minor comments (1)", "Tea"), [Listed("P2", "Minor comments (1)")]),
        (rabbit("Outside diff range comments (0)"), []),
        (rabbit("Outside diff range comments", "Tax"), [Listed("P1", "Outside diff range comments")]),
        ("It has no Outside diff range comments to make.", []),
        ("Comments failed to post (1)", [Listed("P1", "Comments failed to post (1)")]),
    ],
)
def test_the_findings_in_a_reviews_body(body, findings):
    assert FORMAT.review(body).findings == findings


def test_only_the_latest_block_of_the_walkthrough_counts():
    end = "<!-- recent_review_end -->\n"
    after = f"{end}{MAJOR}\nTea\n{end}{walkthrough(OLD)}"
    reading = FORMAT.comment(f"{walkthrough(HEAD)}{MINOR}\nTax\n{after}")
    assert (reading.result, reading.findings, reading.commit) == ("reviewed", [Listed("P2", "Tax")], HEAD)
    assert FORMAT.comment(walkthrough(HEAD).replace("No actionable", "Two actionable")) == Reading()
    assert FORMAT.comment(walkthrough("the head")) == Reading()


def test_a_new_run_is_a_new_edition_of_the_walkthrough_and_other_edits_are_not():
    def edition(run, rest):
        return FORMAT.comment(walkthrough(HEAD).replace("generated.", f"generated. Run {run}") + rest).edition

    assert edition(1, "A poem") == edition(1, "A tip") != edition(2, "A poem")


def test_a_thread_with_no_text_has_no_severity():
    assert FORMAT.severity("<!-- a marker -->") is None
