"""`closeout repin`."""

import click

from closeout.core.model.wording import short
from closeout.interfaces.cli.command import Command
from closeout.interfaces.cli.console import Reply, plain
from closeout.interfaces.cli.options import LedgerChoice, local_ledger
from closeout.workflows.gate import maintain


@click.command(cls=Command)
@local_ledger
def repin(ledger: LedgerChoice) -> Reply:
    """Take the base's current policy and the issue's text."""
    branch = ledger.branch()
    case = maintain.repin(branch.gate)
    branch.remember()
    pin = case.pin
    policy = {"path": case.pinned.path, "commit": pin.commit, "digest": pin.digest}
    revision = f", issue revision {pin.revision}" if case.facts.issues else ""
    return Reply(
        {"policy": policy, "base": pin.base, "revision": pin.revision},
        plain(f"Pinned at {pin.base}@{short(pin.commit)}{revision}."),
    )
