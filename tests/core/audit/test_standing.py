"""How a pull request stood: followed from verdict to verdict, or worked out from its ledger."""

import pytest
from msgspec.structs import replace

from closeout.core.audit import standing
from closeout.core.decide import decided
from closeout.core.model.audit import AcceptedTests, Approver, OverrideGiven, Standing, Stopwatch
from closeout.core.model.ledger import Approval, Decided, Ledger, Override
from closeout.core.model.verdict import PinnedPolicy
from tests.core.audit.following import LEGAL, Followed, at
from tests.core.kinds import test_kept_tests as kept
from tests.support.story import ADMIN, CODEX, MAINTAINER, OTHER, TESTS, Story, policy

HOUR = 3600


def publish(story, hour):
    """The ledger gets the decision, as if it were made at that hour."""
    entries = decided(story.case(), story.verdict())
    story.ledger = story.ledger.plus(replace(entry, at=at(hour)) for entry in entries)


def from_ledger(story, hour, **moved):
    return standing.from_ledger(
        story.ledger, **{"head": story.facts.head, "base": "main"} | moved, until=at(hour)
    )


def approvers(found):
    return [(each.by, each.item) for each in found.approvals]


def test_a_ledger_gives_the_last_decision_the_acts_and_the_time_spent_blocked():
    story = Story(policy(TESTS, LEGAL))
    story.review(OTHER)
    publish(story, 0)
    story.push()
    publish(story, 1)
    story.say(MAINTAINER, f"/closeout approve {story.facts.head} legal")
    story.review(CODEX, "COMMENTED", "Codex Review: Didn't find any major issues.")
    story.review(ADMIN)
    reviewed_at = story.now
    story.say(ADMIN, f"/closeout override {story.facts.head} tests it is down")
    publish(story, 3)
    pin, signed, waived = story.case().pin, story.ledger.last(Approval), story.ledger.last(Override)
    assert from_ledger(story, 9) == Standing(
        head=story.facts.head,
        base="main",
        decision="accepted",
        policy=PinnedPolicy(None, pin.commit, pin.digest),
        approvals=(Approver("max", signed.at, "legal"), Approver("ada", reviewed_at)),
        overrides=(
            OverrideGiven(item="tests", by="ada", at=waived.at, reason="it is down", head=waived.head),
        ),
        blocked=Stopwatch(3 * HOUR),
        from_ledger=True,
    )
    assert from_ledger(story, 2).blocked == Stopwatch(2 * HOUR)
    assert from_ledger(story, 9, head="f" * 40).decision is None
    assert from_ledger(story, 9, base="release").decision is None


def test_an_empty_ledger_shows_nothing():
    found = standing.from_ledger(Ledger(), "head", "main", at(0))
    assert found == Standing(head="head", base="main", decision=None, from_ledger=True)


@pytest.mark.parametrize(
    ("issue", "ungated"), [("Add a cart", True), ("@bdd-a\nScenario: A\nGiven a", False)]
)
def test_a_ledger_with_no_policy_is_ungated_unless_something_blocked(issue, ungated):
    story = Story(None)
    story.issue(issue)
    publish(story, 0)
    assert from_ledger(story, 1).ungated is ungated


def test_the_first_look_counts_the_time_that_the_ledger_shows():
    publish(story := Story(policy(TESTS)), 0)
    story.run()
    assert Followed(story).look(2).standing.blocked == Stopwatch(2 * HOUR)


def test_a_first_look_that_reads_nothing_starts_the_stopwatch():
    assert standing.after(None, Story(policy(TESTS)).verdict(), None, at(0)).blocked == Stopwatch(since=at(0))


def test_an_override_that_comes_after_the_first_look_is_listed():
    followed = Followed(story := Story(policy(TESTS))).look(0)
    story.say(ADMIN, f"/closeout override {story.facts.head} tests it is down")
    assert [each.item for each in followed.look(1).standing.overrides] == ["tests"]


def test_a_green_whose_standing_was_never_stored_is_taken_from_the_ledger():
    stored = Followed(story := Story(policy(TESTS))).look(0).standing
    story.run()
    publish(story, 2)
    found = standing.caught_up(stored, story.ledger)
    assert (found.head, found.base, found.decision, found.blockers) == (
        story.facts.head,
        "main",
        "accepted",
        (),
    )
    assert (found.blocked, found.blocked_by) == (Stopwatch(2 * HOUR), {"tests": Stopwatch(2 * HOUR)})
    assert (found.decided, found.from_ledger) == (story.ledger.last(Decided).key, True)


def test_the_ledger_does_not_replace_a_standing_that_knows_as_much():
    story = Story(policy(TESTS))
    story.run()
    green = Followed(story).look(0).standing
    assert standing.caught_up(green, story.ledger) == green
    publish(story, 0)
    assert standing.caught_up(green, story.ledger) == green
    story.push()
    later = Followed(story).look(1).standing
    assert standing.caught_up(later, story.ledger) == later
    publish(story, 1)
    assert standing.caught_up(green, story.ledger) == green


def approved():
    story = kept.story_of()
    kept.prove(story, kept.losing("test_total"))
    kept.approve(story)
    return Followed(story).look(0)


def test_accepted_tests_are_those_of_the_deciding_run():
    story = kept.story_of()
    kept.prove(story, kept.losing("a"))
    kept.prove(story, kept.losing("a", "b"))
    kept.approve(story)
    accepted = AcceptedTests(
        item="kept", by="max", at=story.ledger.last(Approval).at, count=2, tests=("a", "b")
    )
    assert Followed(story).look(0).standing.accepted_tests == (accepted,)
    kept.prove(story)
    assert Followed(story).look(0).standing.accepted_tests == ()


@pytest.mark.parametrize("is_read", [True, False])
def test_a_verdict_without_the_facts_leaves_the_approvals_and_the_policy_as_they_were(is_read):
    followed = approved()
    story, before = followed.story, followed.standing
    story.set_pull(permissions={})
    story.set(unavailable=("the permissions could not be read",))
    verdict = replace(story.verdict(), policy=None)
    after = standing.after(before, verdict, story.case() if is_read else None, at(1))
    assert (after.decision, approvers(after), after.policy) == ("blocked", [("max", "kept")], before.policy)


def test_a_last_push_ends_the_approvals_and_a_retarget_also_the_policy():
    followed = approved()
    pushed = replace(followed.standing, head="new", decision=None, approvals=(), accepted_tests=())
    assert followed.merged(1, head="new").standing == pushed
    retargeted = replace(pushed, base="release", policy=None, mode=None)
    assert followed.merged(1, head="new", base="release").standing == retargeted


def test_an_approval_stays_listed_after_a_rebase_that_leaves_the_diff_alone():
    story = Story(policy(TESTS))
    story.review(MAINTAINER)
    story.push()
    assert approvers(Followed(story).look(0).standing) == [("max", None)]


def test_a_clock_that_steps_back_takes_no_time_away():
    assert Stopwatch(5, since=at(1)).at(at(0), running=False) == Stopwatch(5)
