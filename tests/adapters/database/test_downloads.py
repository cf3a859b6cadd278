import asyncio
import io

import pytest

from closeout.interfaces.web import downloads


@pytest.mark.parametrize(
    ("wanted", "status", "body", "part"),
    [
        (None, 200, b"abcdef", None),
        ("bytes=0-1,3-4", 200, b"abcdef", None),
        ("bytes=1-2", 206, b"bc", "bytes 1-2/6"),
        ("bytes=4-", 206, b"ef", "bytes 4-5/6"),
        ("bytes=4-99", 206, b"ef", "bytes 4-5/6"),
        ("bytes=-1", 206, b"f", "bytes 5-5/6"),
        ("bytes=6-", 416, b"", "bytes */6"),
    ],
)
def test_a_range_is_honoured(wanted, status, body, part):
    content, sent = io.BytesIO(b"abcdef"), []
    response = downloads.send(content, wanted, "video/webm", {})

    async def send(message):
        sent.append(message.get("body", b""))

    asyncio.run(response({"type": "http", "asgi": {"spec_version": "2.4"}}, None, send))
    assert (response.status_code, b"".join(sent), response.headers.get("content-range")) == (
        status,
        body,
        part,
    )
    assert content.closed
