"""Logs that can be read while they are being written."""

import codecs
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

from closeout.adapters.process.log import MAX_BYTES, BoundedLog

_LIVE_BYTES = MAX_BYTES // 2 - 1000  # Within the head that a bounded log keeps.


class LogStore(Protocol):
    """A folder, or the database where other machines must read them."""

    def appending(self, id: str) -> AbstractContextManager[Callable[[bytes], object]]: ...

    def since(self, id: str, offset: int) -> bytes: ...

    def remove(self, id: str) -> None: ...


@dataclass(frozen=True)
class LiveLogs:
    store: LogStore

    @contextmanager
    def writing(self, id: str) -> Iterator[Callable[[bytes], None]]:
        """Gives a writer for the log. Its start is readable at once, and its end when the writer closes."""
        whole, shown = BoundedLog(), 0
        with self.store.appending(id) as append:

            def write(piece: bytes) -> None:
                nonlocal shown
                whole.add(piece)
                if piece := piece[: _LIVE_BYTES - shown]:
                    append(piece)
                    shown += len(piece)

            try:
                yield write
            finally:
                append(whole.content()[shown:])

    def read(self, id: str, offset: int) -> tuple[str, int]:
        """The text from that byte on, and where to go on from. Half a character is left for later."""
        text, used = codecs.utf_8_decode(self.store.since(id, offset), "replace", False)
        return text, offset + used


@dataclass(frozen=True)
class LogFolder:
    folder: Path

    @contextmanager
    def appending(self, id: str) -> Iterator[Callable[[bytes], object]]:
        self.folder.mkdir(parents=True, exist_ok=True)
        with (self.folder / id).open("wb", buffering=0) as file:
            yield file.write

    def since(self, id: str, offset: int) -> bytes:
        try:
            return (self.folder / id).read_bytes()[offset:]
        except FileNotFoundError:
            return b""

    def remove(self, id: str) -> None:
        (self.folder / id).unlink(missing_ok=True)
