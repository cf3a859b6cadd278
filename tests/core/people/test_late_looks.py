"""Wrong greens that random histories found."""

import pytest

from closeout.core.model.facts import Commit
from tests.support.history import dismiss, edit_issue, move_diff, retarget, say_unheard
from tests.support.story import AUTHOR, MAINTAINER, OTHER, TESTS, Story, actions, policy
from tests.support.well_formed import told

THREADS = "{id: it, kind: reviewThreads, resolvedBy: reviewer}"


def test_a_sign_off_of_another_item_does_not_clear_its_makers_deleted_thread():
    story = Story(policy(THREADS, "{id: demo, kind: manual}"))
    story.thread(OTHER), story.case(), story.set_pull(threads=()), story.case()
    story.say(OTHER, f"/closeout approve {story.facts.head} demo")
    assert (story.state("demo"), story.state("it")) == ("passed", "pending")


def test_an_approval_does_not_clear_a_thread_that_may_have_been_deleted_after_it():
    story = Story(policy(THREADS))
    story.thread(OTHER), story.case()
    story.review(OTHER), story.set_pull(threads=())
    assert story.state("it") == "pending"


def test_a_command_clears_only_the_threads_that_were_known_to_be_deleted():
    story = Story(policy(THREADS))
    story.thread(OTHER), story.thread(OTHER), story.case()
    story.set_pull(threads=story.facts.pull.threads[1:]), story.case()
    say_unheard(story, MAINTAINER, f"/closeout approve {story.facts.head} it"), story.set_pull(threads=())
    assert story.item("it").message == "1 thread deleted before a reviewer resolved it"


def test_a_command_does_not_clear_a_review_that_was_dismissed_after_it():
    story = Story(policy("{id: it, kind: review}"))
    story.review(MAINTAINER), story.review(OTHER, "CHANGES_REQUESTED")
    say_unheard(story, MAINTAINER, f"/closeout approve {story.facts.head} it")
    story.wait(1), dismiss(story, AUTHOR)
    assert story.state("it") == "failed"


def test_a_repin_does_not_accept_a_scenario_that_was_dropped_after_it():
    story = Story(policy())
    edit_issue(story, OTHER, "Nothing to prove")
    say_unheard(story, MAINTAINER, f"/closeout repin {story.case().revision}")
    edit_issue(story, OTHER, "- @bdd-cart-add"), edit_issue(story, AUTHOR, "Nothing to prove")
    assert story.verdict().decision == "blocked"


@pytest.mark.parametrize("approved", [True, False])
def test_the_author_saves_no_attempt_by_making_a_failure_untrusted(approved):
    items = TESTS, "{id: second, kind: review, when: on-failure}"
    story = Story(policy(*items, top="retry: {maxFailedAttemptsPerItem: 1}"))
    story.push({".github/workflows/ci.yml": "1"})
    if approved:
        story.review(MAINTAINER)
    story.run(exit_code=1, by=actions(1))
    if approved:
        dismiss(story, AUTHOR)
    story.push({"a.py": "2"})
    assert (story.state("tests"), story.state("second")) == ("exhausted", "missing")


@pytest.mark.parametrize(
    ("path", "event", "state"),
    [
        ("ci.yml", "pull_request", "pending"),
        ("ci.yml", "push", "passed"),
        ("docs.yml", "pull_request", "passed"),
    ],
)
def test_a_pass_waits_for_another_run_of_its_workflow(path, event, state):
    story = Story(policy(TESTS))
    story.run(by=actions(1))
    story.workflow(2, "pending", path=path, event=event)
    assert story.state("tests") == state


def test_an_approval_that_may_be_of_a_smaller_diff_does_not_cover_the_whole():
    text = policy("{id: it, kind: review}")
    story = Story(text)
    story.push({"cart.py": "1", "tax.py": "1"})
    retarget(story, "own", text), story.set(stacked=True), story.case()
    move_diff(story, {"cart.py": "1"})
    story.review(MAINTAINER), story.set(updated_at=story.now), story.case()
    retarget(story, "main", text), story.set(stacked=False)
    move_diff(story, {"cart.py": "1", "tax.py": "1"})
    assert story.state("it") == "stale"


@pytest.mark.parametrize("exit_code", [0, 1])
def test_a_job_that_ran_again_does_not_renew_another_jobs_stale_result(exit_code):
    story = Story(policy(TESTS, top="revisions: strict"))
    story.issue("Add a cart")
    story.run(job="linux", exit_code=1, by=actions(1))
    story.run(job="windows", exit_code=exit_code, by=actions(1))
    story.issue("Add a basket")
    story.run(job="linux", by=actions(1, attempt=2))
    assert told(story.item("tests")) == "stale author rerun"
    story.run(job="linux", by=actions(1, attempt=3)), story.run(job="windows", by=actions(1, attempt=3))
    assert story.state("tests") == "passed"


def test_a_stale_job_that_a_newer_workflow_run_lacks_is_not_waited_for():
    story = Story(policy(TESTS, top="revisions: strict"))
    story.issue("Add a cart")
    story.run(job="windows", by=actions(1))
    story.issue("Add a basket")
    story.run(job="linux", by=actions(2))
    assert story.state("tests") == "passed"


def test_an_approval_of_a_diff_too_large_to_read_is_for_that_head_alone():
    story = Story(policy())
    story.set(changes_complete=False)
    story.review(MAINTAINER)
    assert story.state("protected-files") == "passed"
    story.push()
    assert story.verdict().decision == "blocked"


def test_a_skipped_workflow_run_does_not_hide_a_stale_job():
    story = Story(policy(TESTS, top="revisions: strict"))
    story.issue("Add a cart")
    story.run(job="linux", by=actions(1)), story.run(job="windows", by=actions(1))
    story.issue("Add a basket")
    story.run(job="linux", by=actions(1, attempt=2))
    story.workflow(2, "skipped")
    assert told(story.item("tests")) == "stale author rerun"


@pytest.mark.parametrize("force", [False, True])
def test_a_link_is_no_proof_of_a_head_that_was_pushed_after_its_comment(force):
    story = Story(policy("{id: it, kind: evidence, media: [link]}"))
    story.case(), say_unheard(story, AUTHOR, "/closeout proof https://example.test/a")
    ledger = story.ledger
    story.push(force=force)
    story.ledger = ledger
    story.set(
        commits=(Commit(sha=story.facts.head, message="Fix", committed_at=None if force else story.now),)
    )
    assert story.state("it") == "missing"
    story.say(AUTHOR, "/closeout proof https://example.test/a")
    assert story.state("it") == "passed"
