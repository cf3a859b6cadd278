"""What a command item says of its runs, word for word."""

from closeout.core.model.facts import Ci
from closeout.core.model.reports import FailedTest, Report
from closeout.core.model.values import digest
from tests.core.kinds.reading import shown, text
from tests.core.runs.test_retries import inherit
from tests.support.story import LOCAL, MAINTAINER, TESTS, Story, actions, policy

PARTS = TESTS.replace("}", ", parts: [a, b]}")
ONE_ATTEMPT = "retry: {maxFailedAttemptsPerItem: 1}"
FAULT = {"ending": "fault", "problems": ("no engine",)}
FAILURES = (FailedTest("adds", "1 != 2", "a.py", 3), FailedTest("loads"))


def junit(**fields):
    return {"reports": (Report(path="r.xml", format="junit", digest=digest(b"r"), **fields),)}


def test_a_run_from_its_start_to_its_submission():
    story = Story(policy(TESTS), local=True)
    assert shown(story) == text("""
        missing: no run on this head
        author [run item="tests"]: closeout run tests
        attempts={"failed":0,"limit":null}
    """)
    record = story.start(by=LOCAL)
    assert shown(story) == text("""
        pending: running as `cmd_1`
        ci [wait]: wait for it
        until="2026-01-01T00:06:03Z"
        runs=["cmd_1"]
        attempts={"failed":0,"limit":null}
    """)
    story.finish(record, **junit(passed=5, flaky=1, flaky_tests=("pays",)))
    assert shown(story) == text("""
        missing: passed, but was not submitted
        author [submit ids=["cmd_1"]]: closeout submit cmd_1
        runs=["cmd_1"]
        attempts={"failed":0,"limit":null}
    """)
    story.submit(record.id)
    assert shown(story) == text("""
        passed: exit 0, 5 passed, 1 flaky, 2.0 s, `cmd_1`
        - `pays` was flaky: it passed on a retry
        runs=["cmd_1"]
        attempts={"failed":0,"limit":null}
    """)


def test_a_failure_lists_its_tests_until_the_attempts_are_spent():
    story = Story(policy(TESTS, top="retry: {maxFailedAttemptsPerItem: 2}"), local=True)
    story.run(by=LOCAL, exit_code=1, outcome=junit(failed=3, failures=FAILURES))
    assert shown(story) == text("""
        failed: exit 1, 3 failed, 1.0 s, `cmd_1`
        author [run item="tests" after=["fix","commit"]]: fix it, commit, then `closeout run tests`
        - `adds`: `1 != 2` path="a.py" line=3
        - `loads`
        - and 1 more in `r.xml`
        runs=["cmd_1"]
        attempts={"failed":1,"limit":2}
    """)
    story.run(by=LOCAL, exit_code=1, outcome=junit(failed=2, failures=FAILURES))
    assert shown(story) == text("""
        exhausted: failed 2 of 2 attempts
        maintainer [retry item="tests"]: closeout retry tests --feedback "<what to do differently>"
        - last on <head>: exit 1, 2 failed, 1.0 s
        - `adds`: `1 != 2` path="a.py" line=3
        - `loads`
        runs=["cmd_2"]
        attempts={"failed":2,"limit":2}
    """)


def test_a_run_that_was_made_with_no_attempt_left_does_not_answer_later_feedback():
    story = Story(policy(TESTS, top=ONE_ATTEMPT))
    story.run(by=actions(1), exit_code=1)
    story.push()
    story.run(by=actions(2), admit=False)
    story.say(MAINTAINER, "/closeout retry tests Mock the clock.")
    assert shown(story) == text("""
        missing: no run since the feedback
        author [rerun workflow_run=2]: gh run rerun 2
        attempts={"failed":0,"limit":1}
        feedback="Mock the clock."
    """)
    story.run(by=actions(2, attempt=2))
    assert shown(story) == text("""
        passed: exit 0, 1.0 s, `cmd_5`
        runs=["cmd_5"]
        attempts={"failed":0,"limit":1}
    """)


def test_attempts_that_other_pull_requests_spent():
    story = Story(policy(TESTS, top="retry: {maxFailedAttemptsPerItem: 3}"))
    inherit(story, "exit 1", "exit 2", "exit 3")
    assert shown(story) == text("""
        exhausted: failed 3 of 3 attempts, counting those in `#6`
        maintainer [retry item="tests" comment=true]: /closeout retry tests <what to do differently>
        - last on <other>: exit 3
        attempts={"failed":3,"limit":3}
    """)


def test_of_several_faults_the_last_is_shown():
    story = Story(policy(TESTS), local=True)
    for problem in ("no image", "no network", "no engine"):
        story.run(by=LOCAL, submit=False, outcome={"ending": "fault", "problems": (problem,)})
    assert shown(story) == text("""
        missing: the runner failed: no engine
        author [run item="tests"]: closeout run tests
        attempts={"failed":0,"limit":null}
    """)


