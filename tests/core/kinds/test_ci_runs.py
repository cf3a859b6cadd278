"""What a workflow run as a whole adds to its jobs' checks, and which base branch it ran against."""

from datetime import timedelta

import pytest
from msgspec.structs import replace

from closeout.core.model.facts import Ci, Retarget
from tests.core.kinds.test_ci import ran, story_with
from tests.support.wording import assert_reads


def change_runs(story, **fields):
    ci = story.facts.ci
    story.set(ci=Ci(ci.checks, tuple(replace(run, **fields) for run in ci.runs)))


def retargeted(options="", event="pull_request", seconds=1, previous="own", automatic=False):
    """Its base was changed that many `seconds` after its one run, which passed, was created."""
    story = story_with(options)
    ran(story, 1, event, test="success"), story.check("scan", "success", app="other")
    change_runs(story, created_at=story.now)
    story.set_pull(retargets=(Retarget(story.now + timedelta(seconds=seconds), previous, automatic),))
    return story


def test_a_pass_against_a_base_that_was_left_is_stale():
    assert_reads(
        retargeted().item("ci"),
        """
        stale: `CI / test` ran against another base branch
        author [push]: push, to start this base's workflows afresh
        """,
    )


@pytest.mark.parametrize(
    "because",
    [{"seconds": 0}, {"previous": "main"}, {"automatic": True}, {"event": "push"}],
    ids=["the retarget started it", "the base came back", "the base was merged", "it has no base"],
)
def test_a_pass_outlasts_a_retarget(because):
    assert retargeted(**because).state("ci") == "passed"


@pytest.mark.parametrize(("merged_into", "state"), [("own too", "stale"), ("main", "passed")])
def test_merging_the_base_into_another_branch_of_ones_own_does_not_carry_a_pass(merged_into, state):
    story = retargeted(automatic=True)
    by_hand = Retarget(story.now + timedelta(seconds=2), merged_into)
    story.set_pull(retargets=(*story.facts.pull.retargets, by_hand))
    assert story.state("ci") == state


@pytest.mark.parametrize(
    ("options", "state"),
    [("checks: [test]", "stale"), ("checks: [scan]", "passed"), ("ignore: [test]", "passed")],
)
def test_the_base_matters_only_for_the_checks_that_count(options, state):
    assert retargeted(options).state("ci") == state


def test_a_failure_is_shown_before_a_stale_pass():
    story = retargeted()
    story.check("scan", "failure", app="other")
    assert story.state("ci") == "failed"


def test_a_pass_that_another_pull_request_may_have_started_is_stale():
    story = story_with()
    ran(story, 1, test="success"), change_runs(story, created_at=story.now)
    assert story.state("ci") == "passed"
    change_runs(story, foreign=True)
    assert (story.state("ci"), story.item("ci").action.type) == ("stale", "closeOther")


def test_ignoring_a_workflow_ignores_its_jobs():
    story = story_with("ignore: [CI]")
    ran(story, 1, test="failure"), story.check("scan", "success", app="other")
    assert story.state("ci") == "passed"


def test_an_ignored_failure_may_have_caused_a_skip_in_the_same_second():
    story = story_with("ignore: [bench]")
    ran(story, 1, lint="success", test="skipped", bench="failure")
    ci = story.facts.ci
    story.set(ci=Ci(tuple(replace(check, at=story.now) for check in ci.checks), ci.runs))
    assert story.state("ci") == "failed"


def test_an_ignored_job_that_has_not_failed_caused_no_skip():
    story = story_with("ignore: [bench]")
    ran(story, 1, state="success", bench="pending", lint="success", test="skipped")
    assert story.state("ci") == "passed"


def test_a_failure_causes_only_skips_and_only_in_its_own_run():
    story = story_with("checks: [test, deploy], allowSkipped: true")
    ran(story, 1, test="success", bench="failure")
    story.workflow(2, "success", "Release", "release.yml"), story.check("deploy", "skipped", run=2)
    assert story.state("ci") == "passed"


