"""What passes from one pull request to another for the same work, and what ends it."""

import pytest
from msgspec.structs import replace

from closeout.core import same_work
from closeout.core.model import inherited
from closeout.core.model.facts import Commit
from closeout.core.model.ledger import Contributor, Finding, Inherited, InheritedFailure, ReviewerRan
from tests.core.same_work.pulls import inherit, numbered, other
from tests.support.history import dismiss, retarget
from tests.support.reviewed import finding, reviewed, story_with
from tests.support.story import (
    AUTHOR,
    CODEX,
    HOST,
    LOCAL,
    MAINTAINER,
    OTHER,
    TESTS,
    Story,
    actions,
    policy,
    sha,
)

LIMIT, LINT = "retry: {maxFailedAttemptsPerItem: 2}", "{id: lint, kind: command, run: make lint}"
REVIEW, BY_CODEX = "{id: it, kind: review}", "{id: it, kind: review, providers: [codex]}"
NO_TAX = "![P1 Badge](https://img.test/p1) No tax"


def pulls(*numbers, items=(TESTS, LINT), top=LIMIT):
    return [numbered(Story(policy(*items, top=top)), number) for number in numbers]


def standing(story):
    """Each inherited failure's item, and the pull request that it happened in."""
    return [(failure.item, failure.pull) for failure in inherited.unrestored(story.case())]


def test_a_failed_run_is_a_spent_attempt_in_the_next_pull_request():
    old, new = pulls(6, 7)
    old.run("lint"), old.run(exit_code=1)
    (entry,) = inherit(new, old)
    failure = InheritedFailure(
        id=f"tests:6:{sha('head')}:0",
        kind="attempt",
        pull=6,
        item="tests",
        at=old.case().runs[-1].at,
        summary="exit 1, 1.0 s",
        commit=sha("head"),
        item_digest=new.case().pinned.item_digests["tests"],
    )
    assert entry == Inherited(key="inherited:1", at=entry.at, pull=6, failures=(failure,))
    assert new.verdict().notices == ("`tests` inherits 1 failure from `#6`, for the same work",)
    new.run(exit_code=1)
    assert new.state("tests") == "exhausted"


def test_a_pass_needs_no_notice_of_what_it_inherited():
    old, new = pulls(6, 7)
    old.run(exit_code=1), inherit(new, old), new.run()
    assert (new.state("tests"), new.verdict().notices) == ("passed", ())


def test_an_entry_is_added_only_when_what_stands_there_has_changed():
    old, new = pulls(6, 7)
    assert inherit(new, old) == []
    old.run(exit_code=1)
    assert [len(inherit(new, old)) for _ in range(2)] == [1, 0]
    assert [entry.failures for entry in inherit(new, old, merged=True)] == [()]
    assert standing(new) == []


@pytest.mark.parametrize(
    ("top", "run"),
    [("", {}), (LIMIT, {"by": LOCAL, "admit": False}), (LIMIT, {"item": None})],
    ids=["no limit", "untrusted", "an ordinary command"],
)
def test_what_would_spend_no_attempt_here_is_not_inherited(top, run):
    old, new = pulls(6, 7, top=top)
    old.run(exit_code=1, submit=False, **run)
    assert inherit(new, old) == []


def test_a_workflow_attempt_that_two_pull_requests_took_in_is_spent_once():
    first, second, new = pulls(5, 6, 7)
    for old in first, second:
        old.run(exit_code=1, by=actions(1)), old.run(exit_code=1), inherit(new, old)
    ids = {failure.id for failure in inherited.unrestored(new.case())}
    assert ids == {"tests:1:1", f"tests:5:{sha('head')}:0", f"tests:6:{sha('head')}:0"}


def test_a_retry_there_restores_the_earlier_attempts_of_its_item():
    old, new = pulls(6, 7)
    old.run(exit_code=1), old.run("lint", exit_code=1)
    old.say(MAINTAINER, "/closeout retry tests Again"), inherit(new, old)
    assert standing(new) == [("lint", 6)]
    old.run(exit_code=1), inherit(new, old)
    assert standing(new) == [("lint", 6), ("tests", 6)]


