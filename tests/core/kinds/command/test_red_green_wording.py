"""What an item with `redGreen` says, word for word."""

from msgspec.structs import replace

from closeout.core.model.facts import Change
from closeout.core.model.red import AddedScenario, Comparison
from closeout.core.model.reports import FailedTest
from tests.core.kinds.reading import shown, text
from tests.support.story import HOST, LOCAL, MAINTAINER, Story, actions, policy, sha
from tests.workflows.run.test_red_rules import REPORT, SHOWN, fix, red_of, show

TESTS = "reports: {junit: [r.xml]}, redGreen: {tests: [tests/]}"
SCENARIOS = "reports: {cucumber: [r.ndjson]}, redGreen: {scenarios: true}"
BOTH = "reports: {cucumber: [r.ndjson]}, redGreen: {scenarios: true, tests: [tests/]}"
ADDS = AddedScenario("adds", "assertion", "1 != 2", "tests/a.feature", 3)


def story_of(keys=TESTS, local=False):
    story = Story(policy(f"{{id: tests, kind: command, run: t, {keys}}}", top="trust: [host, local]"), local)
    story.set(changes=(Change("tests/a.py"), Change("cart.py")))
    return story


def declaring(keys=SCENARIOS):
    story = story_of(keys)
    story.issue("- @bdd-adds\n- @bdd-pays")
    return story


def show_scenarios(story, *scenarios, part=None, **comparison):
    red = red_of(story, part, rule="scenarios")
    show(story, red, Comparison(scenarios=scenarios, **comparison), part=part)


def test_an_item_with_no_report():
    assert shown(story_of("redGreen: {tests: [tests/]}", local=True)) == text("""
        failed: `redGreen` needs a declared JUnit or Cucumber report, since an exit code shows no assertion
        maintainer [editPolicy]: give `tests` `reports` in the policy; an edit of the policy applies here
            after `closeout repin`
        attempts={"failed":0,"limit":null}
    """)


def test_a_change_with_no_test():
    story = story_of()
    story.set(changes=(Change("cart.py"),))
    story.say(MAINTAINER, "/closeout retry tests Test it.")
    assert shown(story) == text("""
        failed: no changed test: no added or changed file matches `tests/`
        author [push after=["addTest"]]: add a test that fails on an assertion without this change, then
            push
        attempts={"failed":0,"limit":null}
        feedback="Test it."
    """)
    story.run(exit_code=1)
    assert story.item("tests").message.startswith("exit 1")


def test_an_exhausted_item_asks_for_feedback_before_it_asks_for_a_test():
    story = fix()
    story.set(changes=(Change("cart.py"),))
    story.run(exit_code=1)
    assert (story.state("tests"), story.item("tests").who) == ("exhausted", "maintainer")


def test_a_list_of_changes_that_was_cut_short_may_hide_the_test():
    story = story_of()
    story.set(changes=(), changes_complete=False)
    show(story, red_of(story))
    assert story.state("tests") == "passed"


def test_a_red_run_that_has_yet_to_end():
    story = story_of(local=True)
    red = red_of(story)
    assert shown(story) == text("""
        missing: `cmd_1` passed, but has no red run on the merge base
        author [run item="tests"]: closeout run tests
        runs=["cmd_1"]
        attempts={"failed":0,"limit":null}
    """)
    running = story.start(red=red)
    assert shown(story) == text("""
        pending: passed on the head; its red run is running as `cmd_2`
        ci [wait]: wait for it
        until="2026-01-01T00:06:06Z"
        runs=["cmd_1","cmd_2"]
        attempts={"failed":0,"limit":null}
    """)
    story.finish(running, ending="cancelled")
    assert shown(story) == text("""
        missing: red run on <base>: cancelled, `cmd_2`
        author [run item="tests"]: closeout run tests
        runs=["cmd_1","cmd_2"]
        attempts={"failed":0,"limit":null}
    """)


def test_a_red_run_of_something_else():
    story = story_of(local=True)
    red = red_of(story)
    show(story, replace(red, merge_base=sha("other")))
    assert shown(story) == text("""
        stale: its red run was on <other>, but the merge base is <base>
        author [run item="tests"]: closeout run tests
        runs=["cmd_1","cmd_2"]
        attempts={"failed":0,"limit":null}
    """)
    show(story, replace(red, files=("tests/a.py", "cart.py")))
    assert shown(story) == text("""
        stale: its red run took `cart.py` for a changed test
        author [run item="tests"]: closeout run tests
        runs=["cmd_1","cmd_3"]
        attempts={"failed":0,"limit":null}
    """)


