"""The step that gets a run which counts."""

import pytest

from closeout.core.model.case import OVERDUE, SETTLING
from closeout.core.model.facts import Commit
from closeout.core.model.next_steps import Action, NextStep, ask, wait
from tests.support.history import move_diff
from tests.support.story import HOST, LOCAL, MAINTAINER, TESTS, Story, actions, policy, sha

SERVER = "https://closeout.test"
RECORD = ".github/workflows/closeout-record.yml"
LINT = "{id: lint, kind: command, run: make lint}"
CANCELLED = {"submit": False, "outcome": {"ending": "cancelled"}}
BY_HAND = NextStep(
    "author",
    Action("run", item="tests", server=SERVER, pull=7),
    f"closeout run --server {SERVER} --pr 7 tests",
)
REPAIR = ask(
    "maintainer",
    "repair",
    "no workflow recorded this: see that a job runs the Closeout action, then close and reopen",
)


def trusting(recorders="actions", item=TESTS):
    story = Story(policy(item, top=f"trust: [{recorders}]"))
    story.set(server=SERVER)
    story.case()
    return story


def step(story, id="tests"):
    return story.item(id).step


def rerun(id):
    return NextStep("author", Action("rerun", workflow_run=id), f"gh run rerun {id}")


def test_after_a_failure_the_step_is_that_of_its_recorder():
    story = trusting()
    story.run(by=actions(4), exit_code=1)
    fix = Action("fix", workflow_run=4)
    assert step(story) == NextStep("author", fix, "fix it and push, or `gh run rerun 4` if it was flaky")

    story = trusting("host")
    story.run(by=HOST, exit_code=1)
    assert step(story) == ask("author", "fix", "fix it and push, or `/closeout run tests` if it was flaky")

    story = trusting("local")
    story.run(by=LOCAL, exit_code=1)
    assert step(story) == BY_HAND.preceded(
        "fix", "push", by="author", text=f"fix it, push, then `{BY_HAND.next}`"
    )


def test_where_local_runs_count_one_is_asked_of_someone_who_can_record_it():
    story = trusting("actions, local")
    assert step(story) == BY_HAND
    story.set_pull(fork=True), story.set(server=None)
    assert (step(story).who, step(story).next) == ("maintainer", "closeout run --server URL --pr 7 tests")


@pytest.mark.parametrize(("recorders", "expected"), [("actions, local", rerun(2)), ("local", BY_HAND)])
def test_a_workflow_that_recorded_it_before_is_asked_first_if_it_is_trusted(recorders, expected):
    story = trusting(recorders)
    story.run(by=actions(1))
    story.push()
    story.workflow(2, "success")
    assert step(story) == expected


@pytest.mark.parametrize(("recorders", "serverless"), [("host", False), ("local", True)])
def test_where_nothing_trusted_can_record_the_policy_must_change(recorders, serverless):
    story = trusting(recorders)
    story.set(serverless=serverless)
    assert step(story) == ask(
        "maintainer",
        "editPolicy",
        "nothing trusted can record this: turn on hosted runs, or add `actions` to `trust`;"
        f" an edit of the policy applies here after `/closeout repin {story.case().revision}`",
    )


def test_a_new_head_gets_a_moment_for_its_workflows_to_start():
    story = trusting()
    settled = story.case().head.at + SETTLING
    assert step(story) == wait("wait for this head's workflows to start", settled)
    story.now = settled
    assert step(story) == REPAIR


def test_a_workflow_that_takes_long_is_named():
    story = trusting()
    story.workflow(4, "pending")
    overdue = story.case().head.at + OVERDUE
    assert step(story) == wait("wait for this head's workflows to record it", overdue)
    story.now = overdue
    assert step(story) == wait("wait for `CI` (run 4) to record it")


def test_a_workflow_that_awaits_approval():
    story = trusting()
    story.workflow(4, "awaiting_approval")
    text = "approve the run of `CI` in the pull request's Checks tab"
    assert step(story) == NextStep("maintainer", Action("approveWorkflow", workflow_run=4), text)


def test_a_draft_is_asked_to_leave_draft_unless_a_workflow_failed():
    story = trusting()
    story.set_pull(draft=True)
    assert (step(story).action, step(story).until) == (Action("leaveDraft"), story.case().head.at + SETTLING)
    story.workflow(4, "failure")
    assert step(story) == rerun(4)


def test_the_newest_workflow_run_that_went_wrong_is_run_again():
    story = trusting()
    story.workflow(5, "failure"), story.workflow(4, "cancelled"), story.workflow(6, "success")
    assert step(story) == rerun(4)
    story.set_pull(fork=True)
    text = "push again, or ask a maintainer for `gh run rerun 4`"
    assert step(story) == NextStep("author", Action("push", workflow_run=4), text)


