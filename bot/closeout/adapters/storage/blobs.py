"""Logs and reports, stored by their digest."""

import hashlib
import os
import re
import shutil
import tempfile
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, nullcontext, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import IO, BinaryIO, Protocol

from closeout.core.model.errors import Refused
from closeout.core.model.wording import code

MAX_BYTES = 2 * 1024**3
NAME = re.compile(r"[0-9a-f]{64}")

# A lock by digest. Storing and removing both take it, so a blob that is put again is never removed as old.
BlobLock = Callable[[str], AbstractContextManager[object]]


class Blobs(Protocol):
    """A folder, or a bucket."""

    def put(self, content: BinaryIO, expected: str | None = None, limit: int = MAX_BYTES) -> str:
        """Returns its digest. Stores nothing if it is too large, or is not the `expected` content."""

    def has(self, digest: str) -> bool: ...

    def open(self, digest: str) -> BinaryIO:
        """The blob as a seekable file. Raises Refused if there is none."""

    def listed(self) -> Iterator[tuple[str, float]]:
        """Each digest, with the Unix time at which it was last put."""

    def remove(self, digest: str, put_before: float) -> bool:
        """Removes the blob if it was last put before that Unix time, and says whether it did."""

    def remove_partial(self, written_before: float) -> None:
        """Removes what a killed process left of a `put`."""


@dataclass(frozen=True)
class BlobFolder:
    folder: Path
    lock: BlobLock = nullcontext

    def put(self, content: BinaryIO, expected: str | None = None, limit: int = MAX_BYTES) -> str:
        self.folder.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=self.folder, prefix=".incoming-") as scratch:
            incoming = Path(scratch, "blob")
            with incoming.open("wb") as file:
                digest = receive(content, file, expected, limit)
                os.fsync(file.fileno())
            with self.lock(digest):
                incoming.replace(self.path(digest))
        return digest

    def has(self, digest: str) -> bool:
        return self.path(digest).is_file()

    def open(self, digest: str) -> BinaryIO:
        try:
            return self.path(digest).open("rb")
        except FileNotFoundError:
            raise absent(digest) from None

    def listed(self) -> Iterator[tuple[str, float]]:
        for path in self.folder.glob("*"):
            with suppress(FileNotFoundError):
                if NAME.fullmatch(path.name):
                    yield f"sha256:{path.name}", path.stat().st_mtime

    def remove(self, digest: str, put_before: float) -> bool:
        with self.lock(digest), suppress(FileNotFoundError):
            if self.path(digest).stat().st_mtime < put_before:
                self.path(digest).unlink()
                return True
        return False

    def remove_partial(self, written_before: float) -> None:
        for scratch in self.folder.glob(".incoming-*"):
            with suppress(FileNotFoundError):
                if all(path.stat().st_mtime < written_before for path in (scratch, *scratch.iterdir())):
                    shutil.rmtree(scratch)

    def path(self, digest: str) -> Path:
        return self.folder / name_of(digest)


def receive(content: BinaryIO, file: IO[bytes], expected: str | None, limit: int) -> str:
    """Copies it into the file, and returns its digest."""
    hasher = hashlib.sha256()
    while chunk := content.read(1 << 20):
        hasher.update(chunk)
        file.write(chunk)
        if file.tell() > limit:
            raise Refused(f"the file is over the limit of {limit // 1024**2:,} MB")
    file.flush()
    digest = f"sha256:{hasher.hexdigest()}"
    if expected not in (None, digest):
        raise Refused(f"the file's digest is {digest}, not {expected}")
    return digest


def name_of(digest: str) -> str:
    kind, _, name = digest.partition(":")
    if kind != "sha256" or not NAME.fullmatch(name):
        raise Refused(f"{code(digest)} is not a SHA-256 digest")
    return name


def absent(digest: str) -> Refused:
    return Refused(f"no file with the digest {digest} is stored")