@pytest.mark.parametrize(("name", "state"), [("test?", "pending"), ("test1", "passed")])
def test_a_running_workflow_is_waited_for_if_a_glob_may_match_more_of_its_jobs(name, state):
    story = story_with(f"checks: ['{name}']")
    ran(story, 1, state="pending", test1="success")
    assert story.state("ci") == state


@pytest.mark.parametrize("state", ["failure", "awaiting_approval"])
def test_a_workflow_with_none_of_the_named_checks_blocks_nothing_once_they_have_passed(state):
    story = story_with("checks: [test]")
    ran(story, 1, test="success"), story.workflow(2, state, "Docs", "docs.yml")
    assert story.state("ci") == "passed"


def test_a_failure_is_shown_at_once_though_another_named_check_has_not_started():
    story = story_with("checks: [test, deploy]")
    story.check("test", "failure")
    assert story.state("ci") == "failed"


@pytest.mark.parametrize(("run", "state"), [("pending", "pending"), ("cancelled", "failed")])
@pytest.mark.parametrize("so_far", [{"setup": "success"}, {"build": "success"}])
def test_a_run_owes_each_named_job_that_its_workflow_ran_on_another_event(run, state, so_far):
    story = story_with("checks: [build, test]")
    ran(story, 1, "push", build="success", test="success"), ran(story, 2, state=run, **so_far)
    assert story.state("ci") == state
    ran(story, 2, attempt=2, build="success", test="success")
    assert story.state("ci") == "passed"


@pytest.mark.parametrize(
    ("name", "unexpanded"),
    [("test (3.12)", "test"), ("test / unit", "test"), ("Test on mac", "Test on ${{ matrix.os }}")],
)
@pytest.mark.parametrize("options", ["", ", allowSkipped: true"])
def test_a_push_run_does_not_stand_in_for_a_matrix_that_a_failure_skipped(name, unexpanded, options):
    story = story_with(f"checks: ['{name}']{options}")
    ran(story, 1, "push", build="success", **{name: "success"})
    ran(story, 2, build="failure", **{unexpanded: "skipped"})
    assert (story.state("ci"), story.item("ci").message) == ("failed", "`CI / build` failed")
    ran(story, 2, attempt=2, build="success", **{name: "success"})
    assert story.state("ci") == "passed"


@pytest.mark.parametrize("name", ["test (3.12)", "test (*)", "CI / test (3.12)"])
@pytest.mark.parametrize("passed_before", [False, True])
def test_a_matrix_that_a_failure_skipped_is_that_failure_until_a_later_run_passes(name, passed_before):
    story, legs = story_with(f"checks: ['{name}']"), {"test (3.12)": "success"}
    if passed_before:
        ran(story, 1, build="success", **legs)
    ran(story, 2, build="failure", test="skipped")
    assert (story.item("ci").who, story.item("ci").message) == ("author", "`CI / build` failed")
    ran(story, 3, **legs)
    assert story.state("ci") == "passed"


def test_a_push_run_does_not_stand_in_for_a_job_that_was_to_follow_a_cancelled_one():
    story = story_with("checks: [test]")
    ran(story, 1, "push", build="success", test="success")
    ran(story, 2, state="cancelled", build="cancelled")
    assert story.state("ci") == "failed"


@pytest.mark.parametrize(
    "jobs",
    [
        {"docs": "failure", "deploy": "skipped"},
        {"docs": "failure", "tes": "skipped"},
        {"docs": "success", "test": "skipped"},
    ],
)
def test_a_job_may_be_meant_for_one_event(jobs):
    story = story_with("checks: ['test (3.12)']")
    ran(story, 1, **{"test (3.12)": "success"}), ran(story, 2, "push", **jobs)
    assert story.state("ci") == "passed"
