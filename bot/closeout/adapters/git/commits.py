"""The content of commits, from git on disk."""

from collections.abc import Callable, Collection, Hashable, Mapping, Sequence
from typing import TypeVar, cast

from closeout.adapters.git.repository import Git, GitFailed
from closeout.adapters.os_text import readable
from closeout.core.model.errors import Unavailable, Unreadable
from closeout.core.model.policy import POLICY_PATHS
from closeout.core.model.wording import short
from closeout.formats.policy.shared import NONE_SHARED, SharedPolicies

T = TypeVar("T")
MAX_POLICY_FILE = 4 * 2**20  # Far past the loader's own limit; this only keeps it out of memory.


class GitCommits:
    def __init__(self, git: Git, shared: SharedPolicies = NONE_SHARED) -> None:
        self._git = git
        self.shared = shared
        self._cache: dict[Hashable, object] = {}
        self._policy_paths = set(POLICY_PATHS)  # Those read so far. Most commits name the same ones.

    def reader(self, commit: str) -> Callable[[str], bytes | None]:
        listed = tuple(self._policy_paths)
        tree = self._git.tree(commit, listed)

        def read(path: str) -> bytes | None:
            entry = (tree if path in listed else self._git.tree(commit, [path])).get(path)
            if entry is None:
                return None
            if entry.kind != "blob":
                raise Unreadable("it is a folder, not a file")
            if entry.size.isdigit() and int(entry.size) > MAX_POLICY_FILE:
                raise Unreadable("the file is larger than the limit of 256 KiB")
            self._policy_paths.add(path)
            return self.cached(entry.id, lambda: self._git.blobs([entry.id])[0])

        return read

    def list_folder(self, commit: str, folder: str) -> Mapping[str, str]:
        return self._files(f"{commit}:{folder}")

    def cached(self, key: Hashable, load: Callable[[], T]) -> T:
        if key not in self._cache:
            self._cache[key] = load()
        return cast(T, self._cache[key])

    def list_files(self, commit: str) -> Sequence[str]:
        return list(self._files(commit))

    def blob_ids(self, commit: str) -> Mapping[str, str]:
        return self._files(commit)

    def blob(self, id: str) -> bytes:
        return self._git.blobs([id])[0]

    def read_files(self, commit: str, paths: Collection[str]) -> Mapping[str, bytes]:
        ids = {path: id for path, id in self._files(commit).items() if path in paths}
        return dict(zip(ids, self._git.blobs(list(ids.values())), strict=True))

    def fetch(self, commit: str) -> None:
        """Gets the commit from the remote, unless it is here."""
        if self._git.commit(commit):
            return
        try:
            remote = self._git.remote() or "origin"
            self._git.run("fetch", "--quiet", "--no-tags", "--end-of-options", remote, commit)
        except GitFailed as error:
            raise Unavailable(f"the commit {short(commit)} is not here, and {error}") from None

    def _files(self, commit: str) -> dict[str, str]:
        tree = self._git.tree(commit)
        return {readable(path): entry.id for path, entry in tree.items() if entry.kind == "blob"}