def test_the_workflow_that_recorded_it_before_is_the_only_one_that_matters():
    story = trusting()
    story.run(by=actions(1))
    story.push()
    story.workflow(2, "success"), story.workflow(3, "pending", path="docs.yml")
    assert step(story) == rerun(2)
    story.workflow(2, "skipped"), story.wait(61)
    assert step(story) == ask("author", "push", "push again: `ci.yml` did not run for this head")


@pytest.mark.parametrize(
    ("commit", "event", "obeyed"),
    [
        ("head", "schedule", True),
        ("head", "push", False),
        ("head", "pull_request", False),
        ("old", "schedule", False),
    ],
)
def test_a_skip_mark_matters_only_on_the_head_and_if_github_obeyed_it(commit, event, obeyed):
    story = trusting()
    story.set(commits=(Commit(sha=sha(commit), message="Tidy [skip ci]"),))
    story.workflow(4, "success", event=event), story.wait(61)
    push = ask("author", "push", "push a commit whose message does not say `[skip ci]`")
    assert step(story) == (push if obeyed else REPAIR)


def test_a_merge_group_is_recorded_by_the_workflows_of_its_own_event():
    story = trusting()
    story.set(pull=None)
    story.workflow(4, "failure", event="merge_group"), story.workflow(5, "pending")
    assert step(story) == rerun(4)


@pytest.mark.parametrize(
    ("state", "path", "action"),
    [
        ("failure", "ci.yml", Action("rerun", workflow_run=1)),
        ("pending", "docs.yml", Action("rerun", workflow_run=1)),
        ("pending", "ci.yml", Action("wait")),
        ("awaiting_approval", "ci.yml", Action("approveWorkflow", workflow_run=2)),
    ],
)
def test_a_cancelled_run_is_repeated_by_its_own_workflow_run_unless_another_is_under_way(state, path, action):
    story = trusting()
    story.run(by=actions(1), **CANCELLED)
    story.workflow(2, state, path=path)
    assert step(story).action == action


def test_a_cancelled_local_run_is_repeated_by_hand():
    story = trusting("actions, local")
    story.run(by=LOCAL, **CANCELLED)
    assert (story.item("tests").message, step(story)) == (
        f"`{story.case().runs[0].id}` was cancelled",
        BY_HAND,
    )
    story.set(pull=None, ci=None)
    assert step(story) == NextStep("author", Action("run", item="tests"), "closeout run tests")


def test_a_cancelled_local_run_is_repeated_by_hand_even_where_the_app_could_run_it():
    story = trusting("host, local", TESTS.replace("}", ", container: {image: py}}"))
    story.set(hosting=True), story.set_pull(fork=True)
    story.run(by=LOCAL, **CANCELLED)
    assert step(story) == BY_HAND._replace(who="maintainer")


def test_a_cancelled_hosted_run_is_repeated_by_whatever_can_record():
    story = trusting("host, local")
    story.run(by=HOST, **CANCELLED)
    assert step(story) == BY_HAND


def test_an_item_with_a_container_is_asked_of_the_app():
    story = trusting("host, local", TESTS.replace("}", ", container: {image: py}}"))
    story.set(hosting=True), story.set_pull(fork=True)
    assert step(story).action == Action("allowRun", commit=story.facts.head, comment=True)


@pytest.mark.parametrize(
    ("path", "attempt", "expected"),
    [(RECORD, 1, rerun(4)), (RECORD, 2, REPAIR), ("docs.yml", 1, REPAIR)],
)
def test_after_a_repin_the_recording_workflow_gets_one_more_try(path, attempt, expected):
    story = trusting()
    story.move_base(policy(TESTS, LINT))
    story.say(MAINTAINER, f"/closeout repin {story.case().revision}")
    story.workflow(4, "success", path=path, attempt=attempt), story.wait(61)
    assert step(story, "lint") == expected


def test_a_later_attempt_that_ran_before_the_repin_gets_one_more_try_too():
    story = trusting()
    story.run(by=actions(4, attempt=2))
    story.move_base(policy(TESTS, LINT))
    story.say(MAINTAINER, f"/closeout repin {story.case().revision}")
    assert step(story, "lint") == rerun(4)


def test_a_workflow_that_ran_before_the_diff_made_the_item_apply_gets_one_more_try():
    story = Story(policy(TESTS, LINT.replace("}", ", paths: [web/]}")))
    story.run(by=actions(4))
    move_diff(story, {"web/cart.js": "1"})
    assert step(story, "lint") == rerun(4)
    story.run(by=actions(4, attempt=2)), story.wait(61)
    assert step(story, "lint") == REPAIR


def test_a_workflow_that_ran_under_these_rules_and_left_the_item_out_is_not_run_again():
    story = Story(policy(TESTS, LINT))
    story.run(by=actions(4)), story.wait(61)
    assert step(story, "lint") == REPAIR
