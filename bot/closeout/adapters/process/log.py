"""A command's output with secrets masked, and the part of it that is kept."""

import re
import string
from collections.abc import Iterable

MAX_BYTES = 1_000_000
MASK = b"***"

_TOKEN_STARTS = (b"ghp_", b"gho_", b"ghu_", b"ghs_", b"ghr_", b"github_pat_")
_TOKEN_START = re.compile(b"(?:" + b"|".join(_TOKEN_STARTS) + b")")
_LONGEST_TOKEN = 4096
_TOKEN = _TOKEN_START.pattern + rb"\w{6}[\w.-]{14,%d}" % _LONGEST_TOKEN
_TOKEN_CHARACTERS = f"{string.ascii_letters}{string.digits}_.-".encode()


class Masker:
    """Masks a stream piece by piece. It holds back only an end that may be the start of a secret."""

    def __init__(self, secrets: Iterable[str]) -> None:
        values = sorted(
            {secret.encode(errors="surrogateescape") for secret in secrets}, key=len, reverse=True
        )
        self._starts = [*values, *_TOKEN_STARTS]
        self._pattern = re.compile(b"|".join([*map(re.escape, values), _TOKEN]))
        self._held = b""

    def text(self, text: str) -> str:
        """Masks a whole text, apart from the stream."""
        return self._pattern.sub(MASK, text.encode(errors="surrogateescape")).decode(errors="replace")

    def feed(self, piece: bytes) -> bytes:
        data = self._held + piece
        cut = self._start_of_partial_secret(data)
        cut = next((m.start() for m in self._pattern.finditer(data) if m.start() < cut < m.end()), cut)
        self._held = data[cut:]
        return self._pattern.sub(MASK, data[:cut])

    def end(self) -> bytes:
        held, self._held = self._held, b""
        return self._pattern.sub(MASK, held)

    def _start_of_partial_secret(self, data: bytes) -> int:
        last_word = len(data.rstrip(_TOKEN_CHARACTERS))
        token = _TOKEN_START.search(data, max(last_word, len(data) - _LONGEST_TOKEN))
        first = token.start() if token else len(data)
        for secret in self._starts:
            position = data.find(secret[:1], max(0, len(data) - len(secret) + 1), first)
            while position >= 0 and not secret.startswith(data[position:]):
                position = data.find(secret[:1], position + 1, first)
            first = position if position >= 0 else first
        return first


class BoundedLog:
    """A log of at most MAX_BYTES: the start and the end of the output."""

    _HALF = MAX_BYTES // 2 - 50  # Leaves room for the line that marks the gap.

    def __init__(self) -> None:
        self._head, self._tail = bytearray(), bytearray()
        self._size = 0

    def add(self, piece: bytes) -> None:
        self._size += len(piece)
        room = self._HALF - len(self._head)
        self._head += piece[:room]
        self._tail += piece[room:]
        del self._tail[: -self._HALF]

    def content(self) -> bytes:
        gap = self._size - len(self._head) - len(self._tail)
        return bytes(self._head + (f"\n[{gap:,} bytes left out]\n".encode() if gap else b"") + self._tail)
