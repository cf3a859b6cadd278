"""The author cannot erase an objection."""

import pytest
from msgspec.structs import replace

from tests.support.history import dismiss, edit_issue
from tests.support.story import ADMIN, AUTHOR, CODEX, MAINTAINER, OTHER, Story, policy

STRICT = "{id: it, kind: reviewThreads, resolvedBy: reviewer}"
BOTH, ONE = "- @bdd-cart-add\n- @bdd-cart-total", "- @bdd-cart-add"


def clear(story, by=MAINTAINER):
    return story.say(by, f"/closeout approve {story.facts.head} it")


def objected():
    story = Story(policy("{id: it, kind: review}"))
    story.set_pull(body="Requested by: @ada")
    story.review(MAINTAINER), story.review(OTHER, "CHANGES_REQUESTED")
    return story


@pytest.mark.parametrize(
    ("by", "state"),
    [
        (AUTHOR, "failed"),
        (ADMIN, "failed"),
        (CODEX, "failed"),
        (None, "failed"),
        (OTHER, "passed"),
        (MAINTAINER, "passed"),
    ],
)
def test_who_can_dismiss_a_request_for_changes(by, state):
    story = objected()
    dismiss(story, by)
    assert story.state("it") == state


@pytest.mark.parametrize("way_out", [clear, lambda story: story.review(OTHER)])
def test_a_dismissed_request_stands_until_its_maker_or_a_maintainer_clears_it(way_out):
    story = objected()
    assert clear(story).refused
    dismiss(story, AUTHOR), story.push(), story.review(MAINTAINER)
    assert clear(story, AUTHOR).refused
    assert f"`/closeout approve {story.facts.head[:7]} it`" in story.item("it").next
    way_out(story)
    assert story.state("it") == "passed"


@pytest.mark.parametrize("dismisser", [AUTHOR, OTHER])
def test_asking_for_changes_withdraws_an_earlier_approve_command_for_good(dismisser):
    story = Story(policy())
    story.push({".github/workflows/ci.yml": "1"})
    story.say(MAINTAINER, f"/closeout approve {story.facts.head}")
    story.review(MAINTAINER, "CHANGES_REQUESTED"), dismiss(story, dismisser)
    assert story.state("protected-files") == "missing"


def test_an_approve_command_ends_the_same_maintainers_earlier_request():
    story = objected()
    story.push({".github/workflows/ci.yml": "1"})
    story.say(OTHER, f"/closeout approve {story.facts.head}")
    assert story.verdict().decision == "accepted"


@pytest.mark.parametrize("way_out", [clear, lambda story: story.review(OTHER)])
def test_a_deleted_thread_stands_until_its_maker_or_a_maintainer_clears_it(way_out):
    story = Story(policy(STRICT))
    story.thread(OTHER), story.review(OTHER), story.case()
    story.set_pull(threads=())
    story.push(), story.review(MAINTAINER)
    assert (story.state("it"), story.item("it").action.item) == ("pending", "it")
    way_out(story)
    assert story.state("it") == "passed"


def test_clearing_one_deleted_thread_does_not_clear_the_next():
    story = Story(policy(STRICT))
    story.thread(OTHER), story.thread(OTHER), story.case()
    story.set_pull(threads=story.facts.pull.threads[1:]), story.case()
    assert not clear(story).refused
    story.set_pull(threads=())
    assert story.item("it").message == "1 thread deleted before a reviewer resolved it"


@pytest.mark.parametrize(
    ("item", "maker", "resolver", "state"),
    [
        (STRICT, OTHER, AUTHOR, "pending"),
        (STRICT, OTHER, OTHER, "passed"),
        (STRICT, AUTHOR, None, "passed"),
        ("{id: it, kind: reviewThreads}", OTHER, None, "passed"),
    ],
)
def test_only_a_thread_that_needed_a_reviewer_is_missed(item, maker, resolver, state):
    story = Story(policy(item))
    story.thread(maker, resolved=bool(resolver), resolved_by=resolver), story.case()
    story.set_pull(threads=())
    assert story.state("it") == state
    assert story.ledger.entries == story.case().ledger.entries


def test_a_maintainer_can_clear_a_finding_whose_thread_was_deleted():
    story = Story(policy("{id: it, kind: review, providers: [codex]}"))
    story.review(CODEX, "COMMENTED", findings=["![P1 Badge](https://img.test/p1) No tax"]), story.case()
    story.set_pull(threads=())
    assert story.item("it").next.endswith(" it`, since its thread was deleted")
    clear(story)
    assert story.state("it") == "passed"


@pytest.mark.parametrize(
    ("writer", "editor", "required"),
    [(OTHER, AUTHOR, 2), (OTHER, ADMIN, 2), (OTHER, CODEX, 2), (OTHER, MAINTAINER, 1), (AUTHOR, AUTHOR, 1)],
)
def test_a_scenario_taken_out_before_the_pull_request_was_opened(writer, editor, required):
    story = Story(policy())
    story.set_pull(body="Requested by: @ada")
    edit_issue(story, writer, BOTH), edit_issue(story, editor, ONE), edit_issue(story, OTHER, f"{ONE}\n\nHi")
    assert len(story.case().declared) == required


def test_it_outlasts_the_issues_history_until_a_maintainer_repins():
    story = Story(policy())
    edit_issue(story, OTHER, BOTH), edit_issue(story, AUTHOR, "Nothing to prove"), story.case()
    texts = story.facts.issue_texts
    story.set(issue_texts={})
    step = story.item("bdd").next
    story.set(issue_texts=texts)
    story.say(MAINTAINER, step)
    assert story.verdict().decision == "accepted"
    story.set(issue_texts={"#1": (replace(texts["#1"][0], digest=None, scenarios=()), texts["#1"][1])})
    assert "no longer shows" in story.verdict().notices[0]
