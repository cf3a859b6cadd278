"""`kind: reviewThreads`."""

import pytest

from closeout.core.model.facts import Account
from tests.support.story import ADMIN, AUTHOR, CODEX, OTHER, Story, policy

ROBOT = Account(9, "robot", bot=True)


def strict(options="", top=""):
    story = Story(policy(f"{{id: it, kind: reviewThreads, resolvedBy: reviewer, {options}}}", top=top))
    story.set_pull(body="Requested by: @ada")
    return story


@pytest.mark.parametrize(
    ("maker", "resolver", "top", "state"),
    [
        (CODEX, CODEX, "", "passed"),
        (CODEX, ROBOT, "", "pending"),
        (None, ROBOT, "", "pending"),
        (OTHER, None, "", "pending"),
        (OTHER, ADMIN, "", "pending"),
        (OTHER, ADMIN, "maintainers: {allowAuthor: true}", "passed"),
        (OTHER, AUTHOR, "maintainers: {allowAuthor: true}", "pending"),
    ],
)
def test_who_resolves_as_a_reviewer_also_of_a_thread_that_is_then_deleted(maker, resolver, top, state):
    story = strict(top=top)
    story.thread(maker), story.resolve(resolver)
    assert story.state("it") == state
    story.set_pull(threads=())
    assert story.state("it") == state


@pytest.mark.parametrize(
    ("ignore", "outdated", "state"),
    [(True, True, "passed"), (True, False, "pending"), (False, True, "pending")],
)
def test_an_outdated_thread_can_be_ignored_also_once_deleted(ignore, outdated, state):
    story = strict(f"ignoreOutdated: {str(ignore).lower()}")
    story.thread(OTHER, outdated=outdated)
    assert story.state("it") == state
    story.set_pull(threads=())
    assert story.state("it") == state
