"""Reaching into a running container through the engine, so that it needs no network and no open port."""

import socket
from collections.abc import Mapping, Sequence
from contextlib import closing, suppress
from dataclasses import dataclass
from threading import Thread
from typing import Any

from closeout.adapters.containers.engine import RunnerFault, faults

# Joins its input and output to the port `$0` of the container's loopback.
_RELAY = """\
if command -v bash >/dev/null; then
  exec bash -c 'exec 3<>"/dev/tcp/127.0.0.1/$0" || exit
    cat <&0 >&3 & cat <&3 & wait -n; kill $(jobs -p)' "$0"
fi
exec nc 127.0.0.1 "$0"
"""
_SECONDS = 10


@dataclass(frozen=True)
class RunningContainer:
    api: Any
    id: str

    def run(self, argv: Sequence[str], variables: Mapping[str, str], most: int) -> tuple[int, bytes]:
        """The command's exit code, and up to `most` bytes of what it prints."""
        printed = b""
        with faults("a command could not be run in the container"):
            command = self.api.exec_create(self.id, list(argv), stderr=False, environment=dict(variables))
            with closing(self.api.exec_start(command, stream=True)) as pieces:
                for piece in pieces:
                    printed += piece[: most - len(printed)]
            return self.api.exec_inspect(command)["ExitCode"], printed

    def connect(self, port: int) -> socket.socket:
        """A connection to that port. It closes at once if nothing listens there. Raises OSError."""
        try:
            with faults("the container cannot be reached"):
                relay = self.api.exec_create(
                    self.id, ["sh", "-c", _RELAY, str(port)], stdin=True, stderr=False
                )
                stream = self.api.exec_start(relay, socket=True)
        except RunnerFault as error:
            raise OSError(str(error)) from None
        near, far = socket.socketpair()
        near.settimeout(_SECONDS)
        Thread(target=_join, args=(far, stream), daemon=True).start()
        return near


def _join(client: socket.socket, stream: Any) -> None:
    """Copies both ways until either side ends. The engine frames what the container prints."""
    from docker.utils.socket import SocketError, frames_iter

    engine: socket.socket = getattr(stream, "_sock", stream)  # Over a Unix socket, the SDK gives a file.

    def send() -> None:
        with suppress(OSError):
            while piece := client.recv(1 << 16):
                engine.sendall(piece)
        with suppress(OSError):
            engine.shutdown(socket.SHUT_RDWR)

    with client, closing(stream), engine:
        sending = Thread(target=send, daemon=True)
        sending.start()
        with suppress(OSError, SocketError):
            for _, piece in frames_iter(engine, tty=False):  # type: ignore[no-untyped-call]
                client.sendall(piece)
        with suppress(OSError):
            client.shutdown(socket.SHUT_RDWR)
        sending.join()
