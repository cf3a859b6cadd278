"""What an audit says of a pull request's story."""

import csv

import pytest

from closeout.core.audit import standing
from closeout.core.audit.report import AuditTotals, ItemTotal, MergedPull, audit_of, read_since
from closeout.core.model.audit import Approver, Blocking
from closeout.core.model.errors import WrongUsage
from closeout.views.audit import audit_csv, audit_text, span
from tests.core.audit.following import LEGAL, Followed, at
from tests.core.kinds import test_kept_tests as kept
from tests.support.story import ADMIN, MAINTAINER, READER, TESTS, Story, policy


def audited(*endings, since=None):
    return audit_of("acme/shop", endings, since, "app")


def test_the_totals_say_what_observe_mode_let_through_by_which_item_and_for_how_long():
    text = policy(TESTS, LEGAL, top="mode: observe")
    slow = Followed(Story(text)).look(0)
    slow.story.run()
    slow.look(2).story.push()
    slow.look(5).story.run()
    audit = audited(slow.look(6).merged(10), Followed(Story(text)).look(0).merged(1, number=2))

    totals = audit.totals
    assert (totals.merged, totals.past_blocker, totals.observed, totals.blocked_seconds) == (
        2,
        2,
        2,
        11 * 3600,
    )
    assert [
        (i.item, i.merged_past, i.blocked, i.seconds / 3600, i.median_seconds / 3600) for i in totals.items
    ] == [
        ("legal", 2, 2, 11, 5.5),
        ("tests", 1, 2, 4, 2),
    ]
    assert "2 would have been blocked, but for observe mode." in audit_text(audit)


def test_a_merged_pull_request_as_it_stood():
    story = Story(policy(LEGAL))
    story.review(MAINTAINER)
    approved_at, verdict = story.now, story.verdict()
    [pull] = audited(Followed(story).look(0).merged(2, merge_commit="squash")).pulls
    assert pull == MergedPull(
        number=1,
        title="Add a cart",
        author="bob",
        url="https://github.test/1",
        merged_at=at(2),
        merged_by="ann",
        base="main",
        head=story.facts.head,
        merge_commit="squash",
        verdict="blocked",
        past_blocker=True,
        blockers=(Blocking("legal", "missing", verdict.blockers[0].message),),
        mode="enforce",
        policy=verdict.policy,
        approvals=(Approver("max", approved_at),),
        overrides=(),
        accepted_tests=(),
        blocked_seconds=7200,
        blocked_seconds_by_item={"legal": 7200},
        from_ledger=False,
    )


def test_each_merge_is_counted_by_its_verdict():
    waived = Story(policy(TESTS, top="mode: observe"))
    waived.say(ADMIN, f"/closeout override {waived.facts.head} tests the runner is down")
    blocked, ungated = Followed(Story(policy(LEGAL))).look(0), Followed(Story(None)).look(0)
    late = Followed(Story(policy(TESTS))).look(0).merged(3, head="f" * 40)
    audit = audited(Followed(waived).look(0).merged(1), blocked.merged(1), late, ungated.merged(4))
    assert audit.totals == AuditTotals(
        merged=4,
        accepted=1,
        past_blocker=2,
        observed=0,
        unjudged=1,
        ungated=1,
        overridden=1,
        with_accepted_tests=0,
        blocked_seconds=4 * 3600,
        items=(
            ItemTotal(item="legal", merged_past=1, blocked=1, seconds=3600, median_seconds=3600),
            ItemTotal(item="tests", merged_past=0, blocked=1, seconds=10800, median_seconds=10800),
        ),
    )
    assert (audit.pulls[0].verdict, audit.pulls[0].policy) == ("ungated", None)


def test_of_items_merged_past_equally_often_the_slowest_comes_first():
    audit = audited(
        *(Followed(Story(policy(item))).look(0).merged(hour) for hour, item in [(1, LEGAL), (2, TESTS)])
    )
    assert [total.item for total in audit.totals.items] == ["tests", "legal"]


def test_it_says_when_only_a_ledger_was_kept():
    followed = Followed(story := Story(policy(TESTS)))
    followed.standing = standing.from_ledger(
        story.case().ledger, story.facts.head, "main", at(1), story.verdict()
    )
    audit = audit_of("acme/shop", [followed.merged(1)], at(0), "gate", ["it starts in March"])
    assert (audit.repository, audit.since, audit.source) == ("acme/shop", at(0), "gate")
    assert audit.notices == (
        "it starts in March",
        "for 1 pull request only the ledger was kept, which does not say which items blocked,"
        " or whether an approval was withdrawn or came from someone who can write",
    )
    assert audit.totals.items == (
        ItemTotal(item="tests", merged_past=1, blocked=1, seconds=0, median_seconds=0),
    )


