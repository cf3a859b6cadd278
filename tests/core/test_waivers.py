"""When an admin's override, or acceptance of a fix to the policy, waives a blocker."""

import pytest

from tests.support.history import retarget
from tests.support.story import ADMIN, TESTS, Story, policy


@pytest.mark.parametrize(
    "demote",
    [
        lambda story: story.set_pull(permissions={ADMIN.id: "write"}),
        lambda story: story.move_base(policy(TESTS, top="maintainers: {users: [max]}")),
    ],
    ids=["no admin", "no maintainer"],
)
def test_an_override_ends_with_its_senders_authority(demote):
    story = Story(policy(TESTS))
    story.say(ADMIN, f"/closeout override {story.facts.head} tests The runner is down")
    assert story.state("tests") == "waived"
    demote(story)
    assert story.state("tests") == "missing"


def fix():
    story = Story(policy(TESTS))
    story.push(policy=policy())
    return story


@pytest.mark.parametrize(
    "change",
    [
        lambda story: story.push(policy=policy(top="mode: observe")),
        lambda story: retarget(story, "release", policy(TESTS)),
    ],
    ids=["head", "base"],
)
def test_a_fix_of_the_policy_is_accepted_for_one_head_and_base(change):
    story = fix()
    story.say(ADMIN, f"/closeout approve {story.facts.head}")
    assert story.state("tests") == "waived"
    change(story)
    assert story.state("tests") == "missing"


def test_an_admins_ordinary_review_of_a_policy_change_waives_nothing():
    story = fix()
    story.review(ADMIN)
    assert (story.state("protected-files"), story.state("tests")) == ("passed", "missing")
