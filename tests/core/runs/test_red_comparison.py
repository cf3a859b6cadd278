import pytest

from closeout.core.model.red import AddedScenario, Comparison
from closeout.core.model.reports import FailedTest
from closeout.core.model.test_results import TestResult as Result
from closeout.core.runs import red_comparison


def result(state, name="adds", path="new.py", **fields):
    return Result(name=name, state=state, message="1 != 2", path=path, line=3, **fields)


def compare(base, head):
    return red_comparison.compare(base, head, "tests/{}".format, {"tests/new.py"})


def test_a_changed_test_that_failed_on_an_assertion_and_now_passes_is_red():
    base = [result("assertion"), result("assertion", "old", "old.py"), result("error", "loads")]
    assert compare(base, [result("passed")]) == Comparison(
        red=1, tests=(FailedTest("adds", "1 != 2", "tests/new.py", 3),)
    )


@pytest.mark.parametrize("head", [[], [result("skipped")], [result("passed"), result("error", "adds #2")]])
def test_it_and_its_namesakes_must_pass_on_the_head(head):
    found = compare([result("assertion")], head)
    assert (found.red, found.problem) == (1, "`adds` failed there, but did not pass on the head")
    assert [test.name for test in found.tests] == ["adds"]


@pytest.mark.parametrize(
    ("base", "listed", "why"),
    [
        (
            [result("error")],
            1,
            "no assertion failed; an import, collection or other error is not red (`adds`: `1 != 2`)",
        ),
        ([result("passed")], 0, "the changed tests already pass on the merge base"),
        ([result("passed", path=None)], 0, "the changed tests already pass on the merge base"),
        ([result("assertion", path="old.py")], 1, "what failed is in no changed test file: `old.py`"),
        ([result("skipped"), result("passed", path="old.py")], 0, "no test of a changed test file ran there"),
    ],
)
def test_why_no_test_was_red(base, listed, why):
    found = compare(base, [result("passed")])
    assert (found.red, len(found.tests), found.why_none) == (0, listed, why)


def test_an_added_scenario_has_the_state_of_its_reddest_row():
    base = [result(state, ids=("a",)) for state in ("passed", "assertion", "error")]
    head = [result("passed", ids=("a", "b", "old")), result("skipped", ids=("c",))]
    red, absent = red_comparison.added_scenarios(base, head, "abc", "tests/{}".format)
    assert red == AddedScenario("a", "assertion", "1 != 2", "tests/new.py", 3)
    assert absent == AddedScenario("b", "absent", path="tests/new.py", line=3)
    assert red_comparison.of_scenarios([absent, red]) == Comparison(
        red=1, tests=(FailedTest("a", "1 != 2", "tests/new.py", 3),)
    )
    assert red_comparison.of_scenarios([absent]) == Comparison(why_none=absent.told)


@pytest.mark.parametrize("undefined", [True, False])
def test_an_error_that_says_undefined_is_no_undefined_step(undefined):
    base = Result("adds", "error", message="undefined", ids=("a",), undefined=undefined)
    [scenario] = red_comparison.added_scenarios([base], [result("passed", ids=("a",))], "a", str)
    assert ("has an undefined step" in scenario.told) == undefined


def test_only_a_tag_line_holds_an_id():
    feature = "  @smoke @bdd-a@bdd-b # @bdd-c\n`@bdd-d`\n# @bdd-e\nGiven @bdd-f"
    assert red_comparison.ids_in(feature) == {"a", "b", "d"}


def test_a_repeated_name_is_in_doubt_if_its_first_test_did_not_pass():
    found = compare([result("assertion", "adds #2")], [result("error"), result("passed", "adds #2")])
    assert found.problem == "`adds #2` failed there, but did not pass on the head"


def test_a_change_that_adds_no_scenario_says_so():
    assert red_comparison.of_scenarios([]) == Comparison(why_none="the change adds no `@bdd-` scenario")
