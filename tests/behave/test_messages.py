import pytest

from closeout.core.model.scenarios import source_digest
from closeout.core.runs.scenario_proof import prove
from tests.behave.project import behave

pytestmark = pytest.mark.slow

TWO = """\
Feature: F
  @one
  Scenario: one
    Given it passes
  Rule: R
    @two
    Scenario: two
      Given it passes
"""


def doing(*steps):
    return "Feature: F\n" + "".join(f"  Scenario: {step}\n    Given it {step}\n" for step in steps)


def test_rules_backgrounds_and_outlines_are_proof(tmp_path):
    feature = '''\
@bdd-all
Feature: Größe
  Background:
    Given it passes
  Scenario: plain
    Given it passes
      """
      text
      """
  Rule: R
    Background:
      Given it passes
        | a |
    @bdd-cart/<n>
    Scenario Outline: row <n>
      Then it <does>
      Examples:
        | n | does   |
        | 1 | passes |
      @more
      Examples:
        | n | does   |
        | 2 | passes |
'''.replace("\n", "\r\n")
    run = behave(
        tmp_path, feature, str(tmp_path / "features"), hooks="import os\ndef before_all(c): os.chdir('/')"
    )
    assert run.states == {"plain": "passed", "row 1": "passed", "row 2": "passed"}
    assert run.pickles["row 2"].tags == ("@bdd-all", "@bdd-cart/<n>", "@more")
    assert [(f.uri, f.digest) for f in run.summary.features] == [
        ("features/a.feature", source_digest(feature))
    ]
    assert prove([run.summary]).proof


def test_each_way_a_step_can_end(tmp_path):
    feature = doing("passes", "fails", "raises", "is pending", "skips", "leaves a mess")
    run = behave(
        tmp_path, feature + "    And it passes\n  Scenario: unknown\n    Given what\n    And it passes\n"
    )
    assert list(run.states.values()) == [
        "passed",
        "failed",
        "failed",
        "pending",
        "skipped",
        "failed",
        "undefined",
    ]
    assert run.pickles["fails"].message == "AssertionError: 1 is not 2"
    results = [m["testStepFinished"]["testStepResult"] for m in run.messages if "testStepFinished" in m]
    assert [(r["exception"]["type"], r["exception"]["message"]) for r in results if "exception" in r] == [
        ("AssertionError", "1 is not 2\nsecond line"),
        ("ValueError", "bad \ud800 value"),
    ]


def test_what_behave_alone_calls_passed(tmp_path):
    feature = """\
    Feature: F
      Scenario: no steps
      @wip
      Scenario: wip
        Given it is pending
        Then it passes
      @wip
      Scenario: unseen by Gherkin
        given it is pending
        Then it passes
    """
    assert behave(tmp_path, feature).states == {
        "no steps": "empty",
        "wip": "pending",
        "unseen by Gherkin": "pending",
    }


def test_a_dry_run_passes_nothing(tmp_path):
    assert behave(tmp_path, TWO, "--dry-run").states == {"one": "skipped", "two": "skipped"}


@pytest.mark.parametrize(
    ("hook", "state"),
    [
        ("before_all", "not_run"),
        ("before_feature", "not_run"),
        ("before_rule", "not_run"),
        ("before_tag", "failed"),
        ("before_scenario", "failed"),
        ("before_step", "failed"),
        ("after_step", "failed"),
        ("after_scenario", "failed"),
        ("after_rule", "passed"),
        ("after_feature", "passed"),
        ("after_all", "passed"),
    ],
)
def test_a_failed_hook_is_never_proof(tmp_path, hook, state):
    run = behave(tmp_path, TWO, hooks=f"def {hook}(*_): assert False, 'no database'")
    assert run.states["two"] == state
    assert "hook" in run.problems.lower()
    assert state != "failed" or "no database" in run.pickles["two"].message


@pytest.mark.parametrize("hook", ["before_all", "before_feature"])
def test_a_failed_outer_clean_up_fails_the_run(tmp_path, hook):
    run = behave(tmp_path, TWO, hooks=f"def {hook}(context, *_): context.add_cleanup(lambda: 1 / 0)")
    assert "a clean-up failed" in run.problems


