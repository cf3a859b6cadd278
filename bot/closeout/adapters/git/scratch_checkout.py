"""A second checkout, which borrows the repository's objects and changes nothing in it."""

import shutil
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

from closeout.adapters.git.commits import GitCommits
from closeout.adapters.git.repository import Git, GitFailed, Repository, find_repository
from closeout.adapters.git.tree import EMPTY_BLOBS, Tree, commit_tree, is_blob
from closeout.adapters.os_text import native
from closeout.core.model.errors import CloseoutError, Unavailable

# The user's settings could make git overlook a file that a command rewrites.
_WATCHFUL = ("core.ignoreStat=false", "core.checkStat=default", "core.trustctime=true")


@dataclass(frozen=True)
class ScratchCheckout:
    folder: Path
    index: Path  # A copy from the start, since a command can change the checkout's own.
    tree: Tree
    absent: Sequence[str]  # Submodules that it should have, and whose commits cannot be had.

    def changed(self, among: Collection[str]) -> list[str]:
        """Those of these tracked files that are no longer as they were checked out. Ask only once."""
        # A new time alone is no change.
        git = Git(self.folder, (*_WATCHFUL, "diff.autoRefreshIndex=true"), self.index)
        others = "".join(f"{path}\0" for path in self.tree if path not in among)
        try:
            git.run(
                "update-index",
                "--force-remove",
                "-z",
                "--stdin",
                stdin=others.encode(errors="surrogateescape"),
            )
            paths = git.fields("diff", "-z", "--name-only", "--no-renames", "--ignore-submodules=untracked")
            return [path for path in paths if not self._is_as_checked_out(git, path)]
        except (GitFailed, OSError):
            raise Unavailable("the command broke the git folder of its separate checkout") from None

    def _is_as_checked_out(self, git: Git, path: str) -> bool:
        """Git calls one commit's file changed if another commit's `.gitattributes` would convert it."""
        file, (mode, id, _) = self.folder / native(path), self.tree[path]
        if not file.is_file() or file.is_symlink() or not mode.startswith("100"):
            return False
        content = file.read_bytes()
        return is_blob(id, content) or content == git.run("cat-file", "--filters", f"--path={path}", id)


@contextmanager
def scratch_checkout(repository: Repository, commit: str, tree: Tree) -> Iterator[ScratchCheckout]:
    """A checkout of `tree` with `commit` as HEAD, outside the repository since tools search upwards."""
    with TemporaryDirectory(prefix="closeout-", ignore_cleanup_errors=True) as scratch:
        folder = Path(scratch).resolve() / repository.root.name
        absent = _check_out(repository, commit, tree, folder)
        index = Path(shutil.copy2(folder / ".git/index", folder.parent / ".index"))
        yield ScratchCheckout(folder, index, tree, absent)


def _check_out(repository: Repository, commit: str, tree: Tree, folder: Path) -> list[str]:
    """Returns the submodules that it had to leave empty."""
    folder.mkdir(exist_ok=True)
    git, git_dir = Git(folder, _WATCHFUL), folder / ".git"
    hashing = "sha1" if len(commit) == 40 else "sha256"
    # The tags below are written as `packed-refs`, which a repository with a reftable would not read.
    Git(folder, ("init.defaultRefFormat=files",)).run(
        "init", "--quiet", "--template=", f"--object-format={hashing}"
    )
    (git_dir / "objects/info/alternates").write_bytes(bytes(repository.common_dir / "objects") + b"\n")
    with suppress(FileNotFoundError):
        shutil.copy(repository.common_dir / "shallow", git_dir)
    # Builds take their version from a tag.
    tags = repository.git.run("for-each-ref", "--format=%(objectname) %(refname)", "refs/tags")
    (git_dir / "packed-refs").write_bytes(tags)
    git.run("update-ref", "--no-deref", "HEAD", commit)
    if any(file.id == EMPTY_BLOBS[len(commit)] for file in tree.values()):
        git.run("hash-object", "-w", "--stdin")
    rows = "".join(f"{file.mode} {file.id}\t{path}\0" for path, file in tree.items())
    git.run(
        "update-index",
        "--force-write-index",
        "-z",
        "--index-info",
        stdin=rows.encode(errors="surrogateescape"),
    )
    git.run("checkout-index", "--all", "--index")
    absent = []
    for path in (path for path, file in tree.items() if file.mode == "160000"):
        try:
            inner = _check_out_submodule(repository, path, tree[path].id, folder / native(path))
            absent += [f"{path}/{name}" for name in inner]
        except CloseoutError:
            absent.append(path)
    return absent


def _check_out_submodule(repository: Repository, path: str, commit: str, folder: Path) -> list[str]:
    there, stored = repository.root / native(path), repository.git_dir / "modules" / native(path)
    if (there / ".git").exists():
        submodule = find_repository(there)
    elif there.is_dir() and not any(there.iterdir()):
        return []  # The head's own run has it empty too.
    else:
        submodule = Repository(stored, stored, stored)  # The head has removed it, and git may have kept it.
    GitCommits(submodule.git).fetch(commit)
    return _check_out(submodule, commit, commit_tree(submodule.git, commit, sizes=False), folder)
