"""Failures that a runner gives to no test, as when an `afterAll` hook checks what the tests did.

A kept run's exit code cannot show them: old tests on new code also miss a threshold for coverage.
"""

import re
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from functools import reduce
from operator import or_

from closeout.core.model.test_results import TestResult, title_of


def new_outside_failures(
    baselines: Sequence[Sequence[TestResult]], kept: Sequence[TestResult], added: Collection[str]
) -> Iterator[TestResult]:
    """Those of the kept run that no baseline has, and that come from none of the `added` files."""
    known = reduce(or_, (Counter((t.name, t.path) for t in run if t.failed) for run in baselines))
    groups = _failed_groups(baselines, kept)
    for test in kept:
        is_outside = test.outside or (test.failed and test.name in groups)
        if is_outside and test.path not in added and title_of(test.name) not in added:
            known[test.name, test.path] -= 1
            if known[test.name, test.path] < 0:
                yield test


def _failed_groups(baselines: Sequence[Sequence[TestResult]], kept: Sequence[TestResult]) -> set[str]:
    """Vitest reports the failed hook of a `describe` as one more test, with the name of the `describe`."""
    new = {test.name for test in kept if test.failed}.difference(t.name for run in baselines for t in run)
    passed = (test.name for test in kept if new and test.state == "passed")
    return new.intersection(name[: cut.start()] for name in passed for cut in re.finditer(" > ", name))
