"""`--server` and `--pr`, against a server on loopback that gives one verdict and takes any record."""

import json
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from tests.support.cli import command
from tests.support.git import POLICY


class Handler(BaseHTTPRequestHandler):
    def answer(self):
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        path = self.path.removeprefix("/api/v1/repos/acme/shop/pulls/7/")
        self.server.calls.append((self.command, path.split("/")[0], self.headers["Authorization"]))
        self.send_response(200)
        self.end_headers()
        self.wfile.write(json.dumps(self.server.verdict).encode() if path == "verdict" else body)

    do_GET = do_POST = do_PUT = answer  # noqa: N815

    def log_message(self, *_):
        pass


@pytest.fixture
def app(project, closeout, tmp_path, monkeypatch):
    """The pinned commit, the only one whose command passes, is not in the clone yet."""
    origin = project(command(run="false"))
    clone = origin.clone(tmp_path / "clone")
    origin.switch("main")
    origin.commit({POLICY: json.dumps({"version": 1, "items": [command(run='test -z "$GH_TOKEN"')]})})
    origin.switch("work")
    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.verdict, server.calls = closeout("status").json, []
        monkeypatch.chdir(clone.path)
        monkeypatch.setenv("CLOSEOUT_SERVER", f"http://127.0.0.1:{server.server_port}")
        monkeypatch.setenv("GITHUB_REPOSITORY", "acme/shop")
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield server
        server.shutdown()


def test_a_run_fetches_the_pinned_policy_and_reports_with_a_token_the_command_lacks(app, closeout):
    assert closeout("run", "--pr", 7).runs == [("tests", "passed")]
    steps = ["GET verdict", "POST runs", "PUT runs", "PUT runs", "POST submissions"]
    assert app.calls == [(*step.split(), "Bearer not-a-real-token") for step in steps]


def test_another_digest_or_head_is_refused(app, closeout):
    app.verdict["head"] = "1" * 40
    assert "the head to prove is 1111111" in closeout("run", "--pr", 7).err
    app.verdict["policy"]["digest"] = "sha256:other"
    assert "sha256:other on the server" in closeout("run", "--pr", 7).err
    assert {method for method, *_ in app.calls} == {"GET"}


def test_the_status_of_an_address_needs_no_checkout(app, closeout, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    answer = closeout("status", "--pr", "https://github.example.invalid/acme/shop/pull/7/files")
    assert (answer.status, answer.json) == (3, app.verdict)
