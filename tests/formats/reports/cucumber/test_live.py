"""The real cucumber-js runs a feature, and issues that spell it out are held against the run."""

import subprocess

import pytest

from closeout.core.model.scenarios import source_digest
from closeout.core.runs.scenario_proof import prove
from closeout.formats.issue import read_issue
from tests.formats.reports.cucumber.streams import read
from tests.support import tools

pytestmark = pytest.mark.slow

BACKGROUND = "Background:\n  Given an open shop\n"
RECEIPT = '''
@bdd-receipt
Scenario: Receipt
  When I buy
    | item | price |
    | café | 5 \\| 6 |
  Then the receipt is
    """
    café
      5
    """
'''
OUTLINE = "\n@bdd-bulk\nScenario Outline: Bulk\n  When I buy <n>\n  Then I pay <total>\n"
ROWS = "  Examples:\n    | n | total | note |\n    | 1 | 5 | one |\n    | 2 | 10 | two |\n"
FEATURE = f"Feature: Shop\n{BACKGROUND}{RECEIPT}{OUTLINE}{ROWS}"
STEPS = """
require(process.env.CUCUMBER).Given(/^(an open shop|I buy .+|I pay .+)$/, (text) => {})
require(process.env.CUCUMBER).Given(/^(I buy|the receipt is)$/, (text, argument) => {})
"""


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    package, node = tools.npm_package("@cucumber/cucumber"), tools.program("node")
    folder = tmp_path_factory.mktemp("shop")
    (folder / "features").mkdir()
    (folder / "features" / "shop.feature").write_bytes(FEATURE.replace("\n", "\r\n").encode())
    (folder / "features" / "steps.js").write_text(STEPS)

    def cucumber(*options):
        argv = [node, package / "bin" / "cucumber.js", "--format", "message:out.ndjson", *options]
        environment = {"CUCUMBER": str(package), "CUCUMBER_PUBLISH_ENABLED": "false"}
        subprocess.run(argv, cwd=folder, env=environment, check=True, timeout=120)
        return read((folder / "out.ndjson").read_bytes())

    return cucumber


@pytest.fixture(scope="module")
def summary(run):
    return run()


def against(summary, gherkin):
    issue = read_issue("#1", "Shop", f"```gherkin\n{gherkin}```")
    assert not issue.problems
    assert all(declared.examples for declared in issue.scenarios)
    return prove([summary], declared=issue.scenarios)


def test_a_full_run_is_proof_of_its_source(summary):
    assert prove([summary]).proof
    assert prove([summary]).counts == {"passed": 3}
    assert [feature.digest for feature in summary.features] == [source_digest(FEATURE)]


def test_a_dry_run_exits_0_and_proves_nothing(run):
    assert prove([run("--dry-run")]).scenarios == {"receipt": "skipped", "bulk": "skipped"}


@pytest.mark.parametrize(
    "gherkin",
    [
        FEATURE,
        RECEIPT + OUTLINE + ROWS,
        RECEIPT.replace("  When", "  Given an open shop\n  When"),
        OUTLINE,
        OUTLINE + "Examples:\n| total | n | note |\n| 10 | 2 | two |\n| 5 | 1 | one |\n",
        "@bdd-bulk\nScenario Outline: Bulk\n" + ROWS,
    ],
    ids=["whole", "no-background", "background-inline", "no-rows", "reordered", "only-rows"],
)
def test_what_the_issue_spells_out_ran(summary, gherkin):
    assert against(summary, gherkin).proof


@pytest.mark.parametrize(
    ("gherkin", "name"),
    [
        (RECEIPT + "  And I am thanked\n", "receipt"),
        (RECEIPT.split("  Then")[0], "receipt"),
        (RECEIPT.replace("| café", "| tea"), "receipt"),
        (RECEIPT.replace("      5", "    5"), "receipt"),
        (BACKGROUND.replace("open", "empty") + RECEIPT, "receipt"),
        (RECEIPT + RECEIPT.replace("I buy", "I sell"), "receipt"),
        (OUTLINE + ROWS + "| 3 | 14 | three |\n", "bulk"),
        (OUTLINE + ROWS + "| 1 | 5 | one |\n", "bulk"),
        (OUTLINE + ROWS.replace("    | 2 | 10 | two |\n", ""), "bulk"),
        (OUTLINE + ROWS.replace("two", "pair"), "bulk"),
        (OUTLINE.replace("pay", "owe"), "bulk"),
    ],
    ids=[
        *["lost-step", "added-step", "table", "doc-string", "background", "declared-twice"],
        *["lost-row", "lost-twin-row", "added-row", "cell", "outline"],
    ],
)
def test_any_difference_is_altered(summary, gherkin, name):
    result = against(summary, gherkin)
    assert (result.proof, result.scenarios) == (False, {name: "altered"})
    assert f"`@bdd-{name}`" in result.problems[0]
