"""`kind: ci`: the head's check runs and commit statuses.

Messages hold no running counts, so that most check events need no evaluation.
"""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, replace
from fnmatch import fnmatchcase
from typing import Literal

from pydantic import Field

from closeout.core.kinds.command import recording
from closeout.core.kinds.kind import AwaitedChecks, Kind
from closeout.core.model import policy_values as v
from closeout.core.model.case import OVERDUE, SETTLING, Case
from closeout.core.model.facts import CheckState, Ci, WorkflowRun
from closeout.core.model.next_steps import Action, NextStep, ask, wait
from closeout.core.model.policy import BaseItem
from closeout.core.model.verdict import ONLY_ON_GITHUB, Detail, ItemResult, blocker, passed
from closeout.core.model.wording import code, listing

_ENDINGS = {
    "failure": "failed",
    "cancelled": "was cancelled",
    "skipped": "was skipped",
    "neutral": "was neutral",
}


class CiItem(BaseItem):
    """The head commit's check runs and commit statuses."""

    kind: Literal["ci"] = "ci"
    checks: v.Some[v.Text] = Field((), description="Names or globs that must succeed. Absent: all reported.")
    ignore: tuple[v.Text, ...] = Field((), description="Names or globs of checks to leave out.")
    allow_skipped: bool = Field(False, description="A named check that was skipped counts as passed.")
    allow_none: bool = Field(False, description="Pass even if no check succeeded.")


@dataclass(frozen=True)
class CheckReport:
    """The newest report of one check, or of a workflow run as a whole."""

    name: str | None
    state: CheckState
    run: WorkflowRun | None
    url: str

    @property
    def label(self) -> str:
        return " / ".join(filter(None, [self.run.name if self.run else None, self.name]))

    def matches(self, patterns: Iterable[str]) -> bool:
        # Brackets are text, as in a matrix job's name.
        patterns = [pattern.replace("[", "[[]") for pattern in patterns]
        return any(fnmatchcase(name, p) for p in patterns for name in (self.name, self.label) if name)

    def is_ignored(self, item: CiItem) -> bool:
        """Ignoring a workflow by name ignores its jobs."""
        return self.matches(item.ignore) or CheckReport(None, self.state, self.run, "").matches(item.ignore)


def judge(item: CiItem, case: Case) -> ItemResult:
    ci = case.facts.ci
    if ci is None:
        return ONLY_ON_GITHUB
    everything = newest_checks(ci)
    checks = [job for job in everything if not job.is_ignored(item)]
    runs = [job for job in _telling_runs(ci, everything) if not job.is_ignored(item)]
    return _judge_named(item, case, checks, runs) if item.checks else _judge_all(item, case, checks + runs)


def _judge_all(item: CiItem, case: Case, jobs: list[CheckReport]) -> ItemResult:
    if result := _unfinished(case, jobs, tolerated=("success", "neutral", "skipped")):
        return result
    if until := case.until(SETTLING):
        message = (
            "the head is under a minute old, so checks may yet start" if jobs else "no check has reported yet"
        )
        return blocker("pending", message, wait("wait for the checks", until))
    if any(job.state == "success" for job in jobs):
        return passed("all checks passed")
    if item.allow_none:
        return passed("no check failed")
    return _absent(
        case, "no check has succeeded" if jobs else "no check has reported", "set up CI, or `allowNone`"
    )


def _judge_named(item: CiItem, case: Case, checks: list[CheckReport], runs: list[CheckReport]) -> ItemResult:
    jobs = [job for job in checks if job.matches(item.checks)]
    absent = [pattern for pattern in item.checks if not any(job.matches([pattern]) for job in checks)]
    # A run that is still going can add a job that the list names: an absent one, or more of a glob's.
    globs = [pattern for pattern in item.checks if "*" in pattern or "?" in pattern]
    growing = {job.run for job in jobs if job.matches(globs)}
    started, named = {job.run for job in checks}, {job.run for job in jobs}
    jobs += [run for run in runs if run.state == "failure" and run.run in named]
    jobs += [run for run in runs if run.state == "pending" and (run.run in growing or run.run not in started)]
    jobs += [run for run in runs if absent and run.state == "awaiting_approval"]

    result = _unfinished(case, jobs, ("success", "skipped") if item.allow_skipped else ("success",))
    if not absent or (result and (result.who != "ci" or case.until(OVERDUE))):
        return result or passed(f"{listing(item.checks)} passed")
    message = (
        f"{listing(absent)} has not started" if not case.until(OVERDUE) else "waiting for checks to finish"
    )
    if going := next((run for run in runs if run.state == "pending"), None):
        step = wait("wait for the checks" if case.until(OVERDUE) else f"wait for {code(going.label)}")
        return blocker("pending", message, step._replace(until=case.until(OVERDUE)))
    if broken := [run for run in runs if run.state in _ENDINGS]:
        return _failed(broken)
    return _absent(case, message, "check the workflow's triggers, and the name in the policy's `checks`")


