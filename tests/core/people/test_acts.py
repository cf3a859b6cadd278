"""An act counts only in the context in which it was made."""

import pytest
from msgspec.structs import replace

from closeout.core.hosted import hosting
from closeout.core.model.facts import Account, Commit
from closeout.core.model.ledger import Feedback, Head, Ledger, Override, Repin, RunAllowed
from tests.support.history import edit_issue, move_diff, retarget, say_unheard
from tests.support.story import ADMIN, AUTHOR, CODEX, MAINTAINER, OTHER, TESTS, Story, policy, sha

REVIEW, MANUAL = "{id: it, kind: review}", "{id: it, kind: manual}"
LAX, ONE_TRY = "maintainers: {allowAuthor: true}", "retry: {maxFailedAttemptsPerItem: 1}"
CLEAN = "Codex Review: Didn't find any major issues.\n\n**Reviewed commit:** `{head}`"
# Each satisfies the item, and Closeout has not heard of it yet.
ACTS = {
    "review": (REVIEW, lambda story: story.review(MAINTAINER)),
    "approve": (REVIEW, lambda story: command(story, MAINTAINER, "approve {head}")),
    "sign-off": (MANUAL, lambda story: command(story, MAINTAINER, "approve {head} it")),
    "bot": (
        "{id: it, kind: review, providers: [codex]}",
        lambda story: say_unheard(story, CODEX, CLEAN.format(head=story.facts.head)),
    ),
    "override": (MANUAL, lambda story: command(story, ADMIN, "override {head} it why not")),
}
EITHER_TIME = pytest.mark.parametrize("in_time", [True, False], ids=["in time", "late"])


def command(story, by, text):
    say_unheard(story, by, f"/closeout {text}".format(head=story.facts.head))


def acted(act, in_time, top=""):
    item, do = ACTS[act]
    story = Story(policy(item, top=top))
    edit_issue(story, OTHER, "One phone")
    assert not story.item("it").satisfied
    do(story)
    assert not in_time or story.item("it").satisfied
    return story, policy(item, top=top)


@EITHER_TIME
@pytest.mark.parametrize("act", ACTS)
def test_an_act_is_for_the_diff_of_its_own_time(act, in_time):
    story, _ = acted(act, in_time)
    move_diff(story, {"src/cart.py": "1", "src/tax.py": "1"})
    assert not story.item("it").satisfied
    ACTS[act][1](story)
    assert story.item("it").satisfied


@pytest.mark.parametrize("act", ACTS)
def test_an_act_after_a_move_of_the_base_counts_when_both_are_heard_together(act):
    story, _ = acted(act, in_time=True)
    move_diff(story, {"src/tax.py": "1"})
    ACTS[act][1](story)
    assert story.item("it").satisfied


def test_where_the_diff_is_not_known_the_merge_base_stands_for_it():
    story = Story(policy(REVIEW))
    story.set(changes_complete=False)
    story.review(MAINTAINER)
    story.move_base(policy(REVIEW))
    assert story.state("it") == "passed"
    move_diff(story, {}, complete=False)
    assert story.item("it").message.endswith("before a move of the base changed the diff")


def test_an_approval_covers_no_protected_change_that_came_into_the_diff_later():
    story = Story(policy())
    story.review(MAINTAINER), story.case()
    move_diff(story, {".github/workflows/scan.yml": "gone"})
    assert story.state("protected-files") == "stale"


@EITHER_TIME
@pytest.mark.parametrize("act", ACTS)
def test_an_act_is_for_the_issue_text_of_its_own_time(act, in_time):
    story, _ = acted(act, in_time, top="revisions: strict")
    edit_issue(story, OTHER, "A phone and a watch")
    assert not story.item("it").satisfied


def test_a_sign_off_of_a_text_that_came_and_went_unseen_is_not_for_the_present_one():
    story = Story(policy(MANUAL))
    edit_issue(story, OTHER, "A phone and a watch"), story.case()
    edit_issue(story, AUTHOR, "One phone")
    command(story, MAINTAINER, "approve {head} it")
    edit_issue(story, AUTHOR, "A phone and a watch")
    assert story.state("it") == "stale"


@pytest.mark.parametrize(("links", "state"), [(True, "stale"), (False, "passed")])
def test_an_edit_of_the_description_after_a_sign_off_matters_if_it_links_an_issue(links, state):
    story = Story(policy(MANUAL))
    story.case()
    command(story, MAINTAINER, "approve {head} it")
    story.set_pull(relinked_at=story.now)
    if links:
        story.issue("One phone")
    assert story.state("it") == state


@EITHER_TIME
@pytest.mark.parametrize("act", ["review", "approve", "sign-off"])
@pytest.mark.parametrize(
    ("top", "changes", "counts"),
    [("", None, True), ("", (), False), ("maintainers: {users: [mia]}", None, False)],
    ids=["same diff", "other diff", "no authority"],
)
def test_an_approval_survives_a_retarget_that_changes_nothing(act, in_time, top, changes, counts):
    story, _ = acted(act, in_time)
    retarget(story, "release", policy(ACTS[act][0], top=top))
    if changes is not None:
        story.set(changes=changes)
    assert story.item("it").satisfied == counts