def test_of_several_stale_passes_the_last_is_shown():
    story = Story(policy(TESTS), local=True)
    story.run(by=LOCAL), story.run(by=LOCAL)
    story.push()
    assert shown(story) == text("""
        stale: passed on <old>, but the head is <head>
        author [run item="tests"]: closeout run tests
        runs=["cmd_2"]
        attempts={"failed":0,"limit":null}
    """)


def test_the_worst_part_speaks_for_the_item():
    story = Story(policy(PARTS))
    story.run(part="a", outcome=junit(passed=1, flaky=1, flaky_tests=("pays",)))
    story.run(part="b", submit=False)
    assert shown(story) == text("""
        missing: part `b`: passed, but was not submitted
        author [submit ids=["cmd_2"] comment=true]: /closeout submit cmd_2
        - `a`: exit 0, 1 passed, 1 flaky, 1.0 s, `cmd_1`
        - `b`: passed, but was not submitted
        - `pays` was flaky: it passed on a retry
        runs=["cmd_1","cmd_2"]
        attempts={"failed":0,"limit":null}
    """)
    story.run(part="b")
    assert shown(story) == text("""
        passed: `a` and `b` passed
        - `a`: exit 0, 1 passed, 1 flaky, 1.0 s, `cmd_1`
        - `b`: exit 0, 1.0 s, `cmd_3`
        - `pays` was flaky: it passed on a retry
        runs=["cmd_1","cmd_3"]
        attempts={"failed":0,"limit":null}
    """)


def test_a_self_reported_run_is_labelled_among_others():
    story = Story(policy(TESTS, top="trust: [actions, local]"))
    story.run(by=LOCAL), story.run(by=actions(1))
    assert shown(story) == text("""
        passed: 2 runs passed (local, self-reported)
        runs=["cmd_1","cmd_2"]
        attempts={"failed":0,"limit":null}
    """)


def test_a_pass_whose_workflow_has_not_ended_well():
    story = Story(policy(TESTS))
    story.run(by=actions(1))
    story.workflow(1, "pending")
    assert shown(story) == text("""
        pending: passed so far; other jobs may record it too
        ci [wait]: wait for `CI` to end
        runs=["cmd_1"]
        attempts={"failed":0,"limit":null}
    """)
    story.workflow(1, "awaiting_approval")
    assert shown(story) == text("""
        pending: passed so far; the rest awaits approval
        maintainer [approveWorkflow workflow_run=1]: approve the run of `CI` in the pull request's Checks
            tab
        runs=["cmd_1"]
        attempts={"failed":0,"limit":null}
    """)
    story.workflow(1, "cancelled")
    assert shown(story) == text("""
        missing: `CI` was cancelled, so some of its runs may be missing
        author [rerun workflow_run=1]: gh run rerun 1
        runs=["cmd_1"]
        attempts={"failed":0,"limit":null}
    """)
    story.set(ci=Ci())
    assert shown(story) == text("""
        missing: passed in workflow run 1, which GitHub does not list for this head
        author [recheck]: `/closeout recheck`; if it was deleted, push
        runs=["cmd_1"]
        attempts={"failed":0,"limit":null}
    """)


def test_a_pass_beside_a_job_that_faulted():
    story = Story(policy(TESTS))
    story.run(by=actions(1), job="linux"), story.run(by=actions(1), job="mac", submit=False, outcome=FAULT)
    assert shown(story) == text("""
        missing: the runner failed: no engine
        author [rerun workflow_run=1]: gh run rerun 1
        runs=["cmd_1"]
        attempts={"failed":0,"limit":null}
    """)


def test_a_pass_beside_a_job_that_never_recorded():
    story = Story(policy(PARTS.replace("a, b", "a")))
    story.run(by=actions(1), part="a", job="mac")
    story.push()
    story.run(by=actions(2), part="a", job="linux"), story.workflow(2, "cancelled")
    assert shown(story) == text("""
        missing: part `a`: `CI` ended before one of its jobs had recorded this
        author [rerun workflow_run=2]: gh run rerun 2
        - `a`: `CI` ended before one of its jobs had recorded this
        runs=["cmd_3"]
        attempts={"failed":0,"limit":null}
    """)


def test_a_pass_beside_a_job_that_is_stale():
    story = Story(policy(TESTS, top="revisions: strict"))
    story.run(by=actions(1), job="mac")
    story.issue("Add a cart")
    story.run(by=actions(1, attempt=2), job="linux")
    assert shown(story) == text("""
        stale: in one job, it ran for revision `0000000000000000` of the issue, which is now
            `0bf24c0c704a22d6`
        author [rerun workflow_run=1]: gh run rerun 1
        runs=["cmd_1"]
        attempts={"failed":0,"limit":null}
    """)


def test_a_setup_step_that_no_changed_file_needs():
    story = Story(policy(TESTS, top="setup: [{id: install, run: npm ci, paths: [web/]}]"))
    assert shown(story, "install") == text("""
        skipped: no changed file matches its paths
    """)
    assert story.item("install").kind == "setup"
