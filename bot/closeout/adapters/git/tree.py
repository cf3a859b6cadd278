"""The list of a commit's files."""

import hashlib
from collections.abc import Mapping
from typing import NamedTuple

from closeout.adapters.git.repository import Git


class TreeFile(NamedTuple):
    """A row of `git ls-tree -r --long`, or of GitHub's recursive tree."""

    mode: str
    id: str
    size: int = 0


Tree = Mapping[str, TreeFile]
# An empty file's id, by the length of a repository's ids. A repository need not hold that object.
EMPTY_BLOBS = {
    len(id): id for id in (hashlib.new(name, b"blob 0\0").hexdigest() for name in ("sha1", "sha256"))
}


def is_blob(id: str, content: bytes) -> bool:
    digest = hashlib.new("sha1" if len(id) == 40 else "sha256", b"blob %d\0" % len(content))
    digest.update(content)
    return digest.hexdigest() == id


def commit_tree(git: Git, commit: str, *, sizes: bool = True) -> dict[str, TreeFile]:
    """For `sizes`, git opens every file's object, which takes ten times as long."""
    tree = {}
    for line in git.fields("ls-tree", "-z", "-r", *(["--long"] if sizes else []), "--full-tree", commit):
        about, path = line.split("\t", 1)
        mode, _, id, *size = about.split()
        tree[path] = TreeFile(mode, id, int(size[0]) if size and size[0].isdigit() else 0)
    return tree
