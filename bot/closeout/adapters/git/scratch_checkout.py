"""A second checkout, which borrows the repository's objects and changes nothing in it."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory

from closeout.adapters.git.repository import Git, Repository
from closeout.adapters.git.tree import Tree


@contextmanager
def scratch_checkout(repository: Repository, commit: str, tree: Tree) -> Iterator[Path]:
    """A checkout of `tree` with `commit` as HEAD, outside the repository since tools search upwards."""
    with TemporaryDirectory(prefix="closeout-", ignore_cleanup_errors=True) as scratch:
        folder = Path(scratch).resolve() / repository.root.name
        folder.mkdir(exist_ok=True)
        git, git_dir = Git(folder), folder / ".git"
        hashing = "sha1" if len(commit) == 40 else "sha256"
        git.run("init", "--quiet", "--template=", f"--object-format={hashing}")
        (git_dir / "objects/info/alternates").write_bytes(bytes(repository.common_dir / "objects") + b"\n")
        with suppress(FileNotFoundError):
            shutil.copy(repository.common_dir / "shallow", git_dir)
        git.run("update-ref", "--no-deref", "HEAD", commit)
        rows = "".join(f"{file.mode} {file.id}\t{path}\0" for path, file in tree.items())
        git.run("update-index", "-z", "--index-info", stdin=rows.encode(errors="surrogateescape"))
        git.run("checkout-index", "--all", "--index")
        yield folder
