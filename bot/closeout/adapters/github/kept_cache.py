"""The part of the cache that never changes, carried from one run of the gate to the next."""

import math
from collections.abc import Callable, Hashable
from contextlib import suppress
from typing import Any, TypeVar, cast

import msgspec

from closeout import __version__
from closeout.adapters.github.cache import Cache
from closeout.adapters.github.content import RemoteTreeEntry
from closeout.adapters.github.diffs import Diff
from closeout.core.model.values import Value

T = TypeVar("T")
MAX_BYTES = 2 * 2**20
_KINDS: dict[str, Any] = {
    "merge base": str,
    "diff": Diff,
    "tree": dict[str, RemoteTreeEntry],
    "blob": bytes,
    "source digest": str,
    "foreign run": bool,
}


class _Saved(Value, frozen=True):
    version: str
    values: dict[str, msgspec.Raw]  # What was used longest ago comes first.


class KeptCache(Cache):
    """For one thread. It is JSON of known types, so a forged one could not run code."""

    def __init__(self, saved: bytes = b"") -> None:
        super().__init__()
        self._values: dict[str, msgspec.Raw] = {}
        with suppress(msgspec.DecodeError, UnicodeDecodeError, RecursionError):
            found = msgspec.json.decode(saved, type=_Saved)
            self._values = found.values if found.version == __version__ else {}

    def get(self, key: Hashable, load: Callable[[], T], max_age: float = math.inf) -> T:
        match key:
            case (_, (str(kind), *ids)) if kind in _KINDS:
                return super().get(key, lambda: self._recall(kind, " ".join(map(str, [kind, *ids])), load))
        return super().get(key, load, max_age)

    def dump(self) -> bytes:
        kept, room = [], MAX_BYTES
        for name, data in reversed(self._values.items()):
            if len(data) <= room:
                kept.append((name, data))
                room -= len(data) + len(name)
        return msgspec.json.encode(_Saved(__version__, dict(reversed(kept))))

    def _recall(self, kind: str, name: str, load: Callable[[], T]) -> T:
        data = self._values.pop(name, None)
        value = None
        with suppress(msgspec.DecodeError):
            value = msgspec.json.decode(data, type=_KINDS[kind]) if data else None
        value = load() if value is None else value
        self._values[name] = msgspec.Raw(msgspec.json.encode(value))
        return cast("T", value)
