"""Finds a report's tests, joins the tries of one test, and checks the cases against their suite's totals."""

from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import islice
from typing import BinaryIO

from msgspec.structs import replace

from closeout.core.model.test_results import TestResult
from closeout.formats.reports.junit.cases import case_result, is_outside_tests, suite_result
from closeout.formats.reports.junit.elements import FAILURE_TAGS, NODE_FAILURES, Element, read_elements

# A retry or a suite's total can change an earlier result, so this many results are held back. The limit
# keeps memory flat. Beyond it, a failed try stays a failure.
HELD_RESULTS = 10_000
_SKIP_TOTALS = ("skipped", "skips", "skip", "disabled", "ignored", "pending", "notrun")
_SKIP_TAGS = ("skipped", "skip", "ignored", "pending")

_Identity = tuple[str, ...]


@dataclass(slots=True)
class _HeldResult:
    result: TestResult
    took_no_time: bool = False
    retried: bool = False


@dataclass(slots=True)
class _Contents:
    """What has been seen inside an element that is still open, at any depth."""

    cases: int = 0
    skips: int = 0
    failed: int = 0
    excused: int = 0  # Failures that a total may count but that fail no test: earlier tries and `todo` tests.
    failed_suites: int = 0  # Those with a failure inside.
    # The rest is about the element's own children.
    failure: Element | None = None
    skip: Element | None = None
    failed_tries: dict[_Identity, list[_HeldResult]] = field(default_factory=dict)
    previous: tuple[_Identity, _HeldResult] | None = None

    @property
    def has_passes(self) -> bool:
        return self.cases > self.failed + self.skips


def read_junit(stream: BinaryIO, name: str, *, exited_0: bool = False) -> Iterator[TestResult]:
    """Each test's result. Raises Unreadable, possibly after some results.

    A failed case counts as an earlier try of a passed one only if the runner `exited_0`.
    """
    contents: dict[Element | None, _Contents] = {}
    held = deque[_HeldResult]()
    for element in read_elements(stream, name):
        inside = contents.pop(element, None) or _Contents()
        around = contents.get(element.parent) or contents.setdefault(element.parent, _Contents())
        if element.tag == "testcase":
            held.append(_end_case(element, inside, around, exited_0))
        elif element.tag in ("testsuite", "testsuites"):
            # Cypress names its spec file only on an empty suite, which precedes the suites of its tests.
            if element.parent and not inside.cases and element.get("name") == "Root Suite":
                element.parent.attributes["file"] = element.get("file")
            if result := _end_suite(element, inside, held, name):
                held.append(_HeldResult(result))
                inside.failed += 1
            inside.failed_suites += inside.failed > 0
        elif element.tag in FAILURE_TAGS:
            around.failure = around.failure or element
        elif element.tag in ("flakyFailure", "flakyError"):
            inside.excused += 1
        elif element.tag in _SKIP_TAGS:
            around.skip = element
            inside.skips += 1
        else:  # An element that we do not know may wrap a failure.
            around.failure = around.failure or inside.failure
        around.cases += inside.cases
        around.skips += inside.skips
        around.failed += inside.failed
        around.excused += inside.excused
        around.failed_suites += inside.failed_suites
        if len(held) > HELD_RESULTS and not (oldest := held.popleft()).retried:
            yield oldest.result
    yield from (one.result for one in held if not one.retried)


def _end_case(case: Element, inside: _Contents, suite: _Contents, exited_0: bool) -> _HeldResult:
    failure, had_retries = inside.failure, inside.excused > 0
    if failure and inside.skip and inside.skip.get("type") == "todo":  # Node lets a `todo` test fail.
        failure = None
        inside.excused += 1
    this = _HeldResult(
        case_result(case, failure, skipped=inside.skip is not None), not case.get("time").strip("0.")
    )
    if failure and is_outside_tests(case, failure, follows_tests=suite.has_passes):
        this.result = replace(this.result, outside=True)
    inside.cases += 1
    inside.failed += this.result.failed
    inside.skips = max(inside.skips, this.result.state == "skipped")
    if case.parent and case.parent.tag == "testsuite" and case.get("name"):
        identity = tuple(map(case.get, ("classname", "name", "file", "line")))
        if case.parent.get("name") == "pytest":
            had_retries |= _join_pytest_rerun(identity, this, suite)
        # Node never writes a retry. It marks its failed cases with this attribute, and names can repeat.
        if exited_0 and "failure" not in case.attributes and (this.result.failed or suite.failed_tries):
            had_retries |= _join_failed_tries(identity, this, suite)
    if had_retries and this.result.state == "passed":
        this.result = replace(this.result, flaky=True)
    return this


def _join_failed_tries(identity: _Identity, this: _HeldResult, suite: _Contents) -> bool:
    """gotestsum and others write each try as a case. Whether this one is a pass that follows failed tries."""
    if this.result.failed and suite.failed < HELD_RESULTS:
        suite.failed_tries.setdefault(identity, []).append(this)
    tries = suite.failed_tries.pop(identity, []) if this.result.state == "passed" else []
    for earlier in tries:
        earlier.retried = True
    suite.failed -= len(tries)
    suite.excused += len(tries)
    return bool(tries)


def _join_pytest_rerun(identity: _Identity, this: _HeldResult, suite: _Contents) -> bool:
    """pytest-rerunfailures writes a failed try as an empty case, which would read as a pass."""
    previous, suite.previous = suite.previous, (identity, this)
    if previous is None or previous[0] != identity or previous[1].result.state != "passed":
        return False
    previous[1].retried = True
    return True


def _end_suite(suite: Element, inside: _Contents, held: deque[_HeldResult], report: str) -> TestResult | None:
    """Applies the suite's totals. Returns a failure that belongs to none of its tests."""
    failures = max(_total(suite, "failures", "errors"), _total(suite, "failed", "aborted"))
    if inside.failure or (not inside.failed and failures > inside.excused):
        return replace(suite_result(suite, inside.failure, report), outside=inside.has_passes)
    # Node writes a test that has subtests as a suite, and leaves out its own failure. Its totals count such a
    # test if a subtest fails too, and never count a `todo` test.
    if _total(suite, *NODE_FAILURES) > inside.failed + inside.failed_suites:
        cause = (
            "a test fails though its subtests pass; Node names it only with another reporter, such as spec"
        )
        return replace(suite_result(suite, None, report, cause), outside=True)
    # Mocha counts its skipped tests and leaves their cases out.
    left_out = max(0, _total(suite, "tests") - inside.cases)
    unmarked = _total(suite, *_SKIP_TOTALS) - inside.skips - left_out
    if unmarked <= 0:
        return None
    # The report does not say which tests were skipped. Those that took no time are the likeliest.
    own = islice(reversed(held), inside.cases)
    passes = [one for one in own if one.result.state == "passed" and not one.retried]
    for one in sorted(passes, key=lambda one: (one.result.flaky, not one.took_no_time))[:unmarked]:
        message = "its suite counts more skipped tests than it marks"
        one.result = replace(one.result, state="skipped", message=message, flaky=False)
        inside.skips += 1
    if unmarked > len(passes) and inside.cases > HELD_RESULTS:
        return suite_result(suite, None, report, "the suite counts too many skips that no test shows")
    return None


def _total(suite: Element, *attributes: str) -> int:
    """The sum of these totals. One that is not a plain number counts as 1, so it cannot hide a failure."""
    values = (suite.get(attribute).lstrip("0") for attribute in attributes)
    return sum(int(value) if value.isdecimal() and len(value) < 10 else bool(value) for value in values)
