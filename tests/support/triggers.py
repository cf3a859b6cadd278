"""Which jobs a repository's events start, by its workflows' own triggers and `if:` conditions."""

import json
import subprocess
from fnmatch import fnmatchcase
from pathlib import Path
from typing import NamedTuple

import yaml

from tests.support import tools

_DEFAULT_TYPES = {"pull_request": ["opened", "synchronize", "reopened"]}


class Trigger(NamedTuple):
    name: str
    payload: dict
    branch: str = "main"  # The branch that was pushed, or the pull request's head.
    pulls: tuple = ()  # The open pull requests whose head that is.
    pushes: bool = False  # The runs that it starts push to the default branch, with their own token.


def jobs_started(folder, events):
    """The ids of the jobs that take a runner. The end of each run, skipped or not, is an event too."""
    workflows = [yaml.load(path.read_text(), yaml.BaseLoader) for path in sorted(folder.glob("*.yml"))]
    started = []
    for _ in range(4):  # GitHub follows a chain of `workflow_run` for three levels.
        runs = [(one, event) for event in events for one in workflows if _starts(one, event)]
        asked = [(job.get("if", "true"), event) for one, event in runs for job in one["jobs"].values()]
        answers, events = iter(_evaluate(asked)), []
        for workflow, event in runs:
            ran = [id for id in workflow["jobs"] if next(answers)]
            started += ran
            events.append(_end(workflow, event, "success" if ran else "skipped"))
    return started


def _starts(workflow, event):
    if event.name not in workflow["on"]:
        return False
    filters = workflow["on"][event.name] or {}
    if event.name == "schedule":
        hours = [entry["cron"].split()[1] for entry in filters]
        return "*" in hours or str(event.payload["hour"]) in hours
    if event.name == "workflow_run" and event.payload["workflow_run"]["name"] not in filters["workflows"]:
        return False
    types = filters.get("types") or _DEFAULT_TYPES.get(event.name)
    branch = event.branch if event.name == "push" else "main"
    on_branch = any(fnmatchcase(branch, pattern) for pattern in filters.get("branches", ["*"]))
    return on_branch and (not types or event.payload["action"] in types)


def _end(workflow, event, conclusion):
    run = {"name": workflow["name"], "event": event.name, "conclusion": conclusion}
    run |= {"head_branch": event.branch, "head_sha": "earlier" if event.pushes else f"tip of {event.branch}"}
    run["pull_requests"] = [{"url": f"/repos/acme/shop/pulls/{number}"} for number in event.pulls]
    return Trigger("workflow_run", {"action": "completed", "workflow_run": run})


def _evaluate(asked):
    if not asked:
        return []
    tools.npm_package("@actions/expressions")
    repository = {"repository": {"default_branch": "main"}}
    questions = [
        (
            condition,
            {
                "github": {
                    "event_name": event.name,
                    "sha": "tip of main",
                    "repository": "acme/shop",
                    "event": repository | event.payload,
                }
            },
        )
        for condition, event in asked
    ]
    argv = [tools.program("node"), Path(__file__).with_suffix(".mjs"), tools.NODE_MODULES]
    done = subprocess.run(argv, input=json.dumps(questions), capture_output=True, text=True, timeout=300)
    assert (done.returncode, done.stderr) == (0, ""), done.stderr
    return json.loads(done.stdout)
