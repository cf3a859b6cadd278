"""The options that choose a ledger: the local branch's, or a pull request's."""

from collections.abc import Callable
from functools import wraps
from pathlib import Path
from typing import Any, NamedTuple

import click

from closeout.adapters.git.repository import Repository, find_repository
from closeout.interfaces.cli.command import FILE
from closeout.interfaces.cli.console import Reply
from closeout.workflows.gate.branch import Branch, open_branch


class LedgerChoice(NamedTuple):
    base: str | None
    issue: str | None
    repo: str | None
    server: str | None
    pr: str | None

    @property
    def is_remote(self) -> bool:
        return self.server is not None or self.pr is not None

    def branch(self, repository: Repository | None = None) -> Branch:
        return open_branch(repository or here(), self.base, self.issue, self.repo)


def local_ledger(function: Callable[..., Reply]) -> Callable[..., Reply]:
    """Adds these options to a command, which gets them as one `ledger`."""

    @click.option("--base", metavar="REF", help="the branch that this one will merge into; remembered")
    @click.option(
        "--issue", metavar="FILE|NUMBER", type=FILE, help="the issue that it closes; remembered until `none`"
    )
    @click.option("--repo", metavar="OWNER/NAME", help="the GitHub repository, if it is not the remote's")
    @wraps(function)
    def with_ledger(**values: Any) -> Reply:
        ledger = LedgerChoice(*(values.pop(name, None) for name in LedgerChoice._fields))
        return function(ledger=ledger, **values)

    return with_ledger


def either_ledger(function: Callable[..., Reply]) -> Callable[..., Reply]:
    server = click.option("--server", metavar="URL", help="the App, for --pr (default: CLOSEOUT_SERVER)")
    pr = click.option("--pr", metavar="NUMBER|URL", help="use this pull request's ledger, not the local one")
    return local_ledger(server(pr(function)))


def here() -> Repository:
    return find_repository(Path.cwd())
