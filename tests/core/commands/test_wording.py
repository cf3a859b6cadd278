"""Closeout's replies to commands, word for word."""

import pytest

from closeout.core.model.ledger import Answer
from tests.support.history import edit_issue, retarget, say_unheard
from tests.support.story import ADMIN, AUTHOR, CODEX, MAINTAINER, OTHER, READER, TESTS, Story, policy, sha

HEAD, NO_ISSUE = sha("head"), "0" * 16
POLICY = policy(
    TESTS,
    "{id: phone, kind: manual}",
    top="setup: [{id: deps, run: make}]\nmaintainers: {users: [ann, max, ada], teams: [core]}",
)


@pytest.mark.parametrize(
    ("by", "command", "reply"),
    [
        (AUTHOR, "merge", "there is no command `merge`; `/closeout help` lists them"),
        (READER, "run", "`run` is for the author and for people with write access"),
        (CODEX, "repin x", "`repin` is for maintainers, and `chatgpt-codex-connector` is a bot"),
        (READER, "repin x", "`repin` is for maintainers, and `rex` has no write access"),
        (AUTHOR, "override x y", "`override` is for maintainers, and `ann` is the author"),
        (
            OTHER,
            "repin x",
            "`repin` is for maintainers, and `mia` is not among the policy's maintainers, "
            "`ann`, `max`, `ada` and 1 more",
        ),
        (MAINTAINER, "override x y", "`override` needs admin rights, which `max` does not have"),
        (MAINTAINER, "approve 0000000", f"`0000000` is not the head, which is {HEAD[:7]}"),
        (MAINTAINER, f"approve {HEAD} tests", "`tests` is not an item to sign off; valid here: `phone`"),
        (MAINTAINER, "repin abc", f"the issue's revision is `{NO_ISSUE}`, not `abc`"),
        (MAINTAINER, "retry phone Again", "`phone` has no attempts to restore; these do: `deps` and `tests`"),
        (MAINTAINER, "retry tests", "the feedback is required: say what to do differently"),
        (ADMIN, f"override {HEAD} tests", "the reason is required"),
        (
            ADMIN,
            f"override {HEAD} lint Why",
            "`lint` is not an item; valid here: "
            "`deps`, `tests`, `phone`, `bdd`, `commands` and `protected-files`",
        ),
        (
            AUTHOR,
            "provider skynet",
            "`skynet` is not a provider; valid here: `codex`, `claude`, `copilot`, `cursor`, `devin`, "
            "`coderabbit`, `human`, `dependabot` and `renovate`",
        ),
        (AUTHOR, "proof here", "write it as `/closeout proof URL`, with a link or an uploaded picture"),
    ],
)
def test_a_refusal(by, command, reply):
    story = Story(POLICY)
    answer = story.say(by, f"/closeout {command}")
    assert answer == Answer(key="answer:1", at=story.now, comment=1, refused=True, reply=reply)


@pytest.mark.parametrize(
    ("items", "those"), [("", "none"), ("abcd", "`a`, `b`, `c` and `d`")], ids=["none", "several"]
)
def test_the_items_that_can_be_retried(items, those):
    story = Story(policy(*(TESTS.replace("tests", id) for id in items)))
    reply = story.say(MAINTAINER, "/closeout retry lint Again").reply
    assert reply == f"`lint` has no attempts to restore; these do: {those}"


def test_a_short_sha_that_an_earlier_head_shares():
    story = Story(POLICY)
    story.case(), story.set(head=HEAD[:7] + "0" * 33)
    reply = story.say(MAINTAINER, f"/closeout approve {HEAD[:7]}").reply
    assert reply == f"`{HEAD[:7]}` also matches an earlier head; give the full SHA"


def test_a_base_that_closeout_never_saw():
    story = Story(POLICY)
    say_unheard(story, MAINTAINER, f"/closeout approve {HEAD}"), retarget(story, "release", POLICY)
    reply = story.case().ledger.last(Answer).reply
    assert reply == "the base branch was changed after this comment; look again, and send it again"


def test_an_issue_text_that_came_back_after_the_repin():
    story = Story(POLICY)
    edit_issue(story, OTHER, "First")
    revision = story.case().revision
    edit_issue(story, OTHER, "Second"), say_unheard(story, MAINTAINER, f"/closeout repin {revision}")
    edit_issue(story, OTHER, "First")
    reply = story.case().ledger.last(Answer).reply
    assert reply == "the issue was changed after this comment; look again, and send it again"


def test_help_has_a_line_for_each_command():
    lines = Story(None).say(READER, "/closeout HELP").reply.splitlines()
    assert lines[:2] == [
        "`/closeout recheck` (anyone): evaluate again",
        "`/closeout help` (anyone): list the commands",
    ]
