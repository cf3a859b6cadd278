import pytest
from msgspec.structs import replace

from closeout.core.model.facts import Account, Commit
from tests.support.story import ADMIN, AUTHOR, CODEX, MAINTAINER, OTHER, READER, Story, policy, sha

P1 = "**<sub>![P1 Badge](https://img.test/p1)</sub> Total ignores tax**"
P2 = P1.replace("P1", "P2")
BY_CODEX = "providers: [codex], differentProvider: true"
COPILOT = Account(198982749, "copilot-swe-agent", bot=True)


def story_with(options="", top="", trailer="Co-Authored-By: Claude <noreply@anthropic.com>"):
    story = Story(policy(f"{{id: review, kind: review, {options}}}", top=top))
    story.set(commits=(Commit(sha=sha("head"), message=f"Add\n\n{trailer}"),))
    return story


@pytest.mark.parametrize(
    ("by", "top", "message"),
    [
        (MAINTAINER, "", "approved by `max`"),
        (READER, "", "an approval does not count: `rex` has no write access"),
        (Account(9, "robot", bot=True), "", "no review of this head"),
        (None, "", "no review of this head"),
        (OTHER, "maintainers: {users: [max]}", "an approval does not count: `mia` is not among"),
    ],
)
def test_whose_approval_counts(by, top, message):
    story = story_with(top=top)
    story.review(by)
    assert story.item("review").message.startswith(message)
    assert story.item("review").satisfied == (by is MAINTAINER)


def test_count_users_and_teams():
    story = story_with("count: 2, users: [max], teams: [acme/core]")
    story.set_pull(teams={"acme/core": (OTHER.id,)})
    story.review(MAINTAINER), story.review(MAINTAINER), story.review(ADMIN)
    story.say(MAINTAINER, f"/closeout approve {story.facts.head}")
    assert story.item("review").message == "1 of 2 reviews"
    story.review(OTHER)
    assert story.state("review") == "passed"


def test_a_request_for_changes_stands_across_pushes_and_comments():
    story = story_with()
    story.review(OTHER, "CHANGES_REQUESTED"), story.review(OTHER, "COMMENTED")
    story.push()
    story.review(MAINTAINER)
    assert story.state("review") == "failed"
    story.review(OTHER)
    assert story.state("review") == "passed"


def test_an_approval_lapses_when_dismissed_or_when_write_access_goes():
    story = story_with()
    story.review(MAINTAINER)
    approved = story.facts
    story.set_pull(permissions={})
    assert story.state("review") == "missing"
    story.facts = approved
    story.set_pull(reviews=(replace(approved.pull.reviews[0], state="DISMISSED"),))
    assert story.state("review") == "missing"


@pytest.mark.parametrize("seen_in_time", [True, False])
def test_an_approval_that_github_moves_is_stale(seen_in_time):
    story = story_with()
    story.review(MAINTAINER)
    before = story.ledger
    story.push(force=True)
    story.ledger = story.ledger if seen_in_time else before
    story.set_pull(reviews=(replace(story.facts.pull.reviews[0], commit=story.facts.head),))
    assert story.state("review") == "stale"
    assert "`max`" in story.item("review").message


def test_carry_over_needs_an_identical_and_known_diff():
    story = story_with("carryOver: true")
    story.review(MAINTAINER)
    story.push(force=True)
    assert story.state("review") == "passed"
    story.push({"src/cart.py": "2"})
    assert story.state("review") == "stale"
    story.push({"src/cart.py": None})
    story.review(MAINTAINER)
    story.push()
    assert story.state("review") == "stale"


def test_an_approval_against_another_base_is_for_another_diff():
    story = story_with()
    story.review(MAINTAINER), story.case()
    story.set(base="release", changes=())
    assert story.state("review") == "stale"


@pytest.mark.parametrize(
    "arrange",
    [
        lambda story: story.set_pull(body="Requested by: Max M (max@acme.test) (@max)"),
        lambda story: story.set_pull(author=COPILOT, assignees=(MAINTAINER,)),
    ],
)
@pytest.mark.parametrize(("allow", "state"), [("false", "missing"), ("true", "passed")])
def test_the_requester_is_remembered(arrange, allow, state):
    story = story_with(top=f"maintainers: {{allowAuthor: {allow}}}")
    arrange(story), story.case()
    story.set_pull(body="", assignees=())
    story.review(MAINTAINER)
    assert story.state("review") == state


def test_one_person_approves_their_own_work_by_comment():
    story = story_with(top="maintainers: {allowAuthor: true}")
    story.say(AUTHOR, f"Looks right.\r\n/closeout approve {story.facts.head[:7]}")
    assert story.item("review").message == "approved by the author's account (`ann`)"


