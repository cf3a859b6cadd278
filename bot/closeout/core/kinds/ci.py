"""`kind: ci`: the head's check runs and commit statuses.

Messages hold no running counts, so that most check events need no evaluation.
"""

from typing import Literal

from pydantic import Field

from closeout.core.kinds.command import recording
from closeout.core.kinds.kind import AwaitedChecks, Kind
from closeout.core.model import policy_values as v
from closeout.core.model.case import OVERDUE, SETTLING, Case
from closeout.core.model.checks import BROKEN, CheckReport, standing_checks, telling_runs
from closeout.core.model.facts import CheckState, Ci
from closeout.core.model.items import BaseItem
from closeout.core.model.ledger import Head
from closeout.core.model.next_steps import Action, NextStep, ask, command_line, wait
from closeout.core.model.verdict import ONLY_ON_GITHUB, Detail, ItemResult, blocker, passed
from closeout.core.model.wording import code, listing

_ENDINGS = {
    "failure": "failed",
    "cancelled": "was cancelled",
    "skipped": "was skipped",
    "neutral": "was neutral",
}
_NOT_FAILED: tuple[CheckState, ...] = ("success", "neutral", "skipped")


class CiItem(BaseItem):
    """The head commit's check runs and commit statuses."""

    kind: Literal["ci"] = "ci"
    checks: v.Some[v.Text] = Field((), description="Names or globs that must succeed. Absent: all reported.")
    ignore: tuple[v.Text, ...] = Field((), description="Names or globs of checks to leave out.")
    block_on_others: bool = Field(
        False, description="Beside `checks`, every other reported check must be complete, and not failed."
    )
    allow_skipped: bool = Field(False, description="A named check that was skipped counts as passed.")
    allow_none: bool = Field(False, description="Pass even if no check succeeded.")


def judge(item: CiItem, case: Case) -> ItemResult:
    ci = case.facts.ci
    if ci is None:
        return ONLY_ON_GITHUB
    everything = standing_checks(ci)
    result = _judge_reported(item, case, ci, everything)
    counted = (job for job in everything if not item.checks or job.matches(item.checks))
    foreign = [job for job in counted if not _is_ignored(job, item) and _ran_on_another_base(case, job)]
    if not (result.satisfied and foreign):
        return result
    message = f"{listing(job.label for job in foreign)} ran against another base branch"
    step = ask("author", "push", "push, to start this base's workflows afresh")
    if any(job.run and job.run.foreign for job in foreign):
        # One from the same branch would follow the push, and leave the next runs in the same doubt.
        step = ask("author", "closeOther", f"close any other pull request with this head; then {step.next}")
    return blocker("stale", message, step)


def _ran_on_another_base(case: Case, job: CheckReport) -> bool:
    """Such a run used that branch's workflow files, which the author may have written. So would a re-run."""
    run, pull = job.run, case.facts.pull
    if pull is None or run is None or run.created_at is None or run.event != "pull_request":
        return False
    # A run follows its base into the branch that it was merged to, which may be the author's own too.
    left = next((each for each in pull.retargets if each.at > run.created_at and not each.automatic), None)
    return run.foreign or (left is not None and left.previous != case.facts.base)


def _judge_reported(item: CiItem, case: Case, ci: Ci, everything: list[CheckReport]) -> ItemResult:
    checks = [job for job in everything if not _is_ignored(job, item)]
    runs = [job for job in telling_runs(ci, everything) if not _is_ignored(job, item)]
    # An ignored failure still counts through a job that was skipped after it, and may have needed it.
    ignored = [job for job in everything if job.state in BROKEN and _is_ignored(job, item)]
    causes = [job for job in ignored if any(skip.at >= job.at for skip in _skipped_beside(job, checks))]
    if not item.checks:
        return _judge_all(item, case, checks + runs + causes)
    named = _judge_named(item, case, checks, runs, everything)
    others = _unfinished(case, checks + runs + causes, _NOT_FAILED) if item.block_on_others else None
    return others if others and (named.satisfied or others.state == "failed" != named.state) else named


