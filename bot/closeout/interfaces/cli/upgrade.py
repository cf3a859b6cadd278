"""`closeout upgrade`."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

import click

from closeout.interfaces.cli.command import Command
from closeout.interfaces.cli.console import BLOCKED, OK, Reply, plain
from closeout.interfaces.cli.options import here

if TYPE_CHECKING:
    from closeout.workflows.setup.upgrade.files import Upgraded


@click.command(cls=Command)
@click.option("--action-ref", metavar="OWNER/REPO@SHA", help="the action (default: the installed commit)")
def upgrade(action_ref: str | None) -> Reply:
    """Move the action's pins and update Closeout's workflows, keeping your edits."""
    from closeout.workflows.setup.upgrade import files

    done = files.upgrade(here(), action_ref)
    errors = [
        f"your edits to {path} conflict with the template's changes, so only its pin can move. Make the"
        " changes that you want by hand, always with the `closeout-template` line, and run this again"
        for path in done.conflicts
    ]
    errors += done.errors
    document = {
        "action": done.action,
        "changed": done.changed,
        "diff": done.diff,
        "conflicts": [{"path": path, "diff": diff} for path, diff in done.conflicts.items()],
        "notes": done.notes,
        "errors": errors,
    }
    return Reply(document, "\n".join(map(plain, _lines(done))), BLOCKED if errors else OK, errors)


def _lines(done: "Upgraded") -> Iterator[str]:
    if done.changed:
        yield from done.diff.split("\n")
        yield from (f"  wrote  {path}" for path in done.changed)
        yield "Commit these in one pull request. Workflows are protected, so a maintainer must approve it."
    elif not (done.conflicts or done.errors or done.notes):
        yield f"The workflows are up to date, and use {done.action}."
    yield from done.notes
    for path, diff in done.conflicts.items():
        yield from ("", f"These changes to the template were NOT made in {path}:", *diff.splitlines())