@pytest.mark.parametrize(
    ("hooks", "state"),
    [
        ("def before_scenario(c, s): s.skip()", "skipped"),
        ("def after_scenario(c, s): s.set_status('failed')", "failed"),
        ("def before_scenario(c, s): s.steps.clear()", "skipped"),
    ],
)
def test_hooks_that_change_a_scenario(tmp_path, hooks, state):
    assert behave(tmp_path, TWO, hooks=hooks).states == {"one": state, "two": state}


@pytest.mark.parametrize(
    "options", ["--tags=@two", "--tags=@two --no-skipped", "--name=two", "features/a.feature:7"]
)
def test_filtered_scenarios_are_listed_as_not_run(tmp_path, options):
    run = behave(tmp_path, TWO, *options.split())
    assert (run.states, run.problems) == ({"one": "not_run", "two": "passed"}, "")


def test_stop_lists_the_rest(tmp_path):
    run = behave(tmp_path, doing("fails", "passes"), "--stop", b=TWO)
    assert list(run.states.values()) == ["failed", "not_run", "not_run", "not_run"]


RETRY = """
from behave.contrib.scenario_autoretry import patch_scenario_with_autoretry
def before_feature(context, feature):
    for scenario in feature.walk_scenarios():
        patch_scenario_with_autoretry(scenario, max_attempts=2)
"""


def test_a_pass_on_retry_is_flaky(tmp_path):
    proof = prove([behave(tmp_path, doing("fails once", "passes"), hooks=RETRY).summary])
    assert (proof.proof, proof.flaky) == (True, ("fails once",))


def test_the_last_retry_decides(tmp_path):
    run = behave(tmp_path, doing("fails", "leaves a mess"), hooks=RETRY)
    assert run.states == {"fails": "failed", "leaves a mess": "failed"}
    assert [m["testCaseStarted"]["attempt"] for m in run.messages if "testCaseStarted" in m] == [0, 1, 0, 1]


@pytest.mark.parametrize(
    ("step", "state"),
    [("is interrupted", "failed"), ("is interrupted cleaning", "incomplete"), ("exits", "incomplete")],
)
def test_a_run_that_is_cut_short(tmp_path, step, state):
    hooks = "import signal\nsignal.signal(signal.SIGINT, signal.default_int_handler)"
    run = behave(tmp_path, doing(step, "passes"), hooks=hooks)
    assert run.states == {step: state, "passes": "not_run"}
    assert run.problems


@pytest.mark.parametrize(("header", "options"), [("# language: de\n", []), ("", ["--lang=de"])])
def test_other_languages(tmp_path, header, options):
    feature = header + "Funktionalität: F\n  Szenario: eins\n    Angenommen it passes\n"
    assert behave(tmp_path, feature, *options).states == {"eins": "passed"}


def test_a_feature_that_only_behave_can_parse(tmp_path):
    run = behave(tmp_path, doing("passes") + "    then it passes\n", b=TWO)
    assert run.states == {"one": "passed", "two": "passed"}
    assert "`features/a.feature` is not valid Gherkin" in run.problems


def test_results_stay_with_their_scenario_when_behave_counts_lines_differently(tmp_path):
    run = behave(tmp_path, "#\f\f\n" + doing("passes", "fails"))
    assert run.states == {"passes": "passed", "fails": "failed"}


def test_a_row_that_a_hook_adds_can_fail_the_run_but_stands_for_no_other(tmp_path):
    feature = """\
    Feature: F
      Scenario Outline: row
        Given it <does>
        Examples:
          | does   |
          | passes |
      Scenario: next
        Given it passes
    """
    hooks = "def before_feature(c, f): f.scenarios[0].examples[0].table.add_row(['fails'], line=7)"
    run = behave(tmp_path, feature, hooks=hooks)
    assert run.states == {"row": "passed", "next": "passed"}
    assert "a scenario failed" in run.problems
