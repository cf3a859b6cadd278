"""The gate's own blockers and waivers, word for word."""

import dataclasses

import pytest

from closeout.core import decide
from closeout.core.model.ledger import Lost
from tests.core.test_merge_queue import CI, decided, group, member
from tests.support.story import ADMIN, TESTS, Story, policy, sha
from tests.support.wording import assert_reads

HEAD, REPIN = sha("head"), f"/closeout repin {'0' * 16}"
MANUAL = "{id: demo, kind: manual}"
BROKEN = "version: 1\nitems: []\nmode: lax\npin: never"


def test_unreadable_facts():
    story = Story(policy())
    story.set(unavailable=("no diff",))
    assert_reads(
        story.item("closeout/facts"),
        """
        pending: no diff
        maintainer [repair]: put that right, then `/closeout recheck`
        """,
    )


def test_a_shared_head():
    assert_reads(
        decide.held_back(Story(policy()).verdict(), [8]).items[0],
        """
        pending: `#8` has the same head and is not accepted
        author [closeOther]: finish or close it, or push a new commit here
        """,
    )


def test_an_invalid_policy_and_its_fix():
    story = Story(BROKEN)
    first, second = story.case().pinned.errors
    assert_reads(
        story.item("closeout/policy"),
        f"""
        invalid: {first}
        maintainer [editPolicy]: fix it in a pull request of its own, which an admin can `/closeout approve`
        - {second}
        """,
    )
    story.push(policy=policy())
    assert story.item("closeout/policy").next == f"as an admin, `/closeout approve {story.facts.head[:7]}`"
    story.say(ADMIN, f"/closeout approve {story.facts.head}")
    assert_reads(
        story.item("closeout/policy"),
        f"""
        waived: waived: `ada` accepted this change to the policy as an admin
        - it was invalid: {first}
        """,
    )


@pytest.mark.parametrize(("local", "again"), [(True, "try again"), (False, "`/closeout recheck`")])
def test_an_import_that_cannot_be_read(local, again):
    case = Story(BROKEN, local).case()
    live = dataclasses.replace(case.policies.live, lacks_access=True, errors=("p.yaml:1: no access",))
    case = dataclasses.replace(case, policies=dataclasses.replace(case.policies, live=live))
    assert_reads(
        decide.decide(case).items[0],
        f"""
        invalid: p.yaml:1: no access
        maintainer [repair]: grant that access or correct the import, then {again}
        """,
    )


def test_an_override_keeps_what_it_waived_and_waits_for_nothing():
    story = Story(policy(CI))
    story.say(ADMIN, f"/closeout override {HEAD} ci It is slow")
    story.say(ADMIN, f"/closeout override {HEAD} ci It is down")
    assert_reads(
        story.item("ci"),
        """
        waived: waived by `ada`: `It is down`
        - it was pending: waiting for checks to finish
        """,
    )


def test_a_skipped_item_keeps_its_hint_and_phase():
    story = Story(policy("{id: demo, kind: manual, paths: [web/], hint: Try it, phase: late}"))
    assert_reads(
        story.item("demo"),
        """
        skipped: no changed file matches its paths
        hint="Try it"
        phase="late"
        """,
    )


def test_teams_of_maintainers_that_cannot_be_read():
    story = Story(policy(top="maintainers: {teams: [core, web]}"))
    story.set_pull(unread_teams=("core", "web"))
    assert_reads(
        story.item("closeout/facts"),
        """
        pending: the team `core` cannot be read; the team `web` cannot be read
        maintainer [repair]: put that right, then `/closeout recheck`
        """,
    )


def test_a_team_of_reviewers_that_cannot_be_read():
    story = Story(policy("{id: it, kind: review, teams: [cor]}"))
    story.set_pull(unread_teams=("cor",))
    item = story.item("closeout/facts")
    assert item.kind == "facts"
    assert item.next == f"put that right, then `/closeout recheck`, or `{REPIN}` if you corrected the policy"
    story.move_base(policy("{id: it, kind: review, teams: [core]}"))
    assert_reads(
        story.item("closeout/facts"),
        f"""
        pending: the team `cor` cannot be read
        maintainer [repin revision="0000000000000000" comment=true]: {REPIN}
        """,
    )


def test_no_maintainer_is_left():
    story = Story(policy(MANUAL, top="maintainers: {users: [ann]}"))
    assert_reads(
        story.item("demo"),
        """
        missing: needs a maintainer's sign-off
        maintainer [editPolicy]: no maintainer is left, since this pull request is by or for `ann`: \
on `main`, add another to `maintainers` or set `allowAuthor`
        """,
    )
    story.push(policy=policy(MANUAL))
    head = story.facts.head
    assert_reads(
        story.item("demo"),
        f"""
        missing: needs a maintainer's sign-off
        maintainer [approveHead commit="{head}"]: as an admin, `/closeout approve {head[:7]}`
        """,
    )


def test_a_lost_ledger():
    story = Story(policy())
    story.ledger = story.ledger.plus([Lost(key="lost:1", at=story.now, last_comment=0)])
    assert story.item("closeout/ledger").kind == "ledger"
    assert_reads(
        story.item("closeout/ledger"),
        f"""
        invalid: this pull request's history is gone, and with it the pin, spent attempts and dropped \
scenarios
        maintainer [repin revision="0000000000000000" comment=true]: {REPIN}
        """,
    )


def test_a_merge_group_that_github_does_not_list():
    assert_reads(
        decided(group(policy()))["closeout/facts"],
        """
        pending: GitHub does not list this group in the merge queue
        author [requeue]: queue it again
        """,
    )


def test_a_merge_groups_items():
    excused = Story(policy(CI))
    excused.say(ADMIN, f"/closeout override {HEAD} ci It is down")
    items = decided(group(policy(TESTS, CI), age=0), member(excused))
    assert_reads(items["#7"], f"passed: accepted at {HEAD[:7]}")
    assert items["ci"].message == "waived on every member"
    assert_reads(
        items["closeout/workflows"],
        """
        pending: a workflow may yet record a command on this commit
        ci [wait]: wait for the group's workflows
        until="2026-01-01T00:01:01Z"
        """,
    )
