"""The repository that the release judged, and the comparison that allows additions."""

import gc
import io
import itertools
import json
import os
import runpy
import subprocess
import sys
from contextlib import redirect_stderr, redirect_stdout
from datetime import UTC, datetime
from pathlib import Path
from types import SimpleNamespace
from unittest import mock

import anyio
from mcp import Client, StdioServerParameters

from tests.support.git import ISOLATED

RELEASE = Path(__file__).parent / "release"
CLOSEOUT = [sys.executable, "-m", "closeout"]

POLICY = """\
version: 1
retry: {maxFailedAttemptsPerItem: 2}
items:
  - {id: tests, kind: command, run: sh test.sh}
  - {id: review, kind: review}
  - {id: ci, kind: ci}
  - {id: phone, kind: manual, paths: [mobile/]}
  - {id: screens, kind: evidence, paths: [mobile/]}
  - {id: threads, kind: reviewThreads}
"""


def golden(name):
    return json.loads((RELEASE / name).read_text())


def losses(old, new, where=""):
    """What `new` lacks or has changed. It may have more keys, and its lists may go on."""
    if isinstance(old, dict) and isinstance(new, dict):
        gone = [f"{where}/{key} is gone" for key in old if key not in new]
        return gone + [x for key in old if key in new for x in losses(old[key], new[key], f"{where}/{key}")]
    if isinstance(old, list) and isinstance(new, list):
        return losses(dict(enumerate(old)), dict(enumerate(new)), where)
    return [] if old == new else [f"{where} was {old!r} and is {new!r}"]


def outcome(verdict):
    """What a new evaluation must repeat. The wording is left out."""
    items = {
        item["id"]: {key: item.get(key) for key in ("kind", "state", "who", "runs", "attempts")}
        for item in verdict["items"]
    }
    for item in verdict["items"]:
        if item.get("until"):  # After that time, a step that waited for CI is a person's.
            del items[item["id"]]["who"]
    return {key: verdict[key] for key in ("decision", "head", "revision", "policy")} | {"items": items}


def shop(github):
    """Builds the repository again, with the commits and ids that the stored files name.

    Its recording workflows are still running; `finish_recording` ends them.
    """
    github.clock.now = datetime(2026, 1, 5, tzinfo=UTC)
    repo = github.repository("acme/shop", {".acpdash/closeout.yaml": POLICY, "test.sh": "echo fine\n"})
    repo.grant("ann", "write")
    issue = repo.open_issue("ann", "Add a cart", "Shoppers need a cart.")
    changes = {
        "accepted": {"cart.txt": "cart\n"},
        "blocked": {"mobile/cart.txt": "cart\n"},
        "failed": {"test.sh": "echo one failure; exit 1\n"},
        "exhausted": {"test.sh": "echo two failures; exit 1\n"},
        "due": {"total.txt": "total\n"},
    }
    pulls = {
        name: repo.open_pull("bob", files=files, title=name, closes=issue if name == "accepted" else None)
        for name, files in changes.items()
    }
    for name, pr in pulls.items():
        pr.workflow_run(jobs={"test": "in_progress" if name == "blocked" else "success"})
        if name not in ("blocked", "due"):
            pr.approve("ann")
    pulls["blocked"].open_thread("ann")
    group = repo.enqueue(pulls["accepted"])
    group.workflow_run()

    github.ids = itertools.count(5001)
    permissions = dict.fromkeys(["contents", "issues", "pull_requests"], "read") | {"id_token": "write"}
    path, jobs = ".github/workflows/closeout-record.yml", {"record": "in_progress"}
    recordings = [(group, group.workflow_run(path, jobs=jobs), "success")]
    for name in ("accepted", "due", "failed", "exhausted", "exhausted"):
        run = pulls[name].workflow_run(path, jobs=jobs, permissions=permissions)
        recordings.append((pulls[name], run, "failure" if name in ("failed", "exhausted") else "success"))
    github.clock.set(minutes_ago=10)

    subjects = {f"pull/{pr.number}": pr for pr in pulls.values()} | {f"group/{group.head}": group}
    return SimpleNamespace(repo=repo, group=group, subjects=subjects, recordings=recordings, **pulls)


def finish_recording(world):
    for _, run, conclusion in world.recordings:
        run.set_jobs({"record": conclusion})


def isolated(home):
    """An environment that reaches no GitHub, no Docker engine and none of the user's settings."""
    kept = {name: os.environ[name] for name in ("PATH", "PYTHONPATH") if name in os.environ}
    own = {
        "HOME": str(home),
        "GIT_CEILING_DIRECTORIES": str(home.parent),
        "GIT_AUTHOR_DATE": "2026-01-05T00:00:00Z",  # With fixed dates, commits get the ids they had.
        "GIT_COMMITTER_DATE": "2026-01-05T00:00:00Z",
        "GH_TOKEN": "not-a-real-token",
        "CLOSEOUT_GITHUB_API_URL": "http://127.0.0.1:0",
        "DOCKER_HOST": "tcp://127.0.0.1:0",
    }
    return kept | ISOLATED | own


def closeout(*words):
    """Runs the program as `python -m closeout` does, but in this process, which is much faster."""
    out, err = (io.TextIOWrapper(io.BytesIO(), write_through=True) for _ in range(2))
    status = 0
    with (
        mock.patch.object(sys, "argv", ["closeout", *map(str, words)]),
        mock.patch.object(os, "_exit", sys.exit),
        mock.patch.object(gc, "disable"),
        redirect_stdout(out),
        redirect_stderr(err),
    ):
        try:
            runpy.run_module("closeout", run_name="__main__")
        except SystemExit as end:
            status = end.code or 0
    return SimpleNamespace(
        status=status, out=out.buffer.getvalue().decode(), err=err.buffer.getvalue().decode()
    )


def checkout(folder, items):
    """A repository with a policy of these items on `main`, and a commit on the branch `work`."""
    (folder / ".acpdash").mkdir(parents=True)
    (folder / ".acpdash/closeout.yaml").write_text(json.dumps({"version": 1, "items": items}))
    (folder / "a.txt").write_text("a\n")
    (folder / "b.txt").write_text("b\n")
    steps = "init -b main", "add .", "commit -m Start", "switch -c work", "commit --allow-empty -m Change"
    for step in steps:
        subprocess.run(["git", *step.split()], cwd=folder, check=True, capture_output=True)
    return folder


LOCAL_ITEMS = [
    {"id": "tests", "kind": "command", "run": "echo fine"},
    {"id": "lint", "kind": "command", "run": "echo untidy; exit 1"},
    {"id": "screens", "kind": "evidence"},
]


def mcp_tools():
    """By name, as `closeout mcp` lists them over stdio."""

    async def ask():
        server = StdioServerParameters(command=CLOSEOUT[0], args=[*CLOSEOUT[1:], "mcp"], env=dict(os.environ))
        async with Client(server) as client:
            return (await client.list_tools()).tools

    return {t.name: t.model_dump(mode="json", by_alias=True, exclude_none=True) for t in anyio.run(ask)}
