"""A `review` item whose reviewer Closeout starts: what counts, and the way on."""

from datetime import timedelta

import pytest

from closeout.core.kinds.review.reviewer_runs import claim_key
from closeout.core.model.facts import Check, Ci
from closeout.core.model.ledger import Collected
from closeout.core.model.next_steps import Action
from closeout.core.model.review_records import Identity
from closeout.core.model.verdict import Attempts, Detail
from tests.support.reviewed import criterion, finding, open_format_story, reviewed, story_with
from tests.support.story import ADMIN, AUTHOR, LOCAL, MAINTAINER, OTHER, TESTS, actions
from tests.support.well_formed import told

HOSTED = {"hosting": True, "hosted_reviewers": ("codex",)}
RETRY = Action("retry", item="it", comment=True)


@pytest.mark.parametrize(
    ("where", "action", "who"),
    [
        ({"local": True}, Action("review", item="it"), "author"),
        (HOSTED, Action("run", item="it", comment=True), "author"),
        ({}, RETRY, "maintainer"),
    ],
)
def test_a_review_that_is_no_pass_is_started_again_where_it_ran(where, action, who):
    story = story_with(**where)
    reviewed(story, flaws=("it is odd",))
    item = story.item("it")
    assert (item.state, item.who, item.action, item.details) == (
        "invalid",
        who,
        action,
        (Detail("it is odd"),),
    )
    for fields, by, first in (
        ({"fault": "no key"}, "maintainer", "repair"),
        ({"blocked": "?"}, "author", "addEvidence"),
    ):
        reviewed(story, **fields)
        after = story.item("it")
        assert (told(after), after.action.after) == (f"missing {by} {action.type}", (first,))
        assert after.next.endswith(f", then {item.next}")


@pytest.mark.parametrize(("local", "who"), [(True, "author"), (False, "reviewer")])
def test_a_void_receipt_is_filed_again(local, who):
    story = story_with("receipts: true", local=local)
    reviewed(story, LOCAL, by=OTHER, changed=("a.py",))
    assert told(story.item("it")) == f"invalid {who} fileReceipt"


@pytest.mark.parametrize(
    ("options", "top", "by", "message"),
    [
        ("", "", OTHER, "a receipt counts on GitHub only under `receipts: true`"),
        ("receipts: true", "", OTHER, "reviewed by `codex` (a receipt from `mia`)"),
        ("receipts: true", "", ADMIN, "a receipt from the requester's account (`ada`) does not count"),
        ("receipts: true, users: [max]", "", OTHER, "`mia` is not a listed reviewer"),
        (
            "receipts: true",
            "maintainers: {allowAuthor: true}",
            ADMIN,
            "reviewed by `codex` (a receipt from the requester's account (`ada`))",
        ),
    ],
)
def test_whose_receipt_counts(options, top, by, message):
    story = story_with(options, top=top)
    story.set_pull(body="Requested by: @ada")
    reviewed(story, LOCAL, by=by)
    assert story.item("it").message == message


def test_a_failure_lists_its_findings_worst_first_and_links_only_files_of_the_repository():
    story = story_with()
    story.issue("Tax")
    findings = finding("P2", "../x:1"), finding("P3", ""), finding("P0")
    reviewed(story, findings=findings, criteria=[criterion(status="not_met"), criterion("c2")])
    assert told(story.item("it")) == "failed author fix"
    assert story.item("it").details == (
        Detail("P0 at `src/cart.py:12`: `No tax`", path="src/cart.py", line=12),
        Detail("P2 at `../x:1`: `No tax`"),
        Detail("P3: `No tax`"),
        Detail("`The change does what the issue #1 asks.` is not met: `Why`"),
    )


@pytest.mark.parametrize(
    ("limits", "files", "message"),
    [
        ("maxFailedReviewAttempts: 2", "ab", "failed 2 of 2 reviews"),
        ("maxFailedReviewAttempts: 9, maxFailedAttemptsPerItem: 2", "aba", "failed in `a` in 2 of 2 reviews"),
    ],
)
def test_failed_reviews_are_limited_across_pushes_even_if_a_workflow_was_edited(limits, files, message):
    story = story_with(top=f"retry: {{{limits}}}")
    reviewed(story, LOCAL, findings=[finding()]), reviewed(story, LOCAL, by=OTHER, findings=[finding()])
    for file in files:
        assert story.state("it") != "exhausted"
        story.push({".github/workflows/ci.yml": file})
        reviewed(story, actions(1), findings=[finding(location=f" {file}:1"), finding("P3", "minor")])
    item = story.item("it")
    assert (told(item), item.action, item.message) == ("exhausted maintainer retry", RETRY, message)
    assert item.attempts == Attempts(len(files), story.case().policy.retry.max_failed_review_attempts)
    story.say(MAINTAINER, "/closeout retry it Go on")
    assert story.state("it") == "missing"


