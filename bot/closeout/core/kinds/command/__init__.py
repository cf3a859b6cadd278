"""`kind: command`, and the built-in items for setup steps and ordinary commands."""

from collections.abc import Iterator, Sequence

from closeout.core.kinds.command import drafts, ordinary
from closeout.core.kinds.command.results import judge
from closeout.core.kinds.kind import Kind, PinnedFile
from closeout.core.model.items import CommandItem
from closeout.core.model.policy import Policy
from closeout.core.model.reports import ReportFormat
from closeout.core.model.tasks import Task


def tasks(item: CommandItem, policy: Policy) -> Iterator[Task]:
    parts: Sequence[str | None] = item.parts or [None]
    reports: dict[str, ReportFormat] = dict.fromkeys(item.reports.cucumber, "cucumber")
    reports.update(dict.fromkeys(item.reports.junit, "junit"))
    is_draft = item.scope == "worktree"
    for part in parts:
        yield Task(
            kind="item",
            item=item.id,
            part=part,
            argv=item.argv,
            cwd=item.cwd,
            timeout_seconds=item.timeout_seconds,
            reports=reports,
            captures=item.captures,
            profile=item.profile,
            requires=item.requires,
            container=item.container,
            draft=is_draft,
            draft_scripts=drafts.script_patterns(item) if is_draft else (),
            red_tests=item.red_tests,
            red_rule=item.red_green.rule if item.red_green else "tests",
        )


def _dockerfile(item: CommandItem) -> PinnedFile | None:
    if not (path := item.container and item.container.dockerfile):
        return None
    return PinnedFile(["container", "dockerfile"], [path], [path], f"the Dockerfile `{path}` does not exist")


KIND = Kind(
    "command",
    CommandItem,
    judge,
    pinned_file=_dockerfile,
    awaits_runs=True,
    tasks=tasks,
    has_attempts=True,
    before_reviews=True,
)
SETUP = Kind("setup", awaits_runs=True)
ORDINARY = Kind(
    "commands",
    built_in=lambda case: None if case.commands else ordinary.judge(case),
    awaits_runs=True,
    before_reviews=True,
)