def test_a_retry_here_holds_for_the_next_pull_request_too():
    first, second, third = pulls(5, 6, 7)
    first.run(exit_code=1), first.run("lint", exit_code=1), inherit(second, first)
    second.say(MAINTAINER, "/closeout retry tests Again")
    inherit(third, first), inherit(third, second)
    assert standing(second) == standing(third) == [("lint", 5)]
    first.run(exit_code=1), inherit(second, first)
    assert standing(second) == [("lint", 5), ("tests", 5)]


def test_the_other_pull_request_is_judged_under_this_ones_policy():
    old, new = pulls(6, 7)
    old.run(exit_code=1)
    retarget(old, "own", policy(TESTS, top=f"{LIMIT}\ntrust: [local]\nmaintainers: {{allowAuthor: true}}"))
    assert not old.say(AUTHOR, "/closeout retry tests Again").refused
    assert not old.say(MAINTAINER, "/closeout retry tests Again").refused
    inherit(new, old)
    assert standing(new) == [("tests", 6)]


def test_a_failure_is_passed_on_but_never_back_and_its_own_pull_request_has_the_last_word():
    first, second, third = pulls(5, 6, 7)
    first.run(exit_code=1), inherit(second, first), inherit(third, second)
    assert standing(third) == [("tests", 5)]
    assert inherit(first, second) == []
    inherit(third, first), inherit(third, first, merged=True)
    assert standing(third) == []


@pytest.mark.parametrize(
    "changed",
    [
        policy(TESTS.replace("make", "just"), top=LIMIT),
        policy(TESTS, top="retry: {maxFailedAttemptsPerItem: 2, scope: candidate}"),
    ],
    ids=["the item", "the scope"],
)
def test_a_change_of_the_policy_ends_inherited_attempts(changed):
    old, new = pulls(6, 7)
    old.run(exit_code=1), inherit(new, old)
    retarget(new, "release", changed)
    assert new.verdict().notices == ()


def test_a_failed_review_stands_on_the_head_that_it_was_for():
    old, new = numbered(story_with(), 6), story_with()
    reviewed(old), reviewed(old, findings=[finding()])
    ran = old.ledger.last(ReviewerRan)
    assert inherit(new, old)[0].failures == (
        InheritedFailure(
            id=ran.review.id,
            kind="review",
            pull=6,
            item="it",
            at=ran.at,
            summary="`codex` found a P1: `No tax`",
            commit=sha("head"),
            item_digest=ran.review.item_digest,
            review=ran,
        ),
    )
    assert new.state("it") == "failed"
    new.push()
    assert new.state("it") == "missing"


@pytest.mark.parametrize(
    ("recorder", "by", "entries"), [(HOST, None, 1), (LOCAL, None, 0), (LOCAL, OTHER, 1)]
)
def test_a_failed_review_is_inherited_from_a_trusted_recorder_or_as_a_receipt(recorder, by, entries):
    old, new = numbered(story_with("receipts: true"), 6), story_with("receipts: true")
    reviewed(old, recorder, by, findings=[finding()])
    assert len(inherit(new, old)) == entries


def test_a_bots_finding_stands_on_its_head_though_the_other_pull_request_has_moved_on():
    old, new = pulls(6, 7, items=[BY_CODEX])
    old.review(CODEX, "COMMENTED", findings=[NO_TAX]), old.push()
    found = old.ledger.last(Finding)
    assert inherit(new, old)[0].failures == (
        InheritedFailure(
            id=f"it:{found.key}",
            kind="finding",
            pull=6,
            item="it",
            at=found.at,
            summary="a review found a P1: `No tax`",
            commit=sha("head"),
            url=old.facts.pull.threads[0].url,
        ),
    )
    assert new.state("it") == "failed"
    new.push()
    assert new.state("it") == "missing"


