from tests.core.histories.machine import Histories, play
from tests.core.histories.world import Rules


def test_no_history_ends_in_a_wrong_green_or_a_dead_end():
    assert play(300, seed_value=1) >= 300


def test_an_objection_stays_cleared_though_the_base_of_that_time_let_the_author_dismiss_it():
    history = Histories()
    history.open(rules=Rules(carry_over=False, strict=False, named_checks=False), follower="app")
    history.review(draw=(("max", "CHANGES_REQUESTED"), "both"))
    history.dismiss(draw=(("ann", "max"), "both"))
    history.retarget(draw=(None, "both"))
    history.review(draw=(("mia", "APPROVED"), "both"))
    history.command(draw=(("ada", "approve", "review"), "both"))
    history.retarget(draw=(None, "both"))
    assert "review" not in history.judged(history.app)
