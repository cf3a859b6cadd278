"""What `codeOwners: true` says."""

from closeout.core.model.owners import Ownership
from tests.core.kinds.review.support import owned, reads, story_of
from tests.support.story import READER

OWNERS = "codeOwners: true"


def test_owners_are_asked_first():
    story = owned(story_of(OWNERS), {"a": "@ann @mia @max", "b": "@mia", "c": "@ada"})
    story.review(READER)
    reads(
        story,
        """
        missing: a code owner must approve 3 files: ask `@ada` and `@mia`
        reviewer [approveHead commit="$HEAD"]: approve this head (`@ada` and `@mia`)
        - an approval does not count: `rex` has no write access
        - `a`: `@mia` or `@max`
        - `b`: `@mia`
        - `c`: `@ada`
        """,
    )


def test_owners_are_mentioned_while_a_bot_must_review():
    reads(
        owned(story_of(f"{OWNERS}, providers: [codex]"), {"a": "@mia"}),
        """
        missing: no review of this head
        author [requestReview]: ask `codex` to review this head
        - a code owner must approve 1 file: ask `@mia`
        """,
    )


def test_the_owners_are_unknown():
    story = story_of(OWNERS)
    reads(
        story,
        """
        invalid: `main` has no CODEOWNERS file
        maintainer [repair]: put a usable `.github/CODEOWNERS` on `main`, then `/closeout recheck`; or, as an
            admin, `/closeout override $SHORT it <reason>`
        """,
    )
    story.set_pull(ownership=Ownership(problem="CODEOWNERS is too large"))
    assert story.item("it").message == "CODEOWNERS is too large"
    reads(
        owned(story_of(OWNERS, changes_complete=False), {}),
        """
        invalid: GitHub does not list all the changed files, so their owners are unknown
        author [fix]: split this change, or ask an admin for `/closeout override $SHORT it <reason>`
        """,
    )


def test_no_owner_can_approve():
    owners = {"a": "@ann @rex", "b": "mia@acme.test @acme/solo", "c": "@mia"}
    known = {"teams": {"@acme/solo": {1: "Ann"}}, "without_access": frozenset(["@rex"])}
    reads(
        owned(story_of(OWNERS), owners, **known),
        """
        invalid: no code owner can approve `a` and `b`: `@ann` wrote or asked for this change
        maintainer [repair]: in `CODEOWNERS` on `main`, add an owner by their `@login`, then `/closeout
            recheck`; or, as an admin, `/closeout override $SHORT it <reason>`
        - `@rex` has no write access
        - `mia@acme.test` is an address, and GitHub does not tell whose
        - the team `@acme/solo` has no member who may review this change
        """,
    )


def test_a_team_cannot_be_read():
    story = owned(story_of(OWNERS), {"a": "@acme/api"})
    reads(
        story,
        """
        invalid: no code owner can approve `a`: the team `@acme/api` cannot be read
        maintainer [repair]: give the App `Members: read`, or in `CODEOWNERS` on `main`, add an owner by their
            `@login`, then `/closeout recheck`; or, as an admin, `/closeout override $SHORT it <reason>`
        """,
    )
    story.set(serverless=True)
    assert story.item("it").next.startswith("use the App, which can read teams, or in `CODEOWNERS` on `main`")
