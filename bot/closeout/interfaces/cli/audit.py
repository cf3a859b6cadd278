"""`closeout audit`."""

from pathlib import Path

import click

from closeout.adapters.git.origin import find_origin
from closeout.adapters.git.repository import Git
from closeout.core.model.errors import WrongUsage
from closeout.interfaces.cli.command import Command
from closeout.interfaces.cli.console import Reply


@click.command(cls=Command, on_error=lambda _: {"totals": None, "pulls": ()})
@click.option("--repo", metavar="OWNER/NAME", help="the GitHub repository, if it is not the remote's")
@click.option("--since", metavar="DATE", help="leave out what was merged before this day, in UTC")
@click.option("--csv", "as_csv", is_flag=True, help="print CSV, with a row for each pull request")
@click.option("--server", metavar="URL", help="the App (default: CLOSEOUT_SERVER, else the gate's state)")
@click.pass_obj
def audit(as_json: bool, repo: str | None, since: str | None, as_csv: bool, server: str | None) -> Reply:
    """List merged pull requests, each as it stood at its merge."""
    from closeout.core.audit.report import read_since
    from closeout.interfaces.cli.remote import connect_repository
    from closeout.views.audit import audit_csv, audit_text

    if as_csv and as_json:
        raise WrongUsage("give `--csv` or `--json`, not both")
    start, origin = read_since(since), find_origin(Git(Path.cwd()), repo)
    if app := connect_repository(server, origin):
        found = app.audit(start)
    else:
        from closeout.workflows.action.audit import audit_from_artifact

        found = audit_from_artifact(origin.api_url, origin.token(), origin.repository, start)
    if as_csv:
        return Reply(found, audit_csv(found).removesuffix("\n"), errors=found.notices)
    return Reply(found, "" if as_json else audit_text(found))
