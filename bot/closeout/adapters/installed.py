"""Which commit of Closeout is installed."""

import json
from importlib.metadata import PackageNotFoundError, distribution
from pathlib import Path
from typing import NamedTuple
from urllib.parse import unquote, urlsplit

from closeout.adapters.git.origin import remote_url, repository_at
from closeout.adapters.git.repository import Git


class Installed(NamedTuple):
    repository: str | None = None
    commit: str | None = None
    pushed: bool = True


def installed() -> Installed:
    """From what the installer recorded (PEP 610). A wheel or a copy of a folder tells nothing."""
    try:
        source = json.loads(distribution("closeout-bot").read_text("direct_url.json") or "{}")
    except (PackageNotFoundError, ValueError):
        return Installed()
    url, commit = source.get("url", ""), source.get("vcs_info", {}).get("commit_id")
    if not url.startswith("file:"):
        return Installed(repository_at(url), commit) if commit else Installed()
    folder = Path(unquote(urlsplit(url).path))
    git = Git(folder)
    # Without a .git of its own, git would answer for a repository around it.
    if source.get("dir_info", {}).get("editable") and (folder / ".git").exists():
        commit = git.commit("HEAD")
    if commit is None:
        return Installed()
    pushed = git.optional("for-each-ref", "--count=1", f"--contains={commit}", "refs/remotes")
    return Installed(repository_at(remote_url(git)), commit, bool(pushed))
