"""Request bodies within a limit, and answers and errors as JSON."""

import asyncio
import io
import logging
import math
import time
from collections.abc import Callable, Mapping
from typing import BinaryIO, cast

import anyio
import msgspec
from fastapi import FastAPI, Request, Response
from starlette.exceptions import HTTPException

from closeout.adapters.github.client import Missing
from closeout.core.model.errors import CloseoutError, Refused, Unavailable, WrongUsage
from closeout.formats.api.bodies import Failure
from closeout.interfaces.web import limits
from closeout.workflows.app.authentication import Forbidden, Unidentified

# A body may fall BODY_SECONDS behind the slowest rate, so a byte now and then cannot hold a connection.
BODY_SECONDS = 60
SLOWEST_BYTES_A_SECOND = 1024
UPLOAD_PIECE = 128 * 1024  # Gathered before a thread is woken, which costs more than writing a packet does.


class TooLarge(Refused):
    def __init__(self, limit: int) -> None:
        super().__init__(f"the request is over the limit of {limit // 1024**2:,} MB")


_STATUSES = {
    WrongUsage: 400,
    Unidentified: 401,
    Forbidden: 403,
    Missing: 404,
    TooLarge: 413,
    Unavailable: 503,
}


def json(content: object, status: int = 200, headers: Mapping[str, str] | None = None) -> Response:
    headers = {"Cache-Control": "no-store", "X-Content-Type-Options": "nosniff", **(headers or {})}
    return Response(msgspec.json.encode(content), status, headers, "application/json")


class _Body:
    def __init__(self, request: Request, limit: int) -> None:
        if int(request.headers.get("content-length", 0)) > limit:
            raise TooLarge(limit)
        self._receive, self._limit, self.size, self.more = request.receive, limit, 0, True
        self._patience: float = BODY_SECONDS

    async def next_chunk(self) -> bytes:
        start = time.monotonic()
        try:
            async with asyncio.timeout(self._patience):
                message = await self._receive()
        except TimeoutError:
            raise WrongUsage(f"the request's body fell {BODY_SECONDS} seconds behind 1 KB a second") from None
        if message["type"] != "http.request":
            raise WrongUsage("the request's body was cut off")
        chunk: bytes = message.get("body", b"")
        self.size, self.more = self.size + len(chunk), message.get("more_body", False)
        if self.size > self._limit:
            raise TooLarge(self._limit)
        gained = len(chunk) / SLOWEST_BYTES_A_SECOND - (time.monotonic() - start)
        self._patience = min(self._patience + gained, BODY_SECONDS)
        return chunk


async def body(request: Request, limit: int, shared: limits.Limit) -> bytes:
    """A body of up to `limit` bytes, which count against `shared` as they arrive."""
    arriving, content = _Body(request, limit), io.BytesIO()
    while arriving.more:
        chunk = await arriving.next_chunk()
        if arriving.size > limits.FREE_BYTES:
            limits.hold(request, shared, arriving.size - limits.FREE_BYTES)
        content.write(chunk)
    return content.getvalue()


async def upload(request: Request, limit: int, store: Callable[[BinaryIO], None]) -> None:
    """Calls `store` with the body as it arrives, on a thread outside the pool that other requests share."""
    content = _Upload(_Body(request, limit))
    limits.hold(request, limits.UPLOADS)
    await anyio.to_thread.run_sync(store, content, limiter=anyio.CapacityLimiter(1))


class _Upload(io.BytesIO):
    def __init__(self, arriving: _Body) -> None:
        self._arriving = arriving

    def read(self, _size: int | None = None, /) -> bytes:
        return anyio.from_thread.run(self._next_piece)

    async def _next_piece(self) -> bytes:
        piece = bytearray()
        while self._arriving.more and len(piece) < UPLOAD_PIECE:
            piece += await self._arriving.next_chunk()
        return bytes(piece)


def status_of(error: CloseoutError) -> int:
    return next((status for kind, status in _STATUSES.items() if isinstance(error, kind)), 409)


def handle_errors(app: FastAPI) -> None:
    for kind in (CloseoutError, HTTPException, OSError, Exception):
        app.add_exception_handler(kind, failure)


async def failure(request: Request, error: Exception) -> Response:
    """The error as JSON, or as a page if the route has set `request.state.error_page`."""
    if isinstance(error, CloseoutError) and hasattr(request.state, "error_page"):
        return cast(Response, request.state.error_page(error))
    if isinstance(error, HTTPException):
        return json(Failure((error.detail,)), error.status_code, error.headers)
    if isinstance(error, OSError):
        logging.getLogger("closeout").error("a file could not be used: %s", error)
        error = Unavailable(f"the App's storage failed: {error.strerror}")
    if not isinstance(error, CloseoutError):
        return json(Failure(("Closeout met an error of its own, which is in the App's log",)), 500)
    status = status_of(error)
    headers = {"WWW-Authenticate": "Bearer"} if status == 401 else {}
    if isinstance(error, Unavailable) and error.retry_after:
        headers["Retry-After"] = str(math.ceil(error.retry_after))
    return json(Failure(error.reasons if isinstance(error, Refused) else (str(error),)), status, headers)
