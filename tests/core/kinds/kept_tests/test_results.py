"""Which kept runs and baselines count, and which of them a recorder may use again."""

import pytest
from msgspec.structs import replace

from closeout.core.kinds.registry import kind_of
from closeout.core.model.facts import Commit
from closeout.core.model.kept import FileChange, KeptComparison, LostTest, ReusableRun
from closeout.core.model.reports import Report
from closeout.core.model.tasks import Keep
from closeout.core.model.values import digest
from tests.core.kinds.test_kept_tests import (
    KEPT,
    NOTHING,
    TESTS,
    approve,
    baseline,
    kept_run,
    losing,
    prove,
    story_of,
)
from tests.support.story import LOCAL, Story, actions, load, policy, sha
from tests.support.well_formed import told

BROKEN = KeptComparison(problem="no test ran there")
GONE = KeptComparison(problem="its reports are gone", reports_gone=True)


def unlimited(keys=""):
    return Story(policy(TESTS % keys, KEPT))


def test_running_it_runs_its_command_with_the_tests_to_keep():
    rules = load(policy("{id: lint, kind: command, run: lint}", KEPT, TESTS % ", parts: [a, b]")).policy
    tasks = kind_of(rules.items[1]).tasks(rules.items[1], rules)
    keeps = (Keep("kept", ("tests/",)),)
    assert [(task.item, task.part, task.keeps) for task in tasks] == [
        ("tests", "a", keeps),
        ("tests", "b", keeps),
    ]


def test_a_failed_commands_tests_are_judged_once_every_part_is_compared():
    story = unlimited(", parts: [a, b]")
    head = story.run(exit_code=1, part="a")
    kept_run(story, head, [baseline(story, part="a")], part="a")
    assert story.item("kept").message.startswith("needs `tests` to pass first")
    head = story.run(part="b")
    assert story.item("kept").message.startswith("needs `tests` to pass first")
    kept_run(story, head, [baseline(story, part="b")], part="b")
    assert (story.state("tests"), story.state("kept")) == ("failed", "passed")
    assert [run.role for run in story.item("kept").reusable] == ["baseline", "baseline"]


def test_a_kept_run_speaks_only_for_the_run_that_it_was_made_for():
    prove(story := story_of())
    story.run()
    story.wait(60)
    assert story.state("kept") == "missing"


def test_an_untrusted_kept_run_replaces_no_trusted_one():
    story = story_of()
    first, head = baseline(story), story.run()
    kept_run(story, head, [first], losing("a"))
    kept_run(story, head, [first], by=LOCAL)
    story.wait(60)
    assert story.state("kept") == "failed"


def test_a_repeat_of_the_baseline_is_awaited_and_excuses_nothing_if_it_goes_wrong():
    prove(story := story_of(), losing("a"))
    repeat = story.start(baseline=story.facts.merge_base)
    assert story.state("kept") == "pending"
    story.finish(repeat, kept=BROKEN)
    story.wait(60)
    assert told(story.item("kept")) == "failed author fix"


def test_an_earlier_heads_baseline_holds_nothing_up():
    story = story_of()
    story.start(baseline=story.facts.merge_base)
    story.push()
    story.run()
    story.wait(60)
    assert story.state("kept") == "missing"


def test_another_jobs_baseline_holds_nothing_up():
    prove(story := story_of())
    story.start(baseline=story.facts.merge_base, job="other")
    assert story.state("kept") == "passed"


@pytest.mark.parametrize(
    ("how", "baselines", "state"),
    [
        ("changed", 2, "pending"),
        ("error", 2, "pending"),
        ("changed", 3, "failed"),
        ("absent", 1, "pending"),
        ("absent", 2, "failed"),
    ],
)
def test_a_hosted_run_is_awaited_until_it_has_the_baselines_that_its_losses_call_for(how, baselines, state):
    story = story_of()
    found = replace(losing("a"), tests=(LostTest(name="a", how=how, file=FileChange(None, "unknown")),))
    kept_run(story, story.run(), [baseline(story) for _ in range(baselines)], found)
    assert story.state("kept") == state


