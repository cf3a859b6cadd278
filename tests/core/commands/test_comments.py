import pytest

from closeout.core.merge_queue import Member, decide_group
from closeout.core.model.ledger import Lost
from tests.support.story import ADMIN, AUTHOR, MAINTAINER, READER, TESTS, Story, policy

MANUAL = "{id: phone, kind: manual}"


@pytest.mark.parametrize(
    ("body", "fields"),
    [
        ("/closeout recheck", {"edited": True}),
        ("/closeout recheck", {"ours": True}),
        ("> /closeout recheck", {}),
        ("Try `/closeout recheck`", {}),
        ("```\n/closeout recheck\n```", {}),
        ("<!--\n/closeout recheck\n-->", {}),
        ("    /closeout recheck", {}),
        ("/closeouts recheck", {}),
    ],
)
def test_what_is_not_a_command(body, fields):
    assert Story(policy(TESTS)).say(MAINTAINER, body, **fields) is None


@pytest.mark.parametrize(
    ("by", "command", "reason"),
    [
        (READER, "approve {head}", "`rex` has no write access"),
        (READER, "submit cmd_1", "for the author and for people with write access"),
        (MAINTAINER, "approve", "write it as `/closeout approve SHA [ITEM]`"),
        (MAINTAINER, "approve 0000000", "is not the head"),
        (MAINTAINER, "approve {head:.3}", "is not the head"),
        (MAINTAINER, "approve {head} tests", "`tests` is not an item to sign off; valid here: `phone`"),
        (MAINTAINER, "override {head} tests because", "needs admin rights"),
        (ADMIN, "override {head} tests", "the reason is required"),
        (MAINTAINER, "retry phone again", "`phone` has no attempts to restore"),
        (AUTHOR, "provider skynet", "is not a provider"),
        (AUTHOR, "proof javascript:alert(1)", "write it as"),
        (AUTHOR, "run", "hosted runs are off"),
        (AUTHOR, "merge", "there is no command `merge`"),
    ],
)
def test_a_refusal_gives_its_reason_and_changes_nothing(by, command, reason):
    story = Story(policy(TESTS, MANUAL))
    before = len(story.case().ledger.entries)
    answer = story.say(by, f"/closeout {command}".format(head=story.facts.head))
    assert answer.refused
    assert reason in answer.reply
    assert story.ledger.entries[before:] == (answer,)


def test_help_lists_the_commands():
    assert "`/closeout retry ITEM FEEDBACK` (maintainer)" in Story(None).say(READER, "/closeout").reply


@pytest.mark.parametrize("change", [lambda story: story.push(), lambda story: story.issue("New")])
def test_a_sign_off_is_for_one_head_and_one_revision(change):
    story = Story(policy(MANUAL))
    story.say(MAINTAINER, f"/closeout approve {story.facts.head}")
    assert story.state("phone") == "missing"
    story.say(MAINTAINER, story.item("phone").next)
    assert story.state("phone") == "passed"
    change(story)
    assert story.state("phone") == "stale"


def test_an_override_waives_one_item_for_one_head():
    story = Story(policy(TESTS, MANUAL))
    story.say(ADMIN, f"/closeout override {story.facts.head} tests The runner is down")
    assert story.item("tests").message == "waived by `ada`: `The runner is down`"
    assert story.state("phone") == "missing"
    story.push()
    assert story.state("tests") == "missing"


def test_an_approval_of_protected_files_carries_while_they_are_changed_alike():
    story = Story(policy(top="protect: [Makefile]"))
    story.push({"Makefile": "1", "a.py": "1"})
    story.review(MAINTAINER)
    story.push({"Makefile": "1", "a.py": "2"})
    assert story.state("protected-files") == "passed"
    story.push({"Makefile": "2", "a.py": "2"})
    assert story.state("protected-files") == "stale"


@pytest.mark.parametrize("broken", ["version: 1\nitmes: []", policy(TESTS)])
@pytest.mark.parametrize(
    ("fix", "others", "decision"),
    [
        (policy(MANUAL), {}, "accepted"),
        (policy(MANUAL), {"a.py": "1"}, "blocked"),
        ("version: 9", {}, "blocked"),
        (None, {}, "blocked"),
    ],
)
def test_an_admin_can_accept_their_own_fix_of_the_policy(broken, fix, others, decision):
    story = Story(broken)
    story.set_pull(author=ADMIN)
    story.push(others, policy=fix)
    story.say(ADMIN, f"/closeout approve {story.facts.head}")
    assert story.verdict().decision == decision


def test_a_lost_ledger_needs_a_new_repin():
    story = Story(policy())
    old = story.say(MAINTAINER, f"/closeout repin {story.verdict().revision}")
    story.ledger = story.ledger.plus([Lost(key="lost:1", at=story.now, last_comment=old.comment)])
    assert story.verdict().decision == "blocked"
    story.say(MAINTAINER, story.item("closeout/ledger").next)
    assert story.verdict().decision == "accepted"


def test_a_built_in_item_gives_way_to_the_policys_id():
    story = Story(policy("{id: protected-files, kind: manual}"))
    story.push({".github/actions/a/action.yml": "1"})
    assert [item.id for item in story.verdict().items] == ["protected-files", "closeout/protected-files"]


def test_calling_code_a_skill_does_not_make_it_part_of_a_fix_to_the_policy():
    story = Story(policy(TESTS))
    story.set_pull(author=ADMIN)
    story.push({"src/cart.py": "1"}, policy=policy(TESTS, "{id: x, kind: review, skill: src/SKILL.md}"))
    assert story.say(ADMIN, f"/closeout approve {story.facts.head}").refused


def test_a_merge_group_excuses_what_is_waived_on_every_member():
    broken = "version: 1\nitmes: []"
    fix, group = Story(broken), Story(broken)
    fix.push(policy=policy(MANUAL))
    fix.say(ADMIN, f"/closeout approve {fix.facts.head}")
    group.set(pull=None)
    members = [Member(1, "", fix.verdict()), Member(2, "", Story(broken).verdict())]
    assert decide_group(group.case(), members[:1]).decision == "accepted"
    assert decide_group(group.case(), members).decision == "blocked"
