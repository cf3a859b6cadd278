"""What the ledger keeps of threads and scenarios, since the author can take them away."""

import pytest
from msgspec.structs import replace

from closeout.core.model.ledger import ThreadSeen
from closeout.core.people import objections
from tests.support.history import edit_issue
from tests.support.story import AUTHOR, MAINTAINER, OTHER, Story, policy

STRICT = "{id: it, kind: reviewThreads, resolvedBy: reviewer}"


def test_each_change_of_a_thread_is_an_entry_that_keeps_its_first_maker():
    story = Story(policy(STRICT))
    story.thread(OTHER, resolved_by=OTHER)
    (thread,) = story.facts.pull.threads
    first = ThreadSeen(key="thread:1", at=story.case().now, id=thread.id, by=OTHER, path="a.py")
    story.set_pull(threads=())
    gone = replace(first, key="thread:2", at=story.case().now, deleted=True)
    story.set_pull(threads=(replace(thread, author=None, outdated=True, resolved=True),))
    back = replace(first, key="thread:3", at=story.case().now, outdated=True, resolved_by=OTHER)
    assert story.ledger.all(ThreadSeen) == [first, gone, back]


def test_its_makers_approve_command_clears_a_deleted_thread():
    story = Story(policy(STRICT))
    story.thread(OTHER), story.case(), story.set_pull(threads=())
    assert story.state("it") == "pending"
    story.say(OTHER, f"/closeout approve {story.facts.head}")
    assert story.state("it") == "passed"


def test_editing_an_issue_does_not_make_its_scenarios_the_authors_to_drop():
    story = Story(policy())
    edit_issue(story, OTHER, "- @bdd-cart-add"), edit_issue(story, AUTHOR, "Hi\n\n- @bdd-cart-add")
    edit_issue(story, AUTHOR, "Hi")
    assert [scenario.id for scenario in story.case().declared] == ["cart-add"]


@pytest.mark.parametrize(("editor", "shown"), [(MAINTAINER, False), (AUTHOR, True)])
def test_an_edit_is_no_concern_if_it_is_not_the_authors_or_the_old_text_is_known(editor, shown):
    story = Story(policy())
    edit_issue(story, OTHER, "First"), edit_issue(story, editor, "Second")
    first, second = story.facts.issue_texts["#1"]
    story.set(issue_texts={"#1": (first if shown else replace(first, digest=None), second)})
    assert objections.unknown_edits(story.case()) == []
