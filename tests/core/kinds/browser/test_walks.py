"""How a browser item stands after its walks."""

import pytest
from msgspec.structs import replace

from tests.core.kinds.browser.stories import FAILING, IDLE, ISSUE, SEEN, WALK, run_script, story, walk
from tests.support.story import LOCAL, MAINTAINER, TESTS, Story, actions, policy


def test_each_head_needs_its_own_trusted_walk():
    told = story()
    walk(told, by=LOCAL)
    assert told.state("walk") == "missing"
    walk(told)
    assert (told.verdict().decision, told.item("walk").message) == ("accepted", "1 of 1 case")
    told.push()
    assert told.state("walk") == "missing"


def test_without_start_the_verdict_says_that_nothing_ties_the_site_to_the_head():
    walk(told := story("when: always"))
    assert "nothing ties the site at `http://127.0.0.1:3000` to this head" in told.item("walk").message


@pytest.mark.parametrize(
    ("how", "state", "said"),
    [
        ({"statuses": ("met", "blocked", "met")}, "missing", "blocked at step 2"),
        ({"statuses": ("met", "met")}, "invalid", "leaves out the criterion `step-3`"),
        ({"cites": "step-1-observed"}, "invalid", "none of the evidence of `step-2`"),
        ({"cites": "diff"}, "invalid", "none of the evidence of `step-1`"),
        ({"steps": (SEEN, IDLE, IDLE)}, "missing", "step 2, `When I add Dune`: `the executor did nothing"),
        ({"steps": (SEEN, SEEN)}, "missing", "stopped before this step"),
        ({"steps": (SEEN, replace(SEEN, refusal="Refused it"), SEEN)}, "missing", "Refused it"),
        ({"steps": (SEEN, SEEN), "statuses": ("met", "met", "not_met")}, "missing", "blocked at step 3"),
        ({"steps": (SEEN, IDLE), "statuses": ("met", "not_met")}, "failed", "failed at step 2"),
    ],
)
def test_what_is_no_pass(how, state, said):
    walk(told := story(), **how)
    assert told.state("walk") == state
    assert said in told.item("walk").message


def test_a_failure_stands_until_a_retry_and_spends_an_attempt():
    told = story(top="retry: {maxFailedReviewAttempts: 2}")
    for statuses in (("met", "met", "not_met"), ("not_met",) * 3, ("met",) * 3):
        walk(told, statuses)
    told.issue("No scenario now")
    assert told.state("walk") == "failed"
    told.push()
    walk(told, ("not_met",) * 3)
    assert told.state("walk") == "exhausted"
    told.say(MAINTAINER, "/closeout retry walk the validator misread it")
    walk(told)
    assert told.state("walk") == "passed"


def test_a_script_with_its_id_does_not_excuse_a_case_that_has_failed():
    walk(told := story("start: serve", TESTS), ("met", "met", "not_met"))
    told.push()
    run_script(told)
    assert told.state("walk") == "missing"
    told.say(MAINTAINER, "/closeout retry walk the script covers it")
    assert told.state("walk") == "skipped"


def test_a_dropped_case_stays_until_a_repin():
    told = story()
    told.case()
    told.issue("No scenario now")
    assert told.item("walk").action.type == "repin"
    told.say(MAINTAINER, told.item("walk").next)
    assert told.state("walk") == "skipped"


def test_adding_the_tag_does_not_excuse_a_declared_script():
    told = story()
    told.issue(ISSUE.replace("@browser ", ""))
    told.case()
    told.issue(ISSUE)
    walk(told)
    assert (told.state("walk"), told.state("bdd")) == ("passed", "missing")


@pytest.mark.parametrize(
    ("when", "script", "failed_before", "state"),
    [
        ("on-script-absence", "passed", True, "skipped"),
        ("on-script-absence", "skipped", False, "missing"),
        ("on-failure-or-absence", "passed", False, "skipped"),
        ("on-failure-or-absence", "passed", True, "missing"),
        ("always", "passed", False, "missing"),
        ("'sampled:100'", "passed", False, "missing"),
        ("'sampled:1'", "skipped", False, "skipped"),
    ],
)
def test_when(when, script, failed_before, state):
    told = story(f"when: {when}", TESTS)
    if failed_before:
        told.run(exit_code=1, submit=False)
        told.push()
    run_script(told, script)
    assert told.state("walk") == state


@pytest.mark.parametrize(
    "issue",
    [
        "@bdd-add\nFeature: Cart\nScenario: Scripted\nGiven a\n@browser\nScenario: Walked\nGiven b",
        "@bdd-add\nScenario: Scripted\nGiven a\n@browser\nScenario: Add\nGiven b",
        "@bdd-add\nScenario: Rows\nGiven <a>\n@browser\nExamples:\n|a|\n|1|\nExamples:\n|a|\n|2|",
    ],
)
def test_a_walk_excuses_no_script_for_steps_that_it_leaves_out(issue):
    told = Story(policy("{id: walk, kind: browser, url: 'http://127.0.0.1:3000'}"))
    told.issue(f"```gherkin\n{issue}\n```")
    assert told.state("bdd") == "missing"


