"""Which reviews the App's own reviewers can answer."""

import pytest

from closeout.core.reviews import eligibility
from tests.core.kinds.review.support import story_of, with_skill
from tests.support.reviewed import finding, open_format_story, reviewed, story_with
from tests.support.story import LOCAL

HOSTED = {"hosted_reviewers": ("codex",)}


def outlook(story):
    """The provider to start, or why there is none."""
    case = story.case()
    (item,) = case.policy.reviews
    provider, reason = eligibility.provider(case, item), eligibility.why_not(case, item)
    assert bool(provider) != bool(reason)
    return provider or reason


def test_an_item_needs_a_reviewer_that_the_app_has():
    story = story_with(
        "", "{id: people, kind: review}", "{id: other, kind: review, reviewer: [ask]}", **HOSTED
    )
    assert [item.id for item in eligibility.items(story.case())] == ["it"]


@pytest.mark.parametrize("key", ["differentSession", "differentModel"])
def test_the_app_cannot_show_that_its_session_or_model_differs(key):
    story = open_format_story(key)
    story.set(**HOSTED)
    case = story.case()
    assert (eligibility.items(case), eligibility.provider(case, case.policy.reviews[0])) == ([], None)


def test_the_first_listed_provider_that_the_app_has_is_started():
    story = with_skill("providers: [codex, claude], differentProvider: true")
    story.set(branch="cursor/tax", hosted_reviewers=("claude",))
    assert outlook(story) == "claude"
    story.set(branch="claude/tax")
    assert outlook(story) == "`claude` worked on this change, so it cannot review it"


def test_no_review_starts_that_could_change_nothing():
    story = story_with(**HOSTED)
    reviewed(story)
    assert outlook(story) == "`codex` has already passed this head"
    reviewed(story, findings=[finding()])
    retry = "`/closeout retry it <why>`"
    assert outlook(story) == f"`it` failed on this head; push a fix, or ask a maintainer for {retry}"
    story = story_of("providers: [codex], skill: careful", **HOSTED)
    assert outlook(story).startswith("the skill `careful` does not exist")


def test_a_head_was_tried_if_its_own_review_did_not_pass():
    story = story_with()
    (item,) = story.case().policy.reviews
    for fields, tried in [
        ({"commit": "old", "fault": "no key"}, False),
        ({"fault": "no key"}, True),
        ({}, False),
    ]:
        reviewed(story, **fields)
        assert eligibility.was_tried(story.case(), item) == tried


def test_the_hosted_records_are_those_of_the_item_and_the_head():
    story = story_with()
    reviewed(story, commit="old"), reviewed(story, item="other"), reviewed(story, LOCAL)
    reviewed(story, fault="this one")
    case = story.case()
    assert [ran.review.fault for ran in eligibility.records(case, case.policy.reviews[0])] == ["this one"]
