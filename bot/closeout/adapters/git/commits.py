"""The content of commits, from git on disk."""

from collections.abc import Collection, Mapping, Sequence

from closeout.adapters.git.repository import Git, GitFailed, TreeEntry
from closeout.adapters.os_text import readable
from closeout.core.model.errors import Unavailable, Unreadable
from closeout.core.model.policy import POLICY_PATHS, LoadedPolicy
from closeout.core.model.wording import short
from closeout.formats.policy import load_policy

MAX_POLICY_FILE = 4 * 2**20  # Far past the loader's own limit; this only keeps it out of memory.


class GitCommits:
    def __init__(self, git: Git) -> None:
        self._git = git
        self._policies: dict[str, LoadedPolicy] = {}
        self._loaded: list[tuple[dict[str, TreeEntry | None], LoadedPolicy]] = []

    def policy(self, commit: str) -> LoadedPolicy:
        if commit not in self._policies:
            self._policies[commit] = self._already_loaded(commit) or self._load(commit)
        return self._policies[commit]

    def list_files(self, commit: str) -> Sequence[str]:
        return list(self._files(commit))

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

    def _already_loaded(self, commit: str) -> LoadedPolicy | None:
        """A policy parsed earlier from identical files. Most commits share them, and parsing is slow."""
        for files, policy in self._loaded:
            tree = self._git.tree(commit, files)
            if all(tree.get(path) == entry for path, entry in files.items()):
                return policy
        return None

    def _load(self, commit: str) -> LoadedPolicy:
        roots = self._git.tree(commit, POLICY_PATHS)
        files: dict[str, TreeEntry | None] = {}

        def read(path: str) -> bytes | None:
            tree = roots if path in POLICY_PATHS else self._git.tree(commit, [path])
            entry = files[path] = tree.get(path)
            if entry is None:
                return None
            if entry.kind != "blob":
                raise Unreadable("it is a folder, not a file")
            if entry.size.isdigit() and int(entry.size) > MAX_POLICY_FILE:
                raise Unreadable("the file is larger than the limit of 256 KiB")
            return self._git.blobs([entry.id])[0]

        policy = load_policy(read)
        self._loaded.append((files, policy))
        return policy