def exhausted():
    story = Story(policy(TESTS, top=ONE_TRY))
    story.run(exit_code=1)
    return story, "retry tests again", lambda: story.state("tests") != "exhausted"


def unlinked():
    story = Story(policy(TESTS, top=ONE_TRY))
    story.issue("- @bdd-cart-total"), story.case()
    story.set(issues=())
    return story, f"repin {'0' * 16}", lambda: not story.case().declared


def as_released(story):
    """The release stored no base with a `retry` or `repin`, no revision with an override, no merge base."""
    absent = {Feedback: "base", Repin: "base", RunAllowed: "base", Override: "revision", Head: "merge_base"}
    entries = story.case().ledger.entries
    story.ledger = Ledger(replace(e, **{absent[type(e)]: None}) if type(e) in absent else e for e in entries)


@pytest.mark.parametrize("stuck", [exhausted, unlinked])
@pytest.mark.parametrize("by", [AUTHOR, MAINTAINER])
@pytest.mark.parametrize("heard", ["in time", "late", "by the release"])
def test_a_command_given_on_another_base_does_nothing_here(stuck, by, heard):
    story, text, is_lifted = stuck()
    retarget(story, "own", policy(TESTS, top=f"{ONE_TRY}\n{LAX}")), story.case()
    command(story, by, text)
    assert heard == "late" or is_lifted()
    if heard == "by the release":
        as_released(story)
    retarget(story, "main", policy(TESTS, top=ONE_TRY))
    assert not is_lifted()
    command(story, MAINTAINER, text)
    assert is_lifted()


@pytest.mark.parametrize("stuck", [exhausted, unlinked])
def test_a_released_command_counts_while_its_sender_is_a_maintainer(stuck):
    story, text, is_lifted = stuck()
    command(story, MAINTAINER, text), as_released(story)
    assert is_lifted()
    story.move_base(policy(TESTS, top="maintainers: {users: [mia]}"))
    assert not is_lifted()


@pytest.mark.parametrize("act", ACTS)
def test_a_released_act_keeps_counting(act):
    story, _ = acted(act, in_time=True)
    as_released(story)
    assert story.item("it").satisfied


def test_a_bot_is_who_the_deciding_policy_says():
    item, workflows = "{id: it, kind: review, providers: [codex]}", Account(77, "github-actions", bot=True)
    story = Story(policy(item))
    retarget(story, "own", policy(item, top="agents: [{provider: codex, reviewers: [77]}]"))
    story.review(workflows)
    assert story.state("it") == "passed"
    retarget(story, "main", policy(item))
    assert story.state("it") == "missing"


@pytest.mark.parametrize(
    ("marks", "findings", "state"),
    [
        ("clean: [Hello]", [], "missing"),
        ("findings: {P3: [tax]}", ["![P1 Badge](https://i.test) No tax"], "failed"),
    ],
)
def test_another_bases_marks_do_not_make_a_bots_review_clean(marks, findings, state):
    item = "{id: it, kind: review, providers: [codex]}"
    story = Story(policy(item))
    retarget(story, "own", policy(item, top=f"agents: [{{provider: codex, {marks}}}]"))
    story.review(CODEX, "COMMENTED", body="Hello", findings=findings)
    assert story.state("it") == "passed"
    retarget(story, "main", policy(item))
    assert story.state("it") == state


def test_a_provider_that_only_another_base_knows_names_no_implementer():
    item = "{id: it, kind: review, providers: [codex], differentProvider: true}"
    story = Story(policy(item))
    retarget(story, "own", policy(item, top="agents: [{provider: ghost}]"))
    story.say(AUTHOR, "/closeout provider ghost"), story.review(CODEX)
    assert story.state("it") == "passed"
    retarget(story, "main", policy(item))
    assert story.state("it") == "independence"


def test_permission_to_run_is_for_one_diff():
    story = Story(policy(TESTS))
    story.set_pull(fork=True)
    story.say(MAINTAINER, f"/closeout allow-run {story.facts.head}")
    assert hosting.why_not_allowed(story.case()) is None
    retarget(story, "release", policy(TESTS)), story.set(changes=())
    assert hosting.why_not_allowed(story.case()) == "the code is from a fork"


@pytest.mark.parametrize(
    ("carry_over", "year", "state"), [(False, 2026, "stale"), (True, 2026, "passed"), (False, 2040, "passed")]
)
def test_an_approval_is_not_of_a_commit_made_after_it_unless_that_date_is_wrong(carry_over, year, state):
    story = Story(policy(f"{{id: it, kind: review, carryOver: {carry_over}}}"))
    story.case(), story.review(MAINTAINER), story.wait(5)
    made_at = story.now.replace(year=year)
    merge = Commit(
        sha=sha("merge"), message="Merge", parents=(sha("head"), sha("base")), committed_at=made_at
    )
    story.set(head=merge.sha, commits=(merge,))
    story.set_pull(reviews=(replace(story.facts.pull.reviews[0], commit=merge.sha),))
    assert story.state("it") == state
