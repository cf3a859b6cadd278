"""Which of a head's checks stand: each is replaced only by a later try of the same thing.

The same thing is the same App, workflow file, event and name. A `push` run tests the head and a
`pull_request` run tests the merge, so neither speaks for the other.
"""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from fnmatch import fnmatchcase

from closeout.core.model.facts import CheckState, Ci, WorkflowRun

BROKEN = ("failure", "cancelled")
_UNDATED = datetime.min.replace(tzinfo=UTC)

WorkflowKey = tuple[str, str]  # The file and the event.


@dataclass(frozen=True)
class CheckReport:
    """One result of a check or, with no name, of a workflow run as a whole."""

    name: str | None
    state: CheckState
    run: WorkflowRun | None
    url: str
    at: datetime = _UNDATED

    @property
    def label(self) -> str:
        return " / ".join(filter(None, [self.run.name if self.run else None, self.name]))

    @property
    def workflow(self) -> WorkflowKey | None:
        return _workflow(self.run) if self.run else None

    @property
    def path(self) -> str | None:
        return self.run.path if self.run else None

    def matches(self, patterns: Iterable[str]) -> bool:
        # Brackets are text, as in a matrix job's name.
        patterns = [pattern.replace("[", "[[]") for pattern in patterns]
        return any(fnmatchcase(name, p) for p in patterns for name in (self.name, self.label) if name)


def standing_checks(ci: Ci) -> list[CheckReport]:
    runs, by_workflow = {run.id: run for run in ci.runs}, _runs_by_workflow(ci)
    tries: dict[object, list[CheckReport]] = defaultdict(list)
    # GitHub's times are whole seconds. The id only orders reports of the same second.
    for check in sorted(ci.checks, key=lambda check: (check.at or _UNDATED, check.id)):
        report = CheckReport(
            check.name, check.state, runs.get(check.run or 0), check.url, check.at or _UNDATED
        )
        tries[check.app, report.workflow, check.name].append(report)
    redone = _redone_runs(tries.values())
    standing = [(own, _standing(own, by_workflow.get(own[0].workflow, []), redone)) for own in tries.values()]
    broken = {job.run for _, jobs in standing for job in jobs if job.run and job.state in BROKEN}
    jobs = [_first_cause(job, own, broken) for own, jobs in standing for job in jobs]

    # Workflows often skip a job on one event because it runs on the other.
    ran = {(job.path, job.name) for job in jobs if job.run and job.state != "skipped"}
    return [job for job in jobs if not (_is_plain_skip(job) and (job.path, job.name) in ran)]


def telling_runs(ci: Ci, checks: list[CheckReport]) -> list[CheckReport]:
    """Workflow runs that say more than their jobs do: unfinished, or ended badly with no job to blame."""
    blamed = {job.run for job in checks if job.state in BROKEN}
    last = [runs[-1] for runs in _runs_by_workflow(ci).values()]
    ended_badly = [run for run in last if run.state in ("awaiting_approval", *BROKEN) and run not in blamed]
    pending = [run for run in ci.runs if run.state == "pending"]
    return [CheckReport(None, run.state, run, run.url) for run in pending + ended_badly]


def _redone_runs(tries: Iterable[list[CheckReport]]) -> set[WorkflowRun | None]:
    """The runs of which another run has taken up a cancelled job."""
    return {
        job.run
        for own in tries
        for job in own
        if job.state == "cancelled"
        if any(other.run != job.run and other.state not in ("cancelled", "skipped") for other in own)
    }


def _first_cause(job: CheckReport, own: list[CheckReport], broken: set[WorkflowRun]) -> CheckReport:
    """A later skip does not replace one that a standing failure may have caused."""
    if job.state != "skipped" or job.run in broken:
        return job
    return next((earlier for earlier in own if earlier.state == "skipped" and earlier.run in broken), job)


def _standing(
    reports: list[CheckReport], runs: list[WorkflowRun], redone: set[WorkflowRun | None]
) -> list[CheckReport]:
    """Of one check's reports, those that speak for it now. Both lists are in the order of their ends."""
    last_run = runs[-1] if runs else None
    going = [run for run in runs if run.state == "pending"]
    if not going:
        # A run that a label or an edit starts can cancel the one before it, and then skip all its work.
        skipped = any(report.run == last_run and report.state == "skipped" for report in reports)
        reports = [
            report
            for report in reports
            if (skipped and report.run not in (last_run, *redone)) or not _gave_way(report, last_run)
        ]
    if not reports:
        return []
    jobs = _last_try(reports)
    if any(run != jobs[0].run and _may_yet_differ(run, reports, jobs[0]) for run in going):
        return [replace(job, state="pending") for job in jobs]
    if jobs[0].run != last_run and (own := [report for report in reports if report.run == last_run]):
        jobs += [job for job in _last_try(own) if job.state == "failure"]
    return jobs


def _last_try(reports: list[CheckReport]) -> list[CheckReport]:
    going = [job for job in reports if job.run and job.state == job.run.state == "pending"]
    newest = (going or reports)[-1]
    ran = [job for job in reports if job.state != "skipped"]
    # A skip says nothing new, unless a failure caused it. It never hides a failure.
    if newest.state == "skipped" and ran:
        knocked_out = newest.run is not None and newest.run.state in ("pending", *BROKEN)
        newest = newest if knocked_out and ran[-1].state == "success" else ran[-1]
    # In a first attempt nothing has been run again, so two jobs with one name are two jobs.
    if newest.run and newest.run.attempt == 1:
        return [job for job in reports if job.run == newest.run]
    return [newest]


def _gave_way(job: CheckReport, last_run: WorkflowRun | None) -> bool:
    """A replaced run or attempt can leave cancelled jobs of its own, as a matrix that never expanded does."""
    if job.state != "cancelled" or job.run is None:
        return False
    return job.run != last_run or (job.run.attempt > 1 and job.run.state == "success")


def _may_yet_differ(run: WorkflowRun, reports: list[CheckReport], standing: CheckReport) -> bool:
    """Whether an unfinished run, which will end last, can still overturn the standing report."""
    own = {report.state for report in reports if report.run == run}
    return not own or run.attempt > 1 or not own <= {standing.state, "success", "skipped"}


def _is_plain_skip(job: CheckReport) -> bool:
    return job.state == "skipped" and job.run is not None and job.run.state not in BROKEN


def _runs_by_workflow(ci: Ci) -> dict[WorkflowKey | None, list[WorkflowRun]]:
    """In the order of their ends. Within one second a failure comes last, and a cancelled run first."""

    def end(run: WorkflowRun) -> tuple[bool, datetime, bool, bool]:
        return run.state == "pending", run.at or _UNDATED, run.state != "cancelled", run.state == "failure"

    found: dict[WorkflowKey | None, list[WorkflowRun]] = defaultdict(list)
    for run in sorted(ci.runs, key=end):
        if run.state != "skipped":
            found[_workflow(run)].append(run)
    return found


def _workflow(run: WorkflowRun) -> WorkflowKey:
    return run.path, run.event
