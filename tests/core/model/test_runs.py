"""A run is replaced only by a later try of the same thing, and no clock of ours says which is later."""

from datetime import timedelta

import pytest
from msgspec.structs import replace

from closeout.core.model.records import Outcome
from closeout.core.model.runs import GRACE, runs_in
from closeout.core.runs import admission
from tests.support.story import HOST, LOCAL, MAINTAINER, TESTS, Story, actions, policy

ANYONE = "trust: [host, actions, local]"
ONE_ATTEMPT = f"{ANYONE}\nretry: {{maxFailedAttemptsPerItem: 1}}"
CANCELLED = {"ending": "cancelled"}


def workflow(path, run, attempt=1):
    recorder = actions(run, attempt)
    return replace(recorder, workflow=replace(recorder.workflow, path=path))


def read_bundle(story, by, exit_code, seconds_ago):
    """A bundle whose run took place earlier, by GitHub's clock."""
    record, at = story.record(), story.now - timedelta(seconds=seconds_ago)
    outcome = Outcome(ending="exited", exit_code=exit_code, finished_at=at, checkout=record.checkout)
    entries = [admission.started(record, by, at), admission.finished(record.id, outcome, at)]
    story.ledger = story.ledger.plus(entries)
    story.submit(record.id)
    story.workflow(by.workflow.run, "success")


@pytest.mark.parametrize("item", ["tests", None])
@pytest.mark.parametrize(
    ("failed", "passed", "again"),
    [
        (workflow("mac.yml", 1), workflow("linux.yml", 2), workflow("mac.yml", 1, attempt=2)),
        (workflow("mac.yml", 1), workflow("linux.yml", 2), workflow("mac.yml", 3)),
        (actions(1), LOCAL, actions(1, attempt=2)),
        (LOCAL, actions(1), LOCAL),
        (HOST, actions(1), HOST),
    ],
)
def test_a_pass_from_another_source_hides_no_failure(item, failed, passed, again):
    story = Story(policy(TESTS, top=ANYONE) if item else None)
    story.run(item, by=failed, exit_code=1)
    story.run(item, by=passed)
    assert story.verdict().decision == "rejected"
    story.run(item, by=again)
    assert story.verdict().decision == "accepted"


def test_every_job_that_records_a_part_must_pass():
    story = Story(policy(TESTS.replace("}", ", parts: [a]}")))
    story.run(by=actions(1), part="a", job="mac", exit_code=1)
    story.run(by=actions(1), part="a", job="linux")
    assert story.state("tests") == "failed"
    story.run(by=actions(1, attempt=2), part="a", job="mac")
    assert story.state("tests") == "passed"


def test_every_workflow_that_recorded_the_item_must_have_ended():
    story = Story(policy(TESTS))
    story.run(by=workflow("mac.yml", 1)), story.run(by=workflow("linux.yml", 2))
    story.workflow(1, "pending", "Mac", "mac.yml")
    assert story.item("tests").next == "wait for `Mac` to end"


@pytest.mark.parametrize("part", [None, "a"])
@pytest.mark.parametrize(
    ("mac", "who"), [("pending", "ci"), ("awaiting_approval", "maintainer"), ("cancelled", "author")]
)
def test_a_job_that_recorded_an_earlier_head_is_waited_for(part, mac, who):
    story = Story(policy(TESTS.replace("}", ", parts: [a]}") if part else TESTS))
    story.run(by=workflow("mac.yml", 1), part=part)
    story.push()
    story.workflow(2, mac, "Mac", "mac.yml"), story.run(by=workflow("linux.yml", 3), part=part)
    assert story.item("tests").who == who
    story.run(by=workflow("mac.yml", 2), part=part)
    assert story.state("tests") == "passed"


def test_a_later_workflow_run_replaces_only_the_jobs_that_it_has():
    story = Story(policy(TESTS))
    story.run(by=actions(1), job="mac", exit_code=1)
    story.run(by=actions(1), job="windows", outcome=CANCELLED)
    story.run(by=actions(2), job="mac", outcome=CANCELLED)
    story.run(by=actions(3), job="linux")
    assert (story.state("tests"), story.item("tests").action.workflow_run) == ("failed", 1)
    story.run(by=actions(3), job="mac")
    assert story.state("tests") == "passed"


@pytest.mark.parametrize("recorders", [(actions(1), actions(2)), (HOST, HOST)])
def test_of_two_runs_at_once_a_failure_that_ends_last_stands(recorders):
    story = Story(policy(TESTS))
    slow = story.start(by=recorders[0])
    story.run(by=recorders[1])
    story.finish(slow, exit_code=1)
    assert story.state("tests") == "failed"


def test_a_rerun_of_an_older_workflow_run_brings_back_none_of_its_other_passes():
    story = Story(policy(TESTS))
    story.run(by=actions(1), job="linux"), story.run(by=actions(1), job="mac", exit_code=1)
    story.run(by=actions(2), job="linux", exit_code=1), story.run(by=actions(2), job="mac")
    story.run(by=actions(1, attempt=2), job="mac")
    assert story.state("tests") == "failed"


