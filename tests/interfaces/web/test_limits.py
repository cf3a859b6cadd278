"""What slow, idle and large requests may hold. Each limit is tried at its value and just past it."""

import asyncio
import resource
import socket
from contextlib import ExitStack, nullcontext, suppress
from http.client import HTTPResponse
from types import SimpleNamespace

import pytest

from closeout.core.model.errors import Unavailable, WrongUsage
from closeout.core.model.values import digest
from closeout.interfaces.web import connections, limits, messages
from tests.interfaces.web.support import Browser, attach, shop
from tests.support.app import TIMEOUT, wait_for
from tests.support.proof import png

API = "/api/v1/repos/acme/shop/pulls"
MB = 1024**2


@pytest.fixture
def connect(app):
    """Opens a connection, and sends it the start of a request."""
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    connections.allow_enough_open_files()
    with ExitStack() as stack:
        stack.callback(resource.setrlimit, resource.RLIMIT_NOFILE, (soft, hard))

        def opened(sent=b""):
            client = stack.enter_context(socket.create_connection(("127.0.0.1", app.port), TIMEOUT))
            client.sendall(sent)
            return client

        yield opened


@pytest.fixture
def held(monkeypatch):
    """How much of a limit the requests in flight hold."""
    counts, hold = [{}], limits.hold

    def watching(request, *arguments):
        counts[0] = request.scope["closeout.limits"][0]
        hold(request, *arguments)

    monkeypatch.setattr(limits, "hold", watching)
    return lambda limit: counts[0].get(limit, 0)


@pytest.fixture
def pr(app):
    pr = shop(app.github).open_pull("bob")
    app.settle()
    return pr


def start(line, length=0, token="none"):
    headers = (
        f"Host: x\r\nContent-Length: {length}\r\nX-Hub-Signature-256: x\r\nAuthorization: Bearer {token}"
    )
    return f"{line} HTTP/1.1\r\n{headers}\r\n\r\n".encode()


def answer(client):
    with HTTPResponse(client) as response:
        response.begin()
        return response.status, response.getheader("Retry-After"), response.read().decode()


def is_busy(client, limit):
    status, retry_after, text = answer(client)
    return (status, retry_after, f"at its limit of {limit}" in text) == (503, "10", True)


@pytest.mark.slow
def test_slow_uploads_leave_the_rest_answering(app, pr, connect, held):
    bob = app.token("bob")
    upload = start(f"PUT {API}/1/proof/files/{digest(b'ab')}", 2, bob) + b"a"
    slow = []
    for count in range(1, 257):
        slow.append(connect(upload))
        wait_for(lambda count=count: held(limits.UPLOADS) >= count - 8)
    wait_for(lambda: held(limits.UPLOADS) == 256)

    assert is_busy(connect(upload), "256 uploads")
    for place in ("/readyz", "/metrics", f"{API}/1/verdict", pr):
        assert Browser(app).visit(place, timeout=TIMEOUT).status_code == 200
    slow[0].sendall(b"b")
    assert answer(slow[0])[0] == 204
    assert answer(connect(upload + b"b"))[0] == 204
    for client in slow:
        client.close()
    wait_for(lambda: held(limits.UPLOADS) == 0)
    assert not list(app.data.rglob(".incoming-*"))


@pytest.mark.parametrize("refusals", [12, 13])
def test_our_client_waits_two_minutes_for_room(app, pr, monkeypatch, refusals):
    waits, usual = [], limits.UPLOADS

    def sleep(seconds):
        waits.append(seconds)
        if len(waits) == refusals:
            limits.UPLOADS = usual

    monkeypatch.setattr(limits, "UPLOADS", usual._replace(most=0))
    monkeypatch.setattr("closeout.adapters.app_client.server.time", SimpleNamespace(sleep=sleep))
    with pytest.raises(Unavailable, match="256 uploads") if refusals == 13 else nullcontext():
        attach(app, pr, "shot.png", png())
    assert waits == [10] * 12


def test_connections(connect, monkeypatch):
    monkeypatch.setattr(connections, "HEADER_SECONDS", 3600)
    idle = [connect() for _ in range(999)]
    assert answer(connect(start("GET /healthz") + b"GET /healthz"))[0] == 200  # It stays open.
    assert is_busy(connect(start("GET /healthz")), "1,000 connections")
    idle[0].sendall(start("GET /healthz"))
    assert answer(idle[0])[0] == 200


@pytest.mark.parametrize(("size", "status"), [(64 * 1024, 200), (64 * 1024 + 1, 431)])
def test_the_size_of_headers(connect, size, status):
    assert answer(connect(b"GET /healthz HTTP/1.1\r\nX: ".ljust(size - 4, b"x") + b"\r\n\r\n"))[0] == status


