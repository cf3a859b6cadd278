"""GitHub's times are whole seconds, so an act gets no credit for a change in its own second."""

from msgspec.structs import replace

from closeout.core.model.facts import Change, Retarget
from closeout.core.model.ledger import Reviewed
from closeout.core.people import acts
from tests.support.history import edit_issue, move_diff
from tests.support.story import MAINTAINER, OTHER, Story, policy

REVIEW = "{id: it, kind: review}"


def test_an_approval_in_the_second_of_a_retarget_is_for_neither_base():
    story = Story(policy(REVIEW))
    story.case(), story.review(MAINTAINER)
    story.set_pull(retargets=(Retarget(story.now, "own"),))
    assert story.state("it") == "stale"
    assert story.ledger.last(Reviewed).base is None


def test_an_approval_in_the_second_of_a_move_of_the_base_is_not_of_the_new_diff():
    story = Story(policy(REVIEW))
    story.case(), story.review(MAINTAINER), story.wait(-1), move_diff(story, {"src/tax.py": "1"})
    assert story.state("it") == "stale"


def test_an_act_in_the_second_of_an_edit_is_for_the_text_before_it():
    story = Story(policy())
    edit_issue(story, OTHER, "One phone")
    opened_at, first = story.now, story.case().revision
    edit_issue(story, OTHER, "A phone and a watch")
    edited_at, case = story.now, story.case()
    assert acts.revision_at(case, edited_at) == first
    assert acts.revision_at(case, opened_at) == acts.UNKNOWN_REVISION


def test_an_act_in_the_second_that_an_issue_was_linked_is_for_no_known_text():
    story = Story(policy())
    story.issue("One phone"), story.set_pull(relinked_at=story.now)
    assert acts.revision_at(story.case(), story.facts.pull.relinked_at) == acts.UNKNOWN_REVISION


def test_a_request_for_changes_in_the_second_of_an_approve_command_withdraws_it():
    story = Story(policy())
    story.set(changes=(Change(".github/workflows/ci.yml", digest="1"),))
    story.say(MAINTAINER, f"/closeout approve {story.facts.head}")
    story.review(MAINTAINER, "CHANGES_REQUESTED")
    pull = story.facts.pull
    story.set_pull(reviews=(replace(pull.reviews[0], submitted_at=pull.comments[0].created_at),))
    assert story.state("protected-files") == "missing"
