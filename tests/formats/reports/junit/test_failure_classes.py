import pytest

from closeout.formats.reports.results import failure_state


@pytest.mark.parametrize(
    ("error", "state"),
    [
        ("FileNotFoundError: [Errno 2] No such file or directory: '.env'", "error"),
        ("Error: connect ECONNREFUSED 127.0.0.1:5432", "error"),
        ("AttributeError: 'Cart' object has no attribute 'total'", "error"),
        ("TypeError: total() got an unexpected keyword argument 'tax'", "error"),
        ("AttributeError: 'NoneType' object has no attribute 'price'", "assertion"),
        ("AssertionError: expected FileNotFoundError", "assertion"),
    ],
)
def test_a_test_that_never_reached_the_behaviour_is_not_red(error, state):
    assert failure_state(error) == state
