"""Request bodies within a limit, and answers and errors as JSON."""

import asyncio
import io
import logging
import math
from collections.abc import Mapping
from typing import cast

import anyio
import msgspec
from fastapi import FastAPI, Request, Response
from starlette.exceptions import HTTPException

from closeout.adapters.github.client import Missing
from closeout.core.model.errors import CloseoutError, Refused, Unavailable, WrongUsage
from closeout.formats.api.bodies import Failure
from closeout.workflows.app.authentication import Forbidden, Unidentified

SILENCE_SECONDS = 60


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
        self._receive, self._limit, self._size, self._more = request.receive, limit, 0, True

    async def next_chunk(self) -> bytes:
        """The next bytes of the body, or none once it has ended."""
        chunk = b""
        while self._more and not chunk:
            try:
                async with asyncio.timeout(SILENCE_SECONDS):
                    message = await self._receive()
            except TimeoutError:
                message = {}
            if message.get("type") != "http.request":
                raise WrongUsage("the request's body was cut off")
            chunk, self._more = message.get("body", b""), message.get("more_body", False)
        self._size += len(chunk)
        if self._size > self._limit:
            raise TooLarge(self._limit)
        return chunk


async def body(request: Request, limit: int) -> bytes:
    arriving, chunks = _Body(request, limit), []
    while chunk := await arriving.next_chunk():
        chunks.append(chunk)
    return b"".join(chunks)


class Upload(io.BytesIO):
    """A request's body for a worker thread, which reads it a chunk at a time as it arrives."""

    def __init__(self, request: Request, limit: int) -> None:
        self._arriving = _Body(request, limit)

    def read(self, _size: int | None = None, /) -> bytes:
        return anyio.from_thread.run(self._arriving.next_chunk)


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