def test_an_untrusted_red_run_proves_nothing_and_replaces_nothing():
    story = story_of()
    red = red_of(story)
    show(story, red, by=actions(1))
    assert shown(story) == text("""
        untrusted: its red run was recorded by `actions`, which the policy's `trust` does not list
        author [run item="tests" server="URL" pull=7]: closeout run --server URL --pr 7 tests
        runs=["cmd_1","cmd_2"]
        attempts={"failed":0,"limit":null}
    """)
    show(story, red, by=HOST), show(story, red, Comparison(why_none="they pass"), by=actions(2))
    assert story.state("tests") == "passed"


def test_a_red_run_against_another_base_is_untrusted():
    story = fix()
    show(story, red_of(story), by=actions(1, base="mine"))
    assert story.item("tests").message == "its red run was recorded against another base branch"


def test_a_red_run_is_of_its_own_part_whole_and_under_its_own_rule():
    story = story_of(f"{TESTS}, parts: [a]")
    red = red_of(story, "a")
    show(story, red, part="b")
    show(story, red, part="a", partial="1 file")
    show(story, replace(red, rule="scenarios"), part="a")
    assert story.state("tests") == "missing"


def test_tests_that_were_not_red():
    story = story_of(local=True)
    comparison = Comparison(tests=(FailedTest("adds", "no module", "tests/a.py", 3),), why_none="it broke")
    show(story, red_of(story), comparison)
    assert shown(story) == text("""
        failed: red run on <base>: it broke (`cmd_2`; on the head, `cmd_1`)
        author [run item="tests" after=["addTest","commit"]]: add a test that fails on an assertion without
            this change, commit, then `closeout run tests`
        - `adds` on the merge base: `no module` path="tests/a.py" line=3
        runs=["cmd_1","cmd_2"]
        attempts={"failed":0,"limit":null}
    """)


def test_one_parts_problem_is_not_made_up_for_by_anothers_red_test():
    story = story_of(f"{TESTS}, parts: [a, b]")
    show(story, red_of(story, "a"), part="a")
    show(story, red_of(story, "b"), replace(SHOWN, problem="`adds` did not pass on the head"), part="b")
    assert shown(story) == text("""
        failed: red run on <base>: `adds` did not pass on the head (`cmd_4`; on the head, `cmd_3`)
        author [push after=["addTest"]]: add a test that fails on an assertion without this change, then
            push
        - `adds` on the merge base: `assert 1 == 2`
        runs=["cmd_1","cmd_3","cmd_2","cmd_4"]
        attempts={"failed":0,"limit":null}
    """)


def test_a_pass_names_a_few_tests_and_counts_the_rest():
    story = story_of()
    story.say(MAINTAINER, "/closeout retry tests Test it.")
    tests = tuple(FailedTest(name, f"{name} != 2") for name in "abc")
    show(story, red_of(story), Comparison(red=5, tests=tests), by=LOCAL)
    assert shown(story) == text("""
        passed: `a`, `b` and 1 more failed on <base> with `a != 2` (`cmd_3`), and passed on the head
            (`cmd_2`) (local, self-reported)
        - `a` on the merge base: `a != 2`
        - `b` on the merge base: `b != 2`
        - `c` on the merge base: `c != 2`
        - and 2 more tests
        runs=["cmd_2","cmd_3"]
        attempts={"failed":0,"limit":null}
    """)
    story.set(pull=None, ci=None)
    assert "self-reported" not in story.item("tests").message


def test_scenarios_need_no_red_run_where_the_issue_declares_none():
    story = story_of(SCENARIOS)
    story.run(outcome={"reports": (REPORT,)})
    assert story.state("tests") == "passed"
    story.issue("- @bdd-adds")
    assert story.state("tests") == "missing"


