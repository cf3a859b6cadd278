"""Runs a command in a process group of its own, and leaves nothing of the group behind."""

import os
import select
import signal
import subprocess
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from threading import Event

from closeout.adapters.os_text import native
from closeout.core.model.records import Ending
from closeout.core.model.wording import code

GRACE_SECONDS = 3  # Between TERM and KILL.
_TICK = 0.02
_CHUNK = 1 << 16
_FULL_PIPE = 16  # Chunks. A pipe can be grown to 1 MiB.
_WATCHDOG = 'read -r group || exit; read -r _; kill -s KILL -- "-$group"'


@dataclass(frozen=True)
class Exit:
    ending: Ending
    code: int | None = None
    problem: str | None = None


_NO_ROOM = Exit("fault", problem="the system has no room for another process")


def execute(
    argv: Sequence[str],
    folder: Path,
    environment: Mapping[str, str],
    timeout: float,
    output: Callable[[bytes], None],
    cancelled: Event,
) -> Exit:
    """Runs a command to its end. `output` is called from another thread, with empty pieces during silence."""
    if not folder.is_dir():
        return Exit("exited", 127, f"the folder {code(str(folder), 300)} does not exist")
    with ExitStack() as stack:
        try:
            watch = stack.enter_context(_watchdog())
        except (BlockingIOError, MemoryError):
            return _NO_ROOM
        process = _start(argv, folder, environment)
        if isinstance(process, Exit):
            return process
        watch(process.pid)
        return _supervise(process, timeout, output, cancelled)


@contextmanager
def _watchdog() -> Iterator[Callable[[int], object]]:
    """Yields a function that takes a process group. That group is killed if this process dies first.

    After `kill -9` nothing here can clean up, and a command that lived on could write the next run's report.
    The watchdog learns of that from its pipe, which the system closes.
    """
    with subprocess.Popen(
        ["/bin/sh", "-c", _WATCHDOG],
        bufsize=0,
        cwd="/",
        env={},
        stdin=subprocess.PIPE,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        start_new_session=True,
    ) as watchdog:
        pipe = watchdog.stdin
        assert pipe
        try:
            yield lambda group: pipe.write(b"%d\n" % group)
        finally:
            watchdog.kill()


def _start(
    argv: Sequence[str], folder: Path, environment: Mapping[str, str]
) -> subprocess.Popen[bytes] | Exit:
    try:
        return subprocess.Popen(
            [native(word) for word in argv],
            cwd=folder,
            env={name: native(value) for name, value in environment.items()} | {"PWD": str(folder)},
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            start_new_session=True,
        )
    except FileNotFoundError:
        return Exit("exited", 127, f"the program {code(argv[0])} was not found")
    except (BlockingIOError, MemoryError):
        return _NO_ROOM
    except (OSError, ValueError) as error:
        return Exit("exited", 126, f"{code(argv[0])} cannot be run: {getattr(error, 'strerror', error)}")


def _supervise(
    process: subprocess.Popen[bytes], timeout: float, output: Callable[[bytes], None], cancelled: Event
) -> Exit:
    assert process.stdout
    ended = Event()
    # In a thread, so that a reader who stops reading does not hold off the timeout.
    with process, ThreadPoolExecutor(1) as pool:
        relayed = pool.submit(_relay, process.stdout.fileno(), output, ended)
        try:
            result = _wait(process, time.monotonic() + timeout, cancelled)
        finally:
            _end_group(process)
            ended.set()
        relayed.result()
    return result


@contextmanager
def cancelled_by_signals() -> Iterator[Event]:
    """While it lasts, Ctrl-C, SIGTERM and SIGHUP only set the event, so that the run is still recorded."""
    cancelled = Event()
    signals = [signal.SIGINT, signal.SIGTERM]
    if signal.getsignal(signal.SIGHUP) != signal.SIG_IGN:  # nohup ignores it, which is respected.
        signals.append(signal.SIGHUP)
    before = {number: signal.signal(number, lambda *_: cancelled.set()) for number in signals}
    try:
        yield cancelled
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)


def _wait(process: subprocess.Popen[bytes], deadline: float, cancelled: Event) -> Exit:
    while not cancelled.is_set():
        with suppress(subprocess.TimeoutExpired):
            status = process.wait(_TICK)
            return Exit("exited", status if status >= 0 else 128 - status)  # A signal, as shells tell it.
        if time.monotonic() >= deadline:
            return Exit("timeout")
    return Exit("cancelled")


def _end_group(process: subprocess.Popen[bytes]) -> None:
    deadline = time.monotonic() + GRACE_SECONDS
    # Both errors mean that nothing is left: macOS gives the second for a group of zombies.
    with suppress(ProcessLookupError, PermissionError):
        os.killpg(process.pid, signal.SIGTERM)
        while time.monotonic() < deadline:
            time.sleep(_TICK)
            process.poll()
            os.killpg(process.pid, 0)
        os.killpg(process.pid, signal.SIGKILL)
    process.wait()


def _relay(pipe: int, output: Callable[[bytes], None], ended: Event) -> None:
    """Copies output until the command has ended. It cannot wait for EOF: a daemon may hold the pipe."""
    last_reads = _FULL_PIPE
    while last_reads:
        over = ended.is_set()
        if select.select([pipe], [], [], 0 if over else 5 * _TICK)[0]:
            if not (piece := os.read(pipe, _CHUNK)):
                return
            output(piece)
            last_reads -= over
        elif over:
            return
        else:
            output(b"")
