"""The fewest owners who can approve every file."""

from itertools import combinations

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from closeout.core.people.code_owners import fewest


@pytest.mark.parametrize(
    ("choices", "names"),
    [
        ("", ""),
        ("ba", "a"),
        ("ab bc", "b"),
        ("ad bd cd a b c", "abc"),
        ("ab cd", "ac"),
        ("ac bc bd", "bc"),
        # `x` owns the most files, and is not needed.
        ("ax axp bx bxp aq br", "ab"),
    ],
)
def test_ties_go_to_the_busiest_owner_and_then_to_the_first_name(choices, names):
    assert fewest(choices.split()) == list(names)


@settings(max_examples=40, derandomize=True, database=None, deadline=None)
@given(st.lists(st.sets(st.sampled_from("abcdefg"), min_size=2, max_size=3), min_size=6, max_size=12))
def test_no_smaller_set_would_do(choices):
    found = fewest(choices)
    assert all(choice.intersection(found) for choice in choices)
    for smaller in combinations("abcdefg", len(found) - 1):
        assert not all(choice.intersection(smaller) for choice in choices)


def test_a_search_that_would_never_end_gives_a_good_answer():
    pairs = [(f"{n}a", f"{n}b") for n in range(30)]
    assert fewest(pairs) == sorted(first for first, _ in pairs)
