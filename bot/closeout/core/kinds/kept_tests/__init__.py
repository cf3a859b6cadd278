"""`kind: keptTests`: a pull request cannot get its green by weakening the tests."""

from collections.abc import Iterator
from dataclasses import replace

from closeout.core.kinds import command
from closeout.core.kinds.kept_tests.item import KeptTestsItem, errors
from closeout.core.kinds.kept_tests.results import judge
from closeout.core.kinds.kind import Kind
from closeout.core.model.policy import Policy
from closeout.core.model.tasks import Keep, Task


def _tasks(item: KeptTestsItem, policy: Policy) -> Iterator[Task]:
    """Its command's, since the baseline and the kept run are made around each of those."""
    for task in command.tasks(item.command_in(policy), policy):
        yield replace(task, keeps=(Keep(item.id, item.tests),))


KIND = Kind(
    "keptTests",
    KeptTestsItem,
    judge,
    errors=errors,
    awaits_runs=True,
    tasks=_tasks,
    after_commands=True,
    approvable=True,
)
