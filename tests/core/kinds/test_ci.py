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
        ("checks: [a], blockOnOthers: true", {"a": "success", "b": "failure"}, "failed"),
        ("checks: [a], blockOnOthers: true", {"a": "pending", "b": "cancelled"}, "failed"),
        ("checks: [a], blockOnOthers: true", {"a": "success", "b": "pending"}, "pending"),
        ("checks: [a], blockOnOthers: true", {"b": "success"}, "pending"),
        ("checks: [a], blockOnOthers: true", {"a": "success", "b": "skipped", "c": "neutral"}, "passed"),
        ("checks: [a], blockOnOthers: true, ignore: [b]", {"a": "success", "b": "failure"}, "passed"),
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


def ran(story, id, event="pull_request", attempt=1, state=None, **jobs):
    for name, result in jobs.items():
        story.check(name, result, run=id)
    worst = min(jobs.values(), key=["pending", "failure", "cancelled", "success", "skipped"].index)
    story.workflow(id, state or worst, attempt=attempt, event=event)


ALL_OR_NAMED = pytest.mark.parametrize("options", ["", "checks: [test]"])


@ALL_OR_NAMED
@pytest.mark.parametrize("ids", [(1, 2), (2, 1)])
@pytest.mark.parametrize(
    ("first", "last", "state"),
    [
        ("failure", "success", "passed"),
        ("cancelled", "success", "passed"),
        ("success", "failure", "failed"),
        ("success", "cancelled", "failed"),
        ("pending", "success", "pending"),
        ("pending", "failure", "pending"),
    ],
)
def test_the_run_that_ends_last_decides_whatever_its_id(options, ids, first, last, state):
    story = story_with(options)
    ran(story, ids[0], test=first), ran(story, ids[1], test=last)
    assert story.state("ci") == state


@ALL_OR_NAMED
def test_a_failure_stands_if_its_run_ends_last_though_its_job_did_not(options):
    story = story_with(options)
    ran(story, 1, state="pending", test="failure"), ran(story, 2, test="success")
    assert story.state("ci") == "pending"
    story.workflow(1, "failure")
    assert story.state("ci") == "failed"


@ALL_OR_NAMED
@pytest.mark.parametrize("events", [("pull_request", "push"), ("push", "pull_request")])
@pytest.mark.parametrize(
    ("other", "state"),
    [
        ({"test": "failure"}, "failed"),
        ({"test": "cancelled"}, "failed"),
        ({"build": "failure", "test": "skipped"}, "failed"),
        ({"build": "pending"}, "pending"),
        ({"test": "skipped"}, "passed"),
    ],
)
def test_a_pass_on_one_event_does_not_speak_for_another(options, events, other, state):
    story = story_with(options)
    ran(story, 1, events[0], **other), ran(story, 2, events[1], test="success")
    assert story.state("ci") == state


def test_a_second_attempt_leaves_the_first_ones_cancelled_jobs_behind():
    story = story_with()
    ran(story, 1, unexpanded="cancelled"), ran(story, 1, attempt=2, linux="success")
    assert story.state("ci") == "passed"


@pytest.mark.parametrize("options", ["", "checks: [test], allowSkipped: true"])
@pytest.mark.parametrize(
    "first",
    [
        {"test": "cancelled"},
        {"build": "cancelled", "test": "skipped"},
        {"build": "failure", "test": "skipped"},
    ],
)
def test_a_run_that_skips_the_work_does_not_replace_one_that_broke_off(options, first):
    story = story_with(options)
    ran(story, 1, **first), ran(story, 2, label="success", **dict.fromkeys(first, "skipped"))
    assert story.state("ci") == "failed"
    ran(story, 3, **dict.fromkeys(first, "success"))
    assert story.state("ci") == "passed"


@pytest.mark.parametrize("options", ["", "checks: [test, deploy], allowSkipped: true"])
@pytest.mark.parametrize("first", [("cancelled", "cancelled"), ("failure", "skipped")])
def test_a_run_that_does_the_work_again_may_skip_a_job(options, first):
    story = story_with(options)
    ran(story, 1, test=first[0], deploy=first[1]), ran(story, 2, test="success", deploy="skipped")
    assert story.state("ci") == "passed"


@pytest.mark.parametrize("run", [None, "pending"])
@pytest.mark.parametrize("cause", ["failure", "cancelled"])
def test_a_skip_that_a_failure_caused_is_that_failure(run, cause):
    story = story_with("checks: [done], allowSkipped: true")
    ran(story, 1, state=run, test=cause, done="skipped")
    assert (story.state("ci"), story.item("ci").message[:11]) == ("failed", "`CI / test`")
    ran(story, 1, attempt=2, test="success", done="skipped")
    assert story.state("ci") == "passed"


@pytest.mark.parametrize(
    ("jobs", "state"),
    [
        ({"bench": "failure", "test": "skipped"}, "failed"),
        ({"deploy": "skipped", "bench": "failure"}, "passed"),
    ],
)
def test_an_ignored_failure_counts_only_through_a_job_skipped_after_it(jobs, state):
    story = story_with("ignore: [bench]")
    ran(story, 1, lint="success", **jobs)
    assert story.state("ci") == state


@pytest.mark.parametrize(
    ("serverless", "event", "asks"),
    [(True, None, True), (True, "dynamic", True), (True, "pull_request", False), (False, None, False)],
)
def test_a_check_whose_end_wakes_no_gate_asks_for_a_recheck(serverless, event, asks):
    story = story_with()
    story.set(serverless=serverless)
    if event:
        story.workflow(1, "pending", event=event)
    story.check("scan", "pending", run=1 if event else None)
    for _ in ("at first", "once it is overdue"):
        [blocker] = story.verdict().blockers
        assert ("/closeout recheck" in blocker.next) == asks
        story.wait(10_000)
