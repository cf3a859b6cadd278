"""Follows a stream from the engine until it ends, time is up or the run is cancelled."""

import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from queue import Empty, Full, Queue
from threading import Event, Thread
from typing import Generic, Literal, TypeVar

from closeout.adapters.process.supervise import Exit

T = TypeVar("T")
_TICK = 0.05


class RunEnded(Exception):
    """The run is over before its command exited."""

    def __init__(self, exit: Exit) -> None:
        self.exit = exit


@dataclass(frozen=True)
class StreamWatcher:
    deadline: float
    cancelled: Event
    output: Callable[[bytes], None]

    def say(self, text: str) -> None:
        self.output(f"closeout: {text}\n".encode(errors="replace"))

    def check(self) -> None:
        if ending := self._due():
            raise RunEnded(Exit(ending))

    def follow(self, stream: Iterable[T], take: Callable[[T], None], stop: Callable[[], None]) -> None:
        """Passes each piece to `take`. On a timeout or cancellation, calls `stop` and raises RunEnded.

        `stop` must end the stream. It runs in its own thread, so a stuck reader cannot delay it.
        """
        relay: _Relay[T] = _Relay()
        stopped: list[Exit] = []

        def guard() -> None:
            while not (ending := self._due()):
                if relay.closed.wait(_TICK):
                    return
            stopped.append(Exit(ending))
            try:
                stop()
            except Exception as error:
                relay.put(error)

        Thread(target=relay.pump, args=[stream], daemon=True).start()
        Thread(target=guard, daemon=True).start()
        try:
            for piece in relay.drain(idle=lambda: self.output(b"")):
                take(piece)
        except Exception:
            if not stopped:  # An error after `stop` is expected. The lease removes whatever still runs.
                raise
        finally:
            relay.closed.set()
        if stopped:
            raise RunEnded(stopped[0])

    def _due(self) -> Literal["cancelled", "timeout"] | None:
        if self.cancelled.is_set():
            return "cancelled"
        return "timeout" if time.monotonic() >= self.deadline else None


class _Relay(Generic[T]):
    """Carries a stream's pieces, and its end or error, from one thread to another."""

    def __init__(self) -> None:
        self.closed = Event()
        self._pieces: Queue[T | Exception] = Queue(64)

    def put(self, piece: T | Exception) -> None:
        while not self.closed.is_set():
            with suppress(Full):
                self._pieces.put(piece, timeout=_TICK)
                return

    def pump(self, stream: Iterable[T]) -> None:
        try:
            for piece in stream:
                self.put(piece)
            self.put(StopIteration())
        except Exception as error:
            self.put(error)

    def drain(self, idle: Callable[[], None]) -> Iterator[T]:
        while True:
            try:
                piece = self._pieces.get(timeout=2 * _TICK)
            except Empty:
                idle()
                continue
            if isinstance(piece, StopIteration):
                return
            if isinstance(piece, Exception):
                raise piece
            yield piece