@pytest.mark.parametrize(("key", "what"), [("differentSession", "session"), ("differentModel", "model")])
@pytest.mark.parametrize(
    ("own", "theirs", "reason"),
    [
        ("A", "b", None),
        (" A", "a ", "the {} `a` worked on this change, so it cannot review it"),
        (None, "b", "the reviewer's {} is unknown, so it does not count as different"),
        ("a", None, "the implementer's {} is unknown, so it does not count as different"),
    ],
)
def test_a_reviewer_must_be_known_to_differ(key, what, own, theirs, reason):
    story = open_format_story(key, local=True)
    assert story.item("it").action == Action("review", item="it", declare=(what,))
    reviewed(story, reviewer=Identity("codex", **{what: own}), implementer=Identity(**{what: theirs}))
    item = story.item("it")
    assert told(item) == ("independence author review" if reason else "passed")
    if reason:
        assert (item.message, item.action.after) == (reason.format(what), ("changeReviewer",))


def test_a_provider_is_independent_only_of_a_known_other():
    story = story_with("differentProvider: true")
    reviewed(story)
    assert told(story.item("it")) == "independence author declareProvider"
    story.say(AUTHOR, "/closeout provider human")
    assert story.state("it") == "passed"
    story.say(AUTHOR, "/closeout provider codex")
    assert told(story.item("it")) == "independence maintainer editPolicy"


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"commit": "a" * 40}, "the review by `codex` was for aaaaaaa"),
        ({"item_digest": "old"}, "the policy has changed this item or its skill since the review by `codex`"),
        ({"merge_base": "old"}, "the review by `codex` was given before a move of the base changed the diff"),
        ({"revision": "old"}, "the review by `codex` was for an earlier revision of the issue"),
    ],
)
def test_what_makes_a_pass_stale(fields, message):
    story = story_with()
    reviewed(story, **fields)
    assert (story.state("it"), story.item("it").message) == ("stale", message)


def test_the_review_workflow_is_waited_for_and_then_asked():
    story = story_with(review_workflow=True)
    assert told(story.item("it")) == "missing ci wait"
    assert story.item("it").until == story.case().head.at + timedelta(minutes=15)
    story.wait(900)
    assert told(story.item("it")) == "missing author recheck"
    story.set(ci=Ci(reviews=(Check(name="it", app="", state="pending", url="job"),)))
    assert story.item("it").until == story.now + timedelta(minutes=10)
    story.ledger = story.ledger.plus([Collected(key=claim_key("job"), at=story.now)])
    assert told(story.item("it")) == "missing author recheck"
    story.say(AUTHOR, "/closeout recheck")
    assert told(story.item("it")) == "missing ci wait"
    reviewed(story, actions(1)), story.issue("Revised")
    assert told(story.item("it")) == "stale author recheck"


def test_the_review_workflow_needs_trust_and_for_a_fork_the_whole_sha():
    assert (
        told(story_with(top="trust: [host]", review_workflow=True).item("it"))
        == "missing maintainer editPolicy"
    )
    story = story_with(review_workflow=True)
    story.set_pull(fork=True)
    story.say(MAINTAINER, f"/closeout allow-run {story.facts.head[:7]}")
    item = story.item("it")
    assert (item.who, item.action) == ("maintainer", Action("allowReview", commit=story.facts.head))
    story.say(MAINTAINER, f"/closeout allow-run {story.facts.head}")
    assert told(story.item("it")) == "missing ci wait"


def test_the_end_of_a_run_wakes_the_review_workflow():
    story = story_with("", TESTS, review_workflow=True)
    story.wait(3600), story.run()
    assert told(story.item("it")) == "missing ci wait"


def test_a_criterion_of_an_earlier_revision_is_not_given_todays_text():
    story = story_with()
    story.issue("Tax"), reviewed(story, criteria=[criterion(status="not_met")]), story.issue("- [ ] Tea")
    assert story.item("it").details == (Detail("`c1` is not met: `Why`"),)
