"""Where a commit's files come from."""

from contextlib import AbstractContextManager
from dataclasses import dataclass
from typing import Protocol

from closeout.adapters.containers import Files, files_from_git
from closeout.adapters.git.commits import GitCommits
from closeout.adapters.git.repository import Git
from closeout.adapters.git.tree import Tree, commit_tree


class CommitFiles(Protocol):
    """Git on disk, or GitHub. A CloseoutError from any of these is recorded as a runner fault."""

    def tree(self, commit: str) -> Tree: ...

    def files(self, tree: Tree, commit: str) -> AbstractContextManager[Files]:
        """The files of `tree`, which is that commit's but for the tests that a red run lays over it."""

    def read(self, commit: str, path: str) -> bytes | None: ...


@dataclass(frozen=True)
class GitFiles:
    git: Git

    def tree(self, commit: str) -> Tree:
        self._fetch(commit)
        return commit_tree(self.git, commit)

    def files(self, tree: Tree, commit: str) -> AbstractContextManager[Files]:
        return files_from_git(tree, self.git)

    def read(self, commit: str, path: str) -> bytes | None:
        self._fetch(commit)
        entry = self.git.tree(commit, [path]).get(path)
        return self.git.blobs([entry.id])[0] if entry and entry.kind == "blob" else None

    def _fetch(self, commit: str) -> None:
        """It may also be a bare tree: a snapshot of the work tree."""
        if self.git.optional("cat-file", "-e", commit) is None:
            GitCommits(self.git).fetch(commit)
