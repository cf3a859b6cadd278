"""Finds the tests in a report. Its own totals are used only to notice a failure that no test shows."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import BinaryIO

from closeout.formats.reports.junit.cases import case_result, suite_result
from closeout.formats.reports.junit.elements import Element, read_elements
from closeout.formats.reports.results import TestResult


@dataclass(slots=True)
class _Contents:
    """What has been seen inside an element that is still open."""

    failure: Element | None = None
    skipped: bool = False
    # A failed test or a failed first try, either of which accounts for a suite's total.
    explained: bool = False


def read_junit(stream: BinaryIO, name: str) -> Iterator[TestResult]:
    """Each test's result. Raises Unreadable, possibly after some results."""
    contents: dict[Element, _Contents] = {}
    for element in read_elements(stream, name):
        inside = contents.pop(element, None) or _Contents()
        result = _result(element, inside, name)
        if result:
            yield result
        if element.parent is None:
            continue
        around = contents.setdefault(element.parent, _Contents())
        if element.tag in ("failure", "error"):
            around.failure = around.failure or element
        elif element.tag == "skipped":
            around.skipped = True
        elif element.tag in ("flakyFailure", "flakyError") or inside.explained:
            around.explained = True
        if result and result.state in ("assertion", "error"):
            around.explained = True


def _result(element: Element, inside: _Contents, report: str) -> TestResult | None:
    if element.tag == "testcase":
        return case_result(element, inside.failure, skipped=inside.skipped)
    if element.tag in ("testsuite", "testsuites"):
        claims_failure = any(element.get(total).strip("0") for total in ("failures", "errors"))
        if inside.failure or (claims_failure and not inside.explained):
            return suite_result(element, inside.failure, report)
    return None
