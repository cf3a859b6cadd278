"""Git on disk. No setting of the user's changes an answer."""

import os
import subprocess
from collections.abc import Collection, Mapping, Sequence
from pathlib import Path

from closeout.adapters.os_text import exact, native, readable
from closeout.core.model.errors import Unavailable, Unreadable
from closeout.core.model.values import Value
from closeout.core.model.wording import code

# Git sets some of these for hooks. They would point us, or a command, at another repository or index.
REDIRECTIONS = frozenset(
    f"GIT_{name}"
    for name in (
        *("DIR", "COMMON_DIR", "WORK_TREE", "IMPLICIT_WORK_TREE", "INDEX_FILE", "PREFIX", "NAMESPACE"),
        *("OBJECT_DIRECTORY", "ALTERNATE_OBJECT_DIRECTORIES", "QUARANTINE_PATH", "SHALLOW_FILE"),
        *("GLOB_PATHSPECS", "NOGLOB_PATHSPECS", "ICASE_PATHSPECS"),
    )
)
_ENVIRONMENT = {
    "GIT_NO_REPLACE_OBJECTS": "1",
    "GIT_GRAFT_FILE": f"{os.devnull}/none",
    "GIT_OPTIONAL_LOCKS": "0",
    "GIT_LITERAL_PATHSPECS": "1",
    "GIT_TERMINAL_PROMPT": "0",
    "LC_ALL": "C",
}
_SETTINGS = ("core.fsmonitor=false", "core.useReplaceRefs=false", f"core.hooksPath={os.devnull}")


class GitFailed(Unreadable):
    """Git exited with an error, which is the message."""


class Git(Value, frozen=True):
    folder: Path
    settings: tuple[str, ...] = ()
    index: Path | None = None  # Used in place of the repository's own.

    def run(self, *arguments: str, stdin: bytes = b"") -> bytes:
        settings = [word for setting in (*_SETTINGS, *self.settings) for word in ("-c", setting)]
        environment = {name: value for name, value in os.environ.items() if name not in REDIRECTIONS}
        environment |= _ENVIRONMENT | ({"GIT_INDEX_FILE": str(self.index)} if self.index else {})
        try:
            done = subprocess.run(
                ["git", "-C", self.folder, *settings, *map(native, arguments)],
                input=stdin,
                capture_output=True,
                env=environment,
                start_new_session=True,  # Ctrl-C must not stop the record of what it cancelled.
                check=False,
            )
        except FileNotFoundError:
            raise Unavailable("git is not installed, or is not on PATH") from None
        if done.returncode:
            cause = " ".join(done.stderr.decode(errors="replace").split()).removeprefix("fatal: ")
            raise GitFailed(f"`git {arguments[0]}` failed: {cause[:500] or f'exit {done.returncode}'}")
        return done.stdout

    def text(self, *arguments: str) -> str:
        return exact(self.run(*arguments)).removesuffix("\n")

    def fields(self, *arguments: str) -> list[str]:
        """The output of a command that was given `-z`."""
        return exact(self.run(*arguments)).split("\0")[:-1]

    def optional(self, *arguments: str) -> str | None:
        try:
            return self.text(*arguments)
        except GitFailed:
            return None

    def commit(self, name: str) -> str | None:
        return self.optional("rev-parse", "--verify", "--quiet", "--end-of-options", f"{name}^{{commit}}")

    def head(self) -> str:
        if commit := self.commit("HEAD"):
            return commit
        raise Unreadable("this branch has no commits yet; commit first, since proof belongs to a commit")

    def remote(self) -> str | None:
        """`origin`, or else the first."""
        names = (self.optional("remote") or "").splitlines()
        return "origin" if "origin" in names else next(iter(names), None)

    def tree(self, commit: str, paths: Collection[str] = ()) -> Mapping[str, "TreeEntry"]:
        """Those paths of a commit, or else all its files."""
        lines = self.fields("ls-tree", "-z", "--full-tree", "--long" if paths else "-r", commit, "--", *paths)
        entries = (line.split("\t", 1) for line in lines)
        return {path: TreeEntry(*about.split()[1:]) for about, path in entries}

    def submodules(self, commit: str) -> list[str]:
        lines = self.fields("ls-tree", "-z", "--full-tree", "-r", "-d", commit)
        return [line.split("\t", 1)[1] for line in lines if line.startswith("160000")]

    def blobs(self, ids: Sequence[str]) -> list[bytes]:
        output = self.run("cat-file", "--batch", stdin="".join(f"{id}\n" for id in ids).encode())
        contents, position = [], 0
        for id in ids:
            start = output.index(b"\n", position) + 1
            size = output[position:start].split()[-1]
            if not size.isdigit():
                raise GitFailed(f"the repository has lost the object {id}; `git fsck` tells more")
            contents.append(output[start : start + int(size)])
            position = start + int(size) + 1
        return contents


class TreeEntry(Value, frozen=True):
    kind: str  # `blob`, `tree`, or `commit` for a submodule.
    id: str
    size: str = ""


class Repository(Value, frozen=True):
    root: Path
    git_dir: Path  # This work tree's own.
    common_dir: Path  # Shared by linked work trees.

    @property
    def git(self) -> Git:
        return Git(self.root)


def find_repository(folder: Path) -> Repository:
    try:
        answer = Git(folder).text("rev-parse", "--show-toplevel", "--git-dir", "--git-common-dir")
    except GitFailed as error:
        if "not a git repository" in str(error):
            raise Unreadable(f"{code(readable(str(folder)), 300)} is not in a git repository") from None
        raise
    lines = answer.split("\n")
    if len(lines) != 3:
        raise Unreadable("the repository's path has a line break in it; move the repository")
    return Repository(*((folder / native(line)).resolve() for line in lines))
