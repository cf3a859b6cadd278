"""Which workflow runs are a pull request's, and what their failed jobs noted."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from datetime import UTC, datetime

from msgspec.structs import replace

from closeout.adapters.github import queries
from closeout.adapters.github.client import Json, Missing
from closeout.adapters.github.conversation import latest
from closeout.adapters.github.lookups import RunInfo, run_info, workflow_run
from closeout.adapters.github.remote import Remote
from closeout.core.model.checks import BROKEN
from closeout.core.model.facts import Ci, Pull, WorkflowRun
from closeout.core.model.values import Value

_LIFE = f"number createdAt closedAt state baseRefName headRepository {{ databaseId }} {queries.RETARGETS}"
_ORIGIN = queries.of_repository(f"""pullRequest(number: $number) {{ {_LIFE} }}
pullRequests(headRefName: $branch, last: 100) {{ nodes {{ {_LIFE} }} }}""")
_MOST_FAILED_JOBS = 30  # Each costs a request.
# GitHub calls a step with no name "Run owner/name@ref".
_OUR_STEP = re.compile(r"Run \S*closeout\S*@|closeout\b", re.IGNORECASE)


class Life(Value, frozen=True, kw_only=True):
    """When a pull request could start workflows, and against which base."""

    repository_id: int | None  # The repository of its head branch.
    base: str
    created_at: datetime
    closed_at: datetime | None
    retargeted_at: datetime | None

    def was_open(self, moment: datetime) -> bool:
        return self.created_at <= moment and (self.closed_at is None or moment <= self.closed_at)

    def base_at(self, moment: datetime) -> str | None:
        return None if self.retargeted_at and moment <= self.retargeted_at else self.base


class HeadBranch(Value, frozen=True, kw_only=True):
    """Matches runs to a pull request by head repository and branch, which is all that GitHub tells."""

    branch: str
    pull: Life
    twins: tuple[Life, ...]  # Other pull requests from the same branch.

    def owns(self, run: RunInfo) -> bool:
        theirs = (run.event, run.head_repository_id, run.head_branch)
        ours = ("pull_request", self.pull.repository_id, self.branch)
        return theirs == ours and self.pull.created_at <= run.created_at

    def base_of(self, run: RunInfo) -> str | None:
        """The branch whose workflow files the run used, unless that is in doubt."""
        starters = [self.pull, *(twin for twin in self.twins if twin.was_open(run.created_at))]
        bases = {starter.base_at(run.created_at) for starter in starters}
        return bases.pop() if len(bases) == 1 else None


class WorkflowJob(Value, frozen=True, kw_only=True):
    name: str
    attempt: int
    conclusion: str | None
    started_at: datetime
    check: int
    began: bool  # It got past "Set up job", so GitHub lists its steps.
    our_steps: tuple[str | None, ...]  # The conclusion of each step that is named after Closeout.


class Note(Value, frozen=True, kw_only=True):
    """An annotation of a job that failed."""

    message: str
    job: WorkflowJob


def origin(remote: Remote, number: int, branch: str) -> HeadBranch:
    found = remote.query(_ORIGIN, number=number, branch=branch)
    pull = _life(found["pullRequest"])
    others = [_life(node) for node in found["pullRequests"]["nodes"] if node["number"] != number]
    twins = [other for other in others if other.repository_id == pull.repository_id]
    return HeadBranch(branch=branch, pull=pull, twins=tuple(twins))


def with_foreign_runs(remote: Remote, pull: Pull, branch: str, ci: Ci) -> Ci:
    """Marks each run that would replace a broken one, and that another pull request may have started.

    A check belongs to its commit, so an author could earn one against a base branch of their own.
    """

    def look_up(id: int) -> bool:
        try:
            run = workflow_run(remote.client, remote.name, id)
        except Missing:
            return True
        if (run.head_branch, run.head_repository_id != remote.id) != (branch, pull.fork):
            return True
        has_twins = any(other.same_branch for other in pull.others)
        twins = origin(remote, pull.number, branch).twins if has_twins else ()
        return any(twin.was_open(run.created_at) for twin in twins)

    def is_foreign(run: WorkflowRun) -> bool:
        replaced = any(other.path == run.path and other.id != run.id for other in broken)
        if not (replaced and run.event == "pull_request"):
            return False
        return remote.cached(("foreign run", pull.number, run.id), lambda: look_up(run.id))

    broken = [run for run in ci.runs if run.event == "pull_request" and run.state in BROKEN]
    return replace(ci, runs=tuple(replace(run, foreign=is_foreign(run)) for run in ci.runs))


def of_branch(remote: Remote, origin: HeadBranch) -> list[RunInfo]:
    """The pull request's runs, on every head that it has had."""
    since = origin.pull.created_at.astimezone(UTC).strftime(">=%Y-%m-%dT%H:%M:%SZ")
    listed = remote.client.pages(
        remote.path("actions/runs"),
        "workflow_runs",
        branch=origin.branch,
        event="pull_request",
        created=since,
    )
    return [run for run in map(run_info, listed) if origin.owns(run)]


def jobs(remote: Remote, run: RunInfo) -> list[WorkflowJob]:
    """The jobs of all the run's attempts, earliest attempt first."""
    listed = remote.client.pages(remote.path(f"actions/runs/{run.id}/jobs"), "jobs", filter="all")
    return sorted((_job(found, run) for found in listed), key=lambda job: job.attempt)


def notes(remote: Remote, jobs: Sequence[WorkflowJob], title: str) -> Iterator[Note]:
    failed = [job for job in jobs if job.conclusion in ("failure", "timed_out")]
    for job in failed[-_MOST_FAILED_JOBS:]:
        with suppress(Missing):
            for annotation in remote.client.pages(remote.path(f"check-runs/{job.check}/annotations")):
                if annotation["title"] == title:
                    yield Note(message=annotation["message"] or "", job=job)


def _job(found: Json, run: RunInfo) -> WorkflowJob:
    steps, started = found.get("steps") or (), found["started_at"]
    return WorkflowJob(
        name=found["name"],
        attempt=found.get("run_attempt", 1),
        conclusion=found["conclusion"],
        started_at=datetime.fromisoformat(started) if started else run.started_at,
        check=int(found["check_run_url"].rpartition("/")[2]),
        began=len(steps) > 1,
        our_steps=tuple(step["conclusion"] for step in steps if _OUR_STEP.match(step["name"])),
    )


def _life(node: Json) -> Life:
    closed = node["state"] != "OPEN" and node["closedAt"]
    return Life(
        repository_id=(node["headRepository"] or {}).get("databaseId"),
        base=node["baseRefName"],
        created_at=datetime.fromisoformat(node["createdAt"]),
        closed_at=datetime.fromisoformat(closed) if closed else None,
        retargeted_at=latest(node["retargets"]),
    )
