"""A ledger as a file of JSON lines."""

import fcntl
import os
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from closeout.core.model.errors import Conflict
from closeout.core.model.ledger import Entry, Ledger
from closeout.formats import ledger as ledger_format


@dataclass(frozen=True)
class LedgerFile:
    path: Path

    def read(self) -> Ledger:
        try:
            with self.path.open("rb") as file:
                fcntl.flock(file, fcntl.LOCK_SH)
                lines = _whole_lines(file.read())
        except FileNotFoundError:
            return Ledger()
        return Ledger(ledger_format.decode(lines, f"the ledger {self.path}"))

    def append(self, entries: Sequence[Entry], expected_length: int) -> None:
        self.path.parent.mkdir(parents=True, exist_ok=True)
        with self.path.open("a+b") as file:
            fcntl.flock(file, fcntl.LOCK_EX)
            file.seek(0)
            data = file.read()
            lines = _whole_lines(data)
            if len(lines) != expected_length:
                raise Conflict(f"the ledger {self.path} was changed by another process")
            added = ledger_format.encode(entries, lines[-1] if lines else None)
            whole = sum(len(line) + 1 for line in lines)
            file.truncate(min(whole, len(data)))
            file.write(b"\n" * (whole > len(data)) + b"".join(line + b"\n" for line in added))
            file.flush()
            os.fsync(file.fileno())


def _whole_lines(data: bytes) -> list[bytes]:
    """A last line that a crash cut off was never acknowledged, and is dropped."""
    *lines, last = data.split(b"\n")
    return [*lines, last] if ledger_format.is_whole(last) else lines
