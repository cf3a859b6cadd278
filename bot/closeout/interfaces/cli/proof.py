"""`closeout proof`."""

import re
from collections.abc import Sequence
from pathlib import Path

import click

from closeout.adapters.os_text import readable
from closeout.core.model.wording import short
from closeout.formats.media import Attachment
from closeout.interfaces.cli.command import FILE, Command
from closeout.interfaces.cli.console import Reply, plain
from closeout.interfaces.cli.options import LedgerChoice, either_ledger, here
from closeout.interfaces.cli.remote import connect
from closeout.workflows.proof.attach import add, send


@click.command(cls=Command, on_error=lambda reasons: {"commit": None, "added": [], "errors": reasons})
@click.argument("action", type=click.Choice(["add", "preview"]), help="attach proof, or register a preview")
@click.argument("targets", metavar="FILE|URL...", type=FILE, nargs=-1, required=True, help="what to attach")
@either_ledger
def proof(action: str, targets: tuple[str, ...], ledger: LedgerChoice) -> Reply:
    """Attach files or links to the last commit.

    A preview is a link to a server on this machine. Closeout never opens it, and it proves nothing.
    """
    preview = action == "preview"
    urls = [target for target in targets if preview or re.match(r"[A-Za-z][\w+.-]*://", target)]
    files = [Path(target) for target in targets if target not in urls]
    commit, added = attach(files, [Attachment(url=readable(url), preview=preview) for url in urls], ledger)
    lines = [plain(_told(attachment, short(commit))) for attachment in added]
    return Reply({"commit": commit, "added": added, "errors": []}, "\n".join(lines))


def attach(
    files: Sequence[Path], links: Sequence[Attachment], ledger: LedgerChoice
) -> tuple[str, list[Attachment]]:
    """The commit that is checked out, and what was attached to it."""
    repository = here()
    commit = repository.git.head()
    if ledger.is_remote:
        return commit, send(connect(ledger), commit, files, links)
    branch = ledger.branch(repository)
    added = add(branch.gate, commit, files, links)
    branch.remember()
    return commit, added


def _told(attachment: Attachment, commit: str) -> str:
    if file := attachment.file:
        return f"Added {file.name} ({file.content_type}) to {commit}."
    if attachment.preview:
        return f"Registered the preview {attachment.url} for {commit}. It proves nothing."
    return f"Added the link {attachment.url} to {commit}."
