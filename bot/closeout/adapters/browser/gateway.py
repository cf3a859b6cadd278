"""The only way out of the browser: a SOCKS5 proxy that connects to the allowed origins, and to no others.

Playwright's routing does not see redirects, sockets or service workers. A proxy sees every connection.
"""

import asyncio
import socket
from collections.abc import AsyncIterator, Callable, Collection
from contextlib import asynccontextmanager, closing, suppress
from ipaddress import ip_address

from closeout.core.kinds.browser.guards import WebOrigin

Connect = Callable[[str, int], socket.socket]  # By host and port. Raises OSError.

_NO_AUTHENTICATION = b"\x05\x00"
_CONNECT = 1
_GRANTED, _NOT_ALLOWED, _UNREACHABLE = (bytes([5, status, 0, 1, *bytes(6)]) for status in (0, 2, 5))
_IPV4, _NAME = 1, 3


def connect_directly(host: str, port: int) -> socket.socket:
    return socket.create_connection((host, port), timeout=10)


def connect_publicly(host: str, port: int) -> socket.socket:
    """For the App, which others' policies direct. It reaches no private, loopback or link-local address."""
    addresses = [str(found[4][0]) for found in socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)]
    if not all(ip_address(address).is_global for address in addresses):
        raise PermissionError(f"{host} is not a public address")
    return connect_directly(addresses[0], port)


@asynccontextmanager
async def gateway(origins: Collection[WebOrigin], connect: Connect) -> AsyncIterator[str]:
    """Yields the proxy's URL."""
    allowed = {(origin.host, origin.port) for origin in origins}

    async def serve(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        with closing(writer), suppress(OSError, EOFError, asyncio.CancelledError):
            command, host, port = await _request(reader, writer)
            if command != _CONNECT or (host, port) not in allowed:
                writer.write(_NOT_ALLOWED)
                return
            try:
                far = await asyncio.open_connection(sock=await asyncio.to_thread(connect, host, port))
            except OSError:
                writer.write(_UNREACHABLE)
                return
            writer.write(_GRANTED)
            await asyncio.gather(_copy(reader, far[1]), _copy(far[0], writer))

    with closing(await asyncio.start_server(serve, "127.0.0.1", 0)) as server:
        yield f"socks5://127.0.0.1:{server.sockets[0].getsockname()[1]}"


async def _request(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> tuple[int, str, int]:
    """The command, host and port of a client's request, as in RFC 1928."""
    _, methods = await reader.readexactly(2)
    await reader.readexactly(methods)
    writer.write(_NO_AUTHENTICATION)
    _, command, _, kind = await reader.readexactly(4)
    if kind == _NAME:
        (length,) = await reader.readexactly(1)
        host = (await reader.readexactly(length)).decode("latin-1").lower()
    else:
        family, length = (socket.AF_INET, 4) if kind == _IPV4 else (socket.AF_INET6, 16)
        host = socket.inet_ntop(family, await reader.readexactly(length))
    return command, host, int.from_bytes(await reader.readexactly(2))


async def _copy(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
    with closing(writer), suppress(OSError):
        while piece := await reader.read(1 << 16):
            writer.write(piece)
            await writer.drain()
