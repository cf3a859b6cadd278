"""What a command item says of its runs, and how a recorder is told to run it."""

import pytest

from closeout.core.kinds.registry import tasks_by_item
from closeout.core.model.facts import Retarget
from closeout.core.model.kept import KeptComparison
from closeout.core.model.kept import Tests as Named
from closeout.core.model.next_steps import Action
from closeout.core.model.tasks import Keep, Task
from closeout.core.model.verdict import Attempts, Detail
from tests.core.kinds import test_kept_tests as kept
from tests.support.story import LOCAL, MAINTAINER, TESTS, Story, actions, load, policy, sha
from tests.support.well_formed import told
from tests.workflows.run.test_red_rules import fix, red_of, show


def test_an_exhausted_item_shows_its_last_failure():
    story = Story(policy(TESTS, top="retry: {maxFailedAttemptsPerItem: 2}"))
    story.run(exit_code=1)
    last = story.run(exit_code=2)
    item = story.item("tests")
    assert (item.message, item.runs, item.attempts) == ("failed 2 of 2 attempts", (last,), Attempts(2, 2))
    assert item.details == (Detail(f"last on {sha('head')[:7]}: exit 2, 1.0 s"),)


@pytest.mark.parametrize(
    ("base", "retargeted", "step", "blames_the_base"),
    [("own", True, "push", True), ("", True, "closeOther", True), ("", False, "closeOther", False)],
)
def test_a_run_that_may_have_had_another_base(base, retargeted, step, blames_the_base):
    story = Story(policy(TESTS))
    story.set_pull(retargets=(Retarget(story.now, "own"),) * retargeted)
    story.run(by=actions(1, base=base))
    item = story.item("tests")
    assert told(item) == f"untrusted author {step}"
    assert item.message.startswith("recorded against another base branch") == blames_the_base


def test_a_cancelled_run_waits_for_its_own_workflows_next():
    story = Story(policy(TESTS))
    story.run(by=actions(1), outcome={"ending": "cancelled"}, submit=False)
    story.workflow(2, "awaiting_approval", path="docs.yml"), story.workflow(3, "pending")
    assert told(story.item("tests")) == "missing ci wait"


def test_a_red_green_pass_names_its_test_and_both_runs():
    story = fix()
    red = red_of(story)
    running = story.start(red=red)
    assert (told(story.item("tests")), story.item("tests").runs) == (
        "pending ci wait",
        (red.green, running.id),
    )
    show(story, red)
    item = story.item("tests")
    assert item.message == (
        f"`adds` failed on {sha('base')[:7]} with `assert 1 == 2` ({item.runs[1]!r}),"
        f" and passed on the head ({red.green!r})"
    ).replace("'", "`")
    assert item.details == (Detail("`adds` on the merge base: `assert 1 == 2`"),)


def test_a_change_with_no_test_needs_one_but_not_in_a_merge_group():
    story = fix()
    story.set(changes=())
    story.say(MAINTAINER, "/closeout retry tests Test it"), story.run()
    item = story.item("tests")
    assert (told(item), item.action.after) == ("failed author push", ("addTest",))
    story.set(pull=None)
    assert story.state("tests") == "passed"
    story.set(ci=None)
    assert story.item("tests").action == Action("run", item="tests", after=("addTest", "commit"))


def test_a_kept_pass_names_what_it_excused():
    story = Story(policy(kept.TESTS % "", kept.KEPT, top="trust: [local]"))
    found = KeptComparison(
        held=9, dropped=Named(1, ("a",)), flaky=Named(3, tuple("bcd")), failing=Named(1, ("e",))
    )
    kept.prove(story, found, by=LOCAL)
    item = story.item("kept")
    assert item.message == (
        "9 tests kept; the head drops `a`, which would still pass;"
        " flaky on the merge base: `b`, `c` and 1 more;"
        " already failing on the merge base: `e` (local, self-reported)"
    )
    assert [detail.text.partition(": ")[0] for detail in item.details] == [
        "dropped by the head, and would still pass",
        "flaky on the merge base, so not required",
        "already failing on the merge base, so not required",
    ]


def test_an_accepted_loss_still_lists_its_tests():
    story = kept.story_of()
    kept.prove(story, kept.losing("adds"))
    lost = story.item("kept")
    assert lost.action == Action("fix", item="kept", commit=story.facts.head)
    kept.approve(story)
    assert (story.state("kept"), story.item("kept").details) == ("passed", lost.details)


def test_a_task_has_all_that_its_item_says():
    command = (
        "{id: tests, kind: command, run: make, cwd: web, timeoutSeconds: 9, parts: [a, b], profile: e2e,"
        " reports: {junit: [r.xml], cucumber: [c.ndjson]}, captures: ['*.png'], requires: ['http://127.0.0.1:1'],"
        " container: {image: py}, redGreen: {tests: [tests/]}}"
    )
    loaded = load(policy(command, kept.KEPT, "{id: demo, kind: manual}"))
    assert not loaded.errors
    tasks, item = tasks_by_item(loaded.policy), loaded.policy.items[0]
    assert (list(tasks), [task.part for task in tasks["tests"]]) == (["tests", "kept"], ["a", "b"])
    assert tasks["tests"][0] == Task(
        kind="item",
        item="tests",
        part="a",
        argv=item.argv,
        cwd="web",
        timeout_seconds=9,
        reports={"r.xml": "junit", "c.ndjson": "cucumber"},
        captures=("*.png",),
        profile="e2e",
        requires=("http://127.0.0.1:1",),
        container=item.container,
        red_tests=("tests/",),
    )
    assert list(tasks["kept"][0].keeps) == [Keep("kept", ("tests/",))]
