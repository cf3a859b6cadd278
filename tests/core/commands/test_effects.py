"""The entry that each command leaves in the ledger."""

from datetime import UTC, datetime

import pytest

from closeout.core.model.ledger import (
    Answer,
    Approval,
    Feedback,
    Override,
    Proof,
    Provider,
    Repin,
    RunAllowed,
    RunRequest,
    Submission,
)
from tests.support.story import ADMIN, MAINTAINER, OTHER, READER, TESTS, Story, policy, sha

HEAD, NO_ISSUE = sha("head"), "0" * 16
SENT, HEARD = (datetime(2026, 1, 1, second=second, tzinfo=UTC) for second in (2, 3))
ACT = {"key": "command:1", "at": SENT, "by": ADMIN, "base": "main"}
PICTURE = "https://github.test/assets/a.png"


def effects(story, by, body):
    before = story.case().ledger
    answer = story.say(by, body)
    assert answer == Answer(key=f"answer:{answer.comment}", at=story.now, comment=answer.comment)
    return [entry for entry in story.ledger.since(before) if entry.key.startswith(("command", "provider"))]


@pytest.mark.parametrize(
    ("command", "entry"),
    [
        ("provider `Codex`", Provider(key="provider:codex", at=HEARD, name="codex")),
        (f"proof ![a]({PICTURE})", Proof(key="command:1", at=HEARD, by=ADMIN, commit=HEAD, url=PICTURE)),
        (
            f'proof\n<img src="{PICTURE}">',
            Proof(key="command:1", at=HEARD, by=ADMIN, commit=HEAD, url=PICTURE),
        ),
        (
            "retry `tests` Round first.\nThen add.\nAsk me.",
            Feedback(item="tests", text="Round first.\nThen add.\nAsk me.", **ACT),
        ),
        (f"approve `{HEAD[:7]}`", Approval(head=HEAD, revision=NO_ISSUE, **ACT)),
        (f"Approve {HEAD} `phone`", Approval(head=HEAD, revision=NO_ISSUE, item="phone", **ACT)),
        (f"allow-run {HEAD}", RunAllowed(head=HEAD, **ACT)),
        (f"repin `{NO_ISSUE}`", Repin(revision=NO_ISSUE, comment=1, **ACT)),
        (
            f"override {HEAD} protected-files\nIt is a typo",
            Override(head=HEAD, revision=NO_ISSUE, item="protected-files", reason="It is a typo", **ACT),
        ),
    ],
)
def test_a_command_is_stored_with_its_sender_and_context(command, entry):
    story = Story(policy(TESTS, "{id: phone, kind: manual}"))
    assert effects(story, ADMIN, f"/closeout {command}") == [entry]


def test_recheck_is_for_anyone_and_stores_only_its_answer():
    assert effects(Story(policy()), READER, "/closeout recheck") == []


def test_an_author_with_no_write_access_can_name_the_provider():
    story = Story(policy())
    story.set_pull(author=READER)
    assert not story.say(READER, "/closeout provider codex").refused


def test_any_writer_can_ask_for_hosted_runs():
    story = Story(policy("{id: tests, kind: command, run: make, container: {image: python}}"))
    story.set(hosting=True)
    assert effects(story, OTHER, "/closeout run `tests`") == [
        RunRequest(key="command:1", at=HEARD, by=OTHER, head=HEAD, items=("tests",))
    ]


def test_submit_takes_ids_as_they_are_pasted():
    story = Story(policy())
    ids = story.run(None, submit=False), story.run(None, submit=False, argv=("lint",))
    story.say(MAINTAINER, "/closeout submit `{}`, `{}`".format(*ids))
    assert story.ledger.last(Submission) == Submission(
        key="submission:command:3", at=story.now, ids=ids, commit=HEAD, revision=NO_ISSUE
    )
