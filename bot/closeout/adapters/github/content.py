"""A repository's files, read as git objects.

Objects are kept by their ids, so a commit that leaves the policy alone costs one request, for its root.
"""

import base64
from collections.abc import Callable, Collection, Hashable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple, TypeVar
from urllib.parse import quote

from closeout.adapters.github import shared_policies
from closeout.adapters.github.client import Json, Missing
from closeout.adapters.github.remote import Remote
from closeout.core.model.errors import Unavailable, Unreadable
from closeout.core.model.wording import code, short
from closeout.formats.policy.shared import SharedFiles, SharedPolicies

T = TypeVar("T")
MAX_BYTES = 10 * 2**20


class ReserveReached(Unavailable):
    """The rest of the hour's requests are kept for other work."""


class RemoteTreeEntry(NamedTuple):
    type: str
    sha: str
    size: int


@dataclass(frozen=True)
class RemoteCommits:
    remote: Remote
    reserve: int = 0  # How many of the hour's requests must not be spent on files.

    @property
    def shared(self) -> SharedPolicies:
        return SharedPolicies(self._open_shared, self.remote.required_policy)

    def reader(self, commit: str) -> Callable[[str], bytes | None]:
        self._root(commit)  # Raise for a missing commit. The loader would call it an invalid policy.
        return lambda path: self._read(self._find(commit, path))

    def list_folder(self, commit: str, folder: str) -> Mapping[str, str]:
        if not folder:
            return {path: entry.sha for path, entry in self._files(commit).items()}
        entry = self._find(commit, folder)
        return dict(self._ids(entry.sha)) if entry else {}

    def cached(self, key: Hashable, load: Callable[[], T]) -> T:
        return self.remote.cached(key, load)

    def list_files(self, commit: str) -> Sequence[str]:
        return tuple(self._files(commit))

    def blob_ids(self, commit: str) -> Mapping[str, str]:
        return {path: entry.sha for path, entry in self._files(commit).items() if entry.size <= MAX_BYTES}

    def read_files(self, commit: str, paths: Collection[str]) -> Mapping[str, bytes]:
        contents = {path: self._read(self._find(commit, path)) for path in paths}
        return {path: data for path, data in contents.items() if data is not None}

    def walk(self, sha: str, prefix: str = "") -> Iterator[tuple[str, Json]]:
        """Each file's and submodule's path and entry. A truncated tree is read folder by folder."""
        listed = self._get("trees", sha, recursive=1)
        by_folder = listed["truncated"]
        for entry in self._folder(sha) if by_folder else listed["tree"]:
            if entry["type"] != "tree":
                yield prefix + entry["path"], entry
            elif by_folder:
                yield from self.walk(entry["sha"], f"{prefix}{entry['path']}/")

    def blob(self, id: str) -> bytes:
        if self.remote.client.remaining.get("core", self.reserve) < self.reserve:
            raise ReserveReached("the hour's requests are nearly used up")
        return base64.b64decode(self._get("blobs", id)["content"])

    def _open_shared(self, repository: str, ref: str | None, pinned: str | None) -> SharedFiles:
        remote, commit = shared_policies.locate(self.remote, repository, ref, pinned)
        other = RemoteCommits(remote)
        return SharedFiles(commit, other.reader(commit), partial(other.list_folder, commit))

    def _files(self, commit: str) -> dict[str, RemoteTreeEntry]:
        def load() -> dict[str, RemoteTreeEntry]:
            blobs = ((path, entry) for path, entry in self.walk(commit) if entry["type"] == "blob")
            return {
                path: RemoteTreeEntry("blob", entry["sha"], entry.get("size", 0)) for path, entry in blobs
            }

        self._root(commit)
        return self.remote.cached(("files", commit), load)

    def _folder(self, sha: str) -> Json:
        listed = self._get("trees", sha)
        if listed["truncated"]:
            raise Unavailable("a folder has more files than GitHub will list")
        return listed["tree"]

    def _root(self, commit: str) -> dict[str, RemoteTreeEntry]:
        try:
            return self._tree(commit)
        except Missing:
            raise Unreadable(f"GitHub has no commit {code(short(commit))} in {self.remote.name}") from None

    def _tree(self, sha: str) -> dict[str, RemoteTreeEntry]:
        def load() -> dict[str, RemoteTreeEntry]:
            return {
                e["path"]: RemoteTreeEntry(e["type"], e["sha"], e.get("size", 0)) for e in self._folder(sha)
            }

        return self.remote.cached(("tree", sha), load)

    def _ids(self, tree: str, prefix: str = "") -> Iterator[tuple[str, str]]:
        for name, entry in self._tree(tree).items():
            if entry.type == "tree":
                yield from self._ids(entry.sha, f"{prefix}{name}/")
            elif entry.type == "blob":
                yield prefix + name, entry.sha

    def _find(self, commit: str, path: str) -> RemoteTreeEntry | None:
        *folders, name = path.split("/")
        tree = self._root(commit)
        for folder in folders:
            entry = tree.get(folder)
            if entry is None or entry.type != "tree":
                return None
            tree = self._tree(entry.sha)
        return tree.get(name)

    def _read(self, entry: RemoteTreeEntry | None) -> bytes | None:
        """As in git, a link's content is its target's name."""
        if entry is None or entry.type != "blob":
            return None
        if entry.size > MAX_BYTES:
            raise Unreadable(f"the file is larger than the limit of {MAX_BYTES // 2**20} MB")
        return self.remote.cached(("blob", entry.sha), lambda: self.blob(entry.sha))

    def _get(self, kind: str, sha: str, **parameters: int) -> Json:
        return self.remote.client.get(self.remote.path(f"git/{kind}/{quote(sha, safe='')}"), **parameters)
