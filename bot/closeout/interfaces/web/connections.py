"""Limits on connections, which uvicorn lacks.

Its keep-alive timeout starts only after a response and ends at the next byte, it takes headers of any
size, and its `limit_concurrency` answers without `Retry-After`.
"""

import asyncio
import resource
import socket

from uvicorn.protocols.http.httptools_impl import HttpToolsProtocol

from closeout.core.model.errors import Refused
from closeout.formats.api.bodies import Failure
from closeout.interfaces.web import messages
from closeout.interfaces.web.limits import RETRY_SECONDS

MAX_CONNECTIONS = 1000
MAX_HEADER_BYTES = 64 * 1024
HEADER_SECONDS = 10
UNREAD_SECONDS = 60
OPEN_FILES = 4096  # For every connection, each transfer's file, the database and the clients of GitHub.

_HEADERS_TOO_LARGE = (
    b"HTTP/1.1 431 Request Header Fields Too Large\r\nContent-Length: 0\r\nConnection: close\r\n\r\n"
)


class BoundedConnection(HttpToolsProtocol):
    _deadline: asyncio.TimerHandle
    _header_bytes = 0  # Since the last complete headers or piece of a body, so trailers count too.

    def connection_made(self, transport: asyncio.Transport) -> None:  # type: ignore[override]
        super().connection_made(transport)
        self._await_headers()
        if len(self.connections) > MAX_CONNECTIONS:
            reason = f"the App is at its limit of {MAX_CONNECTIONS:,} connections"
            headers = {"Retry-After": str(RETRY_SECONDS), "Connection": "close"}
            self.app = messages.json(Failure((reason,)), 503, headers)

    def connection_lost(self, exc: Exception | None) -> None:
        self._deadline.cancel()
        super().connection_lost(exc)

    def data_received(self, data: bytes) -> None:
        while data and not self.transport.is_closing():
            if room := MAX_HEADER_BYTES - self._header_bytes:
                piece, data = data[:room], data[room:]
                self._header_bytes += len(piece)
                super().data_received(piece)
            else:
                self.transport.write(_HEADERS_TOO_LARGE)
                self.transport.close()

    def on_headers_complete(self) -> None:
        self._deadline.cancel()
        self._header_bytes = 0
        super().on_headers_complete()

    def on_body(self, body: bytes) -> None:
        self._header_bytes = 0
        super().on_body(body)

    def on_response_complete(self) -> None:
        if not self.pipeline:
            self._await_headers()  # This also ends a refused body that keeps trickling in.
        super().on_response_complete()

    def _await_headers(self) -> None:
        self._deadline = self.loop.call_later(HEADER_SECONDS, self.transport.close)


def bind(host: str, port: int) -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        listener = socket.create_server((host, port), family=family, backlog=2048)
    except OSError as error:
        raise Refused(f"cannot listen on {host} port {port}: {error.strerror}") from None
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    if hasattr(socket, "TCP_USER_TIMEOUT"):  # Linux drops a client that has stopped reading.
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_USER_TIMEOUT, int(UNREAD_SECONDS * 1000))
    return listener


def allow_enough_open_files() -> None:
    """Raises the soft limit, whose usual 1,024 would run out before `MAX_CONNECTIONS` is reached."""
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    if 0 <= soft < OPEN_FILES:  # No limit is -1.
        resource.setrlimit(resource.RLIMIT_NOFILE, (hard if 0 <= hard < OPEN_FILES else OPEN_FILES, hard))
