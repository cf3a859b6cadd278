"""`closeout retry`."""

import click

from closeout.adapters.os_text import readable
from closeout.interfaces.cli.command import Command
from closeout.interfaces.cli.console import Reply
from closeout.interfaces.cli.options import LedgerChoice, local_ledger
from closeout.workflows.gate import maintain


@click.command(cls=Command)
@click.argument("item", help="a command item, a review item or a setup step")
@click.option("--feedback", required=True, help="what to do differently")
@local_ledger
def retry(item: str, feedback: str, ledger: LedgerChoice) -> Reply:
    """Give an item a fresh allowance of attempts."""
    branch = ledger.branch()
    maintain.retry(branch.gate, item, readable(feedback))
    branch.remember()
    return Reply({"item": item, "feedback": readable(feedback)}, f"{item} has a fresh allowance of attempts.")
