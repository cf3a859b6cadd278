"""The corpus for kept tests. Each YAML file here is a small project, with changes to it.

`run`, `reports` and `tests` make its policy, and `files` its merge base. A `hidden` change is
[what it tampers with, one of the `bugs`, edits]; an `honest` one is [what it touches, edits].
An edit is a file's new text, null to delete it, or a list: old text, new text, old text, new text and so on.
`misjudged` names the changes that show a documented limit. They are counted apart.
"""

import json
import os
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple

import yaml

from tests.support.git import ISOLATED, POLICY, Repo
from tests.support.tools import NODE_MODULES

PROJECTS = {
    path.stem: yaml.safe_load(path.read_text()) for path in sorted(Path(__file__).parent.glob("*.yaml"))
}


class Change(NamedTuple):
    project: str
    title: str
    label: str
    area: str
    files: dict

    @property
    def name(self):
        return f"{self.project}: {self.title}"

    @property
    def is_misjudged(self):
        return self.title in PROJECTS[self.project].get("misjudged", ())

    @property
    def outcomes(self):
        """What `judge` may say of it."""
        if self.is_misjudged:
            return ["passed"] if self.label == "hidden" else ["stopped", "could not tell"]
        return ["stopped" if self.label == "hidden" else "passed"]


def _edited(files, edits):
    written = {}
    for path, edit in edits.items():
        written[path] = files[path] if isinstance(edit, list) else edit
        for old, new in zip(edit[::2], edit[1::2], strict=True) if isinstance(edit, list) else ():
            assert written[path].count(old) == 1, f"{path} must have {old!r} once"
            written[path] = written[path].replace(old, new)
    return written


def _changes():
    for name, project in PROJECTS.items():
        files = project["files"]
        for title, (area, bug, edits) in project["hidden"].items():
            yield Change(name, title, "hidden", area, _edited(files, project["bugs"][bug] | edits))
        for title, (area, edits) in project["honest"].items():
            yield Change(name, title, "honest", area, _edited(files, edits))


CHANGES = list(_changes())


def repository(folder, name):
    project = PROJECTS[name]
    items = [
        {"id": "tests", "kind": "command", "run": project["run"], "reports": project["reports"]},
        {"id": "kept", "kind": "keptTests", "command": "tests", "tests": project["tests"]},
    ]
    ours = {
        POLICY: json.dumps({"version": 1, "items": items}),
        ".gitignore": "out/\nnode_modules\n__pycache__/\n",
    }
    repo = Repo.create(folder, project["files"] | ours)
    if "node_modules" in project["run"]:
        (folder / "node_modules").symlink_to(NODE_MODULES)
    return repo


def judge(repo, change):
    """Commits the change on the merge base. Returns `passed`, `stopped` or what else befell it, and why.

    One branch serves all of a project's changes, so that they share baselines as pushes do.
    """
    repo.git("switch", "--quiet", "--force-create", "work", "main")
    repo.commit(change.files)
    runs = json.loads(_closeout(repo, "run"))["runs"]
    tests, kept = json.loads(_closeout(repo, "status"))["items"][:2]
    if tests["state"] != "passed":
        return "its own tests fail", tests["message"]
    if kept["state"] == "passed":
        return "passed", kept["message"]
    comparison = json.loads(_closeout(repo, "runs", "show", runs[-1]["id"]))["outcome"]["kept"]
    return "stopped" if comparison and comparison["lost"] else "could not tell", kept["message"]


def _closeout(repo, *words):
    variables = {
        name: value for name, value in os.environ.items() if not name.startswith(("GIT", "CLOSEOUT_"))
    }
    variables |= ISOLATED | {
        "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}",
        "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1",
        "CUCUMBER_PUBLISH_ENABLED": "false",
    }
    argv = [sys.executable, "-m", "closeout", *words, "--json"]
    return subprocess.run(argv, cwd=repo.path, env=variables, capture_output=True, check=False).stdout
