"""`closeout acceptance`."""

import re
from pathlib import Path

import click
import msgspec

from closeout.adapters.git.origin import find_origin
from closeout.adapters.git.repository import Git
from closeout.core.model.errors import WrongUsage
from closeout.core.model.wording import code
from closeout.interfaces.cli.command import FILE, Command
from closeout.interfaces.cli.console import Reply


@click.command(cls=Command)
@click.option("--pr", metavar="NUMBER|URL", help="of this pull request's head")
@click.option("--commit", metavar="SHA", help="of this head, or of the head that this commit merged")
@click.option("--output", metavar="FILE", type=FILE, help="where to write it (default: stdout)")
@click.option("--repo", metavar="OWNER/NAME", help="the GitHub repository, if it is not the remote's")
@click.option("--server", metavar="URL", help="the App (default: CLOSEOUT_SERVER)")
def acceptance(
    pr: str | None, commit: str | None, output: str | None, repo: str | None, server: str | None
) -> Reply:
    """Fetch a signed acceptance from the App."""
    from closeout.interfaces.cli.remote import connect_repository, named_pull

    if (pr is None) == (commit is None):
        raise WrongUsage("give either `--pr` or `--commit`")
    if output == "":
        raise WrongUsage("the output is empty; name a file")
    target: int | str
    if pr is not None:
        origin, target = named_pull(pr, repo)
    else:
        origin, target = find_origin(Git(Path.cwd()), repo), _sha(commit or "")
    if (app := connect_repository(server, origin)) is None:
        raise WrongUsage("only the App signs acceptances: give `--server URL`, or set CLOSEOUT_SERVER")
    envelope = app.acceptance(target)
    text = msgspec.json.encode(envelope).decode()
    if output:
        Path(output).write_text(text + "\n", encoding="utf-8")
    return Reply(envelope, "" if output else text)


def _sha(commit: str) -> str:
    if re.fullmatch(r"[0-9a-f]{40}([0-9a-f]{24})?", commit.lower()):
        return commit.lower()
    if sha := Git(Path.cwd()).optional("rev-parse", "--verify", "--end-of-options", f"{commit}^{{commit}}"):
        return sha
    raise WrongUsage(f"git has no commit {code(commit)} here; give its full SHA")
