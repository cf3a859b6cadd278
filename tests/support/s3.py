"""A real S3 server for the tests: SeaweedFS on loopback, started once for a test run.

`App(github, folder, **s3.settings())` keeps its blobs there, under a prefix of its own.
"""

import functools
import json
import secrets
import signal
import socket
from contextlib import ExitStack, suppress

import requests

from tests.support import servers, tools

BUCKET, KEY_ID, SECRET = "closeout", "test-key", "test-secret"
_PORTS = [f"{part}.port{kind}" for part in ("master", "volume", "filer", "s3") for kind in ("", ".grpc")]


def settings():
    return {
        "s3_url": f"s3://{BUCKET}/{secrets.token_hex(6)}",
        "s3_endpoint": _endpoint(),
        "s3_access_key_id": KEY_ID,
        "s3_secret_access_key": SECRET,
    }


def bucket(settings):
    """Always with keys and an endpoint: without them obstore would look for a cloud's own."""
    from closeout.adapters.storage.s3 import Bucket

    url, endpoint, key_id, secret = settings.values()
    return Bucket(url, endpoint, "us-east-1", key_id, secret)


@functools.cache
def _endpoint():
    weed = tools.program("weed")
    with servers.shared_folder("s3") as folder:
        if not (folder / "endpoint").exists():
            (folder / "endpoint").write_text(_start(weed, folder))
        return (folder / "endpoint").read_text()


def _start(weed, folder):
    with ExitStack() as stack:
        ports = {
            name: stack.enter_context(socket.create_server(("127.0.0.1", 0))).getsockname()[1]
            for name in _PORTS
        }
    keys = [{"accessKey": KEY_ID, "secretKey": SECRET}]
    identity = {"name": "tests", "credentials": keys, "actions": ["Admin", "Read", "Write", "List"]}
    (folder / "s3.json").write_text(json.dumps({"identities": [identity]}))
    options = ports | {
        "dir": folder,
        "ip": "127.0.0.1",
        "ip.bind": "127.0.0.1",
        "master.telemetry": "false",
        "master.peers": "none",
        "master.volumeSizeLimitMB": 64,
        "volume.max": 32,
        "volume.minFreeSpace": 0,
        "filer.localSocket": folder / "filer.sock",
        "s3": "true",
        "s3.config": folder / "s3.json",
        "s3.ip.bind": "127.0.0.1",
        "s3.localSocket": folder / "s3.sock",
        "s3.port.iceberg": 0,
    }
    endpoint = f"http://127.0.0.1:{ports['s3.port']}"

    def answers():
        with suppress(requests.ConnectionError), requests.Session() as session:
            session.trust_env = False
            session.get(endpoint, timeout=30)
            # A bucket is a folder of the filer's.
            made = f"http://127.0.0.1:{ports['filer.port']}/buckets/{BUCKET}/ready"
            return session.put(made, data=b"ready", timeout=30).ok
        return False

    command = [weed, "server", *(f"-{name}={value}" for name, value in options.items())]
    servers.start(folder, command, answers, stop_with=signal.SIGKILL)
    return endpoint
