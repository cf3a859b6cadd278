"""How a work tree differs from its commit."""

import os
import tempfile
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from pathlib import Path

from closeout.adapters.git.commits import MAX_POLICY_FILE
from closeout.adapters.git.local_state import replace_file
from closeout.adapters.git.repository import Git, Repository
from closeout.adapters.os_text import exact, native
from closeout.core.model.errors import Unreadable

_WHOLE_TREE = (
    "core.sparseCheckout=false",
    "core.splitIndex=false",
    "core.untrackedCache=false",
    "core.ignoreStat=false",
    "index.sparse=false",
)


@dataclass(frozen=True)
class Differences:
    commit: str
    changed: frozenset[str]  # Tracked files, staged or not.
    untracked: frozenset[str]  # Less what a `.gitignore` covers.


def differences(repository: Repository) -> Differences:
    """Compares content through a temporary index, since the real one can be told to overlook a file."""
    with tempfile.TemporaryDirectory(dir=repository.git_dir, prefix="closeout-") as scratch:
        settings = (*_WHOLE_TREE, f"core.fileMode={_keeps_file_modes(Path(scratch))}")
        return _compare(repository.root, settings, Path(scratch, "index"))


def seems_clean(repository: Repository, commit: str) -> bool:
    """Whether `git status` shows nothing on that commit. It reads few files, and so is no proof."""
    git = repository.git
    return git.head() == commit and not git.run(
        "status", "--porcelain", "--no-branch", "--untracked-files=normal"
    )


def _compare(root: Path, settings: tuple[str, ...], index: Path) -> Differences:
    git, fresh = Git(root), Git(root, settings, index)
    commit = git.head()
    changed = git.fields(
        "diff-index", "-z", "--cached", "--name-only", "--ignore-submodules=none", commit, "--"
    )
    index.unlink(missing_ok=True)
    fresh.run("read-tree", "--no-recurse-submodules", commit)
    options = (
        "--porcelain",
        "--no-branch",
        "--no-renames",
        "--untracked-files=no",
        "--ignore-submodules=dirty",
    )
    changed += [line[3:] for line in fresh.fields("status", "-z", *options)]
    # Only the project's own ignore files count, not the user's global one or `.git/info/exclude`.
    untracked = fresh.fields("ls-files", "-z", "--others", "--exclude-per-directory=.gitignore")

    for path in git.submodules(commit):
        folder = root / native(path)
        if (folder / ".git").exists():
            inner = _compare(folder, settings, index)
            changed += [f"{path}/{name}" for name in inner.changed]
            untracked += [f"{path}/{name}" for name in inner.untracked]
        elif folder.is_dir() and any(folder.iterdir()):
            changed.append(path)  # Git does not look into a submodule that is not checked out.
    return Differences(commit, frozenset(changed), frozenset(untracked).difference(changed))


def present_files(repository: Repository) -> list[str]:
    """The work tree's files, committed or not, less what a `.gitignore` covers."""
    options = ("-z", "--cached", "--others", "--exclude-per-directory=.gitignore")
    listed = set(repository.git.fields("ls-files", *options))
    return sorted(path for path in listed if (repository.root / native(path)).is_file())


def changed_since(repository: Repository, commit: str) -> set[str]:
    """The paths that differ from that commit, including uncommitted changes."""
    found = differences(repository)
    committed = repository.git.fields("diff-tree", "-r", "-z", "--name-only", commit, found.commit)
    return {*committed, *found.changed, *found.untracked}


def snapshot(repository: Repository, paths: Collection[str]) -> str:
    """The id of a tree that is the head's, but with those paths as they are in the work tree."""
    with tempfile.TemporaryDirectory(dir=repository.git_dir, prefix="closeout-") as scratch:
        git = Git(repository.root, _WHOLE_TREE, Path(scratch, "index"))
        git.run("read-tree", "--no-recurse-submodules", "HEAD")
        names = "".join(f"{path}\0" for path in paths).encode(errors="surrogateescape")
        git.run("update-index", "--add", "--remove", "--replace", "-z", "--stdin", stdin=names)
        return git.text("write-tree")


def _keeps_file_modes(folder: Path) -> bool:
    """Whether the file system keeps the executable bit. Some call every file executable."""
    probe = folder / "probe"
    probe.touch(0o600)
    return not probe.stat().st_mode & 0o100


class Leftovers:
    """Untracked files that setup or an ordinary command's report left. With no `record`, for one run only."""

    def __init__(self, root: Path, record: Path | None) -> None:
        self._root, self._record = root, record
        self._paths: set[str] = set()

    def paths(self) -> Collection[str]:
        if self._record and self._record.exists():
            self._paths |= set(filter(None, exact(self._record.read_bytes()).split("\0")))
        return self._paths

    def add(self, paths: Iterable[str]) -> None:
        self._paths = {path for path in (*self.paths(), *paths) if os.path.lexists(self._root / native(path))}
        if self._record:
            replace_file(self._record, "\0".join(sorted(self._paths)).encode(errors="surrogateescape"))


def read_policy_file(root: Path, name: str) -> bytes | None:
    path = root / native(name)
    if path.is_symlink() and path.is_relative_to(root):
        raise Unreadable("it is a link, and in a commit a link has no content; put the file itself here")
    try:
        with path.open("rb") as file:
            return file.read(MAX_POLICY_FILE)
    except (FileNotFoundError, NotADirectoryError):
        return None
    except OSError as error:
        raise Unreadable(f"it cannot be read: {error.strerror}") from None
