"""Reading a verdict through the API while 200 slow uploads are in flight, against reading it with none.

Each upload sends 1,400 bytes, which is one packet, ten times a second, from a process of its own.
"""

import multiprocessing
import socket
import statistics
import sys
import time
from contextlib import ExitStack, contextmanager

import requests

from tests.benchmarks.app.support import in_turns, serving
from tests.benchmarks.measure import Target, report
from tests.support.app import TIMEOUT, wait_for
from tests.support.shop import TESTS, opened

UPLOADS, PACKET, PAUSE, READS = 200, bytes(1400), 0.1, 400
PULL = "/api/v1/repos/acme/shop/pulls/1"


def trickle(port, token, stop):
    with ExitStack() as stack:
        clients = [stack.enter_context(socket.create_connection(("127.0.0.1", port))) for _ in range(UPLOADS)]
        for n, client in enumerate(clients):
            headers = f"Host: 127.0.0.1\r\nAuthorization: Bearer {token}\r\nContent-Length: 50000000"
            client.sendall(f"PUT {PULL}/proof/files/sha256:{n:064x} HTTP/1.1\r\n{headers}\r\n\r\n".encode())
        while not stop.is_set():
            for client in clients:
                client.sendall(PACKET)
                time.sleep(PAUSE / UPLOADS)


@contextmanager
def slow_uploads(app):
    def in_flight():
        return len(list(app.data.glob("blobs/*/.incoming-*")))

    processes = multiprocessing.get_context("spawn")
    stop = processes.Event()
    sender = processes.Process(target=trickle, args=(app.port, app.token("ann"), stop), daemon=True)
    sender.start()
    wait_for(lambda: in_flight() == UPLOADS, "every upload to start")
    yield
    assert in_flight() == UPLOADS
    stop.set()
    sender.join()
    wait_for(lambda: in_flight() == 0, "every upload to end")


def p95(app):
    """In milliseconds."""
    times = []
    with requests.Session() as session:
        session.trust_env = False
        for _ in range(READS):
            start = time.perf_counter()
            session.get(f"{app.url}{PULL}/verdict", timeout=TIMEOUT).raise_for_status()
            times.append((time.perf_counter() - start) * 1000)
    return statistics.quantiles(times, n=20)[-1]


def main():
    with serving() as app:
        opened(app, TESTS)

        def busy():
            with slow_uploads(app):
                return p95(app)

        loaded, idle = in_turns(busy, lambda: p95(app))
    return report([Target(f"a read's p95 during {UPLOADS} slow uploads, to idle", loaded, idle, 3, "ms")])


if __name__ == "__main__":
    sys.exit(main())
