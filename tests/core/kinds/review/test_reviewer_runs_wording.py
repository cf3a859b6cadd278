"""What a `review` item says about the reviewers that Closeout starts."""

from closeout.core.kinds.review.reviewer_runs import claim_key
from closeout.core.model.facts import Check, Ci
from closeout.core.model.review_records import Identity
from tests.core.kinds.review.support import inherit_failed_review, reads, story_of
from tests.support.history import retarget
from tests.support.reviewed import criterion, finding, open_format_story, reviewed, story_with
from tests.support.story import AUTHOR, LOCAL, OTHER, actions

TWO = "providers: [codex, claude], count: 2, reviewer: [ask]"


def test_in_a_checkout():
    story = story_with(local=True)
    reads(
        story,
        """
        missing: no review of this head
        author [review item="it"]: closeout review it
        """,
    )
    reviewed(story, findings=[finding("P3")])
    reads(
        story,
        """
        passed: reviewed by `codex`, 1 minor finding
        - P3 at `src/cart.py:12`: `No tax` path="src/cart.py" line=12
        """,
    )
    story.issue("Add tax.")
    reads(
        story,
        """
        stale: the review by `codex` was for an earlier revision of the issue
        author [review item="it"]: closeout review it
        """,
    )
    reviewed(story, findings=[finding()])
    reads(
        story,
        """
        failed: `codex` found a P1: `No tax`
        author [fix]: fix it, commit, then `closeout review it`; if it is mistaken, ask a maintainer to
            `retry` this item
        - P1 at `src/cart.py:12`: `No tax` path="src/cart.py" line=12
        """,
    )


def test_several_reviews_are_counted():
    story = story_of(TWO, local=True)
    assert story.item("it").message == "0 of 2 reviews"
    reviewed(story, revision="old")
    assert (
        story.item("it").message
        == "0 of 2 reviews; the review by `codex` was for an earlier revision of the issue"
    )
    reviewed(story, fault="no key")
    assert story.item("it").message == "0 of 2 reviews; no key"
    reviewed(story)
    assert story.item("it").message == "only GitHub can answer this"


def test_a_review_that_is_no_pass():
    story = story_with(local=True)
    reviewed(story, fault="no key")
    reads(
        story,
        """
        missing: no key
        maintainer [review item="it" after=["repair"]]: put that right, then `closeout review it`
        """,
    )
    story = story_with(hosting=True, hosted_reviewers=("codex",))
    reviewed(story, criteria=[criterion("c9", "blocked")])
    reads(
        story,
        """
        missing: `codex` could not judge `c9`: `Why`
        author [run item="it" comment=true after=["addEvidence"]]: add the evidence that it lacks, then
            `/closeout run it`
        - `c9` is blocked: `Why`
        """,
    )
    story = story_with()
    reviewed(story, changed=("a.py",))
    reads(
        story,
        """
        invalid: the review by `codex` is void: it changed `a.py`
        maintainer [retry item="it" comment=true]: a maintainer's `/closeout retry it <why>`
        """,
    )
    story = story_with("receipts: true")
    reviewed(story, by=OTHER, changed=("a.py",))
    assert story.item("it").next == "file a new receipt"


def test_a_review_that_is_not_trusted():
    story = story_with("receipts: true")
    reviewed(story, LOCAL, by=AUTHOR)
    reads(
        story,
        """
        untrusted: a receipt from the author's account (`ann`) does not count
        maintainer [requestReview]: have it reviewed by a recorder that `trust` lists
        """,
    )
    reviewed(story, LOCAL)
    story.set(review_workflow=True)
    reads(
        story,
        """
        untrusted: recorded by `local`, which the policy's `trust` does not list
        author [recheck]: `/closeout recheck` starts the review workflow, which reviews once the commands
            pass; its log says what else it waits for
        """,
    )


def test_a_pass_against_another_base():
    story = story_with()
    reviewed(story, reviewer=Identity())
    assert story.item("it").message == "reviewed by `?`"
    retarget(story, "release", story.texts[story.facts.base_tip])
    assert story.item("it").message == "the review by `?` was given against another base branch"


