"""Why no review is started."""

import pytest

from closeout.core import review_plan
from closeout.core.model.errors import Refused, WrongUsage
from tests.core.kinds.review.support import story_of
from tests.support.reviewed import finding, reviewed, story_with
from tests.support.story import Story


def refusal(plan, *arguments):
    with pytest.raises((Refused, WrongUsage)) as raised:
        plan(*arguments)
    return str(raised.value)


def test_a_failure_that_stands():
    story = story_with(local=True)
    reviewed(story, findings=[finding()])
    case = story.case()
    assert refusal(review_plan.check_open, case.policy.reviews[0], case) == (
        f"`it` failed on {case.facts.head[:7]}, and that stands: `codex` found a P1: `No tax`."
        ' Commit a fix, or ask a maintainer for `closeout retry it --feedback "<why>"`'
    )


@pytest.mark.parametrize("plan", [review_plan.check_open, review_plan.candidates])
def test_a_skill_that_does_not_exist(plan):
    case = story_with("skill: careful").case()
    assert refusal(plan, case.policy.reviews[0], case) == (
        f"the skill `careful` does not exist at the pinned commit {case.pin.commit[:7]};"
        " add it to `main` (`closeout validate` says where)"
    )


def test_an_item_with_no_reviewer():
    case = story_of().case()
    assert refusal(review_plan.candidates, case.policy.reviews[0], case) == (
        "`it` is reviewed on GitHub;"
        " to be run it needs a `reviewer`, or a `skill` and an agent in `providers`"
    )


def test_an_invalid_policy():
    case = Story("version: 9").case()
    assert (
        refusal(review_plan.item_named, case, None)
        == f"the pinned policy is invalid: {case.pinned.errors[0]}"
    )


def test_the_choices_are_listed():
    case = story_of("", *(f"{{id: {id}, kind: review}}" for id in "abc")).case()
    assert refusal(review_plan.item_named, case, None) == (
        "name one review item; the pinned policy has `it`, `a`, `b` and `c`"
    )
    assert refusal(review_plan.declared, case, "x").endswith("`dependabot` and `renovate`")
