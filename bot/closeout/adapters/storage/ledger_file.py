"""A ledger as a file of JSON lines."""

import fcntl
import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import BinaryIO

from closeout.core.model.errors import Conflict
from closeout.core.model.ledger import Entry, Ledger
from closeout.formats import ledger as ledger_format

_BUFFER_BYTES = 2**20  # Lines can be long.


@dataclass(frozen=True)
class LedgerFile:
    path: Path

    def read(self, head: str | None = None) -> Ledger:
        try:
            file = self.path.open("rb", _BUFFER_BYTES)
        except FileNotFoundError:
            return Ledger()
        with file:
            fcntl.flock(file, fcntl.LOCK_SH)
            lines = _LedgerLines(file)
            return ledger_format.read(lines, lines.at, f"the ledger {self.path}", head)

    def append(self, entries: Sequence[Entry], expected_length: int) -> None:
        self.path.parent.mkdir(parents=True, exist_ok=True)
        with self.path.open("a+b", _BUFFER_BYTES) as file:
            fcntl.flock(file, fcntl.LOCK_EX)
            lines = _LedgerLines(file)
            if sum(1 for _ in lines) != expected_length:
                raise Conflict(f"the ledger {self.path} was changed by another process")
            last = lines.at(expected_length) if expected_length else None
            added = b"".join(line + b"\n" for line in ledger_format.encode(entries, last))
            file.truncate(lines.ends[-1])
            file.write(added if last is None or last.endswith(b"\n") else b"\n" + added)
            file.flush()
            os.fsync(file.fileno())


class _LedgerLines:
    """A file's lines, one at a time. A last line cut off by a crash is dropped: it was never acknowledged."""

    def __init__(self, file: BinaryIO) -> None:
        self._file = file
        self.ends = [0]  # Offsets, by line number.

    def __iter__(self) -> Iterator[bytes]:
        self._file.seek(0)
        for line in self._file:
            if line.endswith(b"\n") or ledger_format.is_whole(line):
                self.ends.append(self.ends[-1] + len(line))
                yield line

    def at(self, number: int) -> bytes:
        self._file.seek(self.ends[number - 1])
        return self._file.readline()
