"""Where a commit's files come from."""

from contextlib import AbstractContextManager
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Protocol

from closeout.adapters.git.commits import GitCommits
from closeout.adapters.git.repository import Git
from closeout.adapters.git.tree import Tree, commit_tree

if TYPE_CHECKING:
    from closeout.adapters.containers import Files


class CommitFiles(Protocol):
    """Reads commits from git on disk, or from GitHub. A CloseoutError is recorded as a runner fault."""

    def tree(self, commit: str) -> Tree: ...

    def files(self, tree: Tree, commit: str) -> AbstractContextManager["Files"]:
        """The contents of `tree`: that commit's tree, with the head's tests swapped in for a red run."""

    def read(self, commit: str, path: str) -> bytes | None: ...


@dataclass(frozen=True)
class GitFiles:
    git: Git
    sizes: bool = True  # Only `files` needs them.
    _trees: dict[str, Tree] = field(default_factory=dict)

    def tree(self, commit: str) -> Tree:
        if commit not in self._trees:
            self._fetch(commit)
            self._trees[commit] = commit_tree(self.git, commit, sizes=self.sizes)
        return self._trees[commit]

    def files(self, tree: Tree, commit: str) -> AbstractContextManager["Files"]:
        from closeout.adapters.containers import files_from_git

        return files_from_git(tree, self.git)

    def read(self, commit: str, path: str) -> bytes | None:
        self._fetch(commit)
        entry = self.git.tree(commit, [path]).get(path)
        return self.git.blobs([entry.id])[0] if entry and entry.kind == "blob" else None

    def _fetch(self, commit: str) -> None:
        """Fetches a missing commit. It looks for any object, since a work tree's snapshot is only a tree."""
        if self.git.optional("cat-file", "-e", commit) is None:
            GitCommits(self.git).fetch(commit)
