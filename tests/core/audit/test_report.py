"""What an audit says of a pull request's story."""

import csv
from datetime import UTC, datetime, timedelta

import pytest
from msgspec.structs import replace

from closeout.core.audit import standing
from closeout.core.audit.report import audit_of, read_since
from closeout.core.model.audit import Closure
from closeout.core.model.errors import WrongUsage
from closeout.views.audit import audit_csv, audit_text, span
from tests.core.kinds import test_kept_tests as kept
from tests.support.story import ADMIN, MAINTAINER, READER, TESTS, Story, policy

START = datetime(2026, 3, 1, tzinfo=UTC)
LEGAL = "{id: legal, kind: manual}"


class Followed:
    """A story whose verdicts are followed, at the hours that the test gives."""

    def __init__(self, story):
        self.story, self.standing = story, None

    def look(self, hour):
        self.standing = standing.after(self.standing, self.story.verdict(), self.story.case(), at(hour))
        return self

    def merged(self, hour, **fields):
        facts = self.story.facts
        closure = Closure(
            number=1,
            merged=True,
            at=at(hour),
            by="ann",
            title="Add a cart",
            author="bob",
            url="",
            head=facts.head,
            base=facts.base,
        )
        return standing.ending(replace(closure, **fields), self.standing)


def at(hour):
    return START + timedelta(hours=hour)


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
