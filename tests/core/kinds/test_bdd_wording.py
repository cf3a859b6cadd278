"""What the items for scenarios say, word for word."""

from closeout.core.model.issues import Issue
from closeout.core.model.reports import FailedTest, Report
from closeout.core.model.values import digest
from tests.core.kinds.reading import shown, text
from tests.core.runs.cucumber import reporting, scenario
from tests.support.story import LOCAL, MAINTAINER, Story, policy

FEATURES = "{id: features, kind: command, run: cucumber-js, reports: {cucumber: [out.ndjson]}}"
SMOKE = "{id: smoke, kind: bdd, tags: '@smoke'}"
ADDS, PAYS = scenario("adds"), scenario("pays", line=9)


def declaring(ids, *items, top="", local=False):
    story = Story(policy(*items, top=top), local)
    declare(story, ids)
    story.case()
    return story


def declare(story, ids):
    story.issue("\n".join(f"- @bdd-{id}" for id in ids.split()))


def test_an_issue_with_errors():
    story = Story(policy(FEATURES))
    story.set(issues=(Issue("#1", "x", problems=("line 2 is not Gherkin", "line 5 has no id")),))
    assert shown(story, "bdd") == text("""
        invalid: line 2 is not Gherkin
        author [editIssue]: correct the issue, or the reference to it
        - line 5 has no id
    """)


def test_a_command_that_has_written_no_report():
    story = declaring("adds", FEATURES, top="retry: {maxFailedAttemptsPerItem: 1}")
    junit = Report(path="r", format="junit", digest=digest(b""), failed=1, failures=(FailedTest("loads"),))
    story.run("features", exit_code=1, outcome={"reports": (junit,)})
    assert shown(story, "bdd") == text("""
        missing: needs the report of `features`: failed 1 of 1 attempt
        ci [wait]: wait for `features` to run again
        runs=["cmd_1"]
        scenarios={"adds":"missing"}
    """)
    story.say(MAINTAINER, "/closeout retry features Install it first.")
    assert shown(story, "bdd") == text("""
        failed: needs the report of `features`: exit 1, 1 failed, 1.0 s, `cmd_1`
        author [fix]: fix it and push, or `/closeout run features` if it was flaky
        runs=["cmd_1"]
        scenarios={"adds":"missing"}
    """)


def test_every_part_of_the_command_must_report():
    story = declaring("adds", FEATURES.replace("run:", "parts: [a, b], run:"))
    story.run("features", part="a", outcome=reporting(ADDS))
    assert story.state("bdd") == "missing"


def test_a_pass_with_a_flaky_scenario():
    story = declaring("adds pays", FEATURES)
    story.run("features", outcome=reporting(scenario("adds", flaky=True), PAYS))
    assert shown(story, "bdd") == text("""
        passed: 2 of 2 scenarios
        - `Adds` was flaky: it passed on a retry
        runs=["cmd_1"]
        scenarios={"adds":"passed","pays":"passed"}
    """)


def test_each_scenario_that_did_not_pass_has_one_line():
    story = declaring("adds pays ships taxes", FEATURES)
    failed, undefined = scenario("adds", "failed", message="1 != 2"), scenario("taxes", "undefined", line=-1)
    story.run("features", exit_code=1, outcome=reporting(failed, PAYS, undefined))
    assert shown(story, "bdd") == text("""
        failed: 1 of 4 scenarios; `adds` failed
        author [fix]: make each scenario run and pass, then push
        - `ships` is in no feature that ran
        - `Adds` failed: `1 != 2` path="features/cart.feature" line=3
        - `Taxes` has an undefined step path="features/cart.feature"
        runs=["cmd_1"]
        scenarios={"adds":"failed","pays":"passed","ships":"missing","taxes":"undefined"}
    """)


def test_a_scenario_with_no_id_is_told_by_its_name():
    story = declaring("", FEATURES, SMOKE, local=True)
    story.run("features", by=LOCAL, outcome=reporting(scenario("adds", "skipped", tags=("@smoke",))))
    assert shown(story, "smoke") == text("""
        failed: 0 of 1 scenario; `Adds` was skipped
        author [fix]: make it run and pass, then commit and run it again
        - `Adds` was skipped path="features/cart.feature" line=3
        runs=["cmd_1"]
        scenarios={}
    """)


