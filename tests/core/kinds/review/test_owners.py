"""`codeOwners: true`."""

import pytest

from closeout.core.model.facts import Account
from tests.core.kinds.review.support import codex_reviews, owned, story_of, written_by
from tests.support.reviewed import reviewed
from tests.support.story import ADMIN, AUTHOR, MAINTAINER, OTHER, READER
from tests.support.well_formed import told

OWNERS = "codeOwners: true"
WAITS = "missing reviewer approveHead"


def test_each_file_needs_one_of_its_owners_besides_the_items_own_reviews():
    story = story_of(OWNERS, top="maintainers: {users: [ada]}")
    owned(
        story, {"a": "@max @rex", "b": "@acme/api"}, teams={"@acme/api": {AUTHOR.id: "ann", OTHER.id: "mia"}}
    )
    story.review(Account(MAINTAINER.id, "Max"))
    assert story.item("it").message == "a code owner must approve 1 file: ask `@acme/api`"
    story.review(OTHER)
    assert told(story.item("it")) == WAITS
    story.review(ADMIN)
    assert story.state("it") == "passed"


@pytest.mark.parametrize(
    ("owner", "options", "top", "counts"),
    [
        (READER, "", "", False),
        (AUTHOR, "", "", False),
        (AUTHOR, "", "maintainers: {allowAuthor: true}", True),
        (ADMIN, "", "", False),
        (ADMIN, "", "maintainers: {allowAuthor: true}", True),
        (OTHER, "", "", True),
        (OTHER, "allowContributors: false", "", False),
    ],
)
def test_an_owner_must_be_a_writer_whose_change_it_is_not(owner, options, top, counts):
    story = owned(story_of(f"{OWNERS}, {options}", top=top), {"a": f"@{owner.login} @zoe"})
    story.set_pull(body="Requested by: @ada"), written_by(story, OTHER)
    story.review(MAINTAINER), story.review(owner)
    assert told(story.item("it")) == ("passed" if counts else WAITS)


def test_an_owner_who_wrote_its_commits_is_not_asked():
    story = owned(story_of(f"{OWNERS}, allowContributors: false"), {"a": "@max @mia"})
    written_by(story, Account(MAINTAINER.id, "Max"))
    assert story.item("it").next == "approve this head (`@mia`)"


@pytest.mark.parametrize(
    ("options", "change", "counts"),
    [
        ("", lambda story: story.push(), False),
        ("carryOver: true", lambda story: story.push(), True),
        ("carryOver: true", lambda story: story.issue("Add tax."), False),
    ],
)
def test_an_owners_approval_goes_stale_like_any_other(options, change, counts):
    story = owned(story_of(f"{OWNERS}, {options}", top="revisions: strict"), {"a": "@mia"})
    story.review(OTHER), story.case(), change(story), story.review(MAINTAINER)
    assert told(story.item("it")) == ("passed" if counts else WAITS)


def test_an_owner_approves_where_only_a_bot_is_listed():
    story = owned(story_of(f"{OWNERS}, providers: [codex]"), {"a": "@mia", "b": "@max"})
    codex_reviews(story), story.review(OTHER)
    assert [detail.text for detail in story.item("it").details] == ["`b`: `@max`"]
    story.review(MAINTAINER)
    assert story.state("it") == "passed"


def test_twenty_owners_and_files_are_named():
    item = owned(story_of(OWNERS), {f"file{n}": f"@owner{n:02}" for n in range(22)}).item("it")
    assert len(item.details) == 20
    assert item.next.endswith("`@owner19` and 2 more)")


def test_a_checkout_cannot_pass_without_the_owners():
    story = story_of(f"{OWNERS}, providers: [codex], reviewer: [ask]", local=True)
    reviewed(story)
    assert story.item("it").message == "only GitHub can answer this"


@pytest.mark.parametrize(("owners", "state"), [("@max @mia", "failed"), ("@max", "passed")])
def test_an_owner_can_object_without_being_a_maintainer(owners, state):
    story = owned(story_of(OWNERS, top="maintainers: {users: [max]}"), {"a": owners})
    story.review(OTHER, "CHANGES_REQUESTED"), story.review(MAINTAINER)
    assert story.state("it") == state
    story.review(OTHER)
    assert story.state("it") == "passed"


def test_an_author_who_may_approve_as_the_owner_is_told_the_command():
    story = owned(story_of(OWNERS, top="maintainers: {allowAuthor: true}"), {"a": "@ann"})
    story.say(AUTHOR, story.item("it").next.split("`")[-2])
    assert story.state("it") == "passed"