def test_a_hosted_run_has_a_minute_from_its_own_last_end_to_start_the_next():
    story = story_of()
    story.run()
    story.wait(50)
    story.run(None, job="other")
    assert story.state("kept") == "pending"
    story.wait(10)
    assert story.state("kept") == "missing"


@pytest.mark.parametrize("flaw", [{"found": BROKEN}, {"partial": "test_a"}])
def test_a_failed_or_partial_baseline_is_none(flaw):
    story = story_of()
    prove(story, reused=baseline(story, **flaw))
    assert story.state("kept") == "untrusted"


def test_a_workflows_baseline_from_another_base_is_none():
    story = story_of()
    story.set(base="lax")
    first, earlier = baseline(story, by=actions(1, base="lax")), story.facts.head
    story.set(base="main")
    story.push()
    story.set(commits=(Commit(sha=earlier, message=""),))
    prove(story, reused=first, by=actions(2))
    assert story.state("kept") == "untrusted"


def test_the_heads_own_run_may_stand_in_for_the_kept_run():
    story = story_of()
    first, head = baseline(story), story.run()
    id = kept_run(story, head, [first], stand_in=head)
    assert (story.state("kept"), story.item("kept").runs) == ("passed", (id, first, head))


@pytest.mark.parametrize(
    ("earlier", "state"),
    [
        ({}, "passed"),
        ({"by": LOCAL}, "untrusted"),
        ({"tests": ("docs/",)}, "untrusted"),
        ({"merge_base": sha("elsewhere")}, "untrusted"),
        ({"stand_in": "cmd_" + "9" * 16}, "untrusted"),
    ],
)
def test_only_a_trusted_kept_run_of_the_same_files_may_be_compared_again(earlier, state):
    story = story_of()
    first, head = baseline(story), story.run()
    ran = kept_run(story, head, [first], losing("a"), **earlier)
    kept_run(story, head, [first, baseline(story)], stand_in=ran)
    assert story.state("kept") == state


def test_each_parts_first_three_baselines_and_its_head_run_are_reusable():
    story = story_of(", parts: [a, b]")
    failing = {
        "kept": NOTHING,
        "reports": (Report(path="out.xml", format="junit", digest=digest(b""), failed=1),),
    }
    first = story.run(part="b", submit=False, baseline=story.facts.merge_base, outcome=failing)
    others = [baseline(story, part="a") for _ in range(4)]
    heads = {part: story.run(part=part) for part in "ab"}
    assert story.item("kept").reusable == (
        ReusableRun(id=first, part="b", role="baseline", has_failures=True),
        *(ReusableRun(id=id, part="a", role="baseline") for id in others[:3]),
        *(ReusableRun(id=id, part=part, role="head") for part, id in heads.items()),
    )


def test_runs_whose_reports_are_gone_are_made_again_and_cannot_be_accepted():
    story = story_of()
    kept_run(story, story.run(), [baseline(story) for _ in range(3)], GONE)
    approve(story)
    assert (story.state("kept"), story.item("kept").reusable) == ("missing", ())
    fresh = baseline(story)
    assert [run.id for run in story.item("kept").reusable] == [fresh]


@pytest.mark.parametrize(
    ("how", "file", "lost", "is_offered"),
    [
        ("changed", "edited", 1, True),
        ("error", "unchanged", 1, True),
        ("changed", "edited", 2, False),
        ("changed", "deleted", 1, False),
        ("skipped", "edited", 1, False),
    ],
)
def test_another_run_is_offered_only_for_a_lone_loss_that_may_be_a_flake(how, file, lost, is_offered):
    test = LostTest(name="a", how=how, file=FileChange("tests/a.py", file))
    prove(story := story_of(), KeptComparison(held=9, lost=lost, tests=(test,)), by=actions(1))
    assert (story.item("kept").details[-1].text == "if it is only flaky: `gh run rerun 1`") == is_offered
