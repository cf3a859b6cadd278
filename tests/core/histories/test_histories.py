from tests.core.histories.machine import play


def test_no_history_ends_in_a_wrong_green_or_a_dead_end():
    assert play(300, seed_value=1) >= 300
