"""Runs the real reviewer CLIs against the scripted model, with no network but loopback where Linux allows.

As a program it is the inside of that network: it reads what to do on stdin, and prints what happened.
"""

import json
import os
import shutil
import subprocess
import sys
from dataclasses import replace
from functools import cache
from pathlib import Path

import msgspec

from closeout.adapters.git.repository import find_repository
from closeout.adapters.reviewers.launch import Operator
from closeout.core.model.facts import Account, Ci, Pull
from closeout.core.model.records import Recorder
from closeout.workflows.gate.branch import open_branch
from closeout.workflows.gate.evaluate import evaluate
from closeout.workflows.review.start import ReviewEnvironment, git_files, review
from tests.support import tools
from tests.support.model_endpoint import scripted_model


def programs(folder):
    """A folder for PATH with `codex` and `claude`. npm links the second only if its install script runs."""
    codex = tools.npm_package("@openai/codex") / "bin" / "codex.js"
    claudes = tools.npm_package("@anthropic-ai/claude-code").parent.glob("claude-code-*/claude")
    folder.mkdir()
    (folder / "codex").symlink_to(codex)
    (folder / "claude").symlink_to(min(claudes, default=None) or tools.absent("Claude's native binary"))
    return folder


def review_pull(repo, home, description, turns, answer=None):
    """Reviews the checked-out branch as a pull request with that description."""
    path = os.pathsep.join([str(programs(home / "bin")), os.environ["PATH"]])
    job = {"repo": str(repo.path), "description": description, "turns": turns, "answer": answer}
    done = subprocess.run(
        [*_only_loopback(), sys.executable, "-m", "tests.support.real_reviewers"],
        input=json.dumps(job),
        cwd=tools.ROOT,
        env={"PATH": path, "HOME": str(home), "CLOSEOUT_REVIEW_TIMEOUT": "120"},
        capture_output=True,
        text=True,
        check=False,
    )
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


@cache
def _only_loopback():
    user = [] if os.getuid() == 0 else ["--map-root-user"]
    prefix = ["unshare", "--net", *user, "sh", "-c", 'ip link set lo up && exec "$@"', "sh"]
    works = shutil.which("unshare") and not subprocess.run([*prefix, "true"], check=False).returncode
    return prefix if works else []


class _AsPull:
    def __init__(self, source, description):
        self.source, self.pull = source, Pull(number=7, url="", author=Account(1, "ann"), body=description)

    def gather(self, ledger):
        facts = self.source.gather(ledger)
        return msgspec.structs.replace(facts, repository="acme/shop", pull=self.pull, ci=Ci())


if __name__ == "__main__":
    job = json.load(sys.stdin)
    repository = find_repository(Path(job["repo"]))
    gate = open_branch(repository).gate
    gate = replace(gate, source=_AsPull(gate.source, job["description"]))
    with scripted_model(job["turns"], job["answer"]) as model:
        operator = Operator({**os.environ, **model.environment})
        record = review(
            ReviewEnvironment(gate, git_files(repository.git), Recorder("host"), operator), "review"
        )
    result = {"record": record, "verdict": evaluate(gate)[1], "requests": model.requests}
    print(msgspec.json.encode(result).decode())