def test_a_request_for_changes_stands_until_its_maker_approves_here():
    old, new = pulls(6, 7, items=[REVIEW])
    old.review(OTHER, "CHANGES_REQUESTED")
    review = replace(old.facts.pull.reviews[0], url="https://github.test/6#review")
    old.set_pull(reviews=(review,))
    assert inherit(new, old)[0].failures == (
        InheritedFailure(
            id="it:review:R1",
            kind="request",
            pull=6,
            item="it",
            at=review.submitted_at,
            summary="`mia` requested changes",
            by=OTHER,
            url=review.url,
        ),
    )
    new.push(), new.review(MAINTAINER)
    assert new.state("it") == "failed"
    new.review(OTHER)
    assert new.state("it") == "passed"


def test_a_dismissed_request_is_inherited_until_a_maintainer_clears_it_there():
    old, new = pulls(6, 7, items=[REVIEW])
    old.review(OTHER, "CHANGES_REQUESTED"), dismiss(old, AUTHOR), inherit(new, old)
    assert standing(new) == [("it", 6)]
    old.say(MAINTAINER, f"/closeout approve {old.facts.head} it"), inherit(new, old)
    assert standing(new) == []


@pytest.mark.parametrize(("number", "open", "entries"), [(6, True, 1), (8, False, 1), (8, True, 0)])
def test_a_request_on_a_later_pull_request_counts_once_that_is_closed(number, open, entries):
    there, here = pulls(number, 7, items=[REVIEW])
    there.review(OTHER, "CHANGES_REQUESTED")
    assert len(inherit(here, there, open=open)) == entries


def test_who_wrote_the_branchs_commits_is_not_forgotten_by_squashing_them():
    old, new = pulls(6, 7, items=["{id: it, kind: review, allowContributors: false}"])
    old.set(commits=(Commit(sha="a", message="Add", author=OTHER),))
    ledger, branch = old.case().ledger, other(same_branch=True)
    new.wait(60)
    case = new.case()
    entries = same_work.contributors(case, branch, ledger)
    key, seen = f"contributor:3:{old.facts.head}:main", (old.facts.head, "main")
    assert entries == [Contributor(key=key, at=case.now, by=OTHER, seen_with=seen)]
    assert same_work.contributors(case.plus(entries), branch, ledger) == []
    assert same_work.contributors(case, replace(branch, merged=True), ledger) == []
    assert same_work.contributors(case, other(same_issue=True), ledger) == []


def test_the_writers_of_a_wrong_bases_commits_are_not_inherited():
    old, new = pulls(6, 7, items=["{id: it, kind: review, allowContributors: false}"])
    old.set(base="release", head=new.facts.head, commits=(Commit(sha="a", message="Add", author=OTHER),))
    assert same_work.contributors(new.case(), other(same_branch=True), old.case().ledger) == []


def test_a_corrected_base_stays_corrected_in_the_next_pull_request():
    text = policy("{id: it, kind: review, allowContributors: false}")
    old, new = Story(text), Story(text)
    old.push(), old.set(base="release", commits=(Commit(sha="a", message="Add", author=OTHER),)), old.case()
    retarget(old, "main", text), old.set(commits=()), old.case()
    new.set(head=sha("later"))
    assert same_work.contributors(new.case(), other(same_branch=True), old.case().ledger) == []


@pytest.mark.parametrize("listed", [(), (Commit(sha="b", message="On main", author=OTHER),)])
def test_a_retarget_of_another_head_does_not_free_an_inherited_writer(listed):
    text = policy("{id: it, kind: review, allowContributors: false}")
    old, new = Story(text), Story(text)
    old.set(commits=(Commit(sha="a", message="Add", author=OTHER),))
    new.push(), new.set(base="own", commits=listed)
    case = new.case()
    new.ledger = case.ledger.plus(same_work.contributors(case, other(same_branch=True), old.case().ledger))
    retarget(new, "main", text), new.set(commits=()), new.review(OTHER)
    assert new.state("it") == "missing"
