"""Registrations that wait for GitHub to send the browser back. They are files, to outlast a restart."""

import shutil
import time
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from closeout.core.model.errors import Unavailable
from closeout.core.model.values import digest

KEPT_FOR = 24 * 3600


@dataclass(frozen=True)
class Registrations:
    folder: Path

    def add(self, state: str, choices: bytes) -> None:
        try:
            self.folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            self._path(state).write_bytes(choices)
        except OSError as error:
            raise Unavailable(f"{self.folder} cannot be written: {error.strerror}") from None

    def find(self, state: str) -> bytes | None:
        with suppress(FileNotFoundError):
            path = self._path(state)
            return path.read_bytes() if time.time() - path.stat().st_mtime < KEPT_FOR else None
        return None

    def clear(self) -> None:
        shutil.rmtree(self.folder, ignore_errors=True)

    def _path(self, state: str) -> Path:
        """The state is a secret, and may be any text."""
        return self.folder / digest(state).removeprefix("sha256:")
