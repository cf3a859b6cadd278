"""The next steps of CI and runs: each is for someone who can take it, and taking it moves the item on."""

import pytest

from closeout.core.model.facts import Commit
from tests.support.story import HOST, MAINTAINER, TESTS, Story, actions, policy

CI, NAMED = "{id: ci, kind: ci}", "{id: ci, kind: ci, checks: [test]}"
LINT = "{id: lint, kind: command, run: make lint}"
RED_GREEN = TESTS.replace("}", ", redGreen: {tests: [tests/]}}")


def step(story):
    blocker = story.verdict().blockers[0]
    return blocker.who, blocker.action.type


def repin(story):
    story.say(MAINTAINER, f"/closeout repin {story.case().revision}")


@pytest.mark.parametrize(
    ("before", "after"),
    [
        (policy(NAMED.replace("test", "tset")), policy(NAMED)),
        (policy(TESTS, top="trust: [host]"), policy(TESTS)),
        (policy(RED_GREEN), policy(TESTS)),
        (policy("{id: shots, kind: evidence}"), policy("{id: shots, kind: evidence, media: [link]}")),
        (policy("{id: review, kind: review, skill: absent}"), policy("{id: review, kind: review}")),
    ],
)
def test_advice_to_edit_the_policy_names_the_repin_that_it_needs(before, after):
    story = Story(before)
    story.set(serverless=True), story.check("test", "success"), story.case(), story.wait(1000)
    story.move_base(after)
    told = story.verdict().blockers[0]
    assert (told.action.type, told.next.count(f"/closeout repin {story.case().revision}")) == (
        "editPolicy",
        1,
    )
    repin(story)
    assert story.item(told.id).next != told.next


def test_advice_to_edit_a_policy_that_is_followed_names_no_repin():
    story = Story(policy(RED_GREEN, top="pin: latest"))
    assert (step(story), "repin" in story.item("tests").next) == (("maintainer", "editPolicy"), False)


@pytest.mark.parametrize("item", [CI, NAMED, TESTS])
@pytest.mark.parametrize("message", ["Tidy [skip ci]", "[No CI] Tidy", "Tidy\n\n\nskip-checks: true"])
def test_a_commit_that_skips_workflows_is_the_authors_to_replace(item, message):
    story = Story(policy(item))
    story.set(commits=(Commit(sha=story.facts.head, message=message),))
    story.check("cla", "success", app="other"), story.case(), story.wait(61)
    assert step(story) == ("author", "push")
    story.push()
    assert step(story) == ("ci", "wait")


def test_a_skip_mark_that_github_did_not_obey_blocks_nothing():
    story = Story(policy(CI))
    story.set(commits=(Commit(sha=story.facts.head, message="Document [skip ci]"),))
    story.workflow(1, "success"), story.check("test", "success", run=1), story.case(), story.wait(61)
    assert story.state("ci") == "passed"


def test_a_named_check_that_skips_drafts():
    story = Story(policy(NAMED))
    story.set_pull(draft=True)
    story.workflow(1, "skipped"), story.check("test", "skipped", run=1)
    assert step(story) == ("author", "leaveDraft")
    story.set_pull(draft=False)
    assert step(story) == ("ci", "wait")
    story.wait(61)  # The workflow does not listen for `ready_for_review`, and a re-run would see a draft.
    assert step(story) == ("author", "push")


def test_a_recording_workflow_that_was_skipped_is_not_run_again():
    story = Story(policy(TESTS))
    story.run(by=actions(1)), story.push(), story.workflow(2, "skipped"), story.case(), story.wait(61)
    assert step(story) == ("author", "push")


@pytest.mark.parametrize("read_late", [False, True])
def test_an_item_that_a_repin_brings_is_recorded_by_one_rerun(read_late):
    story = Story(policy(TESTS))
    story.case(), story.wait(61)
    if not read_late:
        story.run(by=actions(1))
    story.move_base(policy(TESTS, LINT)), repin(story)
    if read_late:
        story.run(by=actions(1))
    assert (step(story), story.item("lint").next) == (("author", "rerun"), "gh run rerun 1")
    story.run(by=actions(1, attempt=2))  # This workflow records `tests` alone.
    assert step(story) == ("maintainer", "repair")


def test_the_author_of_a_fork_is_not_told_to_rerun():
    story = Story(policy(TESTS))
    story.set_pull(fork=True), story.workflow(4, "cancelled")
    assert step(story) == ("author", "push")


def test_a_run_that_cannot_record_is_not_run_again():
    story = Story(policy(TESTS))
    story.workflow(4, "failure", event="push"), story.case(), story.wait(61)
    assert step(story) == ("maintainer", "repair")


def test_a_cancelled_workflow_is_run_again_by_its_own_rerun():
    story = Story(policy(TESTS, top="trust: [local, actions, host]"))
    story.run(by=HOST), story.run(by=actions(4), outcome={"ending": "cancelled"})
    assert story.item("tests").next == "gh run rerun 4"


def test_a_failed_hosted_setup_step_is_run_again_through_its_item():
    item = TESTS.replace("}", ", container: {image: node}}")
    story = Story(policy(item, top="setup: [{id: install, run: npm ci}]"))
    story.set(hosting=True)
    served = story.start()
    story.run("install", job=served.id, exit_code=1, submit=False), story.finish(served, ending="cancelled")
    assert "`/closeout run tests`" in story.item("install").next
    assert not story.say(MAINTAINER, "/closeout run tests").refused


def test_a_pass_that_lacks_its_red_run_is_repeated_where_it_was_recorded():
    item = RED_GREEN.replace("}}", "}, reports: {junit: [out.xml]}}")
    story = Story(policy(item))
    story.push({"tests/test_cart.py": "1"})
    story.run(by=actions(4), job="mac"), story.run(by=actions(5), job="linux")
    assert story.item("tests").next == "gh run rerun 4"


def test_scenarios_whose_workflow_awaits_approval_ask_for_that():
    story = Story(policy("{id: threads, kind: reviewThreads}"))
    story.issue("- @bdd-cart-total"), story.workflow(4, "awaiting_approval")
    assert step(story) == ("maintainer", "approveWorkflow")
