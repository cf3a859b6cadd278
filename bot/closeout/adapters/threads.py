"""A thread that lives as long as a `with` block."""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager


@contextmanager
def background(name: str, run: Callable[[], object], *signals: Callable[[], object]) -> Iterator[None]:
    """On exit, calls the `signals` that make `run` return, and waits for it."""
    thread = threading.Thread(target=run, name=name)
    thread.start()
    try:
        yield
    finally:
        for signal in signals:
            signal()
        thread.join()
