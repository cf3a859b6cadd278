"""What Closeout keeps under a repository's git directory."""

import fcntl
import hashlib
import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import msgspec

from closeout.adapters.git.repository import Repository
from closeout.adapters.storage.blobs import BlobFolder, Blobs
from closeout.adapters.storage.ledger_file import LedgerFile
from closeout.core.model.errors import Unreadable
from closeout.core.model.ledger import Ledger
from closeout.core.model.values import Value


class BranchChoices(Value, frozen=True):
    """`--base` and `--issue`, as last given for a branch."""

    base: str | None = None
    issue_file: bytes | None = None  # An absolute path, which need not be text.
    issue_number: int | None = None
    issue_repository: str | None = None


class BranchLedger(LedgerFile):
    def read(self, head: str | None = None) -> Ledger:
        try:
            return super().read(head)
        except Unreadable as error:
            advice = "To start this branch's local history afresh, move that file away and run again"
            raise Unreadable(f"{error}. {advice}") from None


class BranchFiles(Value, frozen=True):
    stem: Path

    @property
    def ledger(self) -> BranchLedger:
        return BranchLedger(self.stem.with_suffix(".jsonl"))

    def choices(self) -> BranchChoices:
        path = self.stem.with_suffix(".choices")
        try:
            return msgspec.json.decode(path.read_bytes(), type=BranchChoices)
        except FileNotFoundError:
            return BranchChoices()
        except (msgspec.DecodeError, UnicodeDecodeError):
            raise Unreadable(f"{path} is damaged; delete it, and give `--base` and `--issue` again") from None

    def remember(self, choices: BranchChoices) -> None:
        if choices != self.choices():
            replace_file(self.stem.with_suffix(".choices"), msgspec.json.encode(choices))


class Running(Value, frozen=True):
    """Tells which runs are alive by file locks, which end with their process. Process ids get reused."""

    folder: Path

    @contextmanager
    def holding(self, id: str) -> Iterator[None]:
        self.folder.mkdir(parents=True, exist_ok=True)
        with (self.folder / id).open("wb") as file:
            fcntl.flock(file, fcntl.LOCK_EX)
            try:
                yield
            finally:
                (self.folder / id).unlink(missing_ok=True)

    def has(self, id: str) -> bool:
        try:
            with (self.folder / id).open("rb") as file:
                fcntl.flock(file, fcntl.LOCK_SH | fcntl.LOCK_NB)
        except FileNotFoundError:
            return False
        except BlockingIOError:
            return True
        return False


class LocalState(Value, frozen=True):
    repository: Repository

    @property
    def blobs(self) -> Blobs:
        return BlobFolder(self._shared / "blobs")

    @property
    def running(self) -> Running:
        return Running(self._shared / "running")

    @property
    def leftovers(self) -> Path:
        """Lists the files that setup left in this work tree."""
        return self.repository.git_dir / "closeout" / "leftovers"

    def of_branch(self, name: str) -> BranchFiles:
        # The digest keeps names apart that are long, or differ only in case or punctuation.
        digest = hashlib.sha256(name.encode(errors="surrogateescape")).hexdigest()[:16]
        return BranchFiles(self._shared / "branches" / f"{re.sub(r'[^A-Za-z0-9]+', '-', name)[:60]}-{digest}")

    def of_commit(self, sha: str) -> BranchFiles:
        return BranchFiles(self._shared / "commits" / sha)

    @property
    def _shared(self) -> Path:
        return self.repository.common_dir / "closeout"


def replace_file(path: Path, content: bytes) -> None:
    """A reader sees the old content or the new, never a part."""
    path.parent.mkdir(parents=True, exist_ok=True)
    incoming = path.with_name(f".{path.name}.{os.urandom(8).hex()}")
    incoming.write_bytes(content)
    incoming.replace(path)
