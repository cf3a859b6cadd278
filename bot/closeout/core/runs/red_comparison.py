"""Comparing the tests of a red run with the head's: which failed there, and pass here."""

import re
from collections.abc import Callable, Sequence

from closeout.core.model.records import Comparison, FailedTest
from closeout.core.model.test_results import TestResult
from closeout.core.model.wording import code, listing

LISTED = 10
_REPEAT = re.compile(r" #\d+$")


def compare(
    base: Sequence[TestResult],
    head: Sequence[TestResult],
    locate: Callable[[str], str | None],
    changed: set[str],
) -> Comparison:
    failed = [test for test in base if test.failed]
    ours = [test for test in failed if test.path is None or locate(test.path) in changed]

    def listed(tests: Sequence[TestResult]) -> tuple[FailedTest, ...]:
        return tuple(FailedTest(t.name, t.message, t.path and locate(t.path), t.line) for t in tests[:LISTED])

    red = [test for test in ours if test.state == "assertion"]
    if not red:
        return Comparison(
            tests=listed(ours or failed), why_none=_why_none(base, failed, ours, locate, changed)
        )
    passed = {test.name for test in head if test.state == "passed"}
    # Tests with one name are told apart only by their order, so all of them must have passed.
    doubtful = {_REPEAT.sub("", test.name) for test in head if test.state != "passed"}
    if unproven := [
        test for test in red if test.name not in passed or _REPEAT.sub("", test.name) in doubtful
    ]:
        problem = f"{listing(test.name for test in unproven)} failed there, but did not pass on the head"
        return Comparison(red=len(red), tests=listed(unproven), problem=problem)
    return Comparison(red=len(red), tests=listed(red))


def _why_none(
    base: Sequence[TestResult],
    failed: Sequence[TestResult],
    ours: Sequence[TestResult],
    locate: Callable[[str], str | None],
    changed: set[str],
) -> str:
    if ours:
        error = f"{code(ours[0].name)}: {code(ours[0].message, 200)}"
        return f"no assertion failed; an import, collection or other error is not red ({error})"
    if any(t.state == "passed" and (t.path is None or locate(t.path) in changed) for t in base):
        return "the changed tests already pass on the merge base"
    if failed:
        return f"what failed is in no changed test file: {listing(test.path or test.name for test in failed)}"
    return "no test of a changed test file ran there"
