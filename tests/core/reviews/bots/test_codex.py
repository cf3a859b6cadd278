import pytest

from closeout.core.reviews.bots.codex import FORMAT
from closeout.core.reviews.bots.reading import Listed, Reading
from tests.core.reviews.bots.shapes import BADGE, HEAD, summary

NAMED = f"\n\n**Reviewed commit:** `{HEAD}`"
TAX = Listed("P1", "Tax is lost")
TASK = "\n[View task →](https://codex.test/1)"


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ("Codex Review: Didn't find any major issues.", Reading("reviewed", [], commit=HEAD)),
        (BADGE, Reading("reviewed", [TAX], commit=HEAD)),
        (BADGE + TASK, Reading("reviewed", [TAX], commit=HEAD)),
        ("- [P2] A name", Reading("reviewed", [Listed("P2", "[P2] A name")], commit=HEAD)),
        ("Some automated review suggestions.", Reading("unknown", [], announced=1, commit=HEAD)),
        ("All is well.", Reading("reviewed", commit=HEAD)),
        ("Codex Security Review: all is well.", Reading("unknown", commit=HEAD)),
        ("Something went wrong.", Reading("unknown", commit=HEAD)),
    ],
)
def test_a_comment_that_names_a_commit(body, expected):
    assert FORMAT.comment(body + NAMED) == expected


def test_a_summary_has_findings_of_its_own_and_needs_no_table():
    reading = FORMAT.comment(f"\n{summary()}\n{BADGE}")
    assert (reading.findings, reading.commit) == ([TAX], HEAD[:7])
    hidden = summary(has_any_findings=False).partition("| Review")[0] + "<!-- tips -->"
    assert FORMAT.comment(hidden) == Reading("reviewed", [], commit=HEAD, edition=HEAD)


@pytest.mark.parametrize(
    "body",
    [
        summary(has_unresolved_findings=True),
        summary(commit="main", has_any_findings=False),
        summary(has_any_findings=False).replace(f'"{HEAD}"', "null"),
        summary(has_any_findings=True) + summary(has_any_findings=False),
    ],
    ids=["unresolved findings", "a branch", "no commit", "a second, quoted state"],
)
def test_a_summarys_hidden_state_overrules_its_table(body):
    assert FORMAT.comment(body) == Reading()
