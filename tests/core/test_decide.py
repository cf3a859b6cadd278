import pytest

from closeout.core import decide
from closeout.core.commands import comments
from closeout.core.model import merge_base
from closeout.core.model.errors import Refused
from closeout.core.model.facts import Commit
from closeout.core.model.next_steps import Action
from closeout.core.model.verdict import PastRun, PinnedPolicy
from closeout.core.people import roles
from tests.support.history import dismiss
from tests.support.story import (
    ADMIN,
    AUTHOR,
    CODEX,
    MAINTAINER,
    OTHER,
    POLICY,
    READER,
    TESTS,
    Story,
    policy,
    sha,
)
from tests.support.well_formed import check_verdict, told


def test_a_verdict_says_what_it_is_of():
    story = Story(policy(TESTS, "{id: demo, kind: manual, hint: Try it}", top="mode: observe"))
    story.issue("Cart")
    first, second = story.run(exit_code=1), story.run()
    verdict, case = story.verdict(), story.case()
    assert (verdict.head, verdict.base, verdict.merge_base) == (sha("head"), "main", sha("base"))
    assert (verdict.revision, verdict.issues, verdict.mode) == (case.revision, ("#1",), "observe")
    assert verdict.policy == PinnedPolicy(POLICY, sha("base"), case.pinned.digest)
    assert (verdict.author_done, story.item("demo").hint) == (True, "Try it")
    same = {"item": "tests", "command": "make test", "commit": sha("head"), "recorder": "host"}
    assert verdict.history == (
        PastRun(id=second, state="passed", summary="exit 0, 1.0 s", **same),
        PastRun(id=first, state="failed", summary="exit 1, 1.0 s", **same),
    )


@pytest.mark.parametrize(("item", "done"), [(TESTS, False), ("{id: demo, kind: manual}", True)])
def test_the_author_is_done_when_every_blocker_is_somebody_elses(item, done):
    assert Story(policy(item), local=True).verdict().author_done == done


@pytest.mark.parametrize(("paths", "ids"), [("src/", ["deps", "tests", "demo"]), ("api/", ["tests", "demo"])])
def test_setup_steps_are_shown_only_beside_a_command_that_applies(paths, ids):
    items = TESTS.replace("}", f", paths: [{paths}]}}"), "{id: demo, kind: manual}"
    story = Story(policy(*items, top="setup: [{id: deps, run: npm ci, paths: [web/]}]"))
    assert [item.id for item in story.verdict().items] == ids


def test_under_pin_latest_an_edit_of_the_policy_needs_no_repin():
    story = Story(policy("{id: review, kind: review, users: [ann]}", top="pin: latest"))
    assert told(story.item("review")) == "missing maintainer editPolicy"
    assert "repin" not in story.item("review").next


def test_a_team_of_maintainers_is_left_when_every_listed_user_is_excluded():
    story = Story(policy("{id: demo, kind: manual}", top="maintainers: {users: [ann], teams: [core]}"))
    assert told(story.item("demo")) == "missing maintainer approve"


def test_with_no_maintainer_left_the_authors_own_steps_stay():
    story = Story(policy(TESTS, top="maintainers: {users: [ann]}"))
    story.run(exit_code=1)
    assert story.item("tests").who == "author"


def test_a_green_waits_for_other_pull_requests_with_its_head():
    green, blocked = Story(policy()).verdict(), Story(policy(TESTS)).verdict()
    assert (decide.held_back(green, []), decide.held_back(blocked, [8])) == (green, blocked)
    held = decide.held_back(green, [8])
    check_verdict(held)
    (item,) = held.items
    assert (held.decision, held.author_done, told(item)) == ("blocked", False, "pending author closeOther")
    assert (item.id, item.kind) == ("closeout/shared-head", "shared-head")
    assert item.message == "`#8` has the same head and is not accepted"


def test_a_decision_is_stored_when_it_changes():
    story, stored = Story(policy(TESTS)), []
    for happen in story.case, story.case, story.run, story.push:
        happen()
        case = story.case()
        entries = decide.decided(case, decide.decide(case))
        story.ledger = story.ledger.plus(entries)
        assert all((e.at, e.head, e.base) == (case.now, case.facts.head, "main") for e in entries)
        stored += [(entry.key, entry.decision) for entry in entries]
    assert stored == [("verdict:1", "blocked"), ("verdict:2", "accepted"), ("verdict:3", "blocked")]


def test_unreadable_facts_block_with_their_causes():
    story = Story(policy(top="mode: observe"))
    story.set(unavailable=("no diff", "no issue"))
    verdict, item = story.verdict(), story.item("closeout/facts")
    assert (verdict.decision, verdict.mode, verdict.author_done) == ("blocked", "observe", True)
    assert (told(item), item.kind, item.message) == (
        "pending maintainer repair",
        "facts",
        "no diff; no issue",
    )


def test_an_invalid_policy_lets_its_own_fix_through():
    story = Story("version: 9")
    assert told(story.item("closeout/policy")) == "invalid maintainer editPolicy"
    story.push(policy=policy())
    item = story.item("closeout/policy")
    assert (item.who, item.kind) == ("maintainer", "policy")
    assert item.action == Action("approveHead", commit=story.facts.head)


def test_a_command_from_a_page_is_for_the_head_that_it_showed():
    story = Story(policy())
    case = story.case()
    command = comments.CommentCommand("page:1", case.now, MAINTAINER, "approve", [case.facts.head], "")
    assert [entry.key for entry in comments.from_page(case, command, case.facts.head)] == ["page:1"]
    with pytest.raises(
        Refused, match=f"^the page showed aaaaaaa, but the head is now {case.facts.head[:7]}$"
    ):
        comments.from_page(case, command, "a" * 40)


def test_only_those_whose_permission_matters_are_looked_up():
    story = Story(policy(TESTS))
    story.review(ADMIN, "COMMENTED"), story.review(CODEX)
    story.review(OTHER, "CHANGES_REQUESTED"), dismiss(story, AUTHOR)
    story.review(READER), story.say(MAINTAINER, "/closeout retry tests Again")
    assert set(roles.to_look_up(story.ledger, story.facts.pull)) == {OTHER, AUTHOR, READER, MAINTAINER}


@pytest.mark.parametrize(
    ("complete", "gained", "moves"),
    [(True, "b", False), (True, "ba", True), (True, None, True), (False, "b", True)],
)
def test_a_base_moves_the_merge_base_when_it_may_have_gained_one_of_the_heads_commits(
    complete, gained, moves
):
    story = Story(policy())
    story.set(commits=(Commit(sha="a", message=""),), commits_complete=complete)
    assert merge_base.moves_merge_base(merge_base.own_commits(story.facts), gained) == moves
