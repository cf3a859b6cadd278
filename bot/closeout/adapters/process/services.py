"""Whether a service that an item requires is up."""

from collections.abc import Callable
from contextlib import closing
from socket import socket
from urllib.parse import urlsplit

_SECONDS = 5


def why_down(url: str, connect: Callable[[str, int], socket] | None = None) -> str | None:
    """Why the URL is down, or None for any status below 500. It uses no proxy and follows no redirect."""
    from http.client import HTTPConnection, HTTPException, HTTPSConnection

    try:
        address = urlsplit(url)
        kind = HTTPSConnection if address.scheme == "https" else HTTPConnection
        with closing(kind(address.netloc.rpartition("@")[2], timeout=_SECONDS)) as connection:
            if connect:
                connection.sock = connect(connection.host, connection.port)
            connection.request("GET", (address.path or "/") + (f"?{address.query}" if address.query else ""))
            status = connection.getresponse().status
    except (OSError, HTTPException, ValueError, OverflowError) as error:
        return str(getattr(error, "strerror", None) or error)[:200].strip() or "no answer"
    return f"it answers {status}" if status >= 500 else None
