"""What a `review` item says about the reviews of people and bots on GitHub."""

from tests.core.kinds.review.support import (
    codex_reviews,
    edit_last_review,
    inherit,
    reads,
    story_of,
    written_by,
)
from tests.support.history import dismiss
from tests.support.story import ADMIN, AUTHOR, CODEX, MAINTAINER, OTHER, READER

CODEX_ONLY = "providers: [codex]"


def test_nobody_has_reviewed():
    reads(
        story_of("users: [max], teams: [acme/core]"),
        """
        missing: no review of this head
        reviewer [approveHead commit="$HEAD"]: approve this head (`max` or `acme/core`)
        """,
    )
    reads(
        story_of("count: 2", top="maintainers: {allowAuthor: true}"),
        """
        missing: 0 of 2 reviews; no review of this head
        reviewer [approveHead commit="$HEAD"]: approve this head, or `/closeout approve $SHORT`
        """,
    )
    reads(
        story_of("providers: [codex, claude]"),
        """
        missing: no review of this head
        author [requestReview]: ask `codex` or `claude` to review this head
        """,
    )
    reads(
        story_of(f"{CODEX_ONLY}, reviewer: [ask]"),
        """
        missing: no review of this head
        author [requestReview]: ask `codex` to review this head, or a maintainer to add a job with `mode:
            review`
        """,
    )


def test_approvals_that_do_not_count():
    story = story_of("count: 2, users: [max, mia], allowContributors: false")
    written_by(story, OTHER)
    story.review(READER), story.review(ADMIN), story.review(OTHER)
    reads(
        story,
        """
        missing: 0 of 2 reviews; an approval does not count: `rex` has no write access
        reviewer [approveHead commit="$HEAD"]: approve this head (`max` or `mia`)
        - an approval does not count: `ada` is not a listed reviewer
        - an approval does not count: `mia` wrote commits of this pull request
        """,
    )
    story.review(MAINTAINER)
    reads(
        story,
        """
        missing: 1 of 2 reviews
        maintainer [editPolicy]: nobody is left to approve, since it takes a maintainer who is also in
          `users`: list another, or `/closeout override $SHORT it <reason>`; an edit of the policy applies
          here after `/closeout repin 0000000000000000`
        - an approval does not count: `rex` has no write access
        - an approval does not count: `ada` is not a listed reviewer
        - an approval does not count: `mia` wrote commits of this pull request
        """,
    )
    story = story_of(CODEX_ONLY)
    story.review(MAINTAINER)
    assert story.item("it").message == "an approval does not count: `providers` does not list `human`"


def test_who_is_credited():
    story = story_of("providers: [human, codex], count: 2, carryOver: true")
    story.review(MAINTAINER)
    first = story.facts.head
    story.push(), codex_reviews(story)
    assert (
        story.item("it").message == f"approved by `max`, carried over from {first[:7]}; reviewed by `codex`"
    )


def test_the_newest_stale_review_is_named():
    story = story_of("count: 2", top="revisions: strict")
    story.review(READER), story.review(OTHER), story.review(ADMIN), story.review(MAINTAINER), story.case()
    story.issue("Add tax.")
    reads(
        story,
        """
        stale: 0 of 2 reviews; the approval by `max` was for an earlier revision of the issue
        reviewer [approveHead commit="$HEAD"]: approve this head
        - an approval does not count: `rex` has no write access
        """,
    )


def test_a_request_for_changes():
    story = story_of()
    story.review(OTHER, "CHANGES_REQUESTED"), edit_last_review(story, url="review")
    reads(
        story,
        """
        failed: `mia` requested changes
        author [fix]: address the review, push, and ask `mia` to review again
        - the review url="review"
        """,
    )
    dismiss(story, AUTHOR)
    reads(
        story,
        """
        failed: `mia` requested changes, and only `mia` or a maintainer can dismiss that
        author [fix]: address the review, push, and ask `mia` to review again, or ask a maintainer for
            `/closeout approve $SHORT it`
        - the review url="review"
        """,
    )


def test_a_bots_findings():
    story = story_of(CODEX_ONLY)
    codex_reviews(story, "P1", "P2", "P0")
    reads(
        story,
        """
        failed: `codex` found a P0: `Fault P0`
        author [fix]: fix it and push, or ask a maintainer to resolve its thread
        - `codex` found a P0: `Fault P0` url="https://github.test/T4"
        - `codex` found a P1: `Fault P1` url="https://github.test/T2"
        """,
    )
    story.set(serverless=True)
    assert story.item("it").next.endswith("to resolve its thread and `/closeout recheck`")
    story.set_pull(threads=())
    way_out = f"`/closeout approve {story.facts.head[:7]} it`, since its thread was deleted"
    assert story.item("it").next == f"fix it and push, or ask a maintainer for {way_out}"
    story.review(CODEX, "CHANGES_REQUESTED")
    assert story.item("it").next == "fix it and push, or ask an admin to override it"


