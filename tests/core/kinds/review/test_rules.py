"""Which reviews on GitHub count towards a `review` item, and who is asked for the rest."""

from datetime import timedelta

import pytest
from msgspec.structs import replace

from closeout.core.kinds.review.results import erased, standing_findings
from closeout.core.model.facts import Account
from tests.core.kinds.review.support import codex_reviews, edit_last_review, inherit, story_of, written_by
from tests.core.reviews.bots.shapes import account
from tests.support.history import dismiss, retarget
from tests.support.reviewed import open_format_story, reviewed
from tests.support.story import AUTHOR, CODEX, MAINTAINER, OTHER, policy
from tests.support.well_formed import told

CODEX_ONLY = "providers: [codex]"
CLAUDE = account("claude")
QUOTA = "You have reached your usage limits."


def test_a_provider_counts_once_however_it_reviews_and_is_not_asked_again():
    story = story_of("providers: [codex, claude], count: 2")
    story.say(CLAUDE, QUOTA), codex_reviews(story), reviewed(story)
    assert story.item("it").message == f"1 of 2 reviews; `claude` is unavailable: `{QUOTA}`"
    story.say(CLAUDE, "I am back.")
    assert story.item("it").next == "ask `claude` to review this head"
    story.review(CLAUDE, "COMMENTED", "LGTM")
    assert story.state("it") == "passed"


def test_when_every_listed_provider_has_passed_and_more_are_needed_the_policy_must_name_another():
    story = story_of(f"{CODEX_ONLY}, count: 2")
    codex_reviews(story)
    assert told(story.item("it")) == "missing maintainer editPolicy"


def test_a_bots_pass_lapses_when_dismissed():
    story = story_of(CODEX_ONLY)
    codex_reviews(story)
    assert story.state("it") == "passed"
    dismiss(story, MAINTAINER)
    assert story.state("it") == "missing"


def test_only_a_listed_providers_findings_count():
    story = story_of()
    codex_reviews(story, "P0"), story.review(MAINTAINER)
    assert story.state("it") == "passed"


def test_the_policy_that_decides_now_says_whose_bot_it_is():
    story = story_of("providers: [acme]", top="pin: latest\nagents: [{provider: acme, reviewers: [77]}]")
    story.review(account("acme"), "APPROVED")
    renamed = "pin: latest\nagents: [{provider: zenith, reviewers: [77]}]"
    story.move_base(policy("{id: it, kind: review, providers: [zenith]}", top=renamed))
    assert story.item("it").message == "reviewed by `zenith`"


def test_what_one_bases_marks_made_of_a_review_passes_only_there():
    item = f"{{id: it, kind: review, {CODEX_ONLY}}}"
    story = story_of(CODEX_ONLY, top="agents: [{provider: codex, clean: [Hello]}]")
    story.review(CODEX, "COMMENTED", "Hello")
    assert story.state("it") == "passed"
    retarget(story, "release", policy(item))
    assert story.state("it") == "missing"


@pytest.mark.parametrize(("moved_here", "state"), [(True, "failed"), (False, "stale")])
def test_findings_first_seen_after_a_force_push_stand_if_they_may_be_of_this_head(moved_here, state):
    story = story_of(CODEX_ONLY)
    before = story.ledger
    codex_reviews(story, "P1"), story.push(force=True)
    story.ledger = before
    if moved_here:
        edit_last_review(story, commit=story.facts.head)
    assert story.state("it") == state


def test_findings_seen_on_an_earlier_head_do_not_move_with_their_review():
    story = story_of(CODEX_ONLY)
    codex_reviews(story, "P1"), story.push(force=True), edit_last_review(story, commit=story.facts.head)
    assert story.state("it") == "stale"


def test_what_stands_and_what_was_erased():
    story, checkout = story_of(CODEX_ONLY), story_of(CODEX_ONLY, local=True).case()
    codex_reviews(story, "P0", "P1", "P2"), story.review(OTHER, "CHANGES_REQUESTED"), story.case()
    deleted, kept, _ = story.facts.pull.threads
    story.set_pull(threads=(kept,))
    (item,) = checkout.policy.reviews
    assert [finding.thread for finding in standing_findings(item, story.case())] == [deleted.id, kept.id]
    assert erased(item, story.case()) == [deleted.id]
    assert standing_findings(item, checkout) == erased(item, checkout) == []


def test_an_inherited_request_for_changes_ends_when_its_maker_approves_here():
    story = story_of()
    story.review(OTHER), story.wait(1)
    inherit(story, "request", 3, by=OTHER)
    story.review(MAINTAINER)
    assert story.state("it") == "failed"
    story.review(OTHER), inherit(story, "request", 4, by=OTHER)
    assert story.state("it") == "passed"
    inherit(story, "finding", 5, commit=story.facts.head)
    assert story.state("it") == "failed"


