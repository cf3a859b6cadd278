"""Who may do what, and whose permission has to be looked up."""

import pytest

from closeout.core.model.facts import Account
from closeout.core.model.ledger import Requester
from closeout.core.people import roles
from tests.support.reviewed import reviewed, story_with
from tests.support.story import ADMIN, AUTHOR, CODEX, LOCAL, MAINTAINER, OTHER, READER, Story, policy


def test_a_stranger_and_anyone_in_a_checkout_have_no_permission():
    assert roles.permission(Story(policy()).case(), Account(9, "sam")) == "none"
    assert roles.permission(Story(policy(), local=True).case(), ADMIN) == "none"


@pytest.mark.parametrize(
    ("rules", "maintainers", "objectors"),
    [
        ("", [MAINTAINER, OTHER], [AUTHOR, MAINTAINER, OTHER, ADMIN]),
        ("allowAuthor: true", [AUTHOR, MAINTAINER, OTHER, ADMIN], [AUTHOR, MAINTAINER, OTHER, ADMIN]),
        ("users: [MAX, ada, rex]", [MAINTAINER], [MAINTAINER, ADMIN]),
        ("teams: [core, unknown]", [OTHER], [OTHER]),
    ],
)
def test_who_is_a_maintainer_and_who_can_object(rules, maintainers, objectors):
    story = Story(policy(top=f"maintainers: {{{rules}}}"))
    story.set_pull(body="Requested by: @Ada", teams={"core": (OTHER.id, READER.id)})
    story.set_pull(permissions=story.facts.pull.permissions | {CODEX.id: "write"})
    case, everyone = story.case(), [AUTHOR, MAINTAINER, OTHER, ADMIN, READER, CODEX]
    assert [each for each in everyone if roles.is_maintainer(case, each)] == maintainers
    assert [each for each in everyone if roles.can_object(case, each)] == objectors


def test_a_requester_who_changes_their_login_is_still_the_requester():
    story = Story(policy())
    story.ledger = story.ledger.plus([Requester(key="requester:m", at=story.now, login="m", id=OTHER.id)])
    assert roles.why_not_maintainer(story.case(), OTHER) == "`mia` asked the agent for this pull request"


def test_an_act_from_the_authors_or_requesters_account_is_labelled():
    story = Story(policy())
    story.set_pull(body="Requested by: @ada")
    assert [roles.name(story.case(), each) for each in (AUTHOR, ADMIN, OTHER)] == [
        "the author's account (`ann`)",
        "the requester's account (`ada`)",
        "`mia`",
    ]


@pytest.mark.parametrize(
    "command", ["approve {head}", "override {head} it Why", f"repin {'0' * 16}", "retry it Again"]
)
def test_the_sender_of_a_stored_command_is_looked_up(command):
    story = story_with()
    story.say(ADMIN, f"/closeout {command}".format(head=story.facts.head))
    assert roles.to_look_up(story.ledger, story.facts.pull) == [ADMIN]


def test_those_who_object_file_a_receipt_or_resolve_a_finding_are_looked_up():
    story = story_with("receipts: true")
    story.review(MAINTAINER, "CHANGES_REQUESTED"), reviewed(story, LOCAL, by=OTHER)
    story.review(CODEX, "COMMENTED", findings=["![P1 Badge](https://img.test/p1) No tax"])
    story.resolve(ADMIN), story.thread(OTHER, resolved=True, resolved_by=READER)
    assert set(roles.to_look_up(story.case().ledger, story.facts.pull)) == {MAINTAINER, OTHER, ADMIN}
