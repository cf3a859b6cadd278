"""`closeout verify`."""

import os
from contextlib import suppress
from pathlib import Path

import click
import msgspec

from closeout.adapters.git.origin import remote_url, repository_at
from closeout.adapters.git.repository import Git
from closeout.core.model.errors import Unavailable, WrongUsage
from closeout.core.model.wording import short
from closeout.interfaces.cli.command import FILE, Command
from closeout.interfaces.cli.console import FAILED, Reply, plain


@click.command(cls=Command, on_error=lambda _: {"verified": False})
@click.argument("file", type=FILE, help="the envelope")
@click.option(
    "--key",
    "keys",
    metavar="KEY",
    type=FILE,
    multiple=True,
    required=True,
    help="the App's public key: a file, or PEM",
)
@click.option("--commit", metavar="SHA", required=True, help="the accepted commit, or one with its tree")
@click.option("--repo", metavar="OWNER/NAME", help="the GitHub repository, if it is not the remote's")
@click.option(
    "--base", metavar="BRANCH", help="whose policy must have accepted it (default: the default branch)"
)
def verify(file: str, keys: tuple[str, ...], commit: str, repo: str | None, base: str | None) -> Reply:
    """Check a signed acceptance against a commit, with no network."""
    from closeout.adapters.signing.envelope import NotProof
    from closeout.workflows.proof import verify as checking

    if "" in (file, *keys, commit, repo, base):  # An unset variable must not switch a check off.
        raise WrongUsage("a value is empty")
    repository = repo or _repository()
    try:
        found = checking.verify(file, keys, commit, repository, base)
    except NotProof as refusal:
        reason = f"{file} does not verify: {refusal}"
        return Reply({"verified": False, "error": reason}, status=FAILED, errors=[reason])
    accepted = found.acceptance
    same_tree = "" if found.commit == accepted.commit else f"{short(found.commit)} has its tree."
    lines = [
        f"Verified: {accepted.repository}@{short(accepted.commit)} was accepted for {accepted.base}"
        f" on {accepted.accepted_at:%Y-%m-%d at %H:%M} UTC. {same_tree}".strip(),
        *(f"  {item.state:7}  {item.id}: {item.message}" for item in accepted.items),
    ]
    if not repository:
        lines.append("The repository was not checked, and the App signs for all of its own; give `--repo`.")
    return Reply({"verified": True, **msgspec.to_builtins(found)}, "\n".join(map(plain, lines)))


def _repository() -> str | None:
    with suppress(Unavailable):  # A deploy job may have no git.
        return os.environ.get("GITHUB_REPOSITORY") or repository_at(remote_url(Git(Path.cwd())))
    return None
