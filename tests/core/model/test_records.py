"""A record's state, and the line that sums it up."""

from datetime import UTC, datetime, timedelta

import pytest
from msgspec.structs import replace

from closeout.core.model.kept import Kept, KeptComparison
from closeout.core.model.records import Outcome, RunRecord, WorkTreeState, standing
from closeout.core.model.red import AddedScenario, Comparison, Red
from closeout.core.model.reports import Report
from closeout.core.model.values import digest

START = datetime(2026, 1, 1, tzinfo=UTC)
HEAD, BASE, OTHER = "a" * 40, "b" * 40, "c" * 40
RED = Red(merge_base=BASE, files=(), green="cmd_1", green_reports=(), declared=("adds",))
KEPT = Kept(item="kept", tests=(), merge_base=BASE, head_run="cmd_1", baselines=())
ADDED, UNDECLARED = AddedScenario("adds", "assertion"), AddedScenario("other", "passed")


def record(outcome=(), **fields):
    clean = WorkTreeState(HEAD)
    ended = {
        "ending": "exited",
        "exit_code": 0,
        "finished_at": START + timedelta(seconds=41),
        "checkout": clean,
    }
    started = {
        "id": "cmd_1",
        "revision": "",
        "argv": (),
        "timeout_seconds": 30,
        "started_at": START,
        "checkout": clean,
    }
    return RunRecord(**started | fields, outcome=Outcome(**ended | dict(outcome)))


def reports(*counts, **fields):
    return tuple(Report(path="r", format="junit", digest=digest(b""), **each, **fields) for each in counts)


def told(record):
    return f"{record.state}: {record.summary}"


@pytest.mark.parametrize(
    ("outcome", "expected"),
    [
        ({}, "passed: exit 0, 41 s"),
        ({"finished_at": START - timedelta(seconds=5)}, "passed: exit 0, 0.0 s"),
        (
            {"reports": reports({"passed": 2, "skipped": 1}, {"passed": 3, "skipped": 1, "flaky": 1})},
            "passed: exit 0, 5 passed, 2 skipped, 1 flaky, 41 s",
        ),
        (
            {"exit_code": 1, "reports": reports({"passed": 2, "failed": 3})},
            "failed: exit 1, 3 failed, 2 passed, 41 s",
        ),
        ({"reports": reports({"failed": 1})}, "failed: exit 0, but `r` has 1 failure, 41 s"),
        (
            {"reports": reports({"passed": 1}, problem="`r` is cut short")},
            "failed: `r` is cut short, 1 passed, 41 s",
        ),
        ({"exit_code": 2, "problems": ("no `a`", "no `b`")}, "failed: exit 2; no `a`, 41 s"),
        ({"checkout": WorkTreeState(OTHER)}, "failed: HEAD moved from aaaaaaa to ccccccc, 41 s"),
        ({"reports": reports({"skipped": 1})}, "failed: exit 0, but no test ran in `r`, 1 skipped, 41 s"),
        ({"ending": "lost"}, "failed: the job failed, and its record is gone"),
        ({"ending": "cancelled"}, "cancelled: cancelled"),
        (
            {"ending": "fault", "problems": ("no image", "no disk")},
            "fault: the runner failed: no image; no disk",
        ),
    ],
)
def test_a_run_of_an_item(outcome, expected):
    assert told(record(outcome)) == expected


def test_a_run_with_no_outcome():
    assert told(replace(record(), outcome=None)) == "running: running"


def test_only_a_partial_run_may_have_a_dirty_work_tree():
    dirty = record({"checkout": WorkTreeState(HEAD, ("b.py",))}, checkout=WorkTreeState(HEAD, ("a.py",)))
    assert told(dirty) == "failed: the work tree was not clean: `a.py` and `b.py`, 41 s"
    assert told(replace(dirty, partial="1 file")) == "passed: partial run of 1 file: exit 0, 41 s"


@pytest.mark.parametrize(
    ("fields", "comparison", "state", "summary"),
    [
        ({}, Comparison(red=2), "passed", "2 changed tests failed there, and passed on the head"),
        ({}, Comparison(), "failed", "no test was red"),
        ({}, Comparison(why_none="they pass"), "failed", "they pass"),
        ({"part": "a"}, Comparison(why_none="they pass"), "passed", "they pass"),
        ({"part": "a"}, Comparison(red=1, problem="still red"), "failed", "still red"),
        ({}, None, "failed", "it was never compared"),
        (
            {},
            Comparison(red=1, scenarios=(ADDED, UNDECLARED)),
            "passed",
            "1 changed test failed there, and passed on the head",
        ),
        (
            {"red": replace(RED, rule="scenarios")},
            Comparison(red=1, scenarios=(replace(ADDED, state="passed"),)),
            "failed",
            "`adds` already passes on the merge base, so its steps do not check this change",
        ),
        (
            {"red": replace(RED, rule="scenarios")},
            Comparison(scenarios=(UNDECLARED,), problem="cut short", unreadable=True),
            "passed",
            "cut short",
        ),
        (
            {"red": replace(RED, rule="scenarios")},
            Comparison(why_none="none was added", problem="cut short", unreadable=True),
            "passed",
            "none was added",
        ),
    ],
)
def test_a_red_run(fields, comparison, state, summary):
    run = record({"exit_code": 1, "comparison": comparison}, **{"red": RED} | fields)
    assert told(run) == f"{state}: red run on bbbbbbb: {summary}"


def test_a_red_run_that_timed_out_is_not_red():
    run = record({"ending": "timeout", "comparison": Comparison(red=1)}, red=RED)
    assert told(run) == "failed: red run on bbbbbbb: it timed out, and a timeout is not a failed assertion"


@pytest.mark.parametrize(
    ("role", "outcome", "expected"),
    [
        ({"baseline": BASE}, {"kept": KeptComparison(held=3)}, "passed: baseline on bbbbbbb: 3 tests passed"),
        ({"baseline": BASE}, {"ending": "timeout"}, "failed: baseline on bbbbbbb: timed out after 30 s"),
        ({"baseline": BASE}, {"problems": ("no report",)}, "failed: baseline on bbbbbbb: no report"),
        ({"baseline": BASE}, {}, "failed: baseline on bbbbbbb: it was never compared"),
        (
            {"kept": KEPT},
            {"kept": KeptComparison(held=3)},
            "passed: kept run with the tests of bbbbbbb: 3 tests kept",
        ),
        (
            {"kept": KEPT},
            {"kept": KeptComparison(held=3, lost=1)},
            "failed: kept run with the tests of bbbbbbb: 1 of 3 tests lost",
        ),
    ],
)
def test_a_baseline_or_a_kept_run_is_judged_by_its_tests_and_not_its_exit_code(role, outcome, expected):
    assert told(record({"exit_code": 1} | outcome, **role)) == expected


def test_a_kept_run_gives_way_to_its_next_comparison_and_so_does_a_baseline_that_went_wrong():
    runs = {
        "head": record({"exit_code": 1}, item="tests"),
        "baseline": record({"kept": KeptComparison(held=1)}, item="tests", baseline=BASE),
        "first comparison": record(item="tests", kept=KEPT),
        "failed repeat": record(item="tests", baseline=BASE),
        "second comparison": record(item="tests", kept=KEPT),
        "another item's comparison": record(item="tests", kept=replace(KEPT, item="other")),
        "failed baseline of another part": record(item="tests", part="b", baseline=BASE),
    }
    left = {run.id for run in standing([replace(run, id=name) for name, run in runs.items()])}
    assert set(runs) - left == {"first comparison", "failed repeat"}
