import pytest

from tests.support.story import Story, policy


def story_with(options="", age=61):
    story = Story(policy(f"{{id: ci, kind: ci, {options}}}"))
    story.case()
    story.wait(age)
    return story


@pytest.mark.parametrize(
    ("options", "checks", "state"),
    [
        ("", {}, "pending"),
        ("allowNone: true", {}, "passed"),
        ("", {"a": "success", "b": "skipped", "c": "neutral"}, "passed"),
        ("", {"a": "skipped"}, "pending"),
        ("", {"a": "success", "b": "pending"}, "pending"),
        ("", {"a": "pending", "b": "failure"}, "failed"),
        ("", {"a": "success", "b": "cancelled"}, "failed"),
        ("ignore: [b*]", {"a": "success", "bench": "failure"}, "passed"),
        ("checks: [a]", {"a": "success", "b": "failure"}, "passed"),
        ("checks: [a, b]", {"a": "success"}, "pending"),
        ("checks: [a]", {"a": "skipped"}, "failed"),
        ("checks: [a]", {"a": "neutral"}, "failed"),
        ("checks: [a], allowSkipped: true", {"a": "skipped"}, "passed"),
        ("checks: ['test (*)']", {"test (1)": "success", "test (2)": "failure"}, "failed"),
        ("checks: ['test [x]']", {"test [x]": "success"}, "passed"),
    ],
)
def test_checks(options, checks, state):
    story = story_with(options)
    for name, result in checks.items():
        story.check(name, result, app="other")
    assert story.state("ci") == state


def test_it_does_not_pass_in_a_heads_first_minute():
    story = story_with(age=0)
    story.check("fast", "success")
    assert story.state("ci") == "pending"
    story.now = story.verdict().recheck_at
    assert story.state("ci") == "passed"


def test_leaving_draft_starts_the_minute_again():
    story = story_with()
    story.set_pull(draft=True)
    story.check("fast", "success")
    story.case(), story.wait(61)
    assert story.state("ci") == "passed"
    story.set_pull(draft=False)
    assert story.state("ci") == "pending"


def test_a_check_that_never_starts_is_named_after_15_minutes():
    story = story_with("checks: [build, deploy]")
    story.check("build", "success")
    story.now = story.verdict().recheck_at
    item = story.item("ci")
    assert (item.state, item.message, item.who) == ("missing", "`deploy` has not started", "maintainer")


@pytest.mark.parametrize("options", ["", "checks: [build]"])
@pytest.mark.parametrize(
    ("run", "state", "who"), [("awaiting_approval", "pending", "maintainer"), ("failure", "failed", "author")]
)
def test_a_workflow_run_with_no_jobs(options, run, state, who):
    story = story_with(options)
    story.check("other", "success", app="other")
    story.workflow(1, run)
    assert (story.state("ci"), story.item("ci").who) == (state, who)


@pytest.mark.parametrize("options", ["", "checks: ['test*']"])
def test_a_running_workflow_may_yet_add_jobs(options):
    story = story_with(options)
    story.workflow(1, "pending")
    story.check("test (1)", "success", run=1)
    assert story.state("ci") == "pending"


@pytest.mark.parametrize("options", ["", "checks: [test]"])
def test_one_name_in_two_workflows_is_two_checks(options):
    story = story_with(options)
    story.workflow(1, "failure", "Web", "web.yml"), story.check("test", "failure", run=1)
    story.workflow(2, "success", "API", "api.yml"), story.check("test", "success", run=2)
    assert story.item("ci").message == "`Web / test` failed"


@pytest.mark.parametrize(
    ("first", "second", "state"),
    [
        (("test", "cancelled"), ("test", "success"), "passed"),
        (("test (${{ matrix.os }})", "cancelled"), ("test (linux)", "success"), "passed"),
        (("test", "success"), ("test", "failure"), "failed"),
        (("test", "failure"), ("test", "skipped"), "failed"),
    ],
)
def test_the_newest_run_of_a_workflow_decides(first, second, state):
    story = story_with()
    story.check("other", "success", app="other")
    for id, (name, result) in enumerate([first, second], start=1):
        story.workflow(id, result), story.check(name, result, run=id)
    assert story.state("ci") == state


def test_the_message_does_not_change_as_checks_finish():
    story = story_with()
    story.check("a", "pending"), story.check("b", "pending")
    before = story.item("ci")
    story.check("a", "success")
    assert story.item("ci") == before
    story.wait(900)
    assert "`b`" in story.item("ci").message


@pytest.mark.parametrize("options", ["", "checks: [test]"])
@pytest.mark.parametrize("attempt", [1, 2])
def test_two_jobs_with_one_name_must_both_pass(options, attempt):
    story = story_with(options)
    story.workflow(1, "failure", attempt=attempt)
    story.check("test", "failure", run=1), story.check("test", "success", run=1)
    assert story.state("ci") == "failed"
    story.workflow(1, "success", attempt=attempt + 1)
    assert story.state("ci") == "passed"


def test_a_job_that_a_newer_failure_skipped_has_not_passed():
    story = story_with("checks: [test]")
    story.workflow(1, "success"), story.check("test", "success", run=1)
    story.workflow(2, "skipped"), story.check("test", "skipped", run=2)
    assert story.state("ci") == "passed"
    (
        story.workflow(3, "failure"),
        story.check("build", "failure", run=3),
        story.check("test", "skipped", run=3),
    )
    assert story.state("ci") == "failed"


def test_the_newer_run_decides_even_if_its_job_started_first():
    story = story_with()
    story.workflow(2, "failure"), story.check("test", "failure", run=2)
    story.workflow(1, "success"), story.check("test", "success", run=1)
    assert story.state("ci") == "failed"
