"""Options that several commands share."""

from pathlib import Path

from closeout.adapters.git.repository import Repository, find_repository
from closeout.interfaces.cli.command import option

LOCAL_LEDGER = (
    option("--base", "REF", "the branch that this one will merge into; remembered"),
    option("--issue", "FILE|NUMBER", "the issue that this branch closes; remembered until `none`"),
    option("--repo", "OWNER/NAME", "the GitHub repository, if it is not the remote's"),
)
EITHER_LEDGER = (
    *LOCAL_LEDGER,
    option("--server", "URL", "the Closeout App, for --pr (default: CLOSEOUT_SERVER)"),
    option("--pr", "NUMBER|URL", "use this pull request's ledger, not the local one"),
)


def here() -> Repository:
    return find_repository(Path.cwd())
