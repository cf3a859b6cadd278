"""The edges of comparing kept runs."""

import pytest

from closeout.core.model.test_results import TestResult
from closeout.core.runs.kept_comparison import compare
from tests.core.runs.test_kept_comparison import edit, run, summary


@pytest.mark.parametrize(("tests", "broken", "held"), [(9, 3, 6), (9, 4, 9), (50, 5, 45), (50, 6, 50)])
def test_a_baseline_that_broke_down_excuses_nothing(tests, broken, held):
    whole = " ".join(f"x.t{number}" for number in range(tests))
    repeat = " ".join(f"x.t{number}{'!' * (number < broken)}" for number in range(tests))
    assert summary(f"{whole}|{repeat}", whole).held == held


def test_of_namesakes_the_new_failure_is_the_one_shown():
    assert [test.how for test in summary("x.a x.a~", "x.a~ x.a!").tests] == ["changed"]


def test_each_lost_namesake_needs_an_acceptance_of_its_own():
    one, two = (summary("x.a x.a", kept, "x.a").fingerprints for kept in ("x.a! x.a", "x.a! x.a!"))
    assert set(one) < set(two)


@pytest.mark.parametrize(("path", "same"), [("tests/x.py", True), (None, False)])
def test_the_fingerprint_of_a_test_with_no_file_covers_every_change(path, same):
    def fingerprints(text):
        baseline = [TestResult("a", "passed", path), *run("y.b")]
        return compare([baseline], run("y.b"), run("y.b")).summary(edit("tests/y.py", text)).fingerprints

    assert (fingerprints("one") == fingerprints("other")) == same
