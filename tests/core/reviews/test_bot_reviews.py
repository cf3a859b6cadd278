"""A bot's findings, put together from its threads and the body of its review."""

import pytest
from msgspec.structs import replace

from closeout.core.model.ledger import Finding, Reviewed
from tests.core.kinds.review.support import edit_last_review
from tests.core.reviews.bots.shapes import (
    APPROVAL,
    BADGE,
    CHANGES,
    HEAD,
    account,
    entry,
    fold,
    overview,
    reviewed,
    story_of,
    summary,
)
from tests.support.story import CODEX, MAINTAINER

EDITED = "P0 someone else edited this review before Closeout read it"


def findings(story):
    """Each one's severity and text, and its thread if it has one."""
    kept = story.case().ledger.all(Finding)
    return [" ".join(filter(None, [each.severity, each.text, each.thread])) for each in kept]


@pytest.mark.parametrize(
    ("entries", "threads", "expected"),
    [
        ([entry("Low")], ["Tax is lost", "Tea"], ["P3 Tax is lost T2", "P1 Tea T3"]),
        ([entry("Low")], ["Tax is lost"] * 2, ["P1 Tax is lost T2", "P3 Tax is lost T3"]),
        ([entry("Low", 1)], ["[P0] Tax"], ["P0 [P0] Tax T2"]),
        ([entry("Low"), entry("Medium")], ["A", "B", "Nit: C"], ["P2 A T2", "P2 B T3", "P3 Nit: C T4"]),
        ([entry("Low")], ["A", "B"], ["P1 A T2", "P1 B T3", "P3 Tax is lost"]),
        ([entry("Low"), fold("Previously missed", entry("High"))], ["A"], ["P3 A T2", "P1 Tax is lost"]),
    ],
    ids=["by text", "the newest", "the worse mark", "the worst unlinked", "too few", "not a thread"],
)
def test_an_overview_gives_the_severity_of_the_threads_that_it_means(entries, threads, expected):
    assert findings(reviewed("copilot", overview(CHANGES, *entries), *threads)) == expected


def test_a_long_first_line_still_names_its_thread():
    long = "x" * 250
    story = reviewed("copilot", overview(CHANGES, entry("Low").replace("Tax is lost", long)), long, "Tea")
    assert findings(story) == [f"P3 {long[:200]} T2", "P1 Tea T3"]


def test_a_finding_in_the_body_links_its_review_and_has_a_key_that_lasts():
    story = reviewed("codex", BADGE)
    edit_last_review(story, url="review")
    finding = story.case().ledger.last(Finding)
    assert (finding.key, finding.url, finding.thread) == ("finding:R1:28e812532ee4", "review", None)


def test_a_comment_is_kept_as_a_review_for_each_of_its_editions():
    story = story_of("codex")
    story.say(CODEX, f"All is well. Reviewed commit: {HEAD}", url="plain")
    story.say(CODEX, summary(), url="summary")
    assert [(each.id, each.url) for each in story.ledger.all(Reviewed)] == [
        ("comment:1", "plain"),
        ("comment:2:b1a63ab58ffb", "summary"),
    ]


@pytest.mark.parametrize(
    ("state", "body", "expected"),
    [
        ("CHANGES_REQUESTED", "", ["P1 changes requested"]),
        ("CHANGES_REQUESTED", "Tax is lost", ["P1 Tax is lost"]),
        ("COMMENTED", "[P2] A name", ["P2 [P2] A name"]),
        ("COMMENTED", "0 issues\n[P2] A name", []),
    ],
)
def test_a_review_that_objects_and_shows_no_finding_is_one(state, body, expected):
    story = story_of("acme")
    story.review(account("acme"), state, body)
    assert findings(story) == expected


def test_an_approval_needs_no_words_and_a_reply_in_a_thread_is_no_review():
    story = story_of("acme")
    story.review(account("acme"), "COMMENTED", " ")
    assert story.item("review").message == "no review of this head"
    story.review(account("acme"), "APPROVED")
    assert story.state("review") == "passed"


@pytest.mark.parametrize(
    ("state", "body", "threads", "expected"),
    [
        ("APPROVED", "", [], [EDITED]),
        ("COMMENTED", overview(APPROVAL, entry("Low")), [], ["P3 Tax is lost", EDITED]),
        ("COMMENTED", overview(APPROVAL, entry("Low")), ["Tax is lost"], ["P1 Tax is lost T2", EDITED]),
        ("COMMENTED", overview(APPROVAL, entry("Low")), ["A"], ["P1 A T2", "P3 Tax is lost", EDITED]),
    ],
)
def test_a_review_that_was_edited_before_it_was_read_may_have_held_anything(state, body, threads, expected):
    story = story_of("copilot")
    story.review(account("copilot"), state, body, threads), edit_last_review(story, edited=True)
    assert findings(story) == expected


def test_an_edit_cannot_move_a_review_to_another_commit_nor_undo_one_that_was_read():
    story = reviewed("codex", f"{BADGE}\nReviewed commit: {'a' * 40}")
    edit_last_review(story, edited=True)
    assert story.state("review") == "failed"
    story = reviewed("codex", "", "Nit: a name")
    story.case(), edit_last_review(story, edited=True)
    assert story.state("review") == "passed"


def test_an_emptied_review_is_reported_as_edited():
    story = reviewed("codex", "")
    edit_last_review(story, edited=True)
    assert story.item("review").message.startswith("the review by `codex` was edited by someone else")


def test_a_thread_that_someone_edited_has_the_worst_severity():
    story = reviewed("codex", "", "Nit: a name")
    story.set_pull(threads=(replace(story.facts.pull.threads[0], edited=True),))
    assert findings(story) == ["P0 Nit: a name T2"]


def test_a_review_with_nothing_new_repeats_the_bots_open_threads_as_they_then_were():
    story = reviewed("claude", "", "🔴 Fixed")
    story.resolve(MAINTAINER), story.thread(MAINTAINER)
    reviewed("claude", "", "🟡 A name", "Tax", "Tax", story=story)
    earlier = findings(story)
    reviewed("claude", "Nothing new to post.", "🟡 A comma", story=story)
    repeated = ["P3 🟡 A comma T9", "P3 🟡 A name T5", "P1 Tax T6", "P1 Tax T7"]
    assert findings(story) == earlier + repeated
    story.thread(account("claude"), "🔴 Later")
    assert findings(story) == earlier + repeated


def test_comments_that_report_no_review_hide_no_later_one():
    story = story_of("codex")
    story.say(CODEX, "I am on it."), story.say(CODEX, f"Something went wrong.\nReviewed commit: {HEAD}")
    assert story.state("review") == "pending"
    story.say(CODEX, summary())
    assert story.state("review") == "passed"


def test_open_threads_are_repeated_beside_the_findings_in_the_body():
    story = reviewed("claude", "", "🟡 A name")
    reviewed("claude", "Nothing new to post.\n\n- 🔴 Tax", story=story)
    assert findings(story) == ["P3 🟡 A name T2", "P1 🔴 Tax", "P3 🟡 A name T2"]


def test_a_review_that_is_undecided_passes_nothing():
    story = reviewed("copilot", overview("Needs a closer look"))
    assert story.item("review").message.startswith("the review by `copilot` does not recommend approval")