@pytest.mark.parametrize(("before", "state"), [(0, "passed"), (1, "failed")])
def test_a_local_run_that_was_given_up_neither_holds_a_workflow_up_nor_hides_a_failure(before, state):
    story = Story(policy(TESTS, top=ANYONE))
    story.run(by=LOCAL, exit_code=before)
    story.run(by=LOCAL, outcome=CANCELLED)
    story.run(by=actions(1))
    assert story.state("tests") == state


@pytest.mark.parametrize("recorders", [(LOCAL, LOCAL), (HOST, HOST), (actions(1), actions(2))])
@pytest.mark.parametrize(("exit_codes", "state"), [((0, 1), "failed"), ((1, 0), "passed")])
def test_the_later_run_decides_after_the_clock_steps_back(recorders, exit_codes, state):
    story = Story(policy(TESTS, top=ANYONE))
    for by, exit_code in zip(recorders, exit_codes, strict=True):
        last = story.run(by=by, exit_code=exit_code)
        story.wait(-300)
    assert (story.state("tests"), story.verdict().history[0].id) == (state, last)


@pytest.mark.parametrize("recorders", [(HOST, HOST), (actions(1), actions(2))])
@pytest.mark.parametrize(("exit_code", "state"), [(0, "passed"), (1, "exhausted")])
def test_a_run_after_feedback_counts_after_the_clock_steps_back(recorders, exit_code, state):
    story = Story(policy(TESTS, top=ONE_ATTEMPT))
    story.run(by=recorders[0], exit_code=1)
    story.say(MAINTAINER, "/closeout retry tests Mock the clock.")
    story.wait(-300)
    story.run(by=recorders[1], exit_code=exit_code)
    assert story.state("tests") == state


def test_a_bundle_that_is_read_late_keeps_its_place_before_a_newer_one():
    story = Story(policy(TESTS))
    read_bundle(story, actions(2), exit_code=1, seconds_ago=10)
    read_bundle(story, actions(1), exit_code=0, seconds_ago=100)
    assert story.state("tests") == "failed"


@pytest.mark.parametrize(("seconds_ago", "state"), [(100, "failed"), (0, "exhausted")])
def test_a_bundle_spends_the_attempts_of_its_own_time(seconds_ago, state):
    story = Story(policy(TESTS, top=ONE_ATTEMPT))
    story.say(MAINTAINER, "/closeout retry tests Mock the clock.")
    read_bundle(story, actions(1), exit_code=1, seconds_ago=seconds_ago)
    assert story.state("tests") == state


def test_only_the_last_of_a_recorders_runs_decides():
    story = Story(policy(TESTS))
    story.run(), story.run(exit_code=1), story.run()
    assert story.state("tests") == "passed"


def test_one_of_two_jobs_that_share_a_name_cannot_replace_both():
    story = Story(policy(TESTS))
    story.run(by=actions(1), job="test", exit_code=1), story.run(by=actions(1), job="test")
    story.run(by=actions(1, attempt=2), job="test")
    assert story.state("tests") == "failed"
    story.run(by=actions(1, attempt=2), job="test")
    assert story.state("tests") == "passed"


def test_a_local_run_that_was_abandoned_holds_no_workflow_up():
    story = Story(policy(TESTS, top=ANYONE))
    story.set(gone=(story.start(by=LOCAL).id,))
    story.run(by=actions(1))
    assert story.state("tests") == "passed"


@pytest.mark.parametrize(
    ("seconds_late", "exit_code", "state"),
    [(-1, None, "running"), (0, None, "abandoned"), (-1, 0, "passed"), (0, 0, "abandoned"), (0, 1, "failed")],
)
def test_from_its_deadline_on_a_run_can_only_fail(seconds_late, exit_code, state):
    story = Story(policy(TESTS))
    record = story.start()
    story.wait(record.timeout_seconds + GRACE.total_seconds() + seconds_late)
    if exit_code is not None:
        story.finish(record, exit_code)
    assert [run.state for run in runs_in(story.ledger, (), story.now)] == [state]


def test_a_run_that_was_stored_as_it_started_keeps_the_ledgers_order_among_bundles():
    story = Story(policy(TESTS))
    read_bundle(story, actions(1), exit_code=0, seconds_ago=100)
    story.run(by=HOST)
    read_bundle(story, actions(2), exit_code=0, seconds_ago=50)
    assert [run.recorder for run in story.case().runs] == [actions(1), HOST, actions(2)]


def test_hosted_setup_steps_belong_to_the_attempt_of_the_run_that_they_serve():
    story = Story(policy(TESTS, top="setup: [{id: install, run: npm ci}, {id: build, run: make}]"))
    for _ in range(2):
        served = story.start(admit=False)
        story.start("install", job=served.id), story.start("build", job=served.id)
    story.start("install", job=story.start(part="b", admit=False).id)
    assert [number for _, number in (run.attempt for run in story.case().runs)] == [0, 0, 0, 1, 1, 1, 0, 0]