def test_passed_scenarios_in_a_run_that_went_wrong():
    story = declaring("adds", FEATURES)
    story.run("features", exit_code=1, outcome=reporting(ADDS))
    assert shown(story, "bdd") == text("""
        failed: 1 of 1 scenario; its run failed: exit 1, 1 passed, 1.0 s, `cmd_1`
        author [fix]: make it run and pass, then push
        runs=["cmd_1"]
        scenarios={"adds":"passed"}
    """)
    story.run("features", outcome=reporting(ADDS, problems=("the run did not finish",)))
    assert shown(story, "bdd") == text("""
        failed: 1 of 1 scenario; the run did not finish
        author [fix]: make it run and pass, then push
        - the run did not finish
        runs=["cmd_2"]
        scenarios={"adds":"passed"}
    """)


def test_with_no_command_in_the_policy_an_ordinary_one_reports():
    story = declaring("adds", local=True)
    story.run(None, by=LOCAL)
    assert shown(story, "bdd") == text("""
        missing: no trusted, submitted run wrote a Cucumber report
        author [run argv=["COMMAND"] cucumber=["FILE"]]: closeout run --cucumber FILE -- COMMAND
        scenarios={"adds":"missing"}
    """)
    story.run(None, by=LOCAL, argv=("cucumber-js",), outcome=reporting(ADDS))
    story.run(None, by=LOCAL, argv=("lint",))
    assert shown(story, "bdd") == text("""
        passed: 1 of 1 scenario
        runs=["cmd_2"]
        scenarios={"adds":"passed"}
    """)
    story.push()
    assert story.item("bdd").message.startswith("passed on ")


def test_where_nothing_will_record_a_report_the_policy_must_ask_for_one():
    story = declaring("adds", top="pin: latest")
    story.wait(61)
    assert shown(story, "bdd") == text("""
        missing: no trusted, submitted run wrote a Cucumber report
        maintainer [editPolicy]: give a command in the policy `reports: {cucumber: [FILE]}`, and record it
        scenarios={"adds":"missing"}
    """)
    assert shown(declaring("adds", top="pin: latest\ntrust: [host]"), "bdd") == shown(story, "bdd")


def test_a_dropped_scenario_that_passes_needs_nobody():
    story = declaring("adds pays", FEATURES)
    story.run("features", outcome=reporting(ADDS, PAYS))
    declare(story, "adds")
    assert (story.state("bdd"), story.item("bdd").details) == ("passed", ())


def test_a_dropped_scenario_goes_to_a_maintainer_once_the_rest_pass():
    story = declaring("adds pays", FEATURES)
    declare(story, "adds")
    story.run("features", outcome=reporting(scenario("adds", "skipped")))
    assert story.item("bdd").who == "author"
    story.run("features", outcome=reporting(ADDS, scenario("other", "skipped", line=9)))
    assert shown(story, "bdd") == text("""
        failed: 1 of 2 scenarios; `pays` is in no feature that ran; the issue dropped or rewrote `pays`,
            which stays required until `/closeout repin 5d53ea69e602a810`
        maintainer [repin revision="5d53ea69e602a810" comment=true]: /closeout repin 5d53ea69e602a810
        - the issue dropped or rewrote `pays`, which stays required until `/closeout repin 5d53ea69e602a810`
        - `pays` is in no feature that ran
        runs=["cmd_2"]
        scenarios={"adds":"passed","pays":"missing"}
    """)


def test_a_dropped_scenario_waits_for_a_run_that_could_prove_it():
    story = declaring("adds", FEATURES, local=True)
    declare(story, "")
    assert shown(story, "bdd") == text("""
        missing: needs the report of `features`: no run on this head
        author [run item="features"]: closeout run features
        - the issue dropped or rewrote `adds`, which stays required until `closeout repin`
        scenarios={"adds":"missing"}
    """)


def test_a_dropped_scenario_that_nothing_could_prove_goes_to_a_maintainer():
    story = declaring("adds pays", local=True)
    declare(story, "adds")
    assert story.item("bdd").who == "author"
    declare(story, "")
    assert shown(story, "bdd") == text("""
        missing: the issue dropped or rewrote `adds` and `pays`, which stay required until `closeout repin`
        maintainer [repin]: closeout repin
        scenarios={"adds":"missing","pays":"missing"}
    """)
