"""The limit on failed reviews."""

import pytest

from tests.core.kinds.review.support import inherit, inherit_failed_review
from tests.support.reviewed import finding, reviewed, story_with
from tests.support.story import AUTHOR, OTHER

ONCE = "retry: {maxFailedReviewAttempts: 1}"


@pytest.mark.parametrize(
    ("top", "fields", "state"),
    [
        (ONCE, {"commit": "old"}, "exhausted"),
        (ONCE, {"by": OTHER}, "exhausted"),
        (ONCE, {"by": AUTHOR}, "untrusted"),
        (ONCE, {"item_digest": "old"}, "missing"),
        (ONCE.replace("}", ", scope: candidate}"), {"commit": "old"}, "missing"),
        (ONCE.replace("}", ", scope: candidate}"), {}, "exhausted"),
    ],
)
def test_which_failure_spends_an_attempt(top, fields, state):
    story = story_with("receipts: true", top=top)
    reviewed(story, findings=[finding()], **fields)
    assert story.state("it") == state


def test_a_failure_in_no_file_counts_against_none():
    story = story_with(top="retry: {maxFailedReviewAttempts: 9, maxFailedAttemptsPerItem: 1}")
    reviewed(story, findings=[finding(location="")]), reviewed(story, lost=True, answer=None)
    assert story.state("it") == "failed"


def test_a_pass_stands_beside_the_limit_unless_it_came_after_inherited_failures():
    story = story_with(top=ONCE)
    reviewed(story, findings=[finding()]), story.push(), reviewed(story)
    inherit_failed_review(story, commit="old")
    assert story.state("it") == "passed"
    reviewed(story)
    assert story.state("it") == "exhausted"


def test_an_inherited_objection_is_no_failed_review():
    story = story_with(top=ONCE)
    inherit(story, "request", by=OTHER), story.review(OTHER)
    reviewed(story, findings=[finding()], commit="old")
    assert story.item("it").message == "failed 1 of 1 review"
    reviewed(story)
    assert story.state("it") == "passed"
