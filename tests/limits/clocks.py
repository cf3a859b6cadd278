"""Limits that the core and the pace of writes measure on a clock. Here the clock is the row's own."""

import pytest

from closeout.adapters.github.pace import Pace
from tests.limits.table import limit
from tests.support.pacing import PaceClock
from tests.support.story import TESTS, Story, policy


@limit(15 * 60, "has not started", margin=5)
def check_that_has_not_started(trial, seconds):
    story = Story(policy("{id: ci, kind: ci, checks: [test]}"))
    story.case(), story.wait(seconds)
    item = story.item("ci")
    return None if item.state == "pending" else item.message


@limit(5 * 60, "abandoned", margin=5)
def run_past_its_timeout(trial, seconds):
    story = Story(policy(TESTS))
    story.wait(story.start().timeout_seconds + seconds)
    item = story.item("tests")
    assert item.state != "passed"
    return None if item.state == "pending" else item.message


@limit(30, "30 runs")
def history(trial, count):
    story = Story(policy(TESTS))
    newest = [story.run() for _ in range(count)][::-1]
    listed = [run.id for run in story.verdict().history]
    assert listed == newest[: len(listed)]
    return None if listed == newest else f"{len(listed)} runs"


@limit(80, "must wait")
def writes_a_minute(trial, count):
    PaceClock(pytest.MonkeyPatch())
    pace = Pace()
    return "must wait" if any(pace.take("withdrawal") for _ in range(count)) else None


@limit(450, "must wait")
def creations_an_hour(trial, count):
    clock, pace = PaceClock(pytest.MonkeyPatch()), Pace()
    for _ in range(count):
        if pace.take("creation"):
            return "must wait"
        clock.sleep(7)
    return None
