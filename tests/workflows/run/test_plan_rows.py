"""`closeout run --plan FILE --task ID`."""

import sys

import pytest

from tests.support.cli import command

PYTEST = f"{sys.executable} -m pytest -v -p no:cacheprovider"
FILES = {
    "tests/test_cart.py": (
        "def test_add(): pass\ndef test_add_more(): assert False\n"
        "class TestTax:\n def test_rate(self): pass\n"
    ),
    "features/cart.feature": (
        "Feature: Cart\n  Scenario: Adds (one) $item\n  # Scenario: Old\n"
        "  Scenario Outline: Pays <n>\n    Examples:\n      | n |\n      | 1 |\n      | 2 |\n"
    ),
    "cart.test.js": r"""const { describe, it } = require("node:test");
describe("cart", () => {
  it('doesn\'t crash', () => { throw new Error("boom") });
  for (const n of [1, 2]) it(`pays ${n}`, () => { throw new Error() });
  it("adds", () => {});
  it.skip("later", () => {});
  // it("old", () => {});
  /* it("older", () => {}); */
});
""",
    "spec/cart_spec.rb": 'it "adds; rm -r" do end\n',
}
ITEMS = (
    command("tests", fileCommand=f"{PYTEST} {{files}}"),
    command("features", profile="e2e", fileCommand="printf '<%s>' behave {files}"),
)
NODE = [command(fileCommand="node --test {files}")]


@pytest.fixture
def run_row(project, closeout, tmp_path):
    def run(cell, *words, items=ITEMS, task="T1"):
        project(*items, files=FILES)
        (tmp_path / "plan.md").write_text(f"| ID | Verify |\n|-|-|\n| T1 | {cell} |\n| T2 | tests |\n")
        return closeout("run", *words, "--plan", tmp_path / "plan.md", "--task", task)

    return run


@pytest.mark.parametrize(("cell", "ran"), [("`Tests`", "tests"), ("**e2e**", "features")])
def test_an_item_or_a_profile_is_run_whole(run_row, closeout, cell, ran):
    assert run_row(cell).runs == [(ran, "passed")]
    assert closeout("status").states[ran] == "passed"


@pytest.mark.parametrize(
    ("cell", "status", "logged"),
    [
        ("`tests/test_cart.py`", 1, "1 failed, 2 passed"),
        ('tests/test_cart.py > "test_add"', 0, "= 1 passed in"),
        ("`tests/test_cart.py` &gt; \u201ctest_rate\u201d", 0, "1 passed, 2 deselected"),
        ('features/cart.feature > "pays <n>"', 0, "<--name=Pays 1|Pays 2>"),
        ("[features/cart.feature](../x)", 0, "<behave><features/cart.feature>"),
        (
            'features/cart.feature > "Adds (one) $item"',
            0,
            r"<--name=Adds \(one\) \$item><features/cart.feature>",
        ),
    ],
)
def test_a_file_or_a_case_is_a_partial_run_of_the_item_that_fits(run_row, closeout, cell, status, logged):
    assert run_row(cell).status == status
    assert logged in closeout("runs", "logs").json["log"]
    assert set(closeout("status").states.values()) == {"missing"}


@pytest.mark.parametrize(
    ("case", "status"),
    [("doesn't crash", 1), ("pays ${n}", 1), ('cart" > "Adds', 0), ("later", 2), ("old", 2), ("boom", 2)],
)
def test_a_name_that_would_select_no_javascript_test_does_not_pass(run_row, case, status):
    assert run_row(f'cart.test.js > "{case}"', items=NODE).status == status


def test_another_runner_gets_the_case_through_its_case_command(run_row, closeout):
    rspec = command(fileCommand="true {files}", caseCommand="printf '<%s>' {files} -e '{case}'")
    assert run_row('spec/cart_spec.rb > "adds; rm -r"', items=[rspec]).status == 0
    assert closeout("runs", "logs").json["log"] == "<spec/cart_spec.rb><-e><adds; rm -r>"


def test_a_manual_row_prints_its_text_and_runs_nothing(run_row, closeout):
    answer = run_row("**Manual:** pair a phone")
    assert (answer.status, answer.json["manual"]) == (0, "pair a phone")
    assert closeout("runs").json["runs"] == []


@pytest.mark.parametrize(
    ("cell", "task", "said"),
    [
        ("tests", "T9", "it has `T1` and `T2`"),
        ("check that it works", "T1", "The items are `tests` and `features`"),
        ("", "T1", "names no test file"),
        ("tests; touch made", "T1", "names no test file"),
        ('tests/test_cart.py > "test_gone"', "T1", "has no case `test_gone`"),
        ('features/cart.feature > "Old"', "T1", "has no case `Old`"),
        ('features/cart.feature > "Cart"', "T1", "has no case `Cart`"),
        ("tests |\n| t1 | e2e |\n| T1 | e2e", "T1", "several rows"),
    ],
)
def test_what_cannot_be_run_exits_2_and_says_what_exists(run_row, cell, task, said):
    answer = run_row(cell, task=task)
    assert (answer.status, answer.runs) == (2, [])
    assert said in answer.json["error"]


@pytest.mark.parametrize(("words", "status"), [((), 2), (("b",), 0)])
def test_where_two_items_fit_one_must_be_named(run_row, words, status):
    items = [command(id, fileCommand="true {files}") for id in "ab"]
    assert run_row("spec/", *words, items=items).status == status


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_the_layout_of_the_plan_changes_nothing(project, closeout, tmp_path, encoding):
    project(*ITEMS)
    text = (
        "# Plan\n```\n| ID | Verify |\n|-|-|\n| T1 | e2e |\n```\n\nID | Owner\n-|-\nT1 | ann\n\n"
        "The tasks:\nVERIFY | What | **id**\n:-|-:|-\ntests | a \\| b | `t1`\nThat is all.\n"
    )
    plan, data = tmp_path / "plan.md", text.replace("\n", "\r\n").encode(encoding)
    plan.write_bytes(data)
    assert closeout("run", "--plan", plan, "--task", "T1").runs == [("tests", "passed")]
    assert plan.read_bytes() == data
