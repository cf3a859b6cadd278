"""A job's checkout, which is often shallow, of the test merge, and without credentials."""

import base64
from collections.abc import Callable
from pathlib import Path

from closeout.adapters.git.commits import GitCommits
from closeout.adapters.git.repository import Git, GitFailed
from closeout.core.model.errors import Refused, Unreadable
from closeout.core.model.wording import short
from closeout.formats.policy.shared import NONE_SHARED, SharedPolicies

_DEEPER = (16, 256, 65536)  # Commits for each fetch. Most pull requests need only the first.


def trust_checkout(folder: Path) -> None:
    """Lets git use the checkout around `folder` if it refuses to, as when another user owns it.

    In a `container:` job the workspace is the runner's, and actions/checkout trusts it only for its own step.
    The setting goes in the job's home, so that recorded commands can use git too.
    """
    root = next((above for above in (folder, *folder.parents) if (above / ".git").exists()), None)
    if root and Git(root).optional("rev-parse", "--git-dir") is None:
        Git(root).optional("config", "--global", "--add", "safe.directory", str(root))


class JobCheckout(GitCommits):
    """Commits come through git, which does not count against the repository's hourly requests."""

    def __init__(self, git: Git, github_url: str, token: str, shared: SharedPolicies = NONE_SHARED) -> None:
        super().__init__(git, shared)
        basic = base64.b64encode(f"x-access-token:{token}".encode()).decode()
        header = f"http.{github_url.rstrip('/')}/.extraheader"
        # The empty value drops a header that the checkout left, since GitHub refuses two.
        self._signed_in = Git(git.folder, settings=(f"{header}=", f"{header}=Authorization: basic {basic}"))

    def reader(self, commit: str) -> Callable[[str], bytes | None]:
        self.fetch(commit)
        return super().reader(commit)

    def fetch(self, commit: str) -> None:
        if self._git.commit(commit):
            return
        try:
            self._fetch(commit, *(["--depth=1"] if self._is_shallow() else []))
        except GitFailed as error:
            raise Unreadable(f"the commit {short(commit)} is not in the checkout, and {error}") from None

    def fetch_history(self, head: str, merge_base: str) -> None:
        """Fetches the commits between the two, without which `git diff BASE...HEAD` finds no merge base."""
        for more in _DEEPER:
            is_joined = self._git.optional("merge-base", "--is-ancestor", merge_base, head) is not None
            if is_joined or not self._is_shallow():
                return
            try:
                self._fetch(head, f"--deepen={more}")
            except GitFailed as error:
                raise Unreadable(
                    f"the history of {short(head)} is not in the checkout, and {error}"
                ) from None

    def _is_shallow(self) -> bool:
        return self._git.text("rev-parse", "--is-shallow-repository") == "true"

    def _fetch(self, commit: str, *depth: str) -> None:
        options = ("--quiet", "--no-tags", "--no-recurse-submodules", *depth, "--end-of-options")
        self._signed_in.run("fetch", *options, self._git.remote() or "origin", commit)

    def switch_to(self, head: str) -> bool:
        """Checks out the head. Returns False if it was already checked out."""
        if self._git.head() == head:
            return False
        self.fetch(head)
        try:
            self._signed_in.run("checkout", "--quiet", "--detach", head, "--")
            self._signed_in.run("submodule", "--quiet", "update", "--recursive")
        except GitFailed as error:
            advice = "give actions/checkout `ref: ${{ github.event.pull_request.head.sha }}`"
            raise Refused(f"the head {short(head)} cannot be checked out: {error}; {advice}") from None
        return True