def _is_ignored(job: CheckReport, item: CiItem) -> bool:
    """Ignoring a workflow by name ignores its jobs."""
    return job.matches(item.ignore) or CheckReport(None, job.state, job.run, "").matches(item.ignore)


def _skipped_beside(broken: CheckReport, jobs: list[CheckReport]) -> list[CheckReport]:
    """The skips that it may have caused. GitHub does not say why a job was skipped."""
    return [job for job in jobs if job.state == "skipped" and job.run and job.run == broken.run]


def _judge_all(item: CiItem, case: Case, jobs: list[CheckReport]) -> ItemResult:
    if result := _unfinished(case, jobs, _NOT_FAILED):
        return result
    # Some other App's check must not pass for the workflows that the author switched off.
    if not item.allow_none and (step := recording.undo_skip_ci(case)):
        return blocker("missing", "the head's commit message skips its workflows", step)
    if until := case.until(SETTLING):
        # With no check yet, the text is that of running checks, so their start needs no write to GitHub.
        message = (
            "the head is under a minute old, so checks may yet start"
            if jobs
            else "waiting for checks to finish"
        )
        return blocker("pending", message, wait("wait for the checks", until))
    if any(job.state == "success" for job in jobs):
        return passed("all checks passed")
    if item.allow_none:
        return passed("no check failed")
    return _absent(
        case, "no check has succeeded" if jobs else "no check has reported", "set up CI, or `allowNone`"
    )


def _judge_named(
    item: CiItem,
    case: Case,
    checks: list[CheckReport],
    runs: list[CheckReport],
    everything: list[CheckReport],
) -> ItemResult:
    jobs = [job for job in checks if job.matches(item.checks)]
    absent = [pattern for pattern in item.checks if not any(job.matches([pattern]) for job in checks)]
    # A run that is still going can add a job that the list names: an absent one, or more of a glob's.
    globs = [pattern for pattern in item.checks if "*" in pattern or "?" in pattern]
    growing = {job.run for job in jobs if job.matches(globs)}
    started, named = {job.run for job in checks}, {job.run for job in jobs}
    jobs += [
        run
        for run in runs
        if (run.state == "failure" and run.run in named)
        or (run.state == "pending" and (run.run in growing or run.run not in started))
        or (run.state == "awaiting_approval" and absent)
        or _owed(run, jobs)
    ]
    jobs += [job for job in everything if _cut_short(job, jobs, absent, everything) and job not in jobs]
    causes = [job for job in everything + runs if job.state in BROKEN and _skipped_beside(job, jobs)]
    endings = {job.state for job in jobs if job.state in _ENDINGS}
    if item.allow_skipped:
        jobs += [job for job in causes if job not in jobs]
    elif endings == {"skipped"} and not causes:
        return _skipped(case, [job for job in jobs if job.state == "skipped"])

    result = _unfinished(case, jobs, ("success", "skipped") if item.allow_skipped else ("success",))
    if not absent or (result and (result.who != "ci" or case.until(OVERDUE))):
        return result or passed(f"{listing(item.checks)} passed")
    result = _not_started(case, absent, runs)
    if result.who == "ci" and (until := case.until(OVERDUE)):
        # The text is that of running checks, so their start needs no write to GitHub.
        return blocker("pending", "waiting for checks to finish", wait("wait for the checks", until))
    return result


def _not_started(case: Case, absent: list[str], runs: list[CheckReport]) -> ItemResult:
    message = f"{listing(absent)} {'have' if len(set(absent)) > 1 else 'has'} not started"
    if going := next((run for run in runs if run.state == "pending"), None):
        return blocker("pending", message, wait(f"wait for {code(going.label)}"))
    if broken := [run for run in runs if run.state in _ENDINGS]:
        return _failed(broken)
    return _absent(case, message, "check the workflow's triggers, and the name in the policy's `checks`")


