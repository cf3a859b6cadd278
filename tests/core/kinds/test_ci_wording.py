"""What a blocked `ci` item says, word for word."""

import pytest
from msgspec.structs import replace

from closeout.core.model.facts import Check, Ci, Commit
from tests.core.kinds.test_ci import ran, story_with
from tests.support.wording import assert_reads

SETTLED, OVERDUE = 'until="2026-01-01T00:01:01Z"', 'until="2026-01-01T00:15:01Z"'


@pytest.mark.parametrize(
    ("options", "age", "state", "expected"),
    [
        ("", 0, None, f"pending: waiting for checks to finish\nci [wait]: wait for the checks\n{SETTLED}"),
        ("", 61, None, f"pending: no check has reported\nci [wait]: wait for the checks\n{OVERDUE}"),
        (
            "",
            900,
            None,
            "missing: no check has reported\nmaintainer [editPolicy]: set up CI, or `allowNone`{repin}",
        ),
        (
            "",
            61,
            "pending",
            f"pending: waiting for checks to finish\nci [wait]: wait for the checks\n{OVERDUE}",
        ),
        (
            "",
            900,
            "pending",
            """
            pending: waiting for checks to finish, such as `a`
            ci [wait]: wait, or run it again if it is stuck
            """,
        ),
        (
            "",
            61,
            "awaiting_approval",
            """
            pending: `a` awaits approval
            maintainer [approveWorkflow]: do what its details ask
            - `a` url="https://ci.test/a"
            """,
        ),
        (
            "",
            61,
            "failure",
            """
            failed: `a` failed
            author [fix]: fix it and push, or run it again
            - `a` failed url="https://ci.test/a"
            """,
        ),
        (
            "checks: [b, c]",
            900,
            "success",
            """
            missing: `b` and `c` have not started
            maintainer [editPolicy]: check the workflow's triggers, and the name in the policy's \
`checks`{repin}
            """,
        ),
        (
            "checks: [b]",
            900,
            "success",
            """
            missing: `b` has not started
            maintainer [editPolicy]: check the workflow's triggers, and the name in the policy's \
`checks`{repin}
            """,
        ),
        (
            "checks: [a]",
            61,
            "skipped",
            """
            failed: `a` was skipped
            author [push]: push so that it runs; if it is meant to be skipped, ask a maintainer for \
`allowSkipped` in the policy, then `/closeout repin 0000000000000000`
            - `a` was skipped url="https://ci.test/a"
            """,
        ),
    ],
)
def test_one_check_or_none(options, age, state, expected):
    story = story_with(options, age)
    if state:
        story.set(ci=Ci((Check(name="a", app="other", state=state, url="https://ci.test/a"),)))
    repin = "; an edit of the policy applies here after `/closeout repin 0000000000000000`"
    assert_reads(story.item("ci"), expected.format(repin=repin))


def test_a_pending_check_that_wakes_no_gate():
    story = story_with()
    story.set(serverless=True), story.check("scan", "pending", app="other")
    assert story.item("ci").next == "wait for the checks, then `/closeout recheck`"


def test_of_a_slow_run_it_names_a_job():
    story = story_with(age=900)
    ran(story, 4, zip="pending")
    assert story.item("ci").message == "waiting for checks to finish, such as `CI / zip`"


@pytest.mark.parametrize(
    ("age", "expected"),
    [
        (61, f"pending: waiting for checks to finish\nci [wait]: wait for the checks\n{OVERDUE}"),
        (900, "pending: `a` has not started\nci [wait]: wait for `CI`"),
    ],
)
def test_a_named_check_that_a_running_workflow_may_yet_start(age, expected):
    story = story_with("checks: [a]", age)
    ran(story, 4, state="pending", build="success")
    assert_reads(story.item("ci"), expected)


def test_a_run_that_awaits_approval():
    story = story_with()
    story.workflow(4, "awaiting_approval")
    story.set(ci=Ci(runs=(replace(story.facts.ci.runs[0], url="https://ci.test/4"),)))
    item = story.item("ci")
    assert (item.message, item.details[0].url) == ("`CI` awaits approval", "https://ci.test/4")
    assert item.action.workflow_run == 4


@pytest.mark.parametrize(
    ("options", "message"),
    [("", "the head's commit message skips its workflows"), ("checks: [a]", "`a` has not started")],
)
def test_a_head_that_skips_its_workflows(options, message):
    story = story_with(options)
    story.set(commits=(Commit(sha=story.facts.head, message="Fix [skip ci]"),))
    item = story.item("ci")
    assert (item.state, item.who, item.message) == ("missing", "author", message)


def test_a_check_that_was_skipped_in_a_draft_gets_a_minute_after_it():
    story = story_with("checks: [a]")
    story.set_pull(draft=True), story.check("a", "skipped")
    assert [detail.text for detail in story.item("ci").details] == ["`a` was skipped"]
    story.set_pull(draft=False)
    assert_reads(
        story.item("ci"),
        """
        pending: `a` was skipped
        ci [wait]: wait for the checks
        until="2026-01-01T00:02:04Z"
        """,
    )
    story.wait(60)
    assert story.state("ci") == "failed"
    story.push(), story.check("a", "skipped")
    assert story.state("ci") == "failed"
