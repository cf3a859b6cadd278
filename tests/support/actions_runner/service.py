"""A mock of GitHub's Actions service on loopback. It serves actions, and takes a job's log and result."""

import io
import json
import tarfile
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


class _Handler(BaseHTTPRequestHandler):
    def log_message(self, *_):
        pass

    def do_GET(self):
        archive = io.BytesIO()
        with tarfile.open(fileobj=archive, mode="w:gz", compresslevel=1) as tar:
            tar.add(self.server.actions[self.path[1:]], "action")
        self._reply(archive.getvalue())

    def do_POST(self):
        body, reply = self.rfile.read(int(self.headers.get("Content-Length", 0))), {}
        if self.path.endswith("/runnerresolve/actions"):
            reply = {"actions": dict(map(self._resolve, json.loads(body)["actions"]))}
        elif self.path.endswith("/completejob"):
            self.server.result = json.loads(body)
        elif self.path.endswith("SignedBlobURL"):
            url = f"{self.server.url}/{self.path.rpartition('/')[2]}?signed"
            reply = {"logs_url": url, "summary_url": url, "soft_size_limit": 2**20}
        self._reply(json.dumps(reply).encode())

    def do_PUT(self):
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        if self.path.startswith("/GetJobLogs"):
            self.server.log += body.decode("utf-8-sig")
        self._reply(b"")

    def do_CONNECT(self):
        """This is also the runner's proxy, so that no request of its own leaves the machine."""
        self.server.strays.append(self.path)
        self.send_error(403)

    def _resolve(self, wanted):
        name, ref = wanted["action"], wanted["version"]
        found = {"name": name, "resolved_name": name, "version": ref, "resolved_sha": ref}
        return f"{name}@{ref}", found | {"tar_url": f"{self.server.url}/{name}"}

    def _reply(self, body):
        self.send_response(200)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)


@contextmanager
def actions_service(actions):
    """`actions` has the folder of each `owner/name`."""
    with ThreadingHTTPServer(("127.0.0.1", 0), _Handler) as server:
        server.url = f"http://127.0.0.1:{server.server_address[1]}"
        server.actions, server.result, server.log, server.strays = actions, None, "", []
        threading.Thread(target=server.serve_forever, args=[0.05], daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()
