"""Workflow runs, with their attempts, jobs, tokens and artifacts."""

import hashlib
import io
import secrets
import zipfile
from dataclasses import dataclass, field
from datetime import datetime
from functools import cached_property
from pathlib import PurePosixPath

from tests.standin.model.accounts import Token
from tests.standin.model.base import Thing, action
from tests.standin.model.checks import CheckRun, CheckSuite, progress

READ_ONLY = dict.fromkeys(["actions", "checks", "contents", "issues", "pull_requests", "statuses"], "read")
PULL_PERMISSIONS = READ_ONLY | {"id_token": "write"}
GATE_PERMISSIONS = READ_ONLY | {"pull_requests": "write", "statuses": "write"}


@dataclass
class Attempt:
    number: int
    started_at: datetime
    status: str = "queued"
    conclusion: str | None = None
    jobs: dict = field(default_factory=dict)


class Artifact(Thing):
    def __init__(self, run, name, data):
        super().__init__(run.github)
        self.run, self.repository, self.name, self.data = run, run.repository, name, data
        self.digest = f"sha256:{hashlib.sha256(data).hexdigest()}"
        self.expired = False

    @property
    def files(self):
        with zipfile.ZipFile(io.BytesIO(self.data)) as archive:
            return {name: archive.read(name) for name in archive.namelist()}

    @action
    def expire(self):
        self.expired = True

    @action
    def delete(self):
        self.run.artifacts.remove(self)
        del self.github.nodes[self.node_id]


class WorkflowRun(Thing):
    """`head` is the commit that the API reports. `sha` is GITHUB_SHA: on a pull request, the test merge."""

    def __init__(self, repository, path, name, *, event, head, branch, actor, permissions, pull=None):
        super().__init__(repository.github)
        self.repository, self.path, self.name = repository, path, name or PurePosixPath(path).stem
        self.event, self.head, self.branch, self.actor, self.pull = event, head, branch, actor, pull
        self.head_repository = pull.head_repository if pull else repository
        self.sha, self.ref = head, f"refs/heads/{branch}"
        if pull and event not in ("pull_request_target", "push"):
            self.sha, self.ref = pull.merge_commit or head, f"refs/pull/{pull.number}/merge"
            if pull.from_fork:
                permissions = {name: "read" for name in permissions if name != "id_token"}
        elif pull and event != "push":
            self.sha, self.ref = repository.tip(), f"refs/heads/{repository.default_branch}"
        self.permissions = permissions
        self.workflow_id = repository.workflow_ids.setdefault(path, next(self.github.ids))
        self.number = 1 + sum(run.path == path for run in repository.workflow_runs)
        self.suite = CheckSuite(repository, head, self.github.actions, self)
        self.attempts = [Attempt(1, self.created_at)]
        self.artifacts = []
        self.url = f"{repository.url}/actions/runs/{self.id}"
        self.oidc_request_token = secrets.token_hex(16)
        repository.workflow_runs.append(self)

    attempt = property(lambda self: self.attempts[-1].number)
    status = property(lambda self: self.attempts[-1].status)
    conclusion = property(lambda self: self.attempts[-1].conclusion)
    jobs = property(lambda self: self.attempts[-1].jobs)

    def _start(self, jobs, awaiting_approval):
        self._planned = {"test": "success"} if jobs is None else jobs
        self._announce("requested")
        if awaiting_approval:
            self._become("completed", "action_required")
        else:
            self.set_jobs(self._planned)
        return self

    @action
    def approve(self):
        """Let a run that awaited approval start its jobs."""
        self._become("queued", None)
        self.set_jobs(self._planned)

    @action
    def set_jobs(self, states):
        """Add or move on jobs: {name: status or conclusion}. The run ends when all of them have."""
        for name, state in states.items():
            job = self.jobs[name] = self.jobs.get(name) or CheckRun(self.suite, name)
            job.update(state, details_url=f"{self.url}/job/{job.id}")
        self._become(*progress(self.jobs.values()))

    @action
    def finish(self, conclusion="success"):
        """End every job that is still going."""
        if self.jobs:
            self.set_jobs({name: conclusion for name, job in self.jobs.items() if not job.conclusion})
        else:
            self._become("completed", conclusion)

    def cancel(self):
        self.finish("cancelled")

    @action
    def rerun(self, jobs=None, *, failed_only=False):
        """Start a new attempt. Jobs that `jobs` gives no state are in progress."""
        kept = {name: "success" for name, job in self.jobs.items() if failed_only and job.state == "success"}
        states = dict.fromkeys(self.jobs, "in_progress") | kept | (jobs or {})
        if not failed_only:
            for artifact in list(self.artifacts):
                artifact.delete()
        self.attempts.append(Attempt(self.attempt + 1, self.github.clock.now))
        self.set_jobs(states)
        return self

    @action
    def upload(self, name, files):
        """An artifact from {path: text or bytes}, from a folder, or from the bytes of a zip."""
        self.artifacts.append(Artifact(self, name, files if isinstance(files, bytes) else _zip(files)))
        return self.artifacts[-1]

    @cached_property
    def token(self):
        """GITHUB_TOKEN."""
        repository = self.repository
        token = Token(
            "actions", self.github.actions.bot, self.permissions, [repository], used=repository.used
        )
        return token.issue(self.github, "ghs")

    def oidc_token(self, audience=None, **claims):
        """A token for this run. A claim given here replaces the true one, and None removes it."""
        return self.github.oidc.mint(self, audience, **claims)

    @property
    def env(self):
        """The variables that a runner sets, and GITHUB_TOKEN."""
        url, claims = self.github.url, self.github.oidc.claims(self)
        names = "actor actor_id base_ref event_name head_ref ref repository repository_id repository_owner"
        names += " run_attempt run_id run_number sha workflow workflow_ref workflow_sha"
        env = {f"GITHUB_{name.upper()}": claims[name] for name in names.split()} | {
            "GITHUB_ACTIONS": "true",
            "GITHUB_API_URL": url,
            "GITHUB_GRAPHQL_URL": f"{url}/graphql",
            "GITHUB_JOB": next(iter(self.jobs), "test"),
            "GITHUB_SERVER_URL": url,
            "GITHUB_TOKEN": self.token,
        }
        if self.permissions.get("id_token") == "write":
            env["ACTIONS_ID_TOKEN_REQUEST_URL"] = f"{self.github.oidc.issuer}/request?run={self.id}"
            env["ACTIONS_ID_TOKEN_REQUEST_TOKEN"] = self.oidc_request_token
        return env

    def _become(self, status, conclusion):
        attempt = self.attempts[-1]
        if (status, conclusion) == (attempt.status, attempt.conclusion):
            return
        attempt.status, attempt.conclusion = status, conclusion
        self.touch()
        self.suite.touch()
        if status == "completed":
            self.repository.emit("check_suite", "completed", self.actor, check_suite=self.suite)
        if status != "queued":
            self._announce(status)

    def _announce(self, what):
        workflow = {"id": self.workflow_id, "name": self.name, "path": self.path, "state": "active"}
        self.repository.emit("workflow_run", what, self.actor, workflow_run=self, workflow=workflow)


def _zip(files):
    if not isinstance(files, dict):
        files = {
            path.relative_to(files).as_posix(): path.read_bytes()
            for path in files.rglob("*")
            if path.is_file()
        }
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return data.getvalue()
