"""Next steps as data."""

import msgspec
import pytest

from closeout.core.model.next_steps import Action, command_line
from closeout.core.model.verdict import ItemResult
from closeout.views.next_steps import next_step
from tests.support.story import LOCAL, TESTS, Story, policy


def action_of(story):
    return msgspec.to_builtins(story.verdict().items[0].action)


def test_a_blocker_gives_its_step_as_json():
    story = Story(policy(TESTS, top="trust: [local]\nretry: {maxFailedAttemptsPerItem: 2}"))
    story.set(server="https://gate.invalid")
    run = {"type": "run", "item": "tests", "server": "https://gate.invalid", "pull": story.facts.pull.number}
    assert action_of(story) == run
    story.run(exit_code=1, by=LOCAL)
    assert action_of(story) == run | {"after": ("fix", "push")}
    story.run(exit_code=1, by=LOCAL)
    assert action_of(story) == {"type": "retry", "item": "tests", "comment": True}


def test_a_satisfied_item_has_no_action():
    story = Story(policy(TESTS, top="trust: [local]"))
    story.run(by=LOCAL)
    assert action_of(story) is None


@pytest.mark.parametrize(
    ("action", "line"),
    [
        (Action("run", item="tests"), "closeout run tests"),
        (Action("run", argv=("echo", "a b"), cucumber=("x",)), "closeout run --cucumber x -- echo 'a b'"),
        (Action("approve", commit="a" * 40, item="phone", comment=True), "/closeout approve aaaaaaa phone"),
        (Action("review", item="r", declare=("model",)), "closeout review r --model YOUR_MODEL"),
        (Action("run", item="a", server="https://s.test"), "closeout run --server https://s.test --pr N a"),
        (Action("submit", ids=("cmd_1", "cmd_2")), "closeout submit cmd_1 cmd_2"),
        (Action("attach", link=True, comment=True), "/closeout proof URL"),
        (
            Action("attach", server="https://s.test", pull=7),
            "closeout proof add --server https://s.test --pr 7 FILE",
        ),
        (Action("retry", item="a"), 'closeout retry a --feedback "<what to do differently>"'),
        (Action("retry", item="a", comment=True), "/closeout retry a <what to do differently>"),
        (Action("repin"), "closeout repin"),
        (Action("approve", commit="a" * 40, comment=True), "/closeout approve aaaaaaa"),
        (Action("allowRun", commit="a" * 40, comment=True), "/closeout allow-run aaaaaaa"),
        (Action("rerun", workflow_run=7), "gh run rerun 7"),
        (Action("wait"), ""),
    ],
)
def test_a_command_is_spelled_from_its_arguments(action, line):
    assert command_line(action) == line


@pytest.mark.parametrize("action", ["", ', "action": {"type": "ofALaterRelease", "unknown": 1}'])
def test_a_step_with_no_known_action_reads_as_its_sentence(action):
    stored = f'{{"state": "missing", "message": "", "who": "author", "next": "do it"{action}}}'
    assert next_step(msgspec.json.decode(stored, type=ItemResult)) == "do it"
