import pytest

from closeout.adapters.reviewers import programs
from closeout.adapters.reviewers.launch import Fault, Operator
from closeout.core import review_plan
from closeout.core.model.facts import Commit
from closeout.core.model.ledger import ReviewerRan
from closeout.core.model.records import Recorder
from closeout.core.model.review_records import Identity, ReviewAnswer, ReviewFinding, ReviewRecord
from closeout.core.reviews import brief
from closeout.formats.policy import load_policy
from tests.support import story as stories
from tests.support.history import move_diff
from tests.support.story import AUTHOR, CODEX, HOST, LOCAL, MAINTAINER, OTHER, POLICY, TESTS, Story, policy

P1 = ReviewFinding(severity="P1", location="src/cart.py:12-14", explanation="No tax", evidence=())


@pytest.fixture(autouse=True)
def _with_the_skill(monkeypatch):
    monkeypatch.setattr(
        stories, "load", lambda text: load_policy({POLICY: text.encode(), "s.md": b"Check."}.get)
    )


def story_with(options="", top=""):
    item = f"{{id: review, kind: review, skill: s.md, providers: [codex], {options}}}"
    return Story(policy(TESTS, item, top=top))


def reviewed(story, recorder=HOST, findings=(), by=None, **fields):
    case = story.case()
    review = ReviewRecord(
        id=f"rev_{next(story.ids)}",
        item="review",
        item_digest=case.pinned.item_digests["review"],
        commit=case.facts.head,
        revision=case.revision,
        fail_on="P1",
        reviewer=Identity("codex"),
        receipt=by is not None,
        answer=ReviewAnswer(findings=findings),
        **fields,
    )
    entry = ReviewerRan(key=review.id, at=story.now, review=review, recorder=recorder, base="main", by=by)
    story.ledger = story.ledger.plus([entry])


def due(story):
    return [item.id for item in review_plan.due_reviews(story.case())]


@pytest.mark.parametrize(
    ("options", "top", "recorder", "by", "state"),
    [
        ("", "", HOST, None, "passed"),
        ("", "", Recorder("actions"), None, "passed"),
        ("", "trust: [actions]", HOST, None, "untrusted"),
        ("", "", LOCAL, None, "untrusted"),
        ("", "trust: [local]", LOCAL, OTHER, "untrusted"),
        ("receipts: true", "", LOCAL, OTHER, "passed"),
        ("receipts: true", "maintainers: {allowAuthor: true}", LOCAL, AUTHOR, "untrusted"),
        ("receipts: true, users: [max]", "", LOCAL, OTHER, "untrusted"),
    ],
)
def test_whose_record_counts(options, top, recorder, by, state):
    story = story_with(options, top)
    reviewed(story, recorder, by=by)
    assert story.state("review") == state


def test_a_failure_stands_until_a_maintainers_retry():
    story = story_with()
    story.run()
    reviewed(story, findings=(P1,)), reviewed(story)
    story.review(CODEX, "APPROVED")
    assert story.state("review") == "failed"
    story.issue("Revised")
    story.say(AUTHOR, "/closeout retry review please")
    item = story.item("review")
    assert (item.state, item.details[0].path, item.details[0].line) == ("failed", "src/cart.py", 12)
    assert due(story) == []
    story.say(MAINTAINER, "/closeout retry review tax is out of scope")
    assert due(story) == ["review"]


def test_a_pass_is_for_the_diff_that_was_reviewed():
    story = story_with()
    story.run(), reviewed(story, merge_base=story.facts.merge_base)
    assert (story.state("review"), due(story)) == ("passed", [])
    move_diff(story, {"src/tax.py": "1"})
    assert (story.state("review"), due(story)) == ("stale", ["review"])


def test_a_providers_own_review_counts_too_but_not_twice():
    once, twice = story_with(), story_with("count: 2")
    once.review(CODEX, "APPROVED")
    twice.review(CODEX, "APPROVED"), reviewed(twice)
    assert (once.state("review"), twice.item("review").message) == ("passed", "1 of 2 reviews")


def test_a_review_is_due_once_when_the_commands_pass():
    story = story_with()
    assert due(story) == []
    story.run()
    assert due(story) == ["review"]
    reviewed(story, fault="`codex` has no key")
    assert due(story) == []
    assert "/closeout retry review" in story.item("review").next
    story.push(), story.run()
    assert due(story) == ["review"]
    reviewed(story)
    assert (due(story), story.verdict().decision) == ([], "accepted")


def test_no_review_is_due_from_the_implementers_provider():
    story = story_with("differentProvider: true")
    story.set(commits=(Commit(sha=story.facts.head, message="Add\n\nMade-with: Codex"),), hosting=True)
    story.run(), reviewed(story)
    assert (due(story), story.state("review"), story.item("review").who) == ([], "independence", "maintainer")


def test_the_step_works_where_it_is_read():
    story = story_with()
    assert "`mode: review`" in story.item("review").next
    story.set(hosting=True)
    assert "`mode: review`" in story.item("review").next
    story.set(hosted_reviewers=("codex",))
    assert story.item("review").who == "ci"
    reviewed(story, flaws=("it cites nothing",))
    assert story.item("review").next == "`/closeout run review`"


def test_on_failure_holds_after_the_fix():
    story = story_with("when: on-failure")
    story.run(exit_code=1, by=LOCAL)
    assert story.state("review") == "skipped"
    story.run(exit_code=1), story.push(), story.run()
    assert due(story) == ["review"]


def test_sampling_is_fixed_for_a_pull_request():
    states = []
    for number in range(1, 61):
        story = story_with("when: 'sampled:30'")
        story.set_pull(number=number)
        states.append(story.state("review"))
        story.push(force=True), story.issue("Revised"), story.set(branch="renamed")
        assert story.state("review") == states[-1]
    assert 9 <= states.count("missing") <= 27


def test_only_trusted_runs_of_the_head_are_evidence():
    story = story_with()
    story.run(), story.push(), story.run(by=LOCAL)
    run = story.run()
    assert [piece.id for piece in brief.evidence(story.case())] == [run]


def test_a_server_runs_a_policys_command_only_if_its_operator_allows():
    with pytest.raises(Fault, match="CLOSEOUT_POLICY_REVIEWERS"):
        programs.find(Operator({}), "codex", ["./review"], shared=True)
    allowing = Operator({"CLOSEOUT_POLICY_REVIEWERS": "true"})
    assert programs.find(allowing, "codex", ["./review"], shared=True).argv == ["./review"]


@pytest.mark.parametrize(("options", "due"), [("", []), ("parallel: true", ["review"])])
def test_a_parallel_review_does_not_wait_for_the_commands(options, due):
    assert [item.id for item in review_plan.due_reviews(story_with(options).case())] == due
