"""Which approvals stand, and why one is stale."""

import pytest

from closeout.core.model.ledger import Reviewed
from closeout.core.people import approvals
from tests.support.story import CODEX, MAINTAINER, OTHER, Story, policy, sha

REVIEW = "{id: it, kind: review}"


@pytest.mark.parametrize(("opinion", "state"), [("APPROVED", "passed"), ("CHANGES_REQUESTED", "failed")])
def test_a_later_comment_changes_nobodys_opinion(opinion, state):
    story = Story(policy(REVIEW))
    story.review(OTHER, opinion), story.review(OTHER, "COMMENTED"), story.review(CODEX), story.review(None)
    assert [review.author for review in approvals.opinions(story.case())] == [OTHER]
    assert story.state("it") == state


def test_a_sign_off_of_an_item_is_no_approval_of_the_head():
    story = Story(policy(REVIEW, "{id: demo, kind: manual}"))
    story.say(MAINTAINER, f"/closeout approve {story.facts.head} demo")
    assert (story.state("demo"), story.state("it")) == ("passed", "missing")


@pytest.mark.parametrize("deleted", [False, True])
def test_only_a_request_for_changes_after_an_approve_command_withdraws_it(deleted):
    story = Story(policy(REVIEW))
    story.say(MAINTAINER, "Hm"), story.review(MAINTAINER, "CHANGES_REQUESTED")
    story.say(MAINTAINER, f"/closeout approve {story.facts.head}")
    if deleted:
        story.set_pull(comments=())
    assert story.state("it") == "passed"
    story.review(MAINTAINER, "CHANGES_REQUESTED")
    assert story.state("it") == "failed"


def test_a_stale_one_is_called_a_persons_approval_or_a_bots_review():
    story = Story(policy(REVIEW))
    story.say(OTHER, f"/closeout approve {story.facts.head}"), story.review(MAINTAINER), story.review(CODEX)
    story.push()
    case, head = story.case(), sha("head")[:7]
    acts = approvals.given(case)[-1], *case.ledger.all(Reviewed)
    assert [approvals.why_stale(case, act) for act in acts] == [
        f"the approval by `mia` was for {head}",
        f"the approval by `max` was for {head}",
        f"the review by `chatgpt-codex-connector` was for {head}",
    ]
