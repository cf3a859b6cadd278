import pytest

from closeout.core import review_plan
from closeout.core.model.errors import Refused, WrongUsage
from closeout.core.model.review_records import Identity
from tests.core.kinds.review.support import with_skill
from tests.support.reviewed import finding, open_format_story, reviewed, story_with
from tests.support.story import AUTHOR, TESTS, Story, policy


def test_the_item_is_named_or_the_only_one_that_applies():
    case = story_with("", "{id: docs, kind: review, paths: [docs/]}").case()
    assert [review_plan.item_named(case, id).id for id in (None, "docs")] == ["it", "docs"]
    with pytest.raises(WrongUsage, match=r"^`x` is not a review item; the pinned policy has `it`.*`docs`$"):
        review_plan.item_named(case, "x")
    with pytest.raises(WrongUsage, match=r"^name one review item; the pinned policy has none$"):
        review_plan.item_named(Story(policy(TESTS)).case(), None)
    with pytest.raises(Refused, match=r"^the pinned policy is invalid"):
        review_plan.item_named(Story("version: 9").case(), None)


@pytest.mark.parametrize(
    ("limit", "refusal"),
    [(1, "`it` failed 1 of 1 review; stop"), (2, r"`it` failed on \w{7}, and that stands")],
)
def test_no_review_starts_beside_a_failure(limit, refusal):
    story = story_with(top=f"retry: {{maxFailedReviewAttempts: {limit}}}")
    item = story.case().policy.reviews[0]
    review_plan.check_open(item, story.case())
    reviewed(story, findings=[finding()])
    with pytest.raises(Refused, match=f"^{refusal}.*`/closeout retry it <why>`$"):
        review_plan.check_open(item, story.case())


def test_only_an_independent_provider_is_started():
    story = story_with("differentProvider: true", "{id: people, kind: review}")
    item, people = story.case().policy.reviews
    with pytest.raises(Refused, match=r"^nothing shows who wrote this"):
        review_plan.candidates(item, story.case())
    story.say(AUTHOR, "/closeout provider claude")
    case = story.case()
    assert review_plan.candidates(item, case) == review_plan.candidates(item, case, "codex") == ["codex"]
    with pytest.raises(WrongUsage, match=r"^`claude` cannot review `it`; `codex` can$"):
        review_plan.candidates(item, case, "claude")
    with pytest.raises(WrongUsage, match=r"^`people` is reviewed on GitHub"):
        review_plan.candidates(people, case)


def test_only_a_known_provider_can_be_declared():
    case = story_with().case()
    assert review_plan.declared(case, None) == []
    (entry,) = review_plan.declared(case, "codex")
    assert (entry.key, entry.at, entry.name) == ("provider:codex", case.now, "codex")
    with pytest.raises(WrongUsage, match=r"^`x` is not a provider; there are .*`codex`"):
        review_plan.declared(case, "x")


def ids(plan, story):
    return [item.id for item in plan(story.case())]


def test_a_review_is_wanted_while_it_lacks_and_has_a_reviewer_to_start():
    story = story_with("", "{id: people, kind: review}")
    assert ids(review_plan.wanted_reviews, story) == ["it"]
    reviewed(story)
    assert ids(review_plan.wanted_reviews, story) == []


def test_a_review_is_due_once_the_commands_pass_or_at_once_if_it_is_parallel():
    story = story_with("", TESTS, "{id: early, kind: review, reviewer: [ask], parallel: true}")
    alone = story_with("", TESTS)
    assert (ids(review_plan.due_reviews, story), ids(review_plan.due_reviews, alone)) == (["early"], [])
    story.run(), alone.run()
    assert (ids(review_plan.due_reviews, story), ids(review_plan.due_reviews, alone)) == (
        ["it", "early"],
        ["it"],
    )


@pytest.mark.parametrize("tried", [{"findings": [finding()]}, {"fault": "no key"}, {"blocked": "No diff"}])
def test_a_head_that_was_tried_gets_no_review_unasked(tried):
    story = story_with()
    reviewed(story, **tried)
    assert ids(review_plan.due_reviews, story) == []
    story.push()
    assert ids(review_plan.due_reviews, story) == ["it"]


def test_no_review_is_due_that_could_not_count():
    exhausted = story_with(top="retry: {maxFailedReviewAttempts: 1}")
    reviewed(exhausted, findings=[finding()]), exhausted.push()
    for story in (
        exhausted,
        story_with("skill: absent"),
        story_with("differentProvider: true"),
        open_format_story("differentSession"),
        open_format_story("differentModel"),
    ):
        assert ids(review_plan.due_reviews, story) == []
    assert ids(review_plan.due_reviews, open_format_story("differentModel", local=True)) == ["it"]


def test_providers_that_have_not_passed_come_first():
    story = with_skill("providers: [codex, claude], count: 2")
    (item,) = story.case().policy.reviews
    assert review_plan.candidates(item, story.case(), "claude") == ["claude"]
    reviewed(story)
    assert review_plan.candidates(item, story.case()) == ["claude"]
    reviewed(story, reviewer=Identity("claude"))
    assert review_plan.candidates(item, story.case()) == ["codex", "claude"]
