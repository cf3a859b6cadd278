"""The text of the policy's `ci` item."""

from collections.abc import Iterator

from closeout.formats.github.workflows import CiChecks
from closeout.workflows.setup.init.yaml_text import comment, entry, listed


def ci_item(checks: CiChecks, always_tested: bool) -> Iterator[str]:
    """`always_tested` is false if path filters let a pull request start no job that records."""
    if checks.names:
        yield from comment("These checks must succeed. Rename one here when you rename its job.", 2)
        yield from (*entry(id="ci", kind="ci"), "    checks:", *listed(checks.names, 6))
        for name, reason in checks.left_out.items():
            yield from comment(f"Not {name}: {reason}.", 6)
        yield from comment("Any other check that is reported must be complete, and not failed.", 4)
        yield "    blockOnOthers: true"
    else:
        yield from comment("Every check on the head commit must be complete, and none failed.", 2)
        yield from entry(id="ci", kind="ci")
        if not always_tested:
            yield from comment("The workflows have path filters, so a pull request may start none.", 4)
            yield "    allowNone: true"
    if checks.allowed_to_fail:
        yield from comment("These jobs have `continue-on-error`.", 4)
        yield from ("    ignore:", *listed(checks.allowed_to_fail, 6))