def test_since_is_in_utc_unless_it_says_otherwise():
    assert read_since(" 2026-03-01T02:00+02:00 ") == read_since("2026-03-01") == at(0)
    assert read_since(None) is None


def test_only_a_writers_standing_approval_of_the_merged_diff_is_listed():
    followed = Followed(story := Story(policy(TESTS)))
    story.review(ADMIN)
    followed.look(0)
    story.push({"src/cart.py": "2"})
    story.review(READER)
    assert followed.look(1).standing.approvals == ()
    story.review(MAINTAINER)
    assert [each.by for each in followed.look(2).standing.approvals] == [MAINTAINER.login]
    story.review(MAINTAINER, "CHANGES_REQUESTED")
    assert followed.look(3).standing.approvals == ()


def test_an_override_is_listed_also_after_a_push_has_ended_it():
    story = Story(policy(TESTS))
    story.say(ADMIN, f"/closeout override {story.facts.head} tests the runner is down")
    [pull] = audited(Followed(story).look(0).merged(1)).pulls
    assert (pull.verdict, [(o.item, o.reason) for o in pull.overrides]) == (
        "accepted",
        [("tests", "the runner is down")],
    )
    story.push()
    assert f"override of tests by {ADMIN.login}, on the earlier head" in audit_text(
        audited(Followed(story).look(0).merged(1))
    )


def test_an_accepted_test_change_names_its_tests_and_who_accepted_it():
    story = kept.story_of()
    kept.prove(story, kept.losing("test_total"))
    assert Followed(story).look(0).standing.accepted_tests == ()
    kept.approve(story)
    audit = audited(Followed(story).look(0).merged(1))
    assert audit.totals.with_accepted_tests == 1
    assert f"test change in kept accepted by {MAINTAINER.login}: test_total" in audit_text(audit)


@pytest.mark.parametrize("late", [{"head": "f" * 40}, {"base": "release"}])
def test_an_acceptance_does_not_cover_a_last_push_or_retarget(late):
    story = Story(policy(TESTS))
    story.run()
    [pull] = audited(Followed(story).look(0).merged(1, **late)).pulls
    assert (pull.verdict, pull.past_blocker) == ("unjudged", True)


def test_no_policy_on_one_base_does_not_excuse_a_merge_into_another():
    followed = Followed(Story(None)).look(0)
    assert [
        pull.verdict for pull in audited(followed.merged(1), followed.merged(0, base="release")).pulls
    ] == ["ungated", "unjudged"]


def test_since_counts_from_the_start_of_the_day_and_closed_ones_are_left_out():
    followed = Followed(Story(policy(TESTS))).look(0)
    endings = [
        followed.merged(23, number=1),
        followed.merged(24, number=2),
        followed.merged(25, merged=False),
    ]
    assert [pull.number for pull in audited(*endings, since=read_since("2026-03-02")).pulls] == [2]
    for text in ("", "yesterday", "2026-02-30", "0001-01-01T00:00+23:00"):
        with pytest.raises(WrongUsage, match="is not a date"):
            read_since(text)


@pytest.mark.parametrize(
    ("title", "cell"),
    [
        *(
            (text, f"'{text}")
            for text in ("=1+1", "+x", "-x", "@SUM(A1)", " =x", "\uff1dx", "007", "1-2", "1e5", "TRUE")
        ),
        ("\t=x", "' =x"),
        ("a\r\n=x", "a  =x"),
        ("a;=x", "a;'=x"),
        ('Fix "Größe", 2 of 3', 'Fix "Größe", 2 of 3'),
    ],
)
def test_a_cell_stays_text(title, cell):
    ending = Followed(Story(policy(TESTS))).look(0).merged(1, title=title)
    [row] = csv.DictReader(audit_csv(audited(ending)).splitlines())
    assert row["title"] == cell


def test_a_span_has_its_two_largest_units():
    assert list(map(span, (0, 59, 3661, 86460, 183_600))) == ["0 s", "59 s", "1 h 1 min", "1 d", "2 d 3 h"]
