"""`redGreen: {scenarios: true}` through `closeout run`, with real behave."""

import json
import sys

import pytest

from closeout.core.runs.red_comparison import ids_in
from tests.action.support import Actions, shop
from tests.support.cli import command
from tests.workflows.app.conftest import github, github_server  # noqa: F401

BUG, FIX = "def total(a, b):\n    return a - b\n", "def total(a, b):\n    return a + b\n"
BEHAVE = f"{sys.executable} -B -m behave -f closeout.behave:Messages -o out.ndjson"
STEPS = """from behave import then
import cart

@then("{a:d} and {b:d} make {c:d}")
def adds(context, a, b, c):
    assert cart.total(a, b) == c, "a wrong total"
"""
EMPTY = "from behave import then\n\n@then('it is right')\ndef right(context):\n    pass\n"
IMPORTS = EMPTY.replace("pass", "import tax")
OUTLINE = """  @bdd-sum
  Scenario Outline: Sum
    Then 1 and <b> make <c>
    Examples:
      | b | c |
      | 2 | 3 |
      | 0 | 1 |
"""


def feature(**steps):
    scenarios = (f"  @bdd-{id}\n  Scenario: {id}\n    Then {step}\n" for id, step in steps.items())
    return "Feature: Cart\n" + "".join(scenarios)


OLD = feature(zero="1 and 0 make 1")


@pytest.fixture
def judged(project, closeout, tmp_path):
    """The exit status of `closeout run`, and the item's result."""

    def judge(files, issue, **keys):
        item = command(run=BEHAVE, reports={"cucumber": ["out.ndjson"]}, redGreen={"scenarios": True} | keys)
        base = {"cart.py": BUG, "features/old.feature": OLD, "features/steps/sums.py": STEPS}
        project(item, files=base).commit({"cart.py": FIX, "tax.py": "", **files})
        (tmp_path / "issue.md").write_text(f"# Sums\n\n{issue}\n")
        return closeout("run", "--issue", tmp_path / "issue.md").status, closeout("status").item("tests")

    return judge


@pytest.mark.slow
@pytest.mark.parametrize(
    ("steps", "keys", "said"),
    [
        (EMPTY, {}, "`right` already passes on the merge base"),
        (EMPTY, {"tests": ["features/"]}, "`right` already passes on the merge base"),
        (IMPORTS, {}, "`right` stopped on the merge base with an error"),
        (EMPTY, {"tests": ["**/*.feature"]}, "`right` has an undefined step on the merge base"),
        (f"import tax\n{EMPTY}", {}, "its red run is of no use"),
    ],
    ids=["empty", "empty, with tests", "import", "steps left behind", "no report"],
)
def test_one_red_scenario_does_not_prove_another(judged, steps, keys, said):
    new = feature(sum="1 and 2 make 3", right="it is right")
    files = {"features/new.feature": new, "features/steps/more.py": steps}
    status, result = judged(files, "@bdd-sum @bdd-right", **keys)
    assert (status, result["state"], result["attempts"]["failed"]) == (1, "failed", 0)
    assert said in result["message"]


@pytest.mark.slow
def test_only_what_is_both_declared_and_added_must_be_red(judged):
    moved = feature(zero="1 and 0 make 1", extra="2 and 0 make 2") + OUTLINE
    status, result = judged({"features/old.feature": None, "features/a.feature": moved}, "@bdd-zero @bdd-sum")
    assert (status, result["state"]) == (0, "passed")
    assert [(d["path"], "a wrong total" in d["text"]) for d in result["details"]] == [
        ("features/a.feature", True)
    ]


@pytest.mark.slow
def test_a_change_that_adds_no_scenario_passes(judged):
    status, result = judged({}, "@bdd-zero")
    assert (status, result["state"]) == (0, "passed")


@pytest.mark.slow
def test_a_scenario_that_the_issue_declares_later_must_be_red_too(judged, closeout, tmp_path):
    assert judged({"features/new.feature": feature(extra="2 and 0 make 2")}, "Nothing yet.")[0] == 0
    (tmp_path / "issue.md").write_text("# Sums\n\n@bdd-extra\n")
    assert closeout("status").item("tests")["state"] in ("failed", "stale")


@pytest.mark.slow
@pytest.mark.parametrize(("second", "state"), [("2 and 2 make 4", "passed"), ("2 and 0 make 2", "failed")])
def test_with_parts_in_a_job_with_no_server(github, tmp_path, second, state):  # noqa: F811
    run = f"{BEHAVE} features/$CLOSEOUT_PART.feature"
    item = command(
        run=run, parts=["a", "b"], reports={"cucumber": ["out.ndjson"]}, redGreen={"scenarios": True}
    )
    base = {"cart.py": BUG, "features/a.feature": OLD, "features/steps/sums.py": STEPS}
    repo = shop(github, json.dumps({"version": 1, "items": [item]}), base)
    issue = repo.open_issue("ann", "Sums", "@bdd-sum @bdd-more")
    change = {
        "cart.py": FIX,
        "features/a.feature": feature(zero="1 and 0 make 1", sum="1 and 2 make 3"),
        "features/b.feature": feature(more=second),
    }
    actions, pr = Actions(github, tmp_path), repo.open_pull("bob", change, body=f"Closes #{issue.number}")
    actions.gate(pr)
    actions.record(pr)
    result = actions.gate(pr).item("tests")
    assert (result["state"], "`more`" in result["message"]) == (state, True), result["message"]


@pytest.mark.parametrize(
    ("keys", "said"),
    [({"scenarios": True}, "needs `reports.cucumber`"), ({"scenarios": False}, "needs `tests`")],
)
def test_a_rule_that_cannot_work_is_an_error(project, closeout, keys, said):
    project(command(reports={"junit": ["r.xml"]}, redGreen=keys))
    assert said in closeout("validate").out


def test_only_a_tag_line_gives_the_merge_base_an_id():
    text = "# @bdd-a\r\n @wip @bdd-b@bdd-c #@bdd-d\r\nScenario: @bdd-e\r\n`@bdd-f` `@x`"
    assert ids_in(text) == {"b", "c", "f"}
