"""The core's steps on a pull request, as tool calls."""

from closeout.interfaces.mcp.advice import advised
from tests.support.story import LOCAL, TESTS, Story, policy


def steps(story):
    return advised(story.verdict(), [])["steps"]


def test_a_pull_requests_steps_become_calls():
    story = Story(policy("{id: screens, kind: evidence}", TESTS, top="trust: [local]"))
    story.set(server="https://gate.invalid")
    assert [step["arguments"] for step in steps(story)] == [{"item": "tests"}, {"paths": ["FILE"]}]
    record = story.start(by=LOCAL)
    assert (steps(story)[0]["tool"], steps(story)[0]["arguments"]["id"]) == ("get_command", record.id)
    story.finish(record)
    assert steps(story)[0]["arguments"] == {"ids": [record.id]}
    story.run(exit_code=1, by=LOCAL)
    assert steps(story)[0]["do"] == "fix it, push, then make this call"


def test_a_maintainers_step_is_not_offered():
    story = Story(policy("{id: phone, kind: manual}"))
    advice = advised(story.verdict(), [])
    assert (advice["steps"], advice["instruction"].startswith("Nothing is left for you")) == ([], True)