def _unfinished(case: Case, jobs: list[CheckReport], tolerated: tuple[CheckState, ...]) -> ItemResult | None:
    if failed := [job for job in jobs if job.state in _ENDINGS and job.state not in tolerated]:
        return _failed(failed)
    if held := next((job for job in jobs if job.state == "awaiting_approval"), None):
        step = (
            recording.approve_runs(held.run)
            if held.run
            else ask("maintainer", "approveWorkflow", "do what its details ask")
        )
        return blocker(
            "pending", f"{code(held.label)} awaits approval", step, [Detail(code(held.label), held.url)]
        )
    if pending := [job for job in jobs if job.state == "pending"]:
        if until := case.until(OVERDUE):
            return blocker("pending", "waiting for checks to finish", wait("wait for the checks", until))
        slowest = min(pending, key=lambda job: (job.name is None, job.label))
        message = f"waiting for checks to finish, such as {code(slowest.label)}"
        return blocker("pending", message, wait("wait, or run it again if it is stuck"))
    return None


def _failed(jobs: list[CheckReport]) -> ItemResult:
    jobs = sorted(jobs, key=lambda job: (job.state != "failure", job.label))
    details = [Detail(f"{code(job.label)} {_ENDINGS[job.state]}", job.url) for job in jobs]
    run = jobs[0].run.id if jobs[0].run else None
    again = f"`gh run rerun {run}`" if run else "run it again"
    step = NextStep("author", Action("fix", workflow_run=run), f"fix it and push, or {again}")
    return blocker("failed", details[0].text, step, details)


def _absent(case: Case, message: str, advice: str) -> ItemResult:
    if case.facts.pull and case.facts.pull.conflicts:
        return blocker("missing", message, recording.RESOLVE_CONFLICTS)
    if until := case.until(OVERDUE):
        return blocker("pending", message, wait("wait for the checks", until))
    if case.facts.pull and case.facts.pull.draft:
        return blocker("missing", message, recording.LEAVE_DRAFT)
    return blocker("missing", message, ask("maintainer", "editPolicy", advice))


def newest_checks(ci: Ci) -> list[CheckReport]:
    runs, newest_runs = {run.id: run for run in ci.runs}, _newest_runs(ci)
    reports: dict[object, list[CheckReport]] = defaultdict(list)
    for check in sorted(ci.checks, key=lambda check: (check.run or 0, check.id)):
        run = runs.get(check.run or 0)
        reports[check.app, run and run.path, check.name].append(
            CheckReport(check.name, check.state, run, check.url)
        )

    jobs = []
    for job in (job for same_check in reports.values() for job in _standing(same_check)):
        successor = newest_runs.get(job.run.path) if job.run else None
        superseded = job.run and successor and successor.id > job.run.id
        if superseded and successor and successor.state == "pending":
            jobs.append(replace(job, state="pending"))
        # A run that gave way to another can leave cancelled jobs of its own, as an unexpanded matrix does.
        elif not (superseded and job.state == "cancelled"):
            jobs.append(job)
    return jobs


def _standing(reports: list[CheckReport]) -> list[CheckReport]:
    """Of one check's reports, oldest first, those that speak for it now."""
    newest = reports[-1]
    ran = [job for job in reports if job.state != "skipped"]
    # A skip says nothing new, unless a failure caused it. It never hides a failure.
    if newest.state == "skipped" and ran:
        knocked_out = newest.run is not None and newest.run.state in ("pending", "failure", "cancelled")
        newest = newest if knocked_out and ran[-1].state == "success" else ran[-1]
    # In a first attempt nothing has been run again, so two jobs with one name are two jobs.
    if newest.run and newest.run.attempt == 1:
        return [job for job in reports if job.run == newest.run]
    return [newest]


def _telling_runs(ci: Ci, checks: list[CheckReport]) -> list[CheckReport]:
    """Workflow runs that say more than their jobs do: unfinished, or ended badly with no job to blame."""
    blamed = {job.run for job in checks if job.state in ("failure", "cancelled")}
    ended_badly = [
        run
        for run in _newest_runs(ci).values()
        if run.state in ("awaiting_approval", "failure", "cancelled") and run not in blamed
    ]
    pending = [run for run in ci.runs if run.state == "pending"]
    return [CheckReport(None, run.state, run, run.url) for run in pending + ended_badly]


def _newest_runs(ci: Ci) -> dict[str, WorkflowRun]:
    return {run.path: run for run in sorted(ci.runs, key=lambda run: run.id) if run.state != "skipped"}


def _awaited(item: CiItem, ci: Ci) -> AwaitedChecks:
    jobs = [job for job in newest_checks(ci) if job.state == "pending" and not job.is_ignored(item)]
    names = frozenset(job.name for job in jobs if job.name and (not item.checks or job.matches(item.checks)))
    return AwaitedChecks(names, settles=not item.checks)


KIND = Kind("ci", CiItem, judge, awaited_checks=_awaited, in_merge_queue=True)
