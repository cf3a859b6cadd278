"""The entries that a look at the facts adds to the ledger."""

from datetime import timedelta

import pytest
from msgspec.structs import replace

from closeout.core.model.facts import Account, Commit
from closeout.core.model.issues import Declared
from closeout.core.model.ledger import Head, Pin, Provider, Requester, Revision
from tests.support.history import move_diff
from tests.support.story import AUTHOR, CODEX, MAINTAINER, OTHER, TESTS, Story, policy, sha

DEPENDABOT = Account(49699333, "dependabot", bot=True)


def test_the_first_look_records_the_issue_the_pin_and_the_head_and_the_second_nothing():
    story = Story(policy(TESTS))
    story.issue("- @bdd-cart-total")
    case = story.case()
    now, digest = case.now, case.pinned.digest
    assert case.ledger.entries == (
        Revision(
            key="revision:1", at=now, id=case.revision, issues=("#1",), scenarios=(Declared("cart-total"),)
        ),
        Pin(
            key="pin:1",
            at=now,
            commit=sha("base"),
            base="main",
            revision=case.revision,
            digest=digest,
            valid=True,
            merge_base_digest=digest,
            merge_base=sha("base"),
        ),
        # Ledgers hold these two digests, so a change to either would void stored approvals.
        Head(
            key="head:1",
            at=now,
            sha=sha("head"),
            base="main",
            diff="sha256:1dfd1b7533166a3ff23bdf189c325903998cf1b1530ea984757abef92541f0f0",
            protected_diff="sha256:4f53cda18c2baa0c0354bb5f9a3ecbe5ed12ab4d8e11ba873c2f11161202b945",
            merge_base=sha("base"),
        ),
    )
    assert story.case().ledger.entries == case.ledger.entries


def test_a_revision_remembers_that_its_browser_cases_could_not_be_read():
    story = Story(policy())
    story.issue("Cart")
    story.set(issues=(replace(story.facts.issues[0], browser_problems=("it has no steps",)),))
    assert story.case().ledger.last(Revision).cases_unread


def test_a_head_is_as_old_as_the_pull_requests_last_update_when_it_was_first_seen():
    story = Story(policy())
    pushed_at = story.now - timedelta(hours=1)
    story.set(updated_at=pushed_at), story.case()
    story.set(updated_at=story.now), move_diff(story, {"a.py": "1"})
    assert [head.at for head in story.case().ledger.all(Head)] == [pushed_at, pushed_at]


@pytest.mark.parametrize(("complete", "heads"), [(True, 1), (False, 2)])
def test_a_new_merge_base_is_recorded_only_where_it_stands_for_the_diff(complete, heads):
    story = Story(policy())
    story.set(changes_complete=complete), story.case()
    move_diff(story, {"src/cart.py": "1"}, complete)
    assert len(story.case().ledger.all(Head)) == heads


def test_a_diff_that_is_not_fully_known_may_edit_workflows():
    story = Story(policy())
    story.set(changes_complete=False)
    assert story.case().head.edits_workflows


@pytest.mark.parametrize(
    ("facts", "moved_at"),
    [
        ({}, "tip"),
        ({"base_moved_at": None}, "update"),
        ({"merge_base": sha("base")}, "update"),
        ({"stacked": True}, "update"),
        ({"parent": "below"}, "update"),
    ],
)
def test_the_diff_moved_when_the_bases_tip_was_made_if_that_date_can_be_believed(facts, moved_at):
    story = Story(policy())
    times = {"tip": story.now - timedelta(hours=2), "update": story.now - timedelta(hours=1)}
    story.texts[sha("fork")] = policy()
    story.set(diff_moved=True, merge_base=sha("fork"), base_moved_at=times["tip"], updated_at=times["update"])
    story.set(**facts)
    assert story.case().head.moved_at == times[moved_at]


def test_an_agents_pull_request_names_its_provider_and_its_requesters():
    story, by_name = Story(policy()), Account(199175422, "codex")
    story.set_pull(author=CODEX, body="Requested by: @Ann")
    story.set(commits=(Commit(sha="a", message="Add", co_authors=(Account(3, "Mia"), DEPENDABOT, by_name)),))
    case = story.case()
    assert Provider(key="provider:codex", at=case.now, name="codex") in case.ledger.entries
    assert case.ledger.all(Requester) == [
        Requester(key="requester:ann", at=case.now, login="Ann"),
        Requester(key="requester:mia", at=case.now, login="Mia", id=3),
    ]


def requesters(story):
    return [requester.login for requester in story.case().ledger.all(Requester)]


@pytest.mark.parametrize(
    ("author", "body", "seconds", "found"),
    [
        (CODEX, "", 299, ["max", "mia"]),
        (CODEX, "", 300, ["max"]),
        (CODEX, "Requested by: @ada", 0, ["ada", "max"]),
        (DEPENDABOT, "", 0, []),
        (AUTHOR, "", 0, []),
    ],
)
def test_an_assignee_is_the_requester_only_as_an_agent_opens_the_pull_request(author, body, seconds, found):
    story = Story(policy())
    story.set_pull(author=author, body=body)
    opened_at = story.case().now
    story.wait(600)
    story.set(commits=(Commit(sha="a", message="Add", co_authors=(MAINTAINER,)),))
    story.set_pull(assignees=(OTHER,)), story.set(updated_at=opened_at + timedelta(seconds=seconds))
    assert requesters(story) == found
