"""What summaries of Cucumber runs prove. Real streams are in tests/formats/reports/cucumber."""

import pytest
from msgspec.structs import replace

from closeout.core.model.errors import WrongUsage
from closeout.core.model.issues import Declared, Example
from closeout.core.model.scenarios import Feature, row_fingerprint, steps_fingerprint
from closeout.core.runs.scenario_proof import MAX_LISTED, ScenarioFailure, ScenarioProof, prove, tag_filter
from tests.core.runs.cucumber import CART, scenario, summary

STEPS = ("a cart", "it is empty")
ONE, TWO = ((("count", count), ("price", "5")) for count in "12")


def row(values, line, steps=STEPS):
    """A row of the one outline that is tagged `@bdd-adds`."""
    fingerprints = steps_fingerprint(steps), row_fingerprint(values)
    return scenario("adds", line=line, tag_lines=(2,), fingerprints=fingerprints)


def test_a_proof_lists_required_scenarios_and_those_that_broke_the_run_worst_first():
    states = ["not_run", "passed", "skipped", "undefined", "ambiguous", "failed"]
    run = summary(*(scenario(state, state, line) for line, state in enumerate(states, start=1)))
    assert prove([run], declared=[Declared("not_run"), Declared("passed")]) == ScenarioProof(
        proof=False,
        scenarios={"not_run": "not_run", "passed": "passed"},
        counts=dict.fromkeys(states, 1),
        problems=(),
        required=2,
        passed=1,
        flaky=(),
        failures=(
            ScenarioFailure("Failed", CART.path, 6, "failed", "failed"),
            ScenarioFailure("Ambiguous", CART.path, 5, "ambiguous", "ambiguous"),
            ScenarioFailure("Undefined", CART.path, 4, "undefined", "undefined"),
            ScenarioFailure("Not_run", CART.path, 1, "not run", "not_run"),
        ),
    )


def test_a_scenario_that_is_flaky_in_either_run_is_flaky_unless_it_failed():
    flaky, steady, failed = (
        summary(each) for each in (scenario("adds", flaky=True), scenario("adds"), scenario("adds", "failed"))
    )
    pairs = (flaky, steady), (steady, flaky), (steady, steady), (flaky, failed)
    assert [prove(pair).flaky for pair in pairs] == [("Adds",), ("Adds",), (), ()]


def test_an_outline_has_the_state_of_its_worst_row():
    def state(*states):
        rows = [scenario("adds", state, line, tag_lines=(1,)) for line, state in enumerate(states, start=5)]
        return prove([summary(*rows)]).scenarios["adds"]

    assert state("passed", "skipped", "undefined") == "undefined"
    assert state("not_run", "passed") == "incomplete"
    assert state("not_run", "not_run") == "not_run"


def test_an_id_that_is_written_twice_is_named_with_both_places():
    elsewhere = summary(scenario("adds", line=-1), feature=Feature("tax.feature", None))
    assert prove([summary(scenario("adds", line=2)), elsewhere]).problems == (
        "`@bdd-adds` is written at `features/cart.feature:1` and at `tax.feature`; keep it in one place",
    )


def test_a_failure_is_told_before_a_duplicate():
    proof = prove([summary(scenario("adds"), scenario("adds", "failed", line=9))])
    assert (proof.scenarios, proof.problems) == ({"adds": "failed"}, ())


def test_files_of_one_name_in_two_folders_do_not_fill_in_for_each_other():
    other = summary(scenario("adds"), feature=replace(CART, path="app/features/cart.feature"))
    assert prove([summary(scenario("adds", "not_run")), other]).scenarios == {"adds": "incomplete"}


@pytest.mark.parametrize(
    ("examples", "problem"),
    [
        ([Example(STEPS)], None),
        ([Example(row=ONE), Example(STEPS, TWO[::-1])], None),
        (
            [Example(("a cart", "it is full"))],
            "did not run as the issue spells it out: `a cart / it is full`",
        ),
        ([Example(row=ONE)] * 2, "did not run as the issue spells it out: the row `count = 1, price = 5`"),
        (
            [Example(("a bag",), ONE)],
            "did not run as the issue spells it out: `a bag` with the row `count = 1, price = 5`",
        ),
        ([Example(STEPS, ONE)], "also ran `features/cart.feature:8`, which the issue does not spell out"),
    ],
)
def test_what_ran_must_be_what_the_issue_spells_out(examples, problem):
    proof = prove([summary(row(ONE, 7), row(TWO, 8))], declared=[Declared("adds", tuple(examples))])
    expected = ("altered", (f"`@bdd-adds` {problem}",)) if problem else ("passed", ())
    assert (proof.scenarios["adds"], proof.problems) == expected


@pytest.mark.parametrize(
    ("feature", "problem"),
    [
        (replace(CART, path=None), "`cart.feature` as it ran is not a file of the head commit"),
        (
            Feature("cart.feature", None),
            "the report has no source for `cart.feature`, so it cannot be compared with the commit",
        ),
    ],
)
def test_a_feature_that_is_not_the_commits_passes_nothing_and_hides_no_failure(feature, problem):
    run = summary(scenario("adds"), scenario("pays", "failed", line=-1), feature=feature)
    proof = prove([run], check_sources=True)
    assert (proof.scenarios, proof.problems) == ({"adds": "altered", "pays": "failed"}, (problem,))
    assert proof.failures[0] == ScenarioFailure("Pays", "cart.feature", 0, "failed")


@pytest.mark.parametrize(
    ("more", "last"), [(0, ()), (1, ("and 1 more problem",)), (2, ("and 2 more problems",))]
)
def test_problems_past_a_limit_are_counted(more, last):
    problems = tuple(f"line {number} is cut short" for number in range(MAX_LISTED + more))
    run = summary(scenario("adds"), problems=problems)
    assert prove([run, run]).problems == (*problems[:MAX_LISTED], *last)


def test_a_bad_tag_expression_is_shown_beside_a_good_one():
    with pytest.raises(WrongUsage) as error:
        tag_filter("@a and")
    assert str(error.value) == "`@a and` is not a tag expression such as `@smoke and not @wip`"


def test_passed_scenarios_that_match_the_tags_do_not_excuse_a_broken_stream():
    proof = prove([summary(scenario("adds"), problems=("the run did not finish",))], tags="@bdd-adds")
    assert (proof.proof, proof.problems) == (False, ("the run did not finish",))
