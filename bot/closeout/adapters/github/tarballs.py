"""All the files of a commit, from GitHub.

The tree says what they are. The tarball only saves requests, since a commit can change what its own holds.
"""

from collections.abc import Iterator
from contextlib import AbstractContextManager
from dataclasses import dataclass

from closeout.adapters.containers.files import Files, files_from_tar
from closeout.adapters.git.tree import Tree, TreeFile
from closeout.adapters.github.client import download
from closeout.adapters.github.content import RemoteCommits
from closeout.adapters.github.remote import Remote


@dataclass(frozen=True)
class Tarballs:
    remote: Remote

    def tree(self, commit: str) -> dict[str, TreeFile]:
        entries = RemoteCommits(self.remote).walk(commit)
        return {path: TreeFile(entry["mode"], entry["sha"], entry.get("size", 0)) for path, entry in entries}

    def files(self, tree: Tree, commit: str) -> AbstractContextManager[Files]:
        """`commit` is the one that has most of the tree's files."""
        return files_from_tar(tree, self._tarball(commit), RemoteCommits(self.remote).blob)

    def read(self, commit: str, path: str) -> bytes | None:
        return RemoteCommits(self.remote).read_files(commit, [path]).get(path)

    def _tarball(self, commit: str) -> Iterator[bytes]:
        yield from download(
            self.remote.client.location(self.remote.path(f"tarball/{commit}")), "archive server"
        )
