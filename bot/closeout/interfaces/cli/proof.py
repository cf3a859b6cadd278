"""`closeout proof`."""

import re
from collections.abc import Sequence
from pathlib import Path

from closeout.adapters.os_text import readable
from closeout.core.model.wording import short
from closeout.formats.media import Attachment
from closeout.interfaces.cli.command import Reply, command, option
from closeout.interfaces.cli.console import plain
from closeout.interfaces.cli.options import EITHER_LEDGER, here
from closeout.interfaces.cli.remote import connect
from closeout.workflows.gate.branch import open_branch
from closeout.workflows.proof.attach import add, send


@command(
    option("action", "add|preview", "attach proof, or register a preview", choices=("add", "preview")),
    option("targets", "FILE|URL", "a preview's address must be on this machine", nargs="+"),
    *EITHER_LEDGER,
    on_error=lambda reasons: {"commit": None, "added": [], "errors": reasons},
)
def proof(action: str, targets: list[str], **ledger: str | None) -> Reply:
    """Attach files or links to the last commit.

    A preview is a link to a server on this machine. Closeout never opens it, and it proves nothing.
    """
    preview = action == "preview"
    urls = [target for target in targets if preview or re.match(r"[A-Za-z][\w+.-]*://", target)]
    files = [Path(target) for target in targets if target not in urls]
    commit, added = attach(files, [Attachment(url=readable(url), preview=preview) for url in urls], **ledger)
    lines = [plain(_told(attachment, short(commit))) for attachment in added]
    return Reply({"commit": commit, "added": added, "errors": []}, "\n".join(lines))


def attach(
    files: Sequence[Path],
    links: Sequence[Attachment],
    base: str | None,
    issue: str | None,
    repo: str | None,
    server: str | None,
    pr: str | None,
) -> tuple[str, list[Attachment]]:
    """The commit that is checked out, and what was attached to it."""
    repository = here()
    commit = repository.git.head()
    if server is not None or pr is not None:
        return commit, send(connect(server, pr, repo, base, issue).server, commit, files, links)
    branch = open_branch(repository, base, issue, repo)
    added = add(branch.gate, commit, files, links)
    branch.remember()
    return commit, added


def _told(attachment: Attachment, commit: str) -> str:
    if file := attachment.file:
        return f"Added {file.name} ({file.content_type}) to {commit}."
    if attachment.preview:
        return f"Registered the preview {attachment.url} for {commit}. It proves nothing."
    return f"Added the link {attachment.url} to {commit}."
