"""One job's pass must not stand in for a job whose runner failed."""

import pytest

from tests.core.kinds.command.test_results import FAULT, PARTS
from tests.core.model.test_runs import workflow
from tests.support.story import TESTS, Story, actions, policy
from tests.support.well_formed import told

ONE_PART = PARTS.replace("a, b", "a")
RERUN = "missing author rerun"


@pytest.mark.parametrize(
    ("items", "id", "run"),
    [([TESTS], "tests", {}), ([ONE_PART], "tests", {"part": "a"}), ([], "commands", {"item": None})],
    ids=["an item", "a part", "an ordinary command"],
)
def test_a_fault_stands_until_its_own_job_is_run_again(items, id, run):
    story = Story(policy(*items))
    story.run(by=actions(1), job="mac", **run, **FAULT)
    for attempt in (1, 2):
        story.run(by=actions(1, attempt), job="linux", **run)
        assert told(story.item(id)) == RERUN
        assert story.item(id).message.endswith("the runner failed: no engine")
    story.run(by=actions(1, 3), job="mac", **run)
    assert story.state(id) == "passed"


def test_a_fault_in_one_of_two_jobs_that_share_a_name_and_a_part():
    story = Story(policy(ONE_PART))
    story.run(by=actions(1), job="test", part="a", **FAULT), story.run(by=actions(1), job="test", part="a")
    assert told(story.item("tests")) == RERUN


def test_a_fault_is_shown_for_its_own_part():
    story = Story(policy(PARTS))
    story.run(by=actions(1), job="a", part="a"), story.run(by=actions(1), job="b", part="b", **FAULT)
    assert story.item("tests").message == "part `b`: the runner failed: no engine"


def test_a_fault_in_another_workflow_stands_until_the_next_push():
    story = Story(policy(TESTS))
    story.run(by=workflow("mac.yml", 1), job="mac", **FAULT), story.workflow(1, "failure", path="mac.yml")
    story.run(by=actions(2), job="linux")
    assert story.item("tests").next == "gh run rerun 1"
    story.push(), story.run(by=actions(3), job="linux")
    assert story.state("tests") == "passed"


def test_a_fault_in_a_setup_step_kept_its_job_from_running_the_item():
    story = Story(policy(ONE_PART, top="setup: [{id: install, run: npm ci}]"))
    story.run("install", by=actions(1), job="mac", **FAULT)
    story.run("install", by=actions(1), job="linux"), story.run(by=actions(1), job="linux", part="a")
    assert told(story.item("install")) == RERUN
    story.run("install", by=actions(1, 2), job="mac"), story.run(by=actions(1, 2), job="mac", part="a")
    assert story.verdict().decision == "accepted"


def test_a_hosted_run_takes_over_from_a_workflow_that_has_only_a_fault():
    story = Story(policy(TESTS))
    story.run(by=actions(1), job="mac", **FAULT), story.workflow(1, "failure")
    story.run()
    assert story.state("tests") == "passed"


@pytest.mark.parametrize("run", [{}, FAULT], ids=["passed", "faulted"])
@pytest.mark.parametrize("state", ["failure", "cancelled", "pending"])
def test_a_workflow_that_the_policy_does_not_trust_holds_nothing_up(run, state):
    story = Story(policy(TESTS, top="trust: [host]"))
    story.run(by=actions(1), job="linux", **run), story.workflow(1, state)
    story.run()
    assert story.state("tests") == "passed"


def with_a_silent_job(before, now):
    """`before` and `now` have the part that each job recorded, on the last head and on this one."""
    story = Story(policy(PARTS))
    for job, part in before.items():
        story.run(by=actions(1), job=job, part=part)
    story.push()
    for job, part in now.items():
        story.run(by=actions(2), job=job, part=part)
    story.run(by=actions(2), part="a", **FAULT), story.run(by=actions(2), part="b", **FAULT)
    story.workflow(2, "failure")
    return story


def test_a_silent_job_may_be_the_one_that_recorded_the_part_before():
    story = with_a_silent_job({"0": "a", "1": "b", "mac": "b"}, {"0": "a", "1": "b"})
    assert (told(story.item("tests")), story.item("tests").message[:8]) == (RERUN, "part `b`")
    story.run(by=actions(2, attempt=2), job="mac", part="b")
    assert story.state("tests") == "passed"


@pytest.mark.parametrize("now", [{"0": "a", "1": "b"}, {"0": "b", "1": "a"}], ids=["as before", "reordered"])
def test_a_silent_job_blocks_no_part_whose_jobs_have_all_recorded(now):
    assert with_a_silent_job({"0": "a", "1": "b"}, now).state("tests") == "passed"
