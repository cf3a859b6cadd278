"""A check is replaced only by a later try of the same thing."""

import pytest

from closeout.core.model.facts import Check, Ci
from tests.core.kinds.test_ci import ran, story_with

SKIPS = {"label": "success", "build": "skipped", "test": "skipped"}
BREAKS = {"build": "failure", "test": "skipped"}


def test_the_later_report_stands_whatever_its_id():
    story = story_with()
    passed = Check(name="scan", app="other", state="success", id=2, at=story.tick())
    failed = Check(name="scan", app="other", state="failure", id=1, at=story.tick())
    story.set(ci=Ci((failed, passed)))
    assert story.state("ci") == "failed"


@pytest.mark.parametrize(
    ("runs", "state"),
    [
        ([{"test": "cancelled"}, {"test": "cancelled"}, SKIPS], "failed"),
        ([SKIPS, BREAKS, SKIPS], "failed"),
        ([{"test": "success"}, BREAKS | {"state": "pending"}], "failed"),
        ([BREAKS, {"build": "skipped", "test": "success"}], "passed"),
    ],
    ids=["cancelled twice", "a failure between skips", "a failure in a running run", "done at last"],
)
def test_only_doing_the_work_replaces_a_run_that_broke_off(runs, state):
    story = story_with("checks: [test], allowSkipped: true")
    for id, jobs in enumerate(runs, start=1):
        ran(story, id, **jobs)
    assert story.state("ci") == state


def test_a_skipped_run_does_not_replace_one_that_failed_to_start():
    story = story_with()
    story.check("scan", "success", app="other"), story.workflow(1, "failure"), story.workflow(2, "skipped")
    assert story.state("ci") == "failed"


@pytest.mark.parametrize(("attempt", "run"), [(1, "success"), (2, "cancelled")])
def test_a_cancelled_job_stands_until_a_later_attempt_succeeds(attempt, run):
    story = story_with()
    ran(story, 1, attempt=attempt, state=run, lint="success", test="cancelled")
    assert story.item("ci").message == "`CI / test` was cancelled"


def test_a_running_run_whose_job_has_passed_does_not_delay_a_later_failure():
    story = story_with("checks: [test]")
    ran(story, 1, state="pending", test="success"), ran(story, 2, test="failure")
    assert story.state("ci") == "failed"
