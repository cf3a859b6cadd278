"""`closeout submit`."""

import hashlib
from pathlib import Path

from closeout.adapters.os_text import readable
from closeout.interfaces.cli.command import Reply, command, option
from closeout.interfaces.cli.options import EITHER_LEDGER, here
from closeout.interfaces.cli.remote import connect
from closeout.workflows.gate.branch import open_branch
from closeout.workflows.proof import ingest


@command(
    option("ids", "ID", "the command IDs of recorded runs", nargs="+"),
    option("--commit", "SHA", "the commit that they tested (default: the head)"),
    option("--revision", "ID", "the issue's revision (default: the current one)"),
    option("--cucumber", "FILE", "a report that one of them must have written", action="append"),
    *EITHER_LEDGER,
    on_error=lambda reasons: {"submitted": [], "errors": reasons},
)
def submit(
    ids: list[str],
    commit: str | None,
    revision: str | None,
    cucumber: list[str] | None,
    base: str | None,
    issue: str | None,
    repo: str | None,
    server: str | None,
    pr: str | None,
) -> Reply:
    """Submit recorded runs as proof: all of them, or none."""
    ids = list(dict.fromkeys(map(readable, ids)))
    streams = {readable(name): _digest(Path(name)) for name in cucumber or ()}
    if server is not None or pr is not None:
        connect(server, pr, repo, base, issue).server.submit(ids, commit, revision, streams)
    else:
        branch = open_branch(here(), base, issue, repo)
        ingest.submit(branch.gate, ids, commit, revision, streams)
        branch.remember()
    return Reply({"submitted": ids, "errors": []}, f"Submitted {', '.join(ids)}.")


def _digest(path: Path) -> str:
    with path.open("rb") as file:
        return f"sha256:{hashlib.file_digest(file, 'sha256').hexdigest()}"
