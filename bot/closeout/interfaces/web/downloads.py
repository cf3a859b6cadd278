"""Sending a blob, whole or in part: a browser asks for a video by ranges."""

import io
import re
from collections.abc import Iterator, Mapping
from typing import BinaryIO

from fastapi import Response
from fastapi.responses import StreamingResponse


def send(content: BinaryIO, wanted: str | None, kind: str, headers: Mapping[str, str]) -> Response:
    """Sends and closes `content`. Unless the Range header, `wanted`, names one range, all of it is sent."""
    size = content.seek(0, io.SEEK_END)
    start, end, status, headers = 0, size, 200, {**headers, "Accept-Ranges": "bytes"}
    if asked := re.fullmatch(r"bytes=(?:([0-9]{1,18})-([0-9]{0,18})|-([0-9]{1,18}))", wanted or ""):
        first, last, tail = asked.groups()
        start = max(size - int(tail), 0) if tail else int(first)
        end = min(int(last) + 1, size) if last else size
        if start >= end:
            content.close()
            return Response(status_code=416, headers={"Content-Range": f"bytes */{size}"})
        status, headers["Content-Range"] = 206, f"bytes {start}-{end - 1}/{size}"

    def pieces() -> Iterator[bytes]:
        with content:
            content.seek(start)
            while piece := content.read(min(end - content.tell(), 1 << 18)):
                yield piece

    return StreamingResponse(pieces(), status, {**headers, "Content-Length": str(end - start)}, kind)
