"""`--server` and `--pr`: a pull request's ledger in the App, or its verdict in the gate's artifact."""

import os
import re
from collections.abc import Callable
from pathlib import Path

from closeout.adapters.app_client.repository import RepositoryServer
from closeout.adapters.app_client.server import Server, oidc_token
from closeout.adapters.git.origin import Origin, find_origin
from closeout.adapters.git.repository import Git
from closeout.core.model.errors import WrongUsage
from closeout.core.model.verdict import Verdict
from closeout.core.model.wording import code
from closeout.interfaces.cli.options import LedgerChoice

_NUMBER = r"(?P<number>[1-9][0-9]{0,8})"
_PULL_URL = re.compile(
    rf"https?://(?P<host>[\w.-]+)(?::\d+)?/(?P<name>[\w.-]+/[\w.-]+)/pull/{_NUMBER}(?:[/?#].*)?", re.A
)


def verdict_of_pull(ledger: LedgerChoice) -> Callable[[], Verdict]:
    """Reads the verdict from the App if there is one, or else from the gate workflow's artifact."""
    if _address(ledger.server):
        return connect(ledger).verdict

    from closeout.workflows.action.state import verdict_from_artifact

    origin, number = _pull(ledger)
    return lambda: verdict_from_artifact(origin.api_url, origin.token(), origin.repository, number)


def report_of_pull(ledger: LedgerChoice) -> str:
    """The proof page from the App if there is one, or else from the gate workflow's artifact."""
    if _address(ledger.server):
        return connect(ledger).report()

    from closeout.workflows.action.report import report_from_artifact

    origin, number = _pull(ledger)
    return report_from_artifact(origin.api_url, origin.token(), origin.repository, number)


def connect(ledger: LedgerChoice) -> Server:
    url = _address(ledger.server)
    if ledger.pr is not None and not url:
        raise WrongUsage("`--pr` needs the App's address: give `--server URL`, or set CLOSEOUT_SERVER")
    origin, number = _pull(ledger)
    # Get a token for each request: an OIDC token expires sooner than many runs end.
    return Server(url, lambda: oidc_token(url) or origin.token(), origin.repository, number)


def connect_repository(server: str | None, origin: Origin) -> RepositoryServer | None:
    """None if no App is named."""
    if not (url := _address(server)):
        return None
    return RepositoryServer(url, lambda: oidc_token(url) or origin.token(), origin.repository)


def _address(server: str | None) -> str:
    return (server or os.environ.get("CLOSEOUT_SERVER") or "").rstrip("/")


def _pull(ledger: LedgerChoice) -> tuple[Origin, int]:
    if (pr := ledger.pr) is None:
        raise WrongUsage("`--server` needs `--pr NUMBER`")
    if ledger.base is not None or ledger.issue is not None:
        raise WrongUsage("`--base` and `--issue` are for the local ledger; a pull request has its own")
    return named_pull(pr, ledger.repo)


def named_pull(pr: str, repo: str | None) -> tuple[Origin, int]:
    """The pull request that `--pr` and `--repo` name."""
    if match := _PULL_URL.fullmatch(pr):
        return Origin(match["name"], match["host"]), int(match["number"])
    if match := re.fullmatch(f"#?{_NUMBER}", pr):
        return find_origin(Git(Path.cwd()), repo), int(match["number"])
    raise WrongUsage(f"{code(pr)} is neither the number nor the address of a pull request")
