"""What the ledger keeps of a review, and which head it takes the review to be of."""

from datetime import timedelta

import pytest

from closeout.core.model.facts import Commit
from closeout.core.model.ledger import Finding, Reviewed
from tests.core.kinds.review.support import codex_reviews, edit_last_review, story_of
from tests.core.reviews.bots.shapes import HEAD, OLD
from tests.support.history import edit_issue, retarget
from tests.support.story import CODEX, MAINTAINER, OTHER

CLEAN = "Didn't find any major issues.\nReviewed commit: "


def test_approvals_and_bots_reviews_are_kept_with_their_context():
    story = story_of()
    story.review(OTHER, "COMMENTED")
    story.review(MAINTAINER), edit_last_review(story, url="approval"), codex_reviews(story, "P2")
    case, (_, approval, review), (thread,) = story.case(), story.facts.pull.reviews, story.facts.pull.threads
    here = {"head": HEAD, "base": "main", "revision": case.revision}
    assert list(case.ledger.all(Reviewed)) == [
        Reviewed(key="review:R2", at=approval.submitted_at, id="R2", by=MAINTAINER, url="approval", **here),
        Reviewed(key="review:R3", at=review.submitted_at, id="R3", by=CODEX, provider="codex", **here),
    ]
    found = {"review": "R3", "severity": "P2", "text": "Fault P2", "url": thread.url, "thread": thread.id}
    assert list(case.ledger.all(Finding)) == [Finding(key=f"finding:{thread.id}", at=case.now, **found)]


def test_a_finding_is_kept_for_each_base_whose_marks_read_it():
    story = story_of(top="agents: [{provider: codex, findings: {P3: [Fault]}}]")
    codex_reviews(story, "P1")
    ledger = story.case().ledger
    assert ledger.last(Reviewed).marked_on == "main"
    assert (ledger.last(Finding).key, ledger.last(Finding).severity) == ("finding:T2:main", "P3")


@pytest.mark.parametrize(
    ("named", "head"), [(OLD, OLD), (HEAD[:7], HEAD), (OLD[:7], None)], ids=["whole", "short", "unknown"]
)
def test_a_bots_review_is_of_the_commit_that_it_names(named, head):
    story = story_of()
    story.review(CODEX, "COMMENTED", CLEAN + named)
    assert story.case().ledger.last(Reviewed).head == head


def test_a_short_sha_that_two_heads_share_names_neither():
    story = story_of()
    story.set(head=HEAD[:7] + "0" * 33), story.review(CODEX, "COMMENTED", CLEAN + HEAD[:7])
    assert story.case().ledger.last(Reviewed).head is None


def test_a_force_push_in_the_same_second_may_have_moved_the_review():
    story = story_of()
    story.review(MAINTAINER), story.set_pull(force_pushed_at=story.now)
    assert story.case().ledger.last(Reviewed).head is None


@pytest.mark.parametrize(
    ("committed", "updated", "parents", "head"),
    [
        (0, 10, (OLD,), HEAD),
        (1, 10, (OLD, "base"), OLD),
        (10, 10, (OLD,), OLD),
        (11, 10, (OLD,), HEAD),
        (11, None, (OLD,), OLD),
        (1, 10, (), None),
    ],
)
def test_a_review_is_not_of_a_commit_that_was_made_after_it(committed, updated, parents, head):
    story = story_of()
    story.review(MAINTAINER)
    commit = Commit(
        sha=HEAD, message="Add", parents=parents, committed_at=story.now + timedelta(seconds=committed)
    )
    story.set(commits=(commit,), updated_at=updated and story.now + timedelta(seconds=updated))
    story.wait(60)
    assert story.case().ledger.last(Reviewed).head == head


def test_a_review_that_is_heard_of_late_keeps_the_base_and_the_issue_of_its_own_time():
    story = story_of()
    edit_issue(story, OTHER, "Add tax.")
    revision = story.case().revision
    story.review(MAINTAINER), edit_issue(story, OTHER, "Add tea.")
    retarget(story, "release", story.texts[story.facts.base_tip])
    kept = story.case().ledger.last(Reviewed)
    assert (kept.base, kept.revision) == ("main", revision)