@pytest.mark.parametrize(
    ("options", "facts", "expected"),
    [
        ("providers: [codex, human]", {}, "pending reviewer approveHead"),
        (f"{CODEX_ONLY}, reviewer: [ask]", {"review_workflow": True}, "pending ci wait"),
        ("providers: [claude]", {}, "missing author requestReview"),
    ],
)
def test_an_unavailable_bot_needs_repair_only_if_nothing_else_can_review(options, facts, expected):
    story = story_of(options, **facts)
    story.say(CODEX, QUOTA)
    assert told(story.item("it")) == expected


def test_only_a_bots_newest_word_is_a_setback():
    story = story_of(CODEX_ONLY)
    story.say(CODEX, QUOTA), story.say(CLAUDE, "Hello"), story.say(AUTHOR, "Hello"), story.say(None, "Hello")
    assert story.state("it") == "pending"
    story.review(CODEX, "COMMENTED", "Ship it!")
    assert story.item("it").message.startswith("the review by `codex` has no result")
    story.push()
    assert story.item("it").message == "no review of this head"
    story.wait(60), story.say(CODEX, "Hello")
    notice, *others = story.facts.pull.comments
    story.set_pull(comments=(replace(notice, self_edited_at=story.now + timedelta(seconds=1)), *others))
    assert story.state("it") == "pending"


def test_a_review_that_talks_of_limits_is_no_notice():
    story = story_of("providers: [claude]")
    story.review(CLAUDE, "COMMENTED", "LGTM. It stops when the limit is reached."), story.push()
    assert story.state("it") == "stale"
    story.review(CLAUDE, "COMMENTED", "Found 2 issues.\n\n🟡 It goes on when the limit is reached.")
    assert story.item("it").message.startswith("the review by `claude` counts more findings")


def test_a_dependent_bot_is_named_unless_another_reviewer_need_only_look_again():
    story = story_of("providers: [codex, human], differentProvider: true", branch="codex/tax")
    assert told(story.item("it")) == "missing reviewer approveHead"
    codex_reviews(story)
    assert told(story.item("it")) == "independence reviewer approveHead"
    story.review(MAINTAINER), story.push()
    assert told(story.item("it")) == "stale reviewer approveHead"


@pytest.mark.parametrize("key", ["differentSession", "differentModel"])
def test_on_github_only_a_person_is_known_to_be_another_session_or_model(key):
    story = open_format_story(key)
    story.set(review_workflow=True), codex_reviews(story)
    item = story.item("it")
    assert told(item) == "independence reviewer approveHead"
    assert item.message == "a review by `codex` on GitHub does not show its session or model"
    story.review(MAINTAINER)
    assert story.state("it") == "passed"


@pytest.mark.parametrize(
    ("options", "maintainers", "action"),
    [
        ("users: [ann], teams: [acme/core]", "{}", "approveHead"),
        ("users: [ann], providers: [human, codex]", "{}", "requestReview"),
        ("allowContributors: false", "{users: [ann, max]}", "editPolicy"),
        ("allowContributors: false", "{users: [max, mia]}", "approveHead"),
        ("allowContributors: false", "{users: [max], teams: [acme/core]}", "approveHead"),
        ("allowContributors: false, teams: [acme/core]", "{users: [max, mia]}", "approveHead"),
        ("allowContributors: false, teams: [acme/core]", "{users: [max]}", "editPolicy"),
        ("allowContributors: false, users: [max], providers: [codex, human]", "{}", "requestReview"),
    ],
)
def test_a_person_is_asked_only_while_a_listed_one_may_review(options, maintainers, action):
    story = story_of(options, top=f"maintainers: {maintainers}")
    written_by(story, Account(MAINTAINER.id, "Max"))
    assert story.item("it").action.type == action


def test_the_author_is_offered_the_command_only_if_writers_may_review():
    story = story_of("allowContributors: false", top="maintainers: {allowAuthor: true}")
    assert story.item("it").next == "approve this head"


def test_a_writer_of_its_commits_neither_approves_nor_files_a_receipt():
    story = story_of("allowContributors: false, receipts: true")
    written_by(story, OTHER), story.review(OTHER)
    assert story.state("it") == "missing"
    reviewed(story, by=OTHER)
    assert story.item("it").message == "`mia` wrote commits of this pull request"
    story.review(MAINTAINER)
    assert story.state("it") == "passed"


def test_unlisted_commits_matter_only_if_their_writers_do():
    story = story_of(commits_complete=False)
    story.review(MAINTAINER)
    assert story.state("it") == "passed"


def test_one_command_clears_all_that_was_erased():
    story = story_of(CODEX_ONLY)
    codex_reviews(story, "P1"), story.review(OTHER, "CHANGES_REQUESTED"), dismiss(story, AUTHOR), story.case()
    story.set_pull(threads=())
    story.say(MAINTAINER, f"/closeout approve {story.facts.head} it")
    case = story.case()
    assert (story.state("it"), erased(case.policy.reviews[0], case)) == ("passed", [])


def test_no_workflow_is_awaited_for_a_reviewer_that_has_passed():
    story = story_of("providers: [codex, human], reviewer: [ask], count: 2", review_workflow=True)
    reviewed(story)
    assert told(story.item("it")) == "missing reviewer approveHead"
