"""The action as the test step of a team's own job, which has other events, set-up and legs."""

import pytest

from tests.action.support import POLICY, shop

LEGS = "version: 1\nitems:\n  - {id: tests, kind: command, run: sh test.sh, parts: [a, b]}\n"
PUSH = {"GITHUB_EVENT_NAME": "push"}


@pytest.mark.parametrize(
    ("part", "status", "result"), [("a", 0, "passed"), ("only-on-main", 7, "failed"), ("", 0, "passed")]
)
def test_on_a_push_the_command_runs_once_and_gives_its_status(github, actions, part, status, result):
    script = f"echo ran >>../count; touch new; echo changed >>notes; exit {status}\n"
    pr = shop(github, LEGS, {"notes": "old\n"}).open_pull("bob", {"test.sh": script})
    job = actions.record(pr, variables=PUSH, items="tests", part=part)
    assert (job.status, job.outputs["result"], job.artifact) == (status, result, None)
    assert (job.folder / "count").read_text() == "ran\n"
    assert "Nothing is recorded on `push`" in job.log


def test_on_a_push_an_unknown_item_fails(github, actions):
    job = actions.record(shop(github).open_pull("bob"), variables=PUSH, items="tets")
    assert (job.status, "`tets` is not an item" in job.errors[0]) == (1, True)


@pytest.mark.parametrize(
    ("script", "allowed", "result"),
    [
        ("touch cover.out", "true", "passed"),
        ("touch cover.out", "false", "failed"),
        ("rm notes", "true", "failed"),
    ],
)
def test_only_new_files_can_be_allowed(github, actions, script, allowed, result):
    pr = shop(github, files={"notes": "old\n"}).open_pull("bob", {"test.sh": script})
    assert actions.record(pr, allow_untracked=allowed).outputs["result"] == result


def test_a_leg_that_the_pull_request_adds_is_tried_and_proves_nothing(github, actions):
    pr = shop(github, LEGS).open_pull("bob", {POLICY: LEGS.replace("b]", "b, c]")})
    job = actions.record(pr, items="tests", part="c")
    assert (job.status, job.outputs["result"], job.artifact) == (0, "passed", None)
    assert "This proves nothing" in job.summary
    assert "has no part `d`" in actions.record(pr, items="tests", part="d").errors[0]
