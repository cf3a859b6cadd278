import pytest

from closeout.core.model.verdict import ItemResult, decision_of


@pytest.mark.parametrize(
    ("states", "decision"),
    [
        ([], "accepted"),
        (["passed", "skipped", "waived"], "accepted"),
        (["passed", "failed"], "rejected"),
        (["failed", "pending"], "blocked"),
        (["exhausted"], "blocked"),
    ],
)
def test_it_is_rejected_only_when_every_blocker_is_a_failure(states, decision):
    assert decision_of(ItemResult(state=state, message="") for state in states) == decision
