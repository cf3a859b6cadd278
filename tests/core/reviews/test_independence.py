"""When a review is needed, who may give it, and which records count."""

import pytest

from closeout.core.model.review_records import Identity
from closeout.core.reviews import independence
from tests.core.kinds.review.support import story_of, with_skill
from tests.support.reviewed import finding, open_format_story, reviewed, story_with
from tests.support.story import AUTHOR, LOCAL, MAINTAINER, OTHER, TESTS, actions
from tests.support.well_formed import told


@pytest.mark.parametrize(
    ("options", "providers"),
    [
        ("providers: [human, codex, claude], skill: careful", ["codex", "claude"]),
        ("providers: [human, codex, claude], reviewer: [ask]", ["codex"]),
        ("reviewer: [ask]", ["custom"]),
        ("providers: [codex]", []),
    ],
)
def test_whom_closeout_may_start(options, providers):
    case = story_of(options).case()
    assert independence.runnable(case.policy.reviews[0], case) == providers


def test_on_failure_applies_once_a_trusted_run_has_failed_on_any_head():
    story = story_with("when: on-failure", TESTS)
    story.run(), story.run(exit_code=1, by=LOCAL, admit=False, submit=False)
    assert story.state("it") == "skipped"
    story.run(exit_code=1, submit=False), story.push()
    assert story.state("it") == "missing"


@pytest.mark.parametrize(("local", "draw"), [(False, 45), (True, 2)])
def test_a_sample_is_drawn_for_good_from_the_number_or_the_branch(local, draw):
    """Another draw would change the verdicts of open pull requests at an upgrade."""
    for percent, state in [(draw, "skipped"), (draw + 1, "missing")]:
        assert story_with(f"when: 'sampled:{percent}'", local=local, branch="tax").state("it") == state


def test_a_failure_stands_through_later_passes_and_edits_until_a_retry_of_that_item():
    story = story_with("", "{id: other, kind: review, reviewer: [ask]}")
    reviewed(story, findings=[finding()]), reviewed(story), story.issue("Add tax.")
    story.say(MAINTAINER, "/closeout retry other Go on")
    assert story.state("it") == "failed"
    story.say(MAINTAINER, "/closeout retry it Go on")
    assert story.state("it") == "missing"


def test_a_reviewers_last_answer_decides_and_a_fault_is_no_answer():
    story = story_with()
    reviewed(story), reviewed(story, fault="no key")
    assert story.state("it") == "passed"
    reviewed(story, blocked="No diff")
    assert story.state("it") == "missing"


def test_the_newest_record_that_counts_explains_the_item():
    story = story_with()
    reviewed(story, blocked="No diff"), reviewed(story, blocked="No log"), reviewed(story, fault="no key")
    reviewed(story, LOCAL)
    assert story.item("it").message == "no key"
    (
        story.push(),
        reviewed(story, commit="a" * 40),
        reviewed(story, commit="b" * 40),
        reviewed(story, commit="c" * 40),
    )
    assert story.item("it").message == "the review by `codex` was for ccccccc"


def test_each_account_that_files_a_receipt_is_one_reviewer():
    story = story_with("receipts: true, count: 2, users: [max], teams: [acme/core]")
    story.set_pull(teams={"acme/core": (OTHER.id,)})
    reviewed(story, by=OTHER), reviewed(story, by=OTHER)
    assert story.item("it").message == "1 of 2 reviews"
    reviewed(story, by=MAINTAINER)
    assert story.state("it") == "passed"


def test_on_github_a_receipt_needs_an_account():
    case = story_with("receipts: true").case()
    reason = independence.why_no_receipt(case.policy.reviews[0], case, None)
    assert reason == "a receipt needs an authenticated account"


def test_a_person_is_always_independent():
    story = open_format_story("differentModel", local=True)
    reviewed(story, reviewer=Identity("human"))
    assert story.state("it") == "passed"


def test_a_dependent_pass_leaves_the_way_to_an_independent_provider():
    story = with_skill("providers: [codex, claude], differentProvider: true", local=True)
    story.set(branch="codex/tax")
    reviewed(story)
    assert told(story.item("it")) == "missing author review"
    reviewed(story, reviewer=Identity("claude"))
    assert story.state("it") == "passed"


def test_no_workflow_is_awaited_for_a_reviewer_that_could_not_count():
    story = story_with("differentProvider: true", review_workflow=True)
    story.say(AUTHOR, "/closeout provider codex")
    assert told(story.item("it")) == "independence maintainer editPolicy"


def test_in_the_open_format_any_agent_may_be_started():
    case = open_format_story("differentModel").case()
    assert {"codex", "claude"} <= set(independence.runnable(case.policy.reviews[0], case))


def test_a_person_is_another_provider_whoever_wrote_it():
    story = story_of("differentProvider: true")
    assert told(story.item("it")) == "missing reviewer approveHead"
    story.say(AUTHOR, "/closeout provider human")
    assert told(story.item("it")) == "missing reviewer approveHead"


def test_a_workflows_review_is_trusted_unless_its_commit_edits_a_workflow():
    story = story_with()
    reviewed(story, actions(1))
    assert story.state("it") == "passed"
    story.push({".github/workflows/ci.yml": "1"}), reviewed(story, actions(2))
    assert story.state("it") == "untrusted"
