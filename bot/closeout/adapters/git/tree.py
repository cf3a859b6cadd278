"""The list of a commit's files."""

from collections.abc import Mapping
from typing import NamedTuple

from closeout.adapters.git.repository import Git


class TreeFile(NamedTuple):
    """A row of `git ls-tree -r --long`, or of GitHub's recursive tree."""

    mode: str
    id: str
    size: int = 0


Tree = Mapping[str, TreeFile]


def commit_tree(git: Git, commit: str, *, sizes: bool = True) -> dict[str, TreeFile]:
    """For `sizes`, git opens every file's object, which takes ten times as long."""
    tree = {}
    for line in git.fields("ls-tree", "-z", "-r", *(["--long"] if sizes else []), "--full-tree", commit):
        about, path = line.split("\t", 1)
        mode, _, id, *size = about.split()
        tree[path] = TreeFile(mode, id, int(size[0]) if size and size[0].isdigit() else 0)
    return tree
