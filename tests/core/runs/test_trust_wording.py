"""Why a run does not count, word for word."""

from closeout.core.model.facts import Retarget
from closeout.core.model.next_steps import ask
from closeout.core.runs import trust
from tests.core.kinds.reading import shown, text
from tests.support.story import LOCAL, TESTS, Story, actions, policy, sha


def test_a_recorder_that_the_policy_does_not_list():
    story = Story(policy(TESTS))
    why = trust.why_untrusted(story.case(), LOCAL, story.facts.head)
    assert why.message == "recorded by `local`, which the policy's `trust` does not list"
    assert (why.state, why.step) == ("untrusted", ask("author", "push", "push"))


def test_a_workflow_that_the_pull_request_edits():
    story = Story(policy(TESTS))
    story.push({".github/workflows/ci.yml": "1"})
    story.run(by=actions(1))
    assert shown(story) == text("""
        untrusted: recorded by a workflow, and this pull request changes workflows
        maintainer [approve commit="<HEAD>" comment=true after=["read"]]: read the workflow changes, then
            `/closeout approve <head>`
        runs=["cmd_2"]
        attempts={"failed":0,"limit":null}
    """)


def test_a_run_against_another_base():
    story = Story(policy(TESTS))
    story.run(by=actions(1, base="mine"))
    assert shown(story) == text("""
        untrusted: recorded against another base branch
        author [push]: push, or close and reopen this pull request, to start its workflows afresh
        runs=["cmd_1"]
        attempts={"failed":0,"limit":null}
    """)


def test_a_run_whose_base_github_does_not_name():
    story = Story(policy(TESTS))
    story.run(by=actions(1, base=""))
    assert shown(story) == text("""
        untrusted: recorded while this branch also had a pull request into another base branch
        author [closeOther]: close any other pull request from this branch first; then push, or close and
            reopen this pull request, to start its workflows afresh
        runs=["cmd_1"]
        attempts={"failed":0,"limit":null}
    """)
    story.set_pull(retargets=(Retarget(story.now, "mine"),))
    assert story.item("tests").message == text("""
        recorded against another base branch, or while this branch also had a pull request into another base
            branch
    """)


def test_in_a_stack_a_run_may_name_the_branch_below_but_no_other():
    story = Story(policy(TESTS))
    story.set(parent="below")
    bases = "main", "below", "mine"
    found = [trust.why_untrusted(story.case(), actions(1, base=base), sha("head")) is None for base in bases]
    assert found == [True, True, False]


def test_with_no_policy_there_are_no_rules_for_a_workflow_to_bend():
    story = Story(None)
    story.run(None, by=actions(1, base="mine"))
    assert story.state("commands") == "passed"


def test_a_run_of_an_item_that_has_changed():
    story = Story(policy(TESTS, top="pin: latest"))
    story.run()
    story.move_base(policy(TESTS.replace("make test", "make check"), top="pin: latest"))
    assert story.item("tests").message == "the policy has changed this item since it ran"


def test_a_run_for_an_earlier_text_of_the_issue():
    story = Story(policy(TESTS, top="revisions: strict"))
    story.run()
    before = story.case().revision
    story.issue("Add a cart")
    expected = f"it ran for revision `{before}` of the issue, which is now `{story.case().revision}`"
    assert story.item("tests").message == expected