def test_objections_from_another_pull_request():
    story = story_of()
    inherit(story, "request", by=OTHER, summary="`mia` requested changes", url="review")
    reads(
        story,
        """
        failed: `mia` requested changes, in `#3`
        author [fix]: address it, and ask `mia` to approve here, or ask a maintainer for `/closeout retry it
            <why>`
        - the review url="review"
        """,
    )
    story = story_of()
    inherit(story, "finding", commit=story.facts.head, summary="a review found a P1: `Tax`", url="thread")
    reads(
        story,
        """
        failed: a review found a P1: `Tax`, in `#3`
        author [fix]: fix it and push, or ask a maintainer for `/closeout retry it <why>`
        - the review url="thread"
        """,
    )


def test_a_bot_that_is_unavailable():
    story = story_of(CODEX_ONLY)
    story.review(MAINTAINER), story.say(CODEX, "You have reached your usage limits.", url="notice")
    reads(
        story,
        """
        pending: `codex` is unavailable: `You have reached your usage limits.`
        maintainer [repair]: restore the reviewer's quota or set-up, then ask it again
        - `codex` is unavailable: `You have reached your usage limits.` url="notice"
        - an approval does not count: `providers` does not list `human`
        """,
    )


def test_a_bots_review_that_is_no_pass():
    story = story_of(CODEX_ONLY)
    story.review(CODEX, "COMMENTED", "Ship it!"), edit_last_review(story, url="review")
    reads(
        story,
        """
        missing: the review by `codex` has no result that Closeout recognises: `Ship it!`
        author [requestReview]: ask `codex` to review this head
        - the review by `codex` has no result that Closeout recognises: `Ship it!` url="review"
        - if that is its clean result, a maintainer can add the words to `clean` in the policy's `agents`
        """,
    )
    edit_last_review(story, edited=True)
    reads(
        story,
        """
        missing: the review by `codex` was edited by someone else: `Ship it!`
        author [requestReview]: ask `codex` to review this head
        - the review by `codex` was edited by someone else: `Ship it!` url="review"
        """,
    )


def test_a_bot_that_is_not_independent():
    story = story_of(f"{CODEX_ONLY}, differentProvider: true")
    story.review(MAINTAINER)
    reads(
        story,
        """
        independence: nothing shows who wrote this, so `codex` may not be independent
        author [declareProvider]: say who wrote this with `/closeout provider NAME` (`human` is allowed)
        - an approval does not count: `providers` does not list `human`
        """,
    )
    reads(
        story_of(f"{CODEX_ONLY}, differentProvider: true", branch="codex/tax"),
        """
        independence: `codex` worked on this change, so it cannot review it
        maintainer [editPolicy]: no listed provider can review: add one to `providers`, or `/closeout override
            $SHORT it <reason>`; an edit of the policy applies here after `/closeout repin 0000000000000000`
        """,
    )


def test_no_listed_person_may_review():
    reads(
        story_of("users: [ann]", top="pin: latest"),
        """
        missing: no review of this head
        maintainer [editPolicy]: this pull request is by or for `ann`: list another reviewer in `users`
        """,
    )
    story = story_of("users: [Max], allowContributors: false", top="pin: latest")
    written_by(story, MAINTAINER)
    reads(
        story,
        """
        missing: no review of this head
        maintainer [editPolicy]: every listed reviewer wrote this change: list another, or `/closeout override
            $SHORT it <reason>`
        """,
    )
    reads(
        story_of("allowContributors: false", commits_complete=False),
        """
        invalid: GitHub does not list all the commits, so their writers are unknown
        author [push]: squash some commits, or ask an admin for `/closeout override $SHORT it <reason>`
        """,
    )


def test_a_skill_that_does_not_exist():
    reads(
        story_of("skill: careful", top="pin: latest"),
        """
        invalid: the skill `careful` does not exist at the pinned commit 1405df6
        maintainer [editPolicy]: add it to `main` (`closeout validate` says where)
        """,
    )


def test_a_review_that_is_not_needed():
    reads(story_of("when: on-failure"), "skipped: no recorded command has failed")
    reads(story_of("when: 'sampled:1'"), "skipped: not among the 1% that are sampled")
