"""Where the policy has no command, the ordinary commands that were last submitted are the proof."""

from closeout.core.model.next_steps import Action
from tests.core.kinds.reading import shown, text
from tests.core.runs.cucumber import reporting, scenario
from tests.support.story import LOCAL, Story, actions, policy


def test_an_untrusted_submission_is_as_none():
    story = Story(policy(top="trust: [actions]"))
    story.run(None, by=LOCAL, exit_code=1)
    assert story.verdict().items == ()


def test_a_stale_submission_names_the_command_to_repeat():
    story = Story(None, local=True)
    story.run(None, by=LOCAL, outcome=reporting(scenario("adds")))
    story.push()
    assert shown(story, "commands") == text("""
        stale: passed on <old>, but the head is <head>
        author [run argv=["make","test"] cucumber=["out.ndjson"]]: closeout run --cucumber out.ndjson --
            make test
        runs=["cmd_1"]
    """)


def test_the_command_to_repeat_is_the_one_that_failed():
    story = Story(None, local=True)
    passed = story.run(None, by=LOCAL, submit=False)
    story.submit(passed, story.run(None, by=LOCAL, argv=("lint",), exit_code=1, submit=False))
    assert story.item("commands").action == Action("run", argv=("lint",), after=("fix", "commit"))


def test_a_later_fault_does_not_speak_for_a_submitted_command():
    story = Story(None, local=True)
    story.run(None, by=LOCAL)
    story.run(None, by=LOCAL, submit=False, outcome={"ending": "fault"})
    assert story.state("commands") == "passed"


def test_a_workflow_may_have_more_commands_until_it_has_ended():
    story = Story(None)
    story.run(None, by=actions(1)), story.workflow(1, "pending")
    assert story.state("commands") == "pending"
