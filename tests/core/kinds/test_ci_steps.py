"""What a blocked `ci` or `reviewThreads` item says, and the order of checks that end together."""

import pytest
from msgspec.structs import replace

from closeout.core.kinds import ci
from closeout.core.model.facts import Check, Ci, Commit
from closeout.core.model.next_steps import Action
from closeout.core.model.verdict import Detail
from tests.core.kinds.test_ci import story_with
from tests.support.story import AUTHOR, OTHER, Story, policy
from tests.support.well_formed import told

WAITING = "pending ci wait", "waiting for checks to finish"


@pytest.mark.parametrize(
    ("options", "age", "checks", "pull", "step", "message"),
    [
        ("", 0, {}, {}, *WAITING),
        ("", 0, {"a": "success"}, {}, WAITING[0], "the head is under a minute old, so checks may yet start"),
        ("", 61, {}, {}, WAITING[0], "no check has reported"),
        ("", 61, {"a": "success"}, {}, "passed", "all checks passed"),
        ("allowNone: true", 61, {}, {}, "passed", "no check failed"),
        ("", 900, {"a": "skipped"}, {}, "missing maintainer editPolicy", "no check has succeeded"),
        ("", 61, {}, {"conflicts": True}, "missing author resolveConflicts", "no check has reported"),
        ("", 900, {}, {"draft": True}, "missing author leaveDraft", "no check has reported"),
        ("", 61, {"a": "awaiting_approval"}, {}, "pending maintainer approveWorkflow", "`a` awaits approval"),
        ("", 61, {"a": "pending"}, {}, *WAITING),
        ("", 900, {"b": "pending", "a": "pending"}, {}, WAITING[0], f"{WAITING[1]}, such as `a`"),
        ("checks: [a]", 0, {"a": "success"}, {}, "passed", "`a` passed"),
        ("checks: [a]", 61, {}, {}, *WAITING),
        ("checks: [a]", 900, {}, {}, "missing maintainer editPolicy", "`a` has not started"),
        ("checks: [a]", 61, {"a": "skipped"}, {}, "failed author push", "`a` was skipped"),
        (
            "checks: [a]",
            61,
            {"a": "skipped"},
            {"draft": True},
            "missing author leaveDraft",
            "`a` was skipped",
        ),
    ],
)
def test_the_way_on(options, age, checks, pull, step, message):
    story = story_with(options, 0)
    story.set_pull(**pull), story.case(), story.wait(age)
    for name, state in checks.items():
        story.check(name, state, app="other")
    item = story.item("ci")
    assert (told(item), item.message) == (step, message)
    assert bool(item.until) == (item.who == "ci" and age < 900)


def test_a_head_that_skips_its_workflows_needs_a_push():
    story = story_with()
    story.set(commits=(Commit(sha=story.facts.head, message="Fix [skip ci]"),))
    assert told(story.item("ci")) == "missing author push"


def test_failures_are_listed_first_with_their_links():
    story = story_with()
    story.workflow(4, "failure")
    states = {"a": "cancelled", "c": "failure", "b": "failure"}
    checks = (Check(name=name, app="", state=state, run=4, url=name) for name, state in states.items())
    story.set(ci=Ci(tuple(checks), story.facts.ci.runs))
    item = story.item("ci")
    assert (item.message, item.action) == ("`CI / b` failed", Action("fix", workflow_run=4))
    assert [detail.url for detail in item.details] == ["b", "c", "a"]


@pytest.mark.parametrize(
    ("age", "state", "step", "next"),
    [
        (61, "pending", "pending ci wait", "wait for the checks"),
        (900, "pending", "pending ci wait", "wait for `CI`"),
        (61, "failure", "failed author fix", "fix it and push, or `gh run rerun 4`"),
    ],
)
def test_a_named_check_that_its_workflow_has_not_started(age, state, step, next):
    story = story_with("checks: [a]", age)
    story.workflow(4, state)
    assert (told(story.item("ci")), story.item("ci").next) == (step, next)


@pytest.mark.parametrize("order", [(1, 2), (2, 1)])
@pytest.mark.parametrize(("other", "state"), [("failure", "failed"), ("cancelled", "passed")])
def test_of_runs_that_end_in_one_second_a_failure_is_the_last_and_a_cancelled_one_the_first(
    order, other, state
):
    story = story_with()
    for id in order:
        story.workflow(id, "success" if id == 1 else other)
    story.check("a", "success", run=1)
    found = story.facts.ci
    story.set(ci=Ci(found.checks, tuple(replace(run, at=story.now) for run in found.runs)))
    assert story.state("ci") == state


@pytest.mark.parametrize(
    ("own", "attempt", "state"),
    [(None, 1, "pending"), ("success", 1, "passed"), ("failure", 1, "pending"), ("success", 2, "pending")],
)
def test_a_run_that_is_still_going_is_waited_for_if_it_may_differ(own, attempt, state):
    story = story_with("checks: [a]")
    story.workflow(2, "pending", attempt=attempt), story.check("b", "success", run=2)
    if own:
        story.check("a", own, run=2)
    story.workflow(1, "success"), story.check("a", "success", run=1)
    assert story.state("ci") == state


@pytest.mark.parametrize(
    ("options", "awaited"),
    [("", ({"a", "b"}, True)), ("ignore: [a]", ({"b"}, True)), ("checks: [a, c]", ({"a"}, False))],
)
def test_the_checks_that_an_item_waits_for(options, awaited):
    story = story_with(options)
    story.check("a", "pending"), story.check("b", "pending"), story.check("c", "success")
    assert ci.KIND.awaited_checks(story.case().policy.items[0], story.facts.ci) == awaited


def test_a_strict_thread_goes_from_the_author_to_a_reviewer_to_a_maintainer():
    story = Story(policy("{id: it, kind: reviewThreads, resolvedBy: reviewer}"))
    story.thread(OTHER, outdated=True)
    item, url = story.item("it"), story.facts.pull.threads[0].url
    assert (told(item), item.message) == ("pending author resolveThreads", "1 open thread")
    assert item.next == "answer each, and ask its reviewer to resolve it"
    assert item.details == (Detail("open, on `a.py`", url),)
    story.resolve(AUTHOR)
    item = story.item("it")
    assert told(item) == "pending reviewer resolveThreads"
    assert item.details == (Detail("not resolved by a reviewer, on `a.py`", url),)
    story.set_pull(threads=())
    item = story.item("it")
    assert (item.who, item.details) == ("maintainer", (Detail("deleted, on `a.py`"),))
    assert item.action == Action("approve", item="it", commit=story.facts.head, comment=True)
    assert item.next.endswith("unless `mia` approves again")
