import json
import os
import subprocess
import sys
from pathlib import Path

from closeout.adapters.containers import Engine
from tests.support import engine as engines
from tests.support.app import wait_for
from tests.support.containers import owned

POLICY = ".acpdash/closeout.yaml"
SLEEP = "echo ready; sleep 600"


def item(id="tests", run="sh test.sh", container=None, **keys):
    container = container or {"image": engines.IMAGE}
    return {"id": id, "kind": "command", "run": run, "container": container, **keys}


def shop(github, *items, files=None, private=False, **keys):
    """Ann and Bob can write to it."""
    policy = json.dumps({"version": 1, "items": items or [item()], **keys})
    repo = github.repository("acme/shop", {POLICY: policy, **(files or {})}, private=private)
    for login in ("ann", "bob"):
        repo.grant(login, "write")
    return repo


def opened(repo, script="true", author="bob", **options):
    return repo.open_pull(author, {"test.sh": script}, **options)


def verdict(app, pr):
    app.settle()
    return app.client(pr, "reader").verdict()


def result(app, pr, id="tests"):
    return next(item for item in verdict(app, pr).items if item.id == id)


def history(app, pr):
    """Oldest first."""
    return [(run.item, run.state) for run in reversed(verdict(app, pr).history)]


def ids(app, state):
    return [id for (id,) in app.sql("select id from hosted_runs where state = ? order by queued_at", [state])]


def sleeping(app, pr):
    """Waits until `SLEEP` is running in a container, and gives the run's ID."""
    query = "select id from hosted_runs where state = 'running' and subject = ?"

    def ready():
        running = [id for (id,) in app.sql(query, [f"pull/{pr.number}"])]
        return next((id for id in running if "ready\n" in app.client(pr, "ann").progress(id).log), None)

    return wait_for(ready, "the command to start")


def left(app):
    return owned(Engine(app.data / "hosted" / "containers", engines.address()))


def closeout(app, pr, *words, cwd=None, **variables):
    """The real command, with only these variables beside the search path."""
    argv = [Path(sys.executable).with_name("closeout"), *words, "--server", app.url, "--pr", str(pr.number)]
    environment = {"PATH": os.environ["PATH"], "HOME": str(app.folder)} | variables
    environment["GITHUB_REPOSITORY"] = pr.repository.full_name
    done = subprocess.run(
        [*argv, "--json"], cwd=cwd or app.folder, env=environment, capture_output=True, text=True, timeout=120
    )
    assert "Traceback" not in done.stderr
    return done
