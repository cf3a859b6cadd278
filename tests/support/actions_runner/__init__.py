"""Runs the workflows to paste, and the real action.yml, under GitHub's own `Runner.Worker`.

This version of the runner has no Node 24, so small composite actions stand in for checkout and upload.
"""

import json
import os
import re
import shutil
import struct
import subprocess
import time
from pathlib import Path
from tempfile import mkdtemp
from types import SimpleNamespace

import yaml

from tests.action.support import check_out
from tests.support import tools
from tests.support.act import NOTHING, PASSED_ON, TEMPLATES, UPLOAD
from tests.support.actions_runner.message import job_message
from tests.support.actions_runner.service import actions_service

_PROGRAMS = tools.TOOLS / "runner/lib/actions-runner/bin"
_NEW_JOB, _CANCEL = 1, 2
_TIMEOUT = 600


class GitHubRunner:
    """One runner, with the action's dependencies installed beforehand. It runs a job at a time."""

    def __init__(self, folder):
        if not _PROGRAMS.is_dir():
            tools.absent("GitHub's runner")
        self.folder = Path(folder)
        # A copy, since the runner writes its logs and work beside its programs.
        shutil.copytree(_PROGRAMS, self.folder / "bin")
        settings = {"agentId": 1, "agentName": "test", "poolId": 1, "workFolder": "_work"}
        (self.folder / ".runner").write_text(json.dumps(settings | {"serverUrl": "http://127.0.0.1:9"}))
        self.actions = self._copy_actions()
        self._install()

    def job(self, run, event, *, edit=lambda steps: steps, secrets=None, cancel_when=None):
        """Runs the workflow's one job, and gives the stand-in its artifacts and conclusion.

        `edit` changes the steps. The job is cancelled once the file `cancel_when` exists.
        """
        home = Path(mkdtemp(dir=self.folder))
        check_out(home / "work", run.repository, run.sha)
        (home / "uploads").mkdir()
        [job] = yaml.load((TEMPLATES / Path(run.path).name).read_text(), yaml.BaseLoader)["jobs"].values()
        job["steps"][-1]["id"] = "closeout"
        link = {"run": f'ln -s {self.folder}/closeout-install-* "$RUNNER_TEMP"'}
        steps = [link, *edit(job["steps"])]
        variables = {"UPLOADS": home / "uploads", "CHECKOUT": home / "work"}
        for left in ("_work", "_diag"):
            shutil.rmtree(self.folder / left, ignore_errors=True)
        with actions_service(self.actions) as service:
            message = job_message(run, event, steps, service.url, secrets or {}, variables)
            self._work(message, service.url, home, cancel_when)
        assert service.result, "".join(path.read_text() for path in self.folder.glob("_diag/*.log"))
        assert not service.strays

        for upload in (home / "uploads").iterdir():
            run.upload(upload.name, upload)
        # This version leaves a composite action's annotations out of the result, so read them in the log.
        # Its own brackets there can be masked.
        notes = re.findall(r"^\S+ ##(?:\[|\*{3})(notice|warning|error)(?:\]|\*{3})(.*)", service.log, re.M)
        conclusion = {"succeeded": "success", "canceled": "cancelled", "failed": "failure"}[
            service.result["conclusion"]
        ]
        run.finish(conclusion)
        return SimpleNamespace(conclusion=conclusion, log=service.log, annotations=notes)

    def _copy_actions(self):
        actions = {name: self.folder / name for name in ("actions/checkout", "actions/upload-artifact")}
        for folder, text in zip(actions.values(), (NOTHING, UPLOAD), strict=True):
            folder.mkdir(parents=True)
            (folder / "action.yml").write_text(text)
        own = self.folder / "closeout"
        for name in ("action", "bot"):
            shutil.copytree(tools.ROOT / name, own / name, ignore=shutil.ignore_patterns("__pycache__"))
        shutil.copy(tools.ROOT / "action.yml", own)
        return actions | {"YOUR-ORG/closeout": own}

    def _install(self):
        environment = {name: value for name, value in os.environ.items() if PASSED_ON.fullmatch(name)}
        environment |= {"HOME": self.folder, "RUNNER_TEMP": self.folder, "GITHUB_OUTPUT": os.devnull}
        argv = ["bash", self.folder / "closeout/action/install.sh"]
        subprocess.run(argv, env=environment, check=True, timeout=_TIMEOUT)

    def _work(self, message, proxy, home, cancel_when):
        environment = {
            "PATH": os.environ["PATH"],
            "HOME": home,
            "https_proxy": proxy,
            "DOTNET_CLI_TELEMETRY_OPTOUT": "1",
            "DOTNET_EnableDiagnostics": "0",
            "DOTNET_SYSTEM_GLOBALIZATION_INVARIANT": "1",
        }
        (its_input, ours), (unread, its_output) = os.pipe(), os.pipe()
        argv = [self.folder / "bin/Runner.Worker", "spawnclient", str(its_input), str(its_output)]
        worker = subprocess.Popen(argv, env=environment, cwd=self.folder, pass_fds=(its_input, its_output))
        try:
            _send(ours, _NEW_JOB, json.dumps(message))
            if cancel_when:
                while worker.poll() is None and not cancel_when.exists():
                    time.sleep(0.05)
                _send(ours, _CANCEL, "")
            worker.wait(_TIMEOUT)
        finally:
            worker.kill()
            for end in (its_input, ours, unread, its_output):
                os.close(end)


def _send(pipe, kind, text):
    body = text.encode("utf-16-le")
    os.write(pipe, struct.pack("<ii", kind, len(body)) + body)
