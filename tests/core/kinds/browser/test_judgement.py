"""What Closeout makes of a validator's answer."""

import pytest
from msgspec.structs import replace

from closeout.core.kinds.browser import judgement
from closeout.core.model.browser_cases import BrowserCase, CaseStep
from closeout.core.model.review_records import Assessment, Identity, ReviewAnswer, Walk
from tests.core.kinds.browser.stories import IDLE, SEEN

CASE = BrowserCase(
    id="add",
    name="Add",
    place="#1",
    steps=(CaseStep("When I add", is_action=True), CaseStep("Then I see it")),
)
PICTURED = replace(SEEN, picture=SEEN.observed)
NOTHING = "the executor did nothing for this step"


def walked(*steps, stopped=None):
    return Walk(case=CASE, url="", executor=Identity(), steps=steps, stopped=stopped)


def assessed(number, status="met", explanation="Seen", evidence=()):
    return Assessment(id=f"step-{number}", status=status, explanation=explanation, evidence=evidence)


def answer(*criteria):
    return ReviewAnswer(findings=(), criteria=criteria)


def test_each_observed_step_has_its_observations_and_any_picture():
    assert judgement.evidence(walked(PICTURED, SEEN)) == {
        "step-1": ["step-1-observed", "step-1-screenshot"],
        "step-2": ["step-2-observed"],
    }


def test_only_a_step_that_was_met_must_cite_its_own_evidence():
    first, walk = assessed(1, evidence=("step-1-screenshot",)), walked(PICTURED, SEEN)
    borrowed = assessed(2, evidence=("step-1-observed",))
    assert judgement.flaws(answer(first, borrowed), walk) == (
        "it cites none of the evidence of `step-2` for it",
    )
    assert judgement.flaws(answer(first, replace(borrowed, status="not_met")), walk) == ()


@pytest.mark.parametrize(
    ("walk", "reasons"),
    [
        (walked(SEEN, IDLE), {}),
        (walked(IDLE, SEEN), {1: NOTHING}),
        (walked(IDLE, IDLE), {1: NOTHING, 2: NOTHING}),
        (walked(IDLE, stopped="its limit"), {1: "its limit", 2: "its limit"}),
        (walked(SEEN), {2: "the executor stopped before this step"}),
        (walked(SEEN, stopped="it ran out of time"), {2: "it ran out of time"}),
        (walked(SEEN, replace(IDLE, refusal="it would pay")), {2: "it would pay"}),
    ],
)
def test_a_step_that_was_not_carried_out_is_blocked_whatever_the_validator_says(walk, reasons):
    expected = [assessed(n, "blocked", reasons[n]) if n in reasons else assessed(n) for n in (1, 2)]
    assert judgement.corrected(answer(assessed(1), assessed(2)), walk) == answer(*expected)


def test_a_blocked_step_that_the_validator_left_out_is_added():
    corrected = judgement.corrected(answer(assessed(1)), walked(SEEN, stopped="it crashed"))
    assert corrected == answer(assessed(1), assessed(2, "blocked", "it crashed"))
