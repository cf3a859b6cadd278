"""How playwright-bdd and pytest-bdd-ng bend Cucumber Messages, and the look-alikes that are no pass."""

import io

import pytest

from closeout.formats.reports.cucumber.steps import read_steps
from tests.formats.reports.cucumber.streams import ndjson, read


def run(*messages, producer="cucumber-js", hook=""):
    pickle = {
        "id": "p",
        "uri": "a.feature",
        "location": {"line": 2},
        "steps": [{"id": "ps", "text": "a cart"}],
    }
    return ndjson(
        [
            {"meta": {"implementation": {"name": producer}}},
            {"pickle": pickle},
            {"hook": {"id": "k", "type": hook}},
            {"testRunStarted": {}},
            *messages,
            {"testRunFinished": {"success": True}},
        ]
    )


def case(id, hooked=False):
    steps = [{"id": "step", "pickleStepId": "ps"}, *[{"id": "hook", "hookId": "k"}] * hooked]
    return {"testCase": {"id": id, "pickleId": "p", "testSteps": steps}}


def attempt(case, number, results_for=None, **statuses):
    id = f"{case}-{number}"
    yield {"testCaseStarted": {"id": id, "testCaseId": case, "attempt": number}}
    for step, status in statuses.items():
        result = {"testStepId": step, "testStepResult": {"status": status}}
        yield {"testStepFinished": {"testCaseStartedId": results_for or id, **result}}
    yield {"testCaseFinished": {"testCaseStartedId": id}}


def outcome(data):
    summary = read(data)
    assert summary.problems == ()
    return summary.pickles[0].state, summary.pickles[0].flaky


@pytest.mark.parametrize(
    ("written_by", "step", "hook", "state"),
    [
        ({"hook": "AFTER_TEST_RUN"}, "PASSED", "SKIPPED", "passed"),
        ({"hook": "BEFORE_TEST_RUN"}, "PASSED", "SKIPPED", "passed"),
        ({"producer": "playwright-bdd"}, "PASSED", "SKIPPED", "passed"),
        ({"hook": "AFTER_TEST_CASE"}, "PASSED", "SKIPPED", "skipped"),
        ({"producer": "playwright-bdd"}, "SKIPPED", "SKIPPED", "skipped"),
        ({"producer": "playwright-bdd"}, "PASSED", "FAILED", "failed"),
    ],
)
def test_a_retry_may_skip_a_hook_that_only_the_failed_attempt_needed(written_by, step, hook, state):
    tries = [*attempt("c", 0, step="FAILED", hook="PASSED"), *attempt("c", 1, step=step, hook=hook)]
    assert outcome(run(case("c", hooked=True), *tries, **written_by)) == (state, state == "passed")


def test_a_hook_skipped_in_the_only_attempt_skips_the_scenario():
    only = attempt("c", 0, step="PASSED", hook="SKIPPED")
    assert outcome(run(case("c", hooked=True), *only, hook="AFTER_TEST_RUN")) == ("skipped", False)


@pytest.mark.parametrize("status", ["PASSED", "FAILED"])
def test_a_result_may_name_its_test_case_in_place_of_its_attempt(status):
    data = run(case("c"), *attempt("c", 0, results_for="c", step=status))
    assert outcome(data) == (status.lower(), False)
    [steps] = read_steps(io.BytesIO(data), {("a.feature", 2)}).values()
    assert [step.state for step in steps] == [status.lower()]


def test_such_a_result_needs_an_attempt_that_is_under_way():
    started, result, finished = attempt("c", 0, results_for="c", step="PASSED")
    summary = read(run(case("c"), started, finished, result))
    assert summary.pickles[0].state == "incomplete"
    assert "refers to attempt `c`" in summary.problems[0]


@pytest.mark.parametrize(("number", "expected"), [(2, ("passed", True)), (1, ("failed", False))])
def test_a_second_test_case_is_a_retry_only_if_it_goes_on_counting(number, expected):
    first, second = attempt("c", 1, step="FAILED"), attempt("d", number, step="PASSED")
    assert outcome(run(case("c"), *first, case("d"), *second)) == expected
