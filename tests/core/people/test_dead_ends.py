"""A blocker about people or the pin names a step that works."""

import pytest

from tests.support.story import ADMIN, MAINTAINER, OTHER, TESTS, Story, policy

REVIEW = "{id: review, kind: review}"


def test_a_pin_that_holds_a_misspelt_team_can_be_moved():
    story = Story(policy("{id: review, kind: review, teams: [acme/paymnets]}"))
    story.set_pull(unread_teams=("acme/paymnets",))
    story.review(MAINTAINER)
    assert story.item("closeout/facts").message == "the team `acme/paymnets` cannot be read"
    story.move_base(policy(REVIEW))
    story.say(MAINTAINER, story.item("closeout/facts").next)
    assert story.verdict().decision == "accepted"


def test_a_team_that_cannot_be_read_silences_no_objection():
    story = Story(policy(REVIEW, top="maintainers: {users: [max], teams: [acme/core]}"))
    story.set_pull(unread_teams=("acme/core",))
    story.push(policy=policy(REVIEW))
    story.review(MAINTAINER)
    assert story.verdict().decision == "accepted"
    story.review(OTHER, "CHANGES_REQUESTED")
    assert story.state("review") == "failed"


def test_update_branch_takes_in_a_revert_even_if_the_base_has_moved_on():
    story = Story(policy(TESTS))
    story.texts["typo"] = policy(TESTS.replace("make", "mkae"))
    story.set(base_tip="typo")
    story.move_base(policy(TESTS))
    revert = story.facts.base_tip
    story.move_base(policy(TESTS))
    assert story.verdict().policy.commit == "typo"
    story.set(merge_base=revert)
    assert story.verdict().policy.commit == story.facts.base_tip


def test_when_the_only_maintainer_is_the_requester_the_policy_must_name_another():
    story = Story(policy(REVIEW, top="maintainers: {users: [Max]}"))
    story.set_pull(body="Requested by: @max")
    story.review(MAINTAINER), story.review(OTHER)
    assert story.item("review").action.type == "editPolicy"
    story.move_base(policy(REVIEW, top="maintainers: {users: [max, mia]}"))
    assert story.verdict().decision == "accepted"


def test_when_the_only_listed_reviewer_is_the_author_the_item_must_name_another():
    story = Story(policy("{id: review, kind: review, users: [ann]}"))
    assert (
        "in `users`; an edit of the policy applies here after `/closeout repin" in story.item("review").next
    )


def test_an_issue_linked_by_mistake_is_let_go_by_repin():
    story = Story(policy(TESTS))
    story.issue("- @bdd-cart-total"), story.run()
    story.set(issues=())
    story.say(MAINTAINER, story.item("bdd").next)
    assert story.verdict().decision == "accepted"


@pytest.mark.parametrize(
    ("options", "maintainers", "step"),
    [
        ("users: [mia]", "users: [max]", "editPolicy"),
        ("users: [Max, ann], count: 2", "", "editPolicy"),
        ("count: 2", "users: [max]", "editPolicy"),
        ("users: [max, mia], count: 2", "", "approveHead"),
        ("users: [max, ann], count: 2", "allowAuthor: true", "approveHead"),
        ("users: [max], teams: [acme/core], count: 2", "", "approveHead"),
    ],
)
def test_an_approval_is_asked_for_only_if_somebody_is_left_to_give_it(options, maintainers, step):
    story = Story(policy(f"{{id: review, kind: review, {options}}}", top=f"maintainers: {{{maintainers}}}"))
    story.review(MAINTAINER)
    assert story.item("review").action.type == step


@pytest.mark.parametrize("item", ["kind: bdd, tags: '@a'", "kind: keptTests, command: tests, tests: [t/]"])
def test_what_needs_an_exhausted_command_asks_for_feedback_once_that_is_waived(item):
    tests = "{id: tests, kind: command, run: make test, reports: {cucumber: [r]}}"
    story = Story(policy(tests, f"{{id: it, {item}}}", top="retry: {maxFailedAttemptsPerItem: 1}"))
    story.run(exit_code=1)
    story.say(ADMIN, f"/closeout override {story.facts.head} tests The runner is broken")
    step = story.item("it")
    assert (step.who, step.action.type, step.action.item) == ("maintainer", "retry", "tests")