def test_failures_here_and_in_other_pull_requests():
    story = story_with(top="retry: {maxFailedReviewAttempts: 3}")
    inherit_failed_review(story, 3, commit="old"), inherit_failed_review(story, 4)
    reads(
        story,
        """
        failed: `codex` found a P1: `No tax`, in `#4`
        author [fix]: fix it and push; if it is mistaken, ask a maintainer to `retry` this item
        - P1 at `src/cart.py:12`: `No tax` path="src/cart.py" line=12
        """,
    )
    reviewed(story, findings=[finding("P0", "")])
    reads(
        story,
        """
        exhausted: failed 3 of 3 reviews, counting those in `#3` and `#4`
        maintainer [retry item="it" comment=true]: /closeout retry it <what to do differently>
        - P0: `No tax`
        attempts={"failed":3,"limit":3}
        """,
    )
    story = story_with(top="retry: {maxFailedReviewAttempts: 1}", local=True)
    reviewed(story, lost=True)
    reads(
        story,
        """
        exhausted: failed 1 of 1 review
        maintainer [retry item="it"]: closeout retry it --feedback "<what to do differently>"
        attempts={"failed":1,"limit":1}
        """,
    )


def test_a_reviewer_that_is_not_independent():
    reads(
        story_with("differentProvider: true", local=True),
        """
        independence: nothing shows who wrote this, so `codex` may not be independent
        author [declareProvider]: say who wrote this with `closeout review it --provider NAME` (`human` is
            allowed)
        """,
    )
    reads(
        story_with("differentProvider: true", top="pin: latest", local=True, branch="codex/tax"),
        """
        independence: `codex` worked on this change, so it cannot review it
        maintainer [editPolicy]: no listed provider can review: add one to `providers`
        """,
    )
    story = story_of("reviewer: [ask], differentProvider: true", top="pin: latest", branch="codex/tax")
    reviewed(story, reviewer=Identity())
    reads(
        story,
        """
        independence: `providers` does not say whose model the `reviewer` asks
        maintainer [editPolicy]: no listed provider can review: add one to `providers`, or `/closeout override
            $SHORT it <reason>`
        """,
    )
    story = open_format_story("differentModel", local=True)
    reviewed(story)
    reads(
        story,
        """
        independence: the reviewer's model is unknown, so it does not count as different
        author [review item="it" declare=["model"] after=["changeReviewer"]]: name your own, and use another
            reviewer: `closeout review it --model YOUR_MODEL`
        """,
    )


def test_the_review_workflow():
    story = story_with(review_workflow=True)
    reads(
        story,
        """
        missing: no review of this head
        ci [wait]: wait for the review workflow, which reviews once the commands pass
        until="2026-01-01T00:15:01Z"
        """,
    )
    story.set(ci=Ci(reviews=(Check(name="it", app="", state="pending", url="job"),)))
    assert story.item("it").next == "wait for the review workflow, which is reviewing it"
    story.set(ci=Ci()), reviewed(story, actions(1), revision="old")
    reads(
        story,
        """
        stale: the review by `codex` was for an earlier revision of the issue
        author [recheck]: `/closeout recheck` starts the review workflow, which reviews once the commands
            pass; its log says what else it waits for
        """,
    )
    story.set_pull(fork=True)
    reads(
        story,
        """
        stale: the review by `codex` was for an earlier revision of the issue
        maintainer [allowReview commit="$HEAD"]: the code is from a fork, so comment `/closeout allow-run
            $HEAD`, with the whole SHA
        """,
    )
    reads(
        story_with(top="trust: [host]\npin: latest", review_workflow=True),
        """
        missing: no review of this head
        maintainer [editPolicy]: add `actions` to the policy's `trust`, so that the review workflow counts
        """,
    )


def test_the_stored_key_of_a_claim():
    assert claim_key("https://github.test/job") == "review:https://github.test/job"
