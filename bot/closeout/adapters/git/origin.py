"""Which GitHub a checkout belongs to, and the user's token for it."""

import os
import re
import subprocess
from dataclasses import dataclass

from closeout.adapters.git.repository import Git
from closeout.core.model.errors import WrongUsage
from closeout.core.model.wording import code

_NAME = r"[\w.-]+/[\w.-]+?"
_REMOTE = re.compile(
    rf"(?:\w[\w+]*://)?(?:[^/@]+@)?(?P<host>[\w.-]+)(?::\d+(?=/.+/))?[:/](?P<name>{_NAME})(?:\.git)?/?", re.A
)


@dataclass(frozen=True)
class Origin:
    repository: str  # owner/name
    host: str = "github.com"

    @property
    def api_url(self) -> str:
        if given := os.environ.get("CLOSEOUT_GITHUB_API_URL") or os.environ.get("GITHUB_API_URL"):
            return given.rstrip("/")
        if self.host == "github.com" or self.host.endswith(".ghe.com"):
            return f"https://api.{self.host}"
        return f"https://{self.host}/api/v3"

    def token(self) -> str | None:
        if given := os.environ.get("GITHUB_TOKEN") or os.environ.get("GH_TOKEN"):
            return given.strip()
        argv = ["gh", "auth", "token", "--hostname", self.host]
        try:
            done = subprocess.run(argv, stdin=subprocess.DEVNULL, capture_output=True, timeout=20, check=True)
        except (OSError, subprocess.SubprocessError):
            return None
        return done.stdout.decode(errors="replace").strip() or None


def find_origin(git: Git, repository: str | None) -> Origin:
    remote = _REMOTE.fullmatch(remote_url(git))
    name = repository or os.environ.get("GITHUB_REPOSITORY") or (remote["name"] if remote else None)
    if name is None:
        raise WrongUsage("no remote here names a GitHub repository; give `--repo OWNER/NAME`")
    if not re.fullmatch(_NAME, name, re.A):
        raise WrongUsage(f"{code(name)} is not a repository; write it as OWNER/NAME")
    return Origin(name, remote["host"].lower().removeprefix("ssh.")) if remote else Origin(name)


def repository_at(url: str) -> str | None:
    """The `owner/name` in a remote's address."""
    return found["name"] if (found := _REMOTE.fullmatch(url)) else None


def remote_url(git: Git) -> str:
    url = git.optional("config", "--get", f"remote.{git.remote()}.url") or ""
    return url if ":" in url else ""  # Anything else is a folder.
