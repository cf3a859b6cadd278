"""Would the policy accept a pull request whose CI has failed?"""

from collections.abc import Iterator, Sequence

from closeout.core.kinds.ci import CiItem
from closeout.core.model.checks import CheckReport
from closeout.core.model.policy import Policy
from closeout.core.model.wording import code, listing
from closeout.formats.github.workflows import Workflow, check_labels
from closeout.workflows.setup.doctor.findings import Diagnosis


def unheeded_checks(policy: Policy, workflows: Sequence[Workflow]) -> Iterator[Diagnosis]:
    """A check is heeded if an item that always applies waits for it, or if an item names it."""
    items = [item for item in policy.items if isinstance(item, CiItem)]
    always = [item for item in items if not (item.paths or item.except_paths)]
    if not policy.items or any(item.block_on_others or not item.checks for item in always):
        return
    patterns = [pattern for item in items for pattern in (*item.checks, *item.ignore)]
    ignored = [pattern for item in items for pattern in item.ignore]
    unheeded = [
        label
        for workflow in workflows
        if workflow.reports_on_pulls and "/closeout-" not in workflow.path
        for label, name in check_labels(workflow, workflows).items()
        if not (_fits(label, patterns) or _fits(name, patterns) or _fits(workflow.name, ignored))
    ]
    if not unheeded:
        return
    message = f"a pull request is accepted even if {listing(unheeded)} fails"
    if always:
        fix = f"give {code(always[0].id)} `blockOnOthers: true`, and list under `ignore` what may fail"
        yield Diagnosis("ci", "problem", message, fix)
    else:
        yield Diagnosis("ci", "warning", message, "add the item `{id: ci, kind: ci}`")


def _fits(name: str, patterns: Sequence[str]) -> bool:
    return CheckReport(name, "failure", None, "").matches(patterns)
