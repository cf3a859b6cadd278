"""Which other pull requests are for the same work."""

import pytest

from closeout.core import same_work
from closeout.core.model.facts import Commit
from closeout.core.model.ledger import Ledger
from closeout.formats.issue import read_issue
from tests.core.same_work.pulls import inherit, numbered, other
from tests.support.story import AUTHOR, CODEX, OTHER, READER, TESTS, Story, policy, sha

LIMIT = "retry: {maxFailedAttemptsPerItem: 2}"


def limited():
    return Story(policy(TESTS, top=LIMIT))


def related(story, *others, ledgers=None, thorough=False):
    story.set_pull(others=others)
    found = same_work.related(
        story.case(),
        lambda number: (ledgers or {}).get(number, Ledger()),
        lambda account: account.id != READER.id,
        thorough,
    )
    return [each.number for each in found]


def ledger_of(issue="#1", body=""):
    story = limited()
    story.set(issues=(read_issue(issue, "Cart", ""),))
    story.set_pull(body=body)
    return story.case().ledger


@pytest.mark.parametrize(
    ("text", "pull", "found"),
    [
        (policy(TESTS, top=LIMIT), {}, [6]),
        (policy("{id: it, kind: review}"), {}, [6]),
        (policy(TESTS), {}, []),
        (policy(TESTS, top="retry: {maxFailedAttemptsPerItem: 2, scope: candidate}"), {}, []),
        (policy(TESTS, top=LIMIT), {"open": False}, []),
    ],
    ids=["a limit", "a review", "nothing to inherit", "attempts for each head", "closed"],
)
def test_an_open_pull_request_looks_only_if_there_is_something_to_inherit(text, pull, found):
    story = Story(text)
    story.set_pull(**pull)
    assert related(story, other(same_branch=True)) == found


@pytest.mark.parametrize(
    ("fork", "author", "from_own_fork", "found"),
    [
        (False, AUTHOR, False, [6]),
        (False, OTHER, False, [6]),
        (False, CODEX, False, [6]),
        (False, READER, False, []),
        (False, None, False, []),
        (True, AUTHOR, False, [6]),
        (True, READER, True, [6]),
        (True, OTHER, False, []),
    ],
)
def test_the_same_branch_counts_if_its_author_could_push_to_it(fork, author, from_own_fork, found):
    story = limited()
    story.set_pull(fork=fork)
    assert related(story, other(author=author, same_branch=True, from_own_fork=from_own_fork)) == found


def test_a_merge_finishes_the_work_on_its_branch_and_no_other():
    others = (
        other(1, same_issue=True),
        other(2, same_branch=True),
        other(3, same_branch=True, merged=True),
        other(4, same_branch=True),
        other(5, same_issue=True, merged=True),
    )
    assert related(limited(), *others) == [1, 4]
    assert related(limited(), other(1, same_branch=True)) == [1]


@pytest.mark.parametrize(
    ("head", "fields", "found"),
    [
        ("now", {"open": True}, [6]),
        ("now", {"author": OTHER}, []),
        ("head", {}, [6]),
        ("commit", {}, [6]),
        ("commit", {"open": True}, []),
        ("elsewhere", {}, []),
    ],
)
def test_a_renamed_or_copied_branch_is_the_same_work_and_one_built_on_top_is_not(head, fields, found):
    story = limited()
    story.case()
    story.set(head=sha("now"), commits=(Commit(sha=sha("commit"), message="Add"),))
    assert related(story, other(head=sha(head), **fields)) == found


@pytest.mark.parametrize(
    ("author", "their_body", "our_body", "found"),
    [
        (AUTHOR, "", "", [6]),
        (OTHER, "", "", []),
        (None, "Requested by: @ann", "", []),
        (OTHER, "", "Requested by: @Mia", [6]),
        (OTHER, "Requested by: @Ann", "", [6]),
        (CODEX, "Requested by: @max", "Requested by: @max", [6]),
        (CODEX, "Requested by: @max", "", []),
        (READER, "Requested by: @ann", "", []),
    ],
)
def test_the_same_issue_counts_if_they_share_an_author_or_requester(author, their_body, our_body, found):
    story = limited()
    story.set_pull(body=our_body)
    ledgers = {6: ledger_of(body=their_body)}
    assert related(story, other(author=author, same_issue=True), ledgers=ledgers) == found


@pytest.mark.parametrize(
    ("author", "issue", "thorough", "found"),
    [
        (AUTHOR, "#1", True, [6]),
        (CODEX, "#1", True, [6]),
        (OTHER, "#1", True, []),
        (AUTHOR, "#2", True, []),
        (AUTHOR, "#1", False, []),
    ],
)
def test_a_thorough_look_finds_one_that_has_unlinked_the_issue(author, issue, thorough, found):
    story = limited()
    story.issue("Cart")
    ledgers = {6: ledger_of(issue, "Requested by: @ann")}
    assert related(story, other(author=author), ledgers=ledgers, thorough=thorough) == found


def test_with_no_issue_of_its_own_it_reads_no_other_ledger():
    story = limited()
    story.set_pull(others=(other(),))
    assert same_work.related(story.case(), pytest.fail, pytest.fail, thorough=True) == []


def test_one_that_it_has_inherited_from_is_followed_whatever_becomes_of_it():
    story, failed = limited(), numbered(limited(), 6)
    failed.run(exit_code=1), inherit(story, failed)
    assert related(story, other(merged=True)) == [6]


def test_empty_pull_requests_cannot_push_a_failure_out_of_sight():
    story, known, failed = limited(), numbered(limited(), 1), limited()
    known.run(exit_code=1), inherit(story, known), failed.run(exit_code=1)
    others = [other(number, same_branch=True) for number in (1, 2, *range(10, 19))]
    assert related(story, *others, ledgers={2: failed.ledger}) == [1, 2, *range(11, 19)]
