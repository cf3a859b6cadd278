"""All the files of a commit, from GitHub.

The tree says what they are. The tarball only saves requests, since a commit can change what its own holds.
"""

import base64
from collections.abc import Iterator
from contextlib import AbstractContextManager
from dataclasses import dataclass

import requests

from closeout.adapters.containers.files import Files, files_from_tar
from closeout.adapters.git.tree import Tree, TreeFile
from closeout.adapters.github.client import TIMEOUT, Json
from closeout.adapters.github.content import RemoteCommits
from closeout.adapters.github.remote import Remote
from closeout.core.model.errors import Unavailable


@dataclass(frozen=True)
class Tarballs:
    remote: Remote

    def tree(self, commit: str) -> dict[str, TreeFile]:
        return dict(self._walk(commit, ""))

    def files(self, tree: Tree, commit: str) -> AbstractContextManager[Files]:
        """`commit` is the one that has most of the tree's files."""
        return files_from_tar(tree, self._tarball(commit), self._blob)

    def read(self, commit: str, path: str) -> bytes | None:
        return RemoteCommits(self.remote).read_files(commit, [path]).get(path)

    def _walk(self, sha: str, prefix: str) -> Iterator[tuple[str, TreeFile]]:
        listed = self._get(f"trees/{sha}", recursive=1)
        by_folder = listed["truncated"]
        if by_folder and (listed := self._get(f"trees/{sha}"))["truncated"]:
            raise Unavailable("a folder has more files than GitHub will list")
        for entry in listed["tree"]:
            if entry["type"] != "tree":
                yield prefix + entry["path"], TreeFile(entry["mode"], entry["sha"], entry.get("size", 0))
            elif by_folder:
                yield from self._walk(entry["sha"], f"{prefix}{entry['path']}/")

    def _tarball(self, commit: str) -> Iterator[bytes]:
        """The address is its own credential, so no token goes there, not even one from .netrc."""
        url = self.remote.client.location(self.remote.path(f"tarball/{commit}"))
        try:
            with requests.get(url, stream=True, timeout=TIMEOUT, auth=lambda request: request) as response:
                if response.status_code != 200:
                    raise Unavailable(f"GitHub's archive server answered with {response.status_code}")
                yield from response.iter_content(1 << 20)
        except requests.RequestException as error:
            raise Unavailable(f"GitHub's archive server did not answer ({type(error).__name__})") from None

    def _blob(self, id: str) -> bytes:
        return base64.b64decode(self._get(f"blobs/{id}")["content"])

    def _get(self, path: str, **parameters: int) -> Json:
        return self.remote.client.get(self.remote.path(f"git/{path}"), **parameters)
