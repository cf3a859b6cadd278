"""Which ignored files a draft scene keeps, and which of its runs is shown."""

import pytest

from closeout.core.kinds.command import drafts
from closeout.core.kinds.registry import tasks_by_item
from closeout.core.model import globs
from tests.support.story import Story, load, policy

DRAFT = "{id: demo, kind: command, scope: worktree, %s}"
FILES = [".env", "Demo.py", "scenes/a/pay.ts", "scenes/session.json", "web/Demo.py"]


def task_of(item):
    (task,) = tasks_by_item(load(policy(item)).policy)["demo"]
    return task


@pytest.mark.parametrize(
    ("keys", "kept"),
    [
        ("run: 'source .env;python ./Demo.py>log'", ["Demo.py"]),
        ("run: play --dir=scenes/ --state scenes/session.json", ["scenes/a/pay.ts"]),
        ("exec: [python, Demo.py], cwd: web", ["web/Demo.py"]),
        ("run: python Demo.py, sources: [scenes/]", ["scenes/a/pay.ts", "scenes/session.json"]),
    ],
)
def test_a_draft_keeps_the_scripts_that_it_names_and_no_other_file(keys, kept):
    task = task_of(DRAFT % keys)
    assert (task.draft, list(globs.matching(FILES, task.draft_scripts))) == (True, kept)


def test_nothing_is_kept_from_outside_the_repository_or_from_all_of_it():
    assert task_of(DRAFT % "exec: [/bin/demo.sh, ., ../other/demo.py]").draft_scripts == ()


@pytest.mark.parametrize(("keys", "rule"), [("", "tests"), (", redGreen: {scenarios: true}", "scenarios")])
def test_another_command_is_no_draft(keys, rule):
    task = task_of(f"{{id: demo, kind: command, run: ./demo.sh, reports: {{cucumber: [out]}}{keys}}}")
    assert (task.draft, task.draft_scripts, task.red_rule) == (False, (), rule)


def test_the_newest_whole_run_of_a_draft_is_its_latest():
    story = Story(policy(DRAFT % "run: demo"))
    _, newest, _ = (story.start("demo", draft=True, partial=partial) for partial in (None, None, "1 file"))
    assert [run.id for run in drafts.latest_runs(story.case())] == [newest.id]
