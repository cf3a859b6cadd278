"""Which losses a maintainer's acceptance covers."""

import pytest

from closeout.core.model.kept import KeptComparison
from tests.core.kinds.test_kept_tests import KEPT, TESTS, approve, baseline, losing, prove, story_of
from tests.support.story import Story, actions, policy

BROKEN = KeptComparison(problem="no test ran there")


def test_acceptances_on_several_heads_add_up():
    story = story_of()
    for name in "ab":
        prove(story, losing(name))
        approve(story)
        story.push()
    prove(story, losing("a", "b"))
    assert story.state("kept") == "passed"


def test_one_given_before_any_result_covers_the_first_and_no_later_one():
    story = story_of()
    approve(story)
    prove(story, losing("a"))
    assert story.state("kept") == "passed"
    prove(story, losing("b"))
    assert story.state("kept") == "failed"


def test_it_covers_the_result_that_stood_and_not_an_earlier_one():
    story = story_of()
    prove(story, losing("a"))
    prove(story, losing("b"))
    approve(story)
    prove(story, losing("a"))
    assert story.state("kept") == "failed"


@pytest.mark.parametrize(("by", "state"), [({}, "failed"), ({"by": actions(1)}, "passed")])
def test_only_a_workflows_jobs_each_have_a_result_of_their_own(by, state):
    story = story_of()
    prove(story, losing("a"), job="linux", **by)
    prove(story, losing("b"), job="windows", **by)
    approve(story)
    story.push()
    prove(story, losing("a", "b"))
    assert story.state("kept") == state


@pytest.mark.parametrize(("revisions", "state"), [("carry", "passed"), ("strict", "failed")])
def test_after_a_revision_of_the_issue(revisions, state):
    story = Story(policy(TESTS % "", KEPT, top=f"revisions: {revisions}"))
    prove(story, losing("a"))
    approve(story)
    assert story.state("kept") == "passed"
    story.issue("Other words")
    prove(story, losing("a"))
    assert story.state("kept") == state


@pytest.mark.parametrize(("diff", "state"), [(None, "passed"), ({"src/other.py": "1"}, "failed")])
def test_it_survives_a_retarget_only_with_the_same_head_and_diff(diff, state):
    story = story_of()
    prove(story, losing("a"))
    approve(story)
    story.set(base="release")
    if diff:
        story.push(diff)
    prove(story, losing("a"))
    assert story.state("kept") == state


def test_one_that_no_longer_counts_does_not_hide_an_earlier_one():
    story = story_of()
    prove(story, losing("a"))
    approve(story)
    story.set(base="release")
    story.push({"src/other.py": "1"})
    approve(story)
    story.set(base="main")
    story.push({"src/cart.py": "2"})
    prove(story, losing("a"))
    assert story.state("kept") == "passed"


@pytest.mark.parametrize("accepted", [losing("a"), KeptComparison(held=9)])
def test_accepting_a_comparison_does_not_accept_the_head_unchecked(accepted):
    story = story_of()
    prove(story, accepted)
    approve(story)
    prove(story, BROKEN)
    assert story.state("kept") == "failed"


def test_accepting_the_head_unchecked_accepts_no_loss_that_is_found_later():
    story = story_of()
    baseline(story, BROKEN)
    story.run()
    approve(story)
    prove(story, losing("a"))
    assert story.state("kept") == "failed"


@pytest.mark.parametrize(("is_edited", "state"), [(False, "passed"), (True, "failed")])
def test_under_strict_revisions_it_lasts_until_the_issue_is_edited(is_edited, state):
    story = Story(policy(TESTS % "", KEPT, top="revisions: strict"))
    story.issue("Round down")
    prove(story, losing("a"))
    approve(story)
    story.issue("Round up" if is_edited else "Round down")
    story.push()
    prove(story, losing("a"))
    assert story.state("kept") == state
