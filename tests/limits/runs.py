"""What a command may take, print and leave, through the CLI and MCP."""

import asyncio
import os
import threading
import time
from http.server import BaseHTTPRequestHandler, HTTPServer

from closeout.adapters.browser.sites import why_failed
from closeout.workflows.browser.sites import _sign_in
from tests.core.runs.test_kept_comparison import summary
from tests.interfaces.mcp.test_server import call, connected
from tests.limits.table import MB, limit
from tests.support.cli import command
from tests.support.proof import screens


def captured(trial, script, count):
    trial.project(command(run=f"mkdir out; cd out; {script}", captures=["out/"]))
    if (told := trial.why_not_accepted()) is None:
        assert len(trial.last_run()["outcome"]["captures"]) == count
    return told


def draft(trial, files):
    item = command("scenes", "echo seen > .scenes/seen.txt", scope="worktree", captures=[".scenes/*.txt"])
    repo = trial.project(item | {"sources": [".scenes/*.js"]}, screens(), files={".gitignore": ".scenes/"})
    repo.write({f".scenes/{number}.js": text for number, text in enumerate(files)})
    ran = trial.closeout("run", "scenes")
    if ran.status == 0:
        assert len(trial.last_run()["outcome"]["draftScripts"]) == len(files)
        return None
    assert trial.closeout("status").status != 0
    return ran.out + ran.err


def log_of(trial, script):
    trial.project(command(run=script))
    assert trial.why_not_accepted() is None
    return trial.closeout("runs", "logs").json["log"]


@limit(100 * MB, "limit of 100 MB", memory=64 * MB)
def capture_size(trial, size):
    return captured(trial, f"truncate -s {size} video", 1)


@limit(1000, "the limit is 1,000")
def captures(trial, count):
    return captured(trial, f"for n in $(seq {count}); do echo $n > $n.txt; done", count)


@limit(100, "limit of 100 files of 1 MB each")
def draft_scripts(trial, count):
    return draft(trial, ["show()"] * count)


@limit(MB, "limit of 100 files of 1 MB each")
def draft_script_size(trial, size):
    return draft(trial, ["x" * size])


@limit(10**6, "bytes left out", margin=100)
def log(trial, size):
    stored = log_of(trial, f"yes 'A line of output.' | head -c {size - 4}; echo end")
    assert stored.endswith("end\n")
    return None if len(stored) == size else stored[499_900:500_100]


@limit(5, "***")
def unmasked_secret(trial, length):
    os.environ["SHOP_TOKEN"] = "s" * length
    return None if (stored := log_of(trial, "printf $SHOP_TOKEN")) == "s" * length else stored


@limit(3, "timed out", margin=1)
def timeout(trial, seconds):
    """The policy sets this limit."""
    trial.project(command(run=f"sleep {seconds}", timeoutSeconds=3))
    return trial.why_not_accepted()


@limit(5, "http://127.0.0.1", margin=1)
def required_service(trial, seconds):
    class Slow(BaseHTTPRequestHandler):
        def do_GET(self):
            time.sleep(seconds)
            self.wfile.write(b"HTTP/1.0 200 OK\r\n\r\n")

    server = HTTPServer(("127.0.0.1", 0), Slow)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    trial.project(command(requires=[f"http://127.0.0.1:{server.server_port}"]))
    return trial.why_not_accepted()


@limit(120, "timed out", margin=5)
def command_of_a_role(trial, seconds):
    ended, state = _sign_in(trial.folder, os.environ, "", threading.Event(), f"sleep {seconds}; echo state")
    return None if state == b"state\n" else why_failed(ended)


@limit(50, "51 lost")
def lost_tests_named(trial, count):
    found = summary(" ".join(f"x.t{number}" for number in range(count + 1)), "x.t0")
    return None if len(found.tests) == count else f"{found.lost} lost"


@limit(200, "1 fingerprint")
def lost_tests_accepted_singly(trial, count):
    found = summary(" ".join(f"x.t{number}" for number in range(count + 1)), "x.t0")
    return None if len(found.fingerprints) == count else f"{len(found.fingerprints)} fingerprint"


def by_mcp(trial, printed, seconds):
    async def ask():
        async with connected() as client:
            started = await call(client, "start_command", item="tests")
            return await client.call_tool("get_command", {"id": started["id"], "wait_seconds": seconds})

    trial.project(command(run=f"yes | head -c {printed}"))
    return asyncio.run(ask())


@limit(50, "less than or equal to 50")
def mcp_wait(trial, seconds):
    result = by_mcp(trial, 2, seconds)
    return result.content[0].text if result.is_error else None


@limit(8000, "8000 bytes")
def mcp_log_tail(trial, size):
    tail = by_mcp(trial, size, 50).structured_content["logTail"]
    return None if len(tail) == size else f"{len(tail)} bytes"
