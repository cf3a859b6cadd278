"""What a process remembers of GitHub between jobs."""

import math
import threading
import time
from collections import OrderedDict
from collections.abc import Callable, Hashable
from typing import NamedTuple, TypeVar, cast

T = TypeVar("T")
MINUTES = 300.0  # How long to believe what can change without a commit, such as a permission.


class _Kept(NamedTuple):
    value: object
    size: int
    at: float


class Cache:
    """A thread-safe cache that drops the least recently used values when it is full."""

    def __init__(self, size: int = 64 * 2**20) -> None:
        self._room = size
        self._kept: OrderedDict[Hashable, _Kept] = OrderedDict()
        self._lock = threading.Lock()

    def get(self, key: Hashable, load: Callable[[], T], max_age: float = math.inf) -> T:
        """Loading holds no lock, so one slow request delays nobody else. A failure is not kept."""
        now = time.monotonic()
        with self._lock:
            if (kept := self._kept.get(key)) and now - kept.at < max_age:
                self._kept.move_to_end(key)
                return cast("T", kept.value)
        value = load()
        kept = _Kept(value, len(repr(value)) + 200, now)  # Roughly its size in memory, for any value.
        with self._lock:
            if older := self._kept.pop(key, None):
                self._room += older.size
            self._kept[key] = kept = older if older and older.at > now else kept
            self._room -= kept.size
            while self._room < 0:
                self._room += self._kept.popitem(last=False)[1].size
        return value
