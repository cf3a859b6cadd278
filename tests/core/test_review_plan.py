import pytest

from closeout.core import review_plan
from closeout.core.model.errors import Refused, WrongUsage
from tests.support.reviewed import finding, reviewed, story_with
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
