"""Every kind of item. Messages, the schema and a verdict's built-in items follow this order."""

from closeout.core.kinds import (
    bdd,
    browser,
    ci,
    command,
    evidence,
    issue,
    kept_tests,
    manual,
    protected,
    review,
    threads,
)
from closeout.core.kinds.kind import Kind
from closeout.core.model.items import BaseItem
from closeout.core.model.policy import Policy
from closeout.core.model.tasks import Task
from closeout.core.model.verdict import ItemResult

KINDS = (
    command.KIND,
    command.SETUP,
    command.ORDINARY,
    kept_tests.KIND,
    bdd.KIND,
    browser.KIND,
    review.KIND,
    ci.KIND,
    threads.KIND,
    evidence.KIND,
    manual.KIND,
    issue.KIND,
    protected.KIND,
)
_BY_NAME = {kind.name: kind for kind in KINDS}

TasksByItem = dict[str, list[Task]]


def kind_of(item: BaseItem | ItemResult) -> Kind:
    """The gate's own blockers, such as an invalid policy, have a kind with every field at its default."""
    return _BY_NAME.get(item.kind) or Kind(item.kind)


def tasks_by_item(policy: Policy) -> TasksByItem:
    return {item.id: list(tasks(item, policy)) for item in policy.items if (tasks := kind_of(item).tasks)}
