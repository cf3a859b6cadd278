"""The exact files of a commit.

They follow its tree, never an archive: `export-ignore` and `export-subst` let a commit change its archive.
"""

import hashlib
import os
import time
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from tempfile import TemporaryFile
from typing import IO, NamedTuple

from closeout.adapters.git.repository import Git
from closeout.adapters.git.tree import EMPTY_BLOBS, Tree, is_blob
from closeout.adapters.os_text import exact, readable
from closeout.core.model.errors import Unreadable
from closeout.core.model.wording import code
from closeout.formats.archives import ArchiveMember, MemberKind, is_inside, read_tar

MAX_BYTES = 2 * 10**9
MAX_FILES = 500_000
MAX_FETCHED = 1000  # Each is a request to GitHub.

_BATCH_BYTES = 32 * 2**20
_CHUNK = 1 << 20
_KINDS: Mapping[str, MemberKind] = {"100755": "executable", "120000": "symlink"}
_FOLDERS = ("040000", "160000")  # A submodule is an empty folder, as in a plain clone.


class Fingerprint(NamedTuple):
    kind: MemberKind
    digest: bytes  # Of a file's content or a link's target.


@dataclass(frozen=True)
class _Blob:
    offset: int
    size: int
    digest: bytes


class Files:
    """The contents of a tree, kept in a temporary file. Several sandboxes can read them at once."""

    def __init__(self, tree: Tree, blobs: Iterable[tuple[str, bytes]], store: IO[bytes]) -> None:
        self._tree = {path: file for path, file in tree.items() if file.mode not in _FOLDERS}
        self.folders = frozenset(_folders(tree))
        _check(self._tree, self.folders)
        self._store = store
        self._blobs = dict.fromkeys(EMPTY_BLOBS.values(), _Blob(0, 0, hashlib.sha256().digest()))
        for id, content in blobs:
            self._blobs[id] = _Blob(store.tell(), len(content), hashlib.sha256(content).digest())
            store.write(content)
        store.flush()
        self.tracked = {
            path: Fingerprint(_KINDS.get(file.mode, "file"), self._blobs[file.id].digest)
            for path, file in self._tree.items()
        }

    def read(self, path: str) -> bytes:
        return b"".join(self._content(self._blobs[self._tree[path].id]))

    def members(self, prefix: str = "") -> Iterator[ArchiveMember]:
        now = int(time.time())
        yield from (ArchiveMember(prefix + folder, "folder", modified=now) for folder in sorted(self.folders))
        for path, (kind, _) in self.tracked.items():
            if kind == "symlink":
                yield ArchiveMember(prefix + path, kind, modified=now, target=exact(self.read(path)))
            else:
                blob = self._blobs[self._tree[path].id]
                yield ArchiveMember(prefix + path, kind, blob.size, now, content=self._content(blob))

    def _content(self, blob: _Blob) -> Iterator[bytes]:
        for start in range(0, blob.size, _CHUNK):
            yield os.pread(self._store.fileno(), min(_CHUNK, blob.size - start), blob.offset + start)


@contextmanager
def files_from_git(tree: Tree, git: Git) -> Iterator[Files]:
    def blobs() -> Iterator[tuple[str, bytes]]:
        for batch in _batches(_sizes(tree)):
            yield from zip(batch, git.blobs(batch), strict=True)

    with TemporaryFile() as store:
        yield Files(tree, blobs(), store)


@contextmanager
def files_from_tar(
    tree: Tree, archive: Iterable[bytes], read_blob: Callable[[str], bytes]
) -> Iterator[Files]:
    """The tree's files from GitHub's tarball. Any that it lacks or alters is fetched by blob id."""

    def blobs() -> Iterator[tuple[str, bytes]]:
        missing = _sizes(tree)
        for member in read_tar(archive, MAX_BYTES, 2 * MAX_FILES):
            file = tree.get(member.path)
            if file and file.id in missing and member.size <= file.size:
                content = b"".join(member.content) or member.target.encode(errors="surrogateescape")
                if is_blob(file.id, content):
                    del missing[file.id]
                    yield file.id, content
        if len(missing) > MAX_FETCHED:
            raise Unreadable(
                f"the commit's archive lacks or alters {len(missing):,} files, and the limit is"
                f" {MAX_FETCHED:,}; look for `export-ignore`, `export-subst` or `eol` in .gitattributes"
            )
        for id in missing:
            if not is_blob(id, content := read_blob(id)):
                raise Unreadable(f"the content that came for the blob {id} is not that blob")
            yield id, content

    with TemporaryFile() as store:
        yield Files(tree, blobs(), store)


def _sizes(tree: Tree) -> dict[str, int]:
    """Of the blobs that have to be read."""
    files = (file for file in tree.values() if file.mode not in _FOLDERS)
    return {file.id: file.size for file in files if file.id not in EMPTY_BLOBS.values()}


def _batches(sizes: Mapping[str, int]) -> Iterator[list[str]]:
    batch: list[str] = []
    total = 0
    for id, size in sizes.items():
        if batch and total + size > _BATCH_BYTES:
            yield batch
            batch, total = [], 0
        batch.append(id)
        total += size
    yield batch


def _folders(tree: Tree) -> set[str]:
    folders: set[str] = set()
    for path, file in tree.items():
        folder = path if file.mode in _FOLDERS else path.rpartition("/")[0]
        while folder and folder not in folders:
            folders.add(folder)
            folder = folder.rpartition("/")[0]
    return folders


def _check(files: Tree, folders: frozenset[str]) -> None:
    if len(files) > MAX_FILES:
        raise Unreadable(f"the commit has more files than the limit of {MAX_FILES:,}")
    if sum(file.size for file in files.values()) > MAX_BYTES:
        raise Unreadable(f"the commit's files are larger than the limit of {MAX_BYTES:,} bytes")
    for path in (*files, *folders):
        if not is_inside(path) or ".git" in path.lower().split("/"):
            raise Unreadable(f"the commit has a path that no checkout can hold: {code(readable(path), 300)}")
    for path in folders.intersection(files):
        raise Unreadable(f"the commit has both a file and a folder named {code(readable(path), 300)}")
