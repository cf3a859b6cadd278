"""The edges of comparing kept runs."""

import pytest

from tests.core.runs.test_kept_comparison import summary


@pytest.mark.parametrize(("tests", "broken", "held"), [(9, 3, 6), (9, 4, 9), (50, 5, 45), (50, 6, 50)])
def test_a_baseline_that_broke_down_excuses_nothing(tests, broken, held):
    whole = " ".join(f"x.t{number}" for number in range(tests))
    repeat = " ".join(f"x.t{number}{'!' * (number < broken)}" for number in range(tests))
    assert summary(f"{whole}|{repeat}", whole).held == held


def test_of_namesakes_the_new_failure_is_the_one_shown():
    assert [test.how for test in summary("x.a x.a~", "x.a~ x.a!").tests] == ["changed"]
