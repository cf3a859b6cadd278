"""`closeout submit`."""

import hashlib
from collections.abc import Sequence
from pathlib import Path

import click

from closeout.adapters.os_text import readable
from closeout.interfaces.cli.command import FILE, Command
from closeout.interfaces.cli.console import Reply
from closeout.interfaces.cli.options import LedgerChoice, either_ledger
from closeout.interfaces.cli.remote import connect
from closeout.workflows.proof import ingest


@click.command(cls=Command, on_error=lambda reasons: {"submitted": [], "errors": reasons})
@click.argument("ids", nargs=-1, required=True, help="the command IDs of recorded runs")
@click.option("--commit", metavar="SHA", help="the commit that they tested (default: the head)")
@click.option("--revision", metavar="ID", help="the issue's revision (default: the current one)")
@click.option("--cucumber", metavar="FILE", type=FILE, multiple=True, help="a report that a run wrote")
@either_ledger
def submit(
    ids: Sequence[str],
    commit: str | None,
    revision: str | None,
    cucumber: Sequence[str],
    ledger: LedgerChoice,
) -> Reply:
    """Submit recorded runs as proof: all of them, or none."""
    ids = list(dict.fromkeys(map(readable, ids)))
    streams = {readable(name): _digest(Path(name)) for name in cucumber}
    if ledger.is_remote:
        connect(ledger).submit(ids, commit, revision, streams)
    else:
        branch = ledger.branch()
        ingest.submit(branch.gate, ids, commit, revision, streams)
        branch.remember()
    return Reply({"submitted": ids, "errors": []}, f"Submitted {', '.join(ids)}.")


def _digest(path: Path) -> str:
    with path.open("rb") as file:
        return f"sha256:{hashlib.file_digest(file, 'sha256').hexdigest()}"