@pytest.mark.parametrize(
    ("answered", "rest"),
    [
        (b"", b""),
        (b"", b"POST /webhook HTTP/1.1\r\nHo"),
        (start("GET /healthz"), b"GET /he"),
        (start("PUT /absent", 100), b"the start of a body that nobody wants"),
    ],
    ids=["silent", "half of the headers", "half of a second request", "a refused body"],
)
def test_a_connection_without_a_request_is_closed(connect, monkeypatch, answered, rest):
    monkeypatch.setattr(connections, "HEADER_SECONDS", 0.3)
    client = connect(answered)
    if answered:
        answer(client)
    client.sendall(rest)
    assert client.recv(1) == b""


def test_a_request_may_outlast_the_time_for_its_headers(connect, monkeypatch):
    monkeypatch.setattr(connections, "HEADER_SECONDS", 0.3)
    sending = connect(start("POST /webhook", 1))
    assert connect().recv(1) == b""
    sending.sendall(b"x")
    assert answer(sending)[0] == 401


@pytest.mark.parametrize(
    "line", ["POST /webhook", "POST /sign-out", f"PUT {API}/1/proof/files/{digest(b'')}"]
)
def test_a_body_that_stalls_is_refused(app, pr, connect, monkeypatch, line):
    monkeypatch.setattr(messages, "BODY_SECONDS", 0.1)
    status, _, text = answer(connect(start(line, 10, app.token("bob")) + b"a"))
    assert (status, "behind 1 KB a second" in text) == (400, True)
    assert not list(app.data.rglob(".incoming-*"))


@pytest.mark.parametrize(
    ("line", "limit", "size"),
    [("POST /webhook", limits.ANONYMOUS_BODIES, 20 * MB), (f"POST {API}/1/runs", limits.API_BODIES, 2 * MB)],
)
def test_the_sum_of_bodies(app, pr, connect, held, line, limit, size):
    def sending(counted, missing):
        length = limits.FREE_BYTES + counted
        return connect(start(line, length + missing, app.token("bob")) + b" " * length)

    slow = [sending(size, 1) for _ in range(100 * MB // size - 1)] + [sending(size - 1, 1)]
    wait_for(lambda: held(limit) == 100 * MB - 1)
    assert answer(sending(1, 0))[0] in (400, 401)
    assert is_busy(sending(2, 0), "100 MB")

    pr.push()
    assert app.github.webhooks.deliveries[-1].status == 202
    for client in slow:
        client.close()
    wait_for(lambda: held(limit) == 0)


@pytest.mark.skipif(not hasattr(socket, "TCP_USER_TIMEOUT"), reason="only Linux drops such a reader")
def test_readers_that_stall_are_counted_and_then_dropped(app, pr, connect, held, monkeypatch):
    monkeypatch.setattr(limits, "DOWNLOADS", limits.DOWNLOADS._replace(most=2))
    request = start(f"GET {attach(app, pr, 'shot.png', png() + bytes(30 * MB))}")
    stalled = [connect(request), connect(request)]
    assert [client.recv(12) for client in stalled] == [b"HTTP/1.1 200"] * 2
    assert is_busy(connect(request), "256 downloads")
    for client in stalled:
        client.close()
    wait_for(lambda: held(limits.DOWNLOADS) == 0)

    monkeypatch.setattr(connections, "UNREAD_SECONDS", 0.3)
    app.restart()
    assert connect(request).recv(12) == b"HTTP/1.1 200"
    wait_for(lambda: held(limits.DOWNLOADS) == 0)


@pytest.mark.parametrize(("rate", "read"), [(1024, 1000), (512, 119), (1, 60)])
def test_a_body_may_fall_a_minute_behind(monkeypatch, rate, read):
    """A piece comes each second, on a clock of the test's own."""
    seconds = 0

    def timeout(patience):
        if patience < 1:
            raise TimeoutError
        return nullcontext()

    async def receive():
        nonlocal seconds
        seconds += 1
        return {"type": "http.request", "body": bytes(rate), "more_body": seconds < 1000}

    monkeypatch.setattr(messages, "time", SimpleNamespace(monotonic=lambda: seconds))
    monkeypatch.setattr(messages, "asyncio", SimpleNamespace(timeout=timeout))
    monkeypatch.setattr(limits, "hold", lambda *_: None)
    with suppress(WrongUsage):
        asyncio.run(messages.body(SimpleNamespace(headers={}, receive=receive), MB, limits.API_BODIES))
    assert seconds == read