def test_scenarios_that_the_change_does_not_add_or_the_issue_does_not_declare_need_not_be_red():
    story = declaring()
    story.set(changes=(Change("cart.py"),))
    red = red_of(story, rule="scenarios", files=())
    show(story, red, Comparison(scenarios=(AddedScenario("undeclared", "passed"),)))
    assert shown(story) == text("""
        passed: exit 0, 1 passed, 1.0 s, `cmd_1`
        runs=["cmd_1","cmd_2"]
        attempts={"failed":0,"limit":null}
    """)


def test_every_added_scenario_must_be_red():
    story = declaring()
    show_scenarios(story, ADDS, AddedScenario("pays", "passed", path="tests/a.feature", line=9))
    assert shown(story) == text("""
        failed: `pays` already passes on the merge base, so its steps do not check this change (`cmd_2`)
        author [push after=["addTest"]]: give each new scenario a step that fails on an assertion without
            this change, then push
        - `pays` already passes on the merge base, so its steps do not check this change
            path="tests/a.feature" line=9
        runs=["cmd_1","cmd_2"]
        attempts={"failed":0,"limit":null}
    """)


def test_one_part_in_which_a_scenario_is_red_is_enough():
    story = declaring(f"{SCENARIOS}, parts: [a, b]")
    show_scenarios(story, AddedScenario("adds", "absent"), part="a")
    show_scenarios(story, ADDS, part="b")
    assert shown(story) == text("""
        passed: `a` and `b` passed; `adds` failed on <base>
        - `a`: exit 0, 1 passed, 1.0 s, `cmd_1`
        - `b`: exit 0, 1 passed, 1.0 s, `cmd_3`
        - `adds` failed on the merge base: `1 != 2` path="tests/a.feature" line=3
        runs=["cmd_1","cmd_3","cmd_2","cmd_4"]
        attempts={"failed":0,"limit":null}
    """)


def test_a_report_that_cannot_be_read_shows_no_scenario_to_be_red():
    story = declaring()
    show_scenarios(story, problem="`r.ndjson` is cut short", unreadable=True)
    assert shown(story) == text("""
        failed: `r.ndjson` is cut short (`cmd_2`)
        author [push after=["addTest"]]: give each new scenario a step that fails on an assertion without
            this change, then push
        runs=["cmd_1","cmd_2"]
        attempts={"failed":0,"limit":null}
    """)
    show_scenarios(story, ADDS, problem="`r.ndjson` is cut short", unreadable=True)
    assert shown(story) == text("""
        failed: its red run is of no use: `r.ndjson` is cut short (`cmd_4`)
        author [push after=["addTest"]]: give each new scenario a step that fails on an assertion without
            this change, then push
        - `adds` failed on the merge base: `1 != 2` path="tests/a.feature" line=3
        runs=["cmd_3","cmd_4"]
        attempts={"failed":0,"limit":null}
    """)
    show_scenarios(story, AddedScenario("undeclared", "absent"), problem="cut short", unreadable=True)
    assert story.state("tests") == "passed"


def test_under_both_rules_neither_stands_in_for_the_other():
    story = declaring(BOTH)
    red = red_of(story, rule="both")
    show(story, red, Comparison(scenarios=(ADDS,), why_none="no changed test was red"))
    assert shown(story) == text("""
        failed: red run on <base>: no changed test was red (`cmd_2`; on the head, `cmd_1`)
        author [push after=["addTest"]]: add a test that fails on an assertion without this change, then
            push
        runs=["cmd_1","cmd_2"]
        attempts={"failed":0,"limit":null}
    """)
    show(story, red, replace(SHOWN, scenarios=(AddedScenario("adds", "passed"),)))
    assert story.state("tests") == "failed"
    show(story, red, replace(SHOWN, scenarios=(ADDS,)))
    assert shown(story) == text("""
        passed: `adds` failed on <base> with `assert 1 == 2` (`cmd_4`), and passed on the head (`cmd_1`);
            `adds` failed on <base>
        - `adds` on the merge base: `assert 1 == 2`
        - `adds` failed on the merge base: `1 != 2` path="tests/a.feature" line=3
        runs=["cmd_1","cmd_4"]
        attempts={"failed":0,"limit":null}
    """)


def test_the_rule_for_tests_asks_nothing_of_scenarios():
    story = declaring(TESTS)
    show(story, red_of(story), replace(SHOWN, scenarios=(AddedScenario("adds", "passed"),)))
    assert story.state("tests") == "passed"
