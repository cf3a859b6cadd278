"""Which write may go when."""

import pytest

from closeout.adapters.github.pace import Pace
from tests.support.pacing import PaceClock


@pytest.fixture
def clock(monkeypatch):
    return PaceClock(monkeypatch)


def made(pace, write, tries):
    return sum(not pace.take(write) for _ in range(tries))


def test_a_quarter_of_the_minute_is_kept_for_withdrawals(clock):
    pace = Pace()
    assert (made(pace, "update", 100), made(pace, "withdrawal", 100)) == (60, 20)
    clock.sleep(pace.take("withdrawal"))
    assert (made(pace, "update", 100), made(pace, "withdrawal", 100)) == (0, 80)


def test_comments_give_way_to_a_burst_of_withdrawals(clock):
    pace = Pace()
    results = [(made(pace, "withdrawal", 1), made(pace, "update", 1)) for _ in range(100)]
    assert [sum(column) for column in zip(*results, strict=True)] == [71, 9]


def test_the_hours_limit_holds_back_comments_but_no_check(clock):
    pace, comments = Pace(), 0
    for _ in range(50):
        comments += made(pace, "creation", 60)
        clock.sleep(61)
    assert (comments, made(pace, "update", 1)) == (450, 1)
    clock.sleep(pace.take("creation"))
    assert made(pace, "creation", 1) == 1


def test_those_that_wait_come_back_in_turn_and_keep_their_place(clock):
    pace = Pace()
    waits = [pace.line_up(who, "update", 30) for who in "abca"]
    assert [round(wait) for wait in waits] == [30, 32, 34, 30]
    assert pace.line_up("d", "withdrawal", 30) == 30


def test_no_limit(clock):
    assert made(Pace(0), "creation", 1000) == 1000