def test_a_finding_stands_until_a_maintainer_resolves_it():
    story = story_with(BY_CODEX)
    story.review(CODEX, "COMMENTED", findings=[P2, P1])
    assert story.item("review").message == "`codex` found a P1: `Total ignores tax`"
    story.say(CODEX, f"No issues. **Reviewed commit:** `{story.facts.head[:10]}`")
    story.resolve(AUTHOR)
    assert story.state("review") == "failed"
    story.resolve(MAINTAINER)
    assert story.state("review") == "passed"
    story.set_pull(threads=())
    assert story.state("review") == "failed"
    story.push()
    assert story.state("review") == "stale"


@pytest.mark.parametrize(
    ("body", "fields", "state"),
    [
        ("Reviewed commit: {head}", {}, "passed"),
        ("Reviewed commit: {head}", {"edited": True}, "missing"),
        ("Reviewed commit: 0123456789", {}, "stale"),
        (":+1:", {}, "missing"),
        ("You have reached your Codex usage limits for code reviews.", {}, "pending"),
        (f"{P1}\nReviewed commit: {{head}}", {}, "failed"),
    ],
)
def test_a_bots_comment(body, fields, state):
    story = story_with(BY_CODEX)
    story.say(CODEX, body.format(head=story.facts.head[:10]), **fields)
    assert story.state("review") == state


def test_a_bots_reply_in_a_thread_and_a_persons_approval_are_not_its_review():
    story = story_with(BY_CODEX)
    story.review(CODEX, "COMMENTED"), story.review(MAINTAINER)
    assert story.state("review") == "missing"


def test_a_provider_once_named_never_reviews():
    story = story_with(BY_CODEX, trailer="Co-authored-by: Codex <codex@openai.com>")
    story.push(force=True)
    story.set(commits=())
    story.say(AUTHOR, "/closeout provider human")
    story.review(CODEX, "COMMENTED", findings=[P2])
    assert (story.state("review"), story.item("review").who) == ("independence", "maintainer")


def test_an_unknown_implementer_must_be_declared():
    story = story_with(BY_CODEX, trailer="")
    story.review(CODEX, "COMMENTED", findings=[P2])
    assert (story.state("review"), story.item("review").who) == ("independence", "author")
    story.say(AUTHOR, "/closeout provider human")
    assert story.state("review") == "passed"


def test_except_authors_needs_every_commit_signed_by_that_bot():
    bot = Account(49699333, "dependabot", bot=True)
    story = story_with("exceptAuthors: [dependabot]")
    bump = Commit(sha=sha("head"), message="Bump", author=bot, verified=True)
    story.set_pull(author=bot)
    for commits, state in [
        ((bump,), "skipped"),
        ((bump, replace(bump, verified=False)), "missing"),
        ((bump, replace(bump, author=AUTHOR)), "missing"),
        ((), "missing"),
    ]:
        story.set(commits=commits)
        assert story.state("review") == state


@pytest.mark.parametrize(
    ("options", "resolver", "state"),
    [
        ("", AUTHOR, "passed"),
        ("resolvedBy: reviewer", AUTHOR, "pending"),
        ("resolvedBy: reviewer", OTHER, "passed"),
    ],
)
def test_threads(options, resolver, state):
    story = Story(policy(f"{{id: threads, kind: reviewThreads, ignoreOutdated: true, {options}}}"))
    story.thread(MAINTAINER), story.thread(MAINTAINER, outdated=True)
    assert [detail.url for detail in story.item("threads").details] == [story.facts.pull.threads[0].url]
    story.resolve(resolver)
    assert story.state("threads") == state


def test_the_author_cannot_silence_an_objection_by_naming_its_writer_as_requester():
    story = story_with()
    story.review(MAINTAINER, "CHANGES_REQUESTED"), story.review(OTHER)
    story.set_pull(body="Requested by: @max")
    assert story.state("review") == "failed"


def test_someone_assigned_later_is_no_requester():
    story = story_with()
    story.set_pull(author=COPILOT), story.case(), story.wait(3600)
    story.set_pull(assignees=(MAINTAINER,))
    story.review(MAINTAINER)
    assert story.state("review") == "passed"


def test_a_bots_talk_of_a_commit_is_no_review_and_a_label_with_no_thread_is_a_finding():
    story = story_with(BY_CODEX)
    story.say(CODEX, f"CI is failing for commit {story.facts.head[:10]} because of a typo.")
    assert story.state("review") == "missing"
    story.review(CODEX, "COMMENTED", body="**Important**: SQL injection")
    assert (story.state("review"), story.item("review").next[-11:]) == ("failed", "override it")


def test_in_a_checkout_a_listed_person_can_still_review_what_the_agent_cannot():
    item = "{id: review, kind: review, reviewer: [r], providers: [codex, human], differentProvider: true}"
    story = Story(policy(item), local=True)
    story.set(branch="codex/fix")
    assert story.item("review").message == "only GitHub can answer this"