@pytest.mark.parametrize(
    ("when", "steps", "decision"),
    [
        ("on-script-absence", ("the shop is open", "I add Dune", "the total is 12"), "accepted"),
        ("on-script-absence", ("nothing",), "rejected"),
        ("'sampled:1'", ("nothing",), "rejected"),
    ],
)
def test_a_declared_case_that_is_not_walked_is_held_to_its_steps(when, steps, decision):
    told = story(f"when: {when}", "{id: tests, kind: command, run: cucumber, reports: {cucumber: [out]}}")
    run_script(told, steps=steps)
    assert (told.state("walk"), told.verdict().decision) == ("skipped", decision)


@pytest.mark.parametrize(
    ("issue", "said"),
    [
        ("@browser\nScenario: A\nGiven a\nWhen b\n\nThen c", "`Then c` is cut off"),
        ("@browser\nScenario: A\ngiven a\nWhen b", "`given a` is read as a description"),
        ("```\n@browser\nFeature: F\nSenario: A\nGiven a\nScenario: B\nGiven b\n```", "`Senario: A` is read"),
        ("@browser\nScenario Outline: A\nWhen <a>\nExamples:\n| a |", "no row of examples"),
        ("@browser\n**Scenario:** A\n**Given** a", "not read as a browser case"),
        ("@Browser\nScenario: A\nGiven a", "not read as a browser case"),
        ("@browser\nFeature: F\nWhen I shop\nScenario: A\nThe cart\nGiven a\n\nAsk @browser", "0 of 1 case"),
    ],
)
def test_no_step_or_case_is_silently_left_out(issue, said):
    told = Story(policy("{id: walk, kind: browser, url: 'http://127.0.0.1:3000'}"))
    told.issue(issue)
    assert said in told.item("walk").message


@pytest.mark.parametrize(
    ("slip", "decision"), [("", "accepted"), ("junk", "accepted"), ("And x\n", "blocked")]
)
def test_correcting_an_issue_needs_no_script_unless_it_drops_a_step(slip, decision):
    told = Story(policy("{id: walk, kind: browser, url: 'http://127.0.0.1:3000'}"))
    told.issue(f"@browser @bdd-add\nScenario: A\nGiven a\nWhen b\n{slip}\nThen c")
    assert told.state("walk") == "invalid"
    told.issue("@browser @bdd-add\nScenario: A\nGiven a\nWhen b\nThen c")
    walk(told)
    assert told.verdict().decision == decision


def test_bad_cases_block_only_where_they_would_be_walked():
    told, without = story(), Story(policy(TESTS))
    told.issue(ISSUE.replace("@bdd-add", "@role-admin"))
    assert "unknown role `admin`" in told.item("walk").message
    for each in (told, without):
        each.issue("```gherkin\n@browser\nScenario: Nothing\n```")
    assert "has no steps" in told.item("walk").message
    assert [item.id for item in without.verdict().items] == ["tests"]
    assert "no scenario is in `a/*.feature`" in story("cases: [a/*.feature]").item("walk").message


@pytest.mark.parametrize(("scope", "state"), [("task", "exhausted"), ("candidate", "failed")])
def test_the_retry_scope_says_whether_other_heads_failures_count(scope, state):
    told = story(top=f"retry: {{maxFailedReviewAttempts: 2, scope: {scope}}}")
    for _ in range(2):
        told.push()
        walk(told, FAILING)
    assert told.state("walk") == state


def test_under_the_candidate_scope_a_push_restores_the_attempts():
    walk(told := story(top="retry: {maxFailedReviewAttempts: 1, scope: candidate}"), FAILING)
    assert told.state("walk") == "exhausted"
    told.push()
    assert told.state("walk") == "missing"


def test_only_a_trusted_failure_of_the_pinned_item_spends_an_attempt():
    top = "retry: {maxFailedReviewAttempts: 1}"
    told = story(top=top)
    walk(told, FAILING, by=LOCAL)
    walk(told)
    assert told.state("walk") == "passed"
    walk(told, FAILING)
    told.move_base(policy(WALK % "start: serve again", top=top))
    assert told.state("walk") == "exhausted"
    told.say(MAINTAINER, f"/closeout repin {told.case().revision}")
    assert told.state("walk") == "missing"


def test_a_walk_by_a_workflow_that_the_head_edits_does_not_count():
    told = story()
    told.push({".github/workflows/review.yml": "1"})
    walk(told, by=actions(1))
    assert told.state("walk") == "missing"
