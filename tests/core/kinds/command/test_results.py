"""When a pass of a command is the whole story, and when more is to come."""

import pytest

from tests.core.model.test_runs import workflow
from tests.support.story import HOST, LOCAL, TESTS, Story, actions, policy
from tests.support.well_formed import told

PARTS = TESTS.replace("}", ", parts: [a, b]}")
LINT = "{id: lint, kind: command, run: make lint}"
FAULT = {"submit": False, "outcome": {"ending": "fault", "problems": ("no engine",)}}


def test_a_part_does_not_wait_for_the_rest_of_its_workflow():
    story = Story(policy(PARTS))
    story.run(by=actions(1), part="a"), story.run(by=actions(1), part="b")
    story.workflow(1, "pending")
    assert story.state("tests") == "passed"


def test_parts_are_looked_at_again_at_the_first_deadline():
    story = Story(policy(PARTS, top="retry: {maxFailedAttemptsPerItem: 9}"))
    story.start(part="b"), story.start(part="a")
    first, second = story.case().runs
    assert story.item("tests").until == first.deadline < second.deadline


def test_a_run_that_is_still_going_is_waited_for_though_a_later_one_passed():
    story = Story(policy(TESTS))
    slow = story.start()
    story.run()
    assert (story.state("tests"), story.item("tests").runs) == ("pending", (slow.id,))


def test_only_the_runs_that_were_not_submitted_are_asked_for():
    story = Story(policy(TESTS))
    story.run(by=actions(1))
    id = story.run(submit=False)
    assert story.item("tests").action.ids == (id,)


@pytest.mark.parametrize(
    ("item", "by", "state"),
    [
        ("tests", actions(2), "missing"),
        ("lint", actions(2), "passed"),
        ("tests", actions(1), "passed"),
        ("tests", HOST, "passed"),
    ],
)
def test_a_fault_leaves_a_gap_only_in_its_own_item_and_workflow_run(item, by, state):
    story = Story(policy(TESTS, LINT))
    story.run(item, by=by, job="mac", **FAULT)
    story.run(by=actions(2), job="linux")
    assert story.state("tests") == state


def test_a_new_attempt_of_the_workflow_closes_a_gap():
    story = Story(policy(TESTS))
    story.run(by=actions(1), **FAULT), story.run(by=actions(1, attempt=2))
    assert story.state("tests") == "passed"


def test_a_pass_waits_while_github_still_lists_the_attempt_before_it():
    story = Story(policy(TESTS))
    story.run(by=actions(1, attempt=2))
    story.workflow(1, "failure", attempt=1)
    assert told(story.item("tests")) == "pending ci wait"


@pytest.mark.parametrize(("path", "state"), [("ci.yml", "pending"), ("docs.yml", "passed")])
def test_a_pass_waits_for_another_run_of_its_own_workflow_alone(path, state):
    story = Story(policy(TESTS))
    story.run(by=actions(1), job="linux")
    story.workflow(2, "pending", path=path)
    assert story.state("tests") == state


def test_only_the_workflow_run_that_ended_last_must_have_ended_well():
    story = Story(policy(TESTS))
    slow = story.start(by=actions(1), job="mac")
    story.run(by=actions(2), job="linux")
    story.finish(slow), story.submit(slow.id)
    story.workflow(2, "cancelled")
    assert story.state("tests") == "passed"


def with_a_mac_job_on_the_last_head(**run):
    story = Story(policy(TESTS, LINT))
    story.run(by=HOST)
    story.run(by=workflow("mac.yml", 1), job="mac", **run)
    story.push()
    story.run(by=workflow("linux.yml", 2))
    return story


@pytest.mark.parametrize(
    ("runs_of_mac", "result"),
    [
        (["failure"], "missing author rerun"),
        (["success"], "passed"),
        (["skipped"], "passed"),
        (["cancelled", "success"], "passed"),
        (["pending", "skipped"], "pending ci wait"),
    ],
)
def test_the_newest_run_of_a_silent_workflow_says_whether_more_is_to_come(runs_of_mac, result):
    story = with_a_mac_job_on_the_last_head()
    for id, state in enumerate(runs_of_mac, start=3):
        story.workflow(id, state, path="mac.yml")
    assert told(story.item("tests")) == result


@pytest.mark.parametrize("run", [{"item": "lint"}, FAULT])
def test_a_job_that_never_had_a_result_for_the_item_is_not_waited_for(run):
    story = with_a_mac_job_on_the_last_head(**run)
    story.workflow(3, "pending", path="mac.yml")
    assert story.state("tests") == "passed"


def test_a_failed_workflow_that_recorded_the_item_may_have_dropped_a_job():
    story = with_a_mac_job_on_the_last_head()
    story.run(by=workflow("mac.yml", 3), job="arm")
    story.workflow(3, "failure", path="mac.yml")
    assert story.state("tests") == "passed"


def test_a_run_that_does_not_count_comes_with_the_step_to_one_that_would():
    story = Story(policy(TESTS))
    story.run(by=LOCAL)
    last = story.run(by=LOCAL)
    story.workflow(4, "failure")
    item = story.item("tests")
    assert (item.state, item.next, item.runs) == ("untrusted", "gh run rerun 4", (last,))


def test_a_checkout_cannot_ask_github_about_a_workflows_run():
    story = Story(policy(TESTS))
    story.run(by=actions(1))
    story.set(pull=None, ci=None)
    assert story.state("tests") == "passed"


def test_another_items_workflow_is_not_taken_for_this_ones():
    story = Story(policy(TESTS, LINT))
    story.run("lint", by=workflow("lint.yml", 1)), story.run(by=actions(2))
    story.push()
    story.case(), story.wait(61)
    assert story.item("lint").next == "push again: `lint.yml` did not run for this head"


def test_a_failed_setup_step_is_shown_as_one():
    story = Story(policy(TESTS, top="setup: [{id: install, run: npm ci}]"))
    story.run("install", exit_code=1, submit=False)
    assert (story.item("install").kind, story.state("install")) == ("setup", "failed")
