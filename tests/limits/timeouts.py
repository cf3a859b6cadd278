"""The defaults of the policy's and the CLI's limits on time and actions. No row sets the limit.

The programs are real processes. Only the clock that Closeout times them by is moved.
"""

import json
import os
import shlex
import subprocess
import sys
import threading
import time
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler
from types import SimpleNamespace

from closeout.adapters.browser import sites
from closeout.adapters.process import supervise
from closeout.workflows.gate import wait
from tests.limits import table
from tests.limits.reviews import REVIEW, SKILL
from tests.limits.table import GB
from tests.support import walks
from tests.support.cli import command, eventually
from tests.support.model_endpoint import KEY

limit = partial(table.limit, margin=10)  # Real seconds pass too.
NODE = 2 * GB  # Playwright's driver reserves far more memory than it uses.

# In place of `claude`. As the executor it sends a number of requests through Closeout's tools, and finishes
# each step. As the validator it finds each step met.
CLAUDE = """
import json, sys, urllib.request
if "mcp__browser" in sys.argv:
    url = json.load(open(sys.argv[sys.argv.index("--mcp-config") + 1]))["mcpServers"]["browser"]["url"]
    headers = {"Content-Type": "application/json", "Accept": "application/json, text/event-stream"}
    request = {"name": "request", "arguments": {"method": "GET", "url": "/"}}
    finish = {"name": "finish_step"}
    for call in [call for count in json.loads(sys.argv[1]) for call in [request] * count + [finish]]:
        body = json.dumps({"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": call}).encode()
        urllib.request.urlopen(urllib.request.Request(url, body, headers)).read()
ids = ["step-1", "step-2", "step-3"]
met = [{"id": id, "status": "met", "explanation": "Seen", "evidence": [id + "-observed"]} for id in ids]
answer = json.dumps({"findings": [], "criteria": met})
print(json.dumps({"type": "result", "subtype": "success", "is_error": False, "result": answer}))
"""


def pause(trial, module, seconds):
    """Returns a shell command that takes that long by the module's clock, and a second by the real one."""
    asked, skipped = trial.folder / "pause", []

    def monotonic():
        now = time.monotonic() + sum(skipped)  # Read before the jump: the first reading sets the deadline.
        if asked.exists():
            skipped.append(seconds), asked.unlink()
        return now

    module.time = SimpleNamespace(monotonic=monotonic, sleep=time.sleep)
    return f"touch '{asked}'; while [ -e '{asked}' ]; do sleep 0.1; done; sleep 1"


def site(trial):
    """The keys of an item whose site is already up, and the requests that the site has answered."""
    answered = []

    class Counting(SimpleHTTPRequestHandler):
        def log_request(self, *_):
            answered.append(self.path)

    server = HTTPServer(("127.0.0.1", 0), partial(Counting, directory=trial.folder))
    threading.Thread(target=server.serve_forever, daemon=True).start()
    return {"url": f"http://127.0.0.1:{server.server_port}", "start": None}, answered


def why_not_walked(trial, item, requests=(0, 1, 0), first="true"):
    """`requests` has a count for each step. `first` is a shell command that the executor begins with."""
    claude = trial.folder / "bin/claude"
    claude.parent.mkdir()
    program = shlex.join([sys.executable, "-c", CLAUDE, json.dumps(requests)])
    claude.write_text(f'#!/bin/sh\ncase "$*" in *mcp__browser*) {first};; esac\nexec {program} "$@"\n')
    claude.chmod(0o755)
    os.environ["PATH"] = f"{claude.parent}:{os.environ['PATH']}"
    os.environ.update(CLOSEOUT_ANTHROPIC_API_KEY=KEY, CLOSEOUT_ANTHROPIC_BASE_URL="http://127.0.0.1:0")
    trial.project(item, files=walks.API_FILES)
    ran, judged = trial.closeout("run", "walk"), trial.closeout("status")
    return None if ran.status == judged.status == 0 else judged.status and json.dumps(judged.item("walk"))


@limit(1800, "timed out after 30 min")
def of_a_command(trial, seconds):
    trial.project(command(run=pause(trial, supervise, seconds)))
    return trial.why_not_accepted()


@limit(1800, "timed out after 30 min")
def of_a_setup_step(trial, seconds):
    trial.project(command(), setup=[{"id": "install", "run": pause(trial, supervise, seconds)}])
    return trial.why_not_accepted()


@limit(1800, "CLOSEOUT_REVIEW_TIMEOUT")
def of_a_review(trial, seconds):
    script = f"{pause(trial, supervise, seconds)}; echo {shlex.quote(json.dumps({'findings': []}))}"
    os.environ["CLOSEOUT_REVIEWER_CODEX"] = shlex.join(["sh", "-c", script])
    trial.project(REVIEW, files=SKILL)
    reviewed, judged = trial.closeout("review"), trial.closeout("status")
    return None if reviewed.status == judged.status == 0 else judged.status and judged.out


@limit(120, "`startTimeoutSeconds`", memory=NODE)
def of_a_site_to_start(trial, seconds):
    item = walks.item("claude")
    return why_not_walked(trial, item | {"start": f"{pause(trial, sites, seconds)}; {item['start']}"})


@limit(600, "`timeoutSeconds`", memory=NODE)
def of_a_browser_case(trial, seconds):
    keys, _ = site(trial)
    return why_not_walked(trial, walks.item("claude", **keys), first=pause(trial, supervise, seconds))


@limit(100, "limit of 100 actions", margin=0, memory=NODE)
def actions_of_a_case(trial, count):
    keys, answered = site(trial)
    told = why_not_walked(trial, walks.item("claude", **keys), (50, count - 50, 0))
    assert len(answered) == 1 + min(count, 100), len(answered)  # The first asks whether the site is up.
    return told


@limit(1800, "stopped waiting after 1800 s", seconds=60)
def of_status_wait(trial, seconds):
    """Another process runs a command, which ends once the waiter has slept for that long."""
    go, slept = trial.folder / "go", []
    trial.project(command(run=f"until [ -e '{go}' ]; do sleep 0.2; done"))
    runner = subprocess.Popen(
        [sys.executable, "-m", "closeout", "run"], stdout=subprocess.DEVNULL, stderr=subprocess.STDOUT
    )
    trial.callback(runner.wait), trial.callback(go.touch)
    eventually(lambda: time.sleep(0.3) or trial.closeout("status").states == {"tests": "pending"})

    def sleep(pause):
        slept.append(pause)
        if sum(slept) >= seconds:
            go.touch(), runner.wait()

    wait.time = SimpleNamespace(monotonic=lambda: sum(slept), sleep=sleep)
    waited = trial.closeout("status", "--wait")
    return None if waited.status == 0 else waited.err