def _owed(run: CheckReport, jobs: list[CheckReport]) -> list[str]:
    """Those of the jobs that its workflow file has on another event, and not yet on this one."""
    here = {job.name for job in jobs if job.workflow == run.workflow}
    return [job.name for job in jobs if job.name and job.path == run.path and job.name not in here]


def _cut_short(
    job: CheckReport, named: list[CheckReport], absent: list[str], everything: list[CheckReport]
) -> bool:
    """Whether this job's bad end may have kept its run from a named job."""
    run = job.run
    if job.state not in BROKEN or run is None or run.state not in BROKEN:
        return False
    owed = _owed(job, named)
    if owed and run.state == "cancelled":
        return True
    earlier = [
        each for each in named if each.workflow == job.workflow and each.run != run and each.at < job.at
    ]
    lacking = [*owed, *(each.name for each in earlier if each.name)]
    lacking += [pattern.removeprefix(f"{run.name} / ") for pattern in absent]
    skips = [skip.name for skip in _skipped_beside(job, everything) if skip.name]
    return any(_expands_to(skip, name) for skip in skips for name in lacking)


def _expands_to(skipped: str, name: str) -> bool:
    """A skipped matrix or reusable workflow is one check, under the name that the workflow file gives it."""
    start, expression, _ = skipped.partition("${{")
    return name.startswith(start if expression else (f"{start} (", f"{start} / "))


def _skipped(case: Case, jobs: list[CheckReport]) -> ItemResult:
    """Named checks that a condition skipped. A re-run gets the same event, and would skip them again."""
    result, pull = _failed(jobs), case.facts.pull
    if pull is None:
        return result
    if pull.draft:
        return blocker("missing", result.message, recording.LEAVE_DRAFT, result.details)
    was_draft = any(head.draft for head in case.ledger.all(Head) if head.sha == case.facts.head)
    if was_draft and (until := case.until(SETTLING)):
        return blocker("pending", result.message, wait("wait for the checks", until))
    allow = f"ask a maintainer for `allowSkipped` in the policy, then `{command_line(case.repin)}`"
    return result.with_step(
        ask("author", "push", f"push so that it runs; if it is meant to be skipped, {allow}")
    )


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
        # The end of another App's check, or of a workflow with no file such as CodeQL's, starts no workflow.
        unheard = any(job.run is None or job.run.event == "dynamic" for job in pending)
        then = ", then `/closeout recheck`" if unheard and case.facts.serverless else ""
        if until := case.until(OVERDUE):
            step = wait(f"wait for the checks{then}", until)
            return blocker("pending", "waiting for checks to finish", step)
        slowest = min(pending, key=lambda job: (job.name is None, job.label))
        message = f"waiting for checks to finish, such as {code(slowest.label)}"
        return blocker("pending", message, wait(f"wait, or run it again if it is stuck{then}"))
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
    if step := recording.undo_skip_ci(case):
        return blocker("missing", message, step)
    if until := case.until(OVERDUE):
        return blocker("pending", message, wait("wait for the checks", until))
    if case.facts.pull and case.facts.pull.draft:
        return blocker("missing", message, recording.LEAVE_DRAFT)
    return blocker("missing", message, ask("maintainer", "editPolicy", advice))


def _awaited(item: CiItem, ci: Ci) -> AwaitedChecks:
    jobs = [job for job in standing_checks(ci) if job.state == "pending" and not _is_ignored(job, item)]
    waits_for_all = item.block_on_others or not item.checks
    names = frozenset(job.name for job in jobs if job.name and (waits_for_all or job.matches(item.checks)))
    return AwaitedChecks(names, settles=not item.checks)


KIND = Kind("ci", CiItem, judge, awaited_checks=_awaited, in_merge_queue=True)
