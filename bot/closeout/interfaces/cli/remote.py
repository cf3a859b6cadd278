"""`--server` and `--pr`: a pull request's ledger in the App, or its verdict in the gate's artifact."""

import os
import re
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from closeout.adapters.git.commits import GitCommits
from closeout.adapters.git.origin import Origin, find_origin
from closeout.adapters.git.repository import Git, Repository
from closeout.core.model.errors import WrongUsage
from closeout.core.model.verdict import Verdict
from closeout.core.model.wording import code
from closeout.workflows.gate.branch import Branch, open_branch
from closeout.workflows.run.sinks import LocalLedgerSink, RunSink, ServerSink

if TYPE_CHECKING:
    from closeout.adapters.app_client.server import Server

_NUMBER = r"(?P<number>[1-9][0-9]{0,8})"
_PULL_URL = re.compile(
    rf"https?://(?P<host>[\w.-]+)(?::\d+)?/(?P<name>[\w.-]+/[\w.-]+)/pull/{_NUMBER}(?:[/?#].*)?", re.A
)


class RemotePull(NamedTuple):
    server: "Server"
    repository: str
    number: int


class OpenDesk(NamedTuple):
    sink: RunSink
    branch: Branch | None  # None for a pull request.


def open_sink(
    repository: Repository,
    base: str | None,
    issue: str | None,
    repo: str | None,
    server: str | None,
    pr: str | None,
) -> OpenDesk:
    """The pull request's if one is named, or else that of the branch that is checked out."""
    if server is None and pr is None:
        branch = open_branch(repository, base, issue, repo)
        return OpenDesk(LocalLedgerSink(branch.gate), branch)
    pull = connect(server, pr, repo, base, issue)
    return OpenDesk(ServerSink(pull.server, GitCommits(repository.git), pull.repository, pull.number), None)


def verdict_of_pull(
    url: str | None, pr: str | None, repo: str | None, base: str | None, issue: str | None
) -> Callable[[], Verdict]:
    """From the App if there is one, or else from the gate workflow's artifact."""
    if pr is None or _address(url):
        return connect(url, pr, repo, base, issue).server.verdict

    from closeout.workflows.action.state import verdict_from_artifact

    origin, number = _pull(pr, repo, base, issue)
    return lambda: verdict_from_artifact(origin.api_url, origin.token(), origin.repository, number)


def connect(
    url: str | None, pr: str | None, repo: str | None, base: str | None, issue: str | None
) -> RemotePull:
    url = _address(url)
    if pr is None:
        raise WrongUsage("`--server` needs `--pr NUMBER`")
    if not url:
        raise WrongUsage("`--pr` needs the App's address: give `--server URL`, or set CLOSEOUT_SERVER")
    origin, number = _pull(pr, repo, base, issue)

    from closeout.adapters.app_client.server import Server, oidc_token

    # Asked for each time: an OIDC token expires sooner than many runs end.
    server = Server(url, lambda: oidc_token(url) or origin.token(), origin.repository, number)
    return RemotePull(server, origin.repository, number)


def _address(url: str | None) -> str:
    return (url or os.environ.get("CLOSEOUT_SERVER") or "").rstrip("/")


def _pull(pr: str, repo: str | None, base: str | None, issue: str | None) -> tuple[Origin, int]:
    if base is not None or issue is not None:
        raise WrongUsage("`--base` and `--issue` are for the local ledger; a pull request has its own")
    if match := _PULL_URL.fullmatch(pr):
        return Origin(match["name"], match["host"]), int(match["number"])
    if match := re.fullmatch(f"#?{_NUMBER}", pr):
        return find_origin(Git(Path.cwd()), repo), int(match["number"])
    raise WrongUsage(f"{code(pr)} is neither the number nor the address of a pull request")
