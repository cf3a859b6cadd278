"""The built-in item `commands`: where the policy has no command, the newest submission must pass."""

from msgspec.structs import replace

from closeout.core.kinds.command import recording, results
from closeout.core.model.case import Case
from closeout.core.model.ledger import Submission
from closeout.core.model.next_steps import Action
from closeout.core.model.runs import Run, deciding
from closeout.core.model.verdict import ItemResult, blocker
from closeout.core.runs import trust


def judge(case: Case, cucumber: bool = False) -> ItemResult | None:
    """None if no trusted ordinary command was ever submitted. With `cucumber`, only those that report it."""
    runs = trust.trusted(case, (run for run in case.runs if run.record.item is None))
    eligible = {run.id: run for run in runs if not cucumber or _reports_cucumber(run)}
    submissions = [[eligible[id] for id in s.ids if id in eligible] for s in case.ledger.all(Submission)]
    submissions = [submission for submission in submissions if submission]
    if not submissions:
        return None

    on_head = [submission for submission in submissions if submission[0].record.commit == case.facts.head]
    current = [run for run in runs if run.state != "fault" and not trust.why_stale(case, run)]
    current_ids = {run.id for run in current}
    # A workflow submits for itself, and does not replace what was last submitted by hand.
    by_hand = [s for s in on_head if not s[0].recorder.workflow and s[0].id in current_ids][-1:]
    submitted = [run for submission in (*by_hand, (on_head or submissions)[-1]) for run in submission]
    # A later run of the same command speaks for it, and the jobs of all workflows speak together.
    latest = {_identity(run): run for run in current}
    chosen = [latest.get(_identity(run), run) for run in submitted]
    if jobs := [run for run in deciding([r for r in current if r.recorder.workflow]) if run.id in eligible]:
        chosen = [*(run for run in chosen if not run.recorder.workflow), *jobs]
    chosen = list({run.id: run for run in chosen}.values())

    worst = min(chosen, key=lambda run: run.state == "passed")
    reports = tuple(report.path for report in worst.record.reports if report.cucumber)
    target = Action("run", cucumber=reports, argv=worst.record.argv)
    if reason := next(filter(None, (trust.why_stale(case, run) for run in chosen)), None):
        stale = blocker("stale", reason, recording.to_record(case, target, runs))
        return replace(stale, runs=tuple(run.id for run in chosen))
    return results.judge_outcomes(case, chosen, target, whole_workflow=True)


def _reports_cucumber(run: Run) -> bool:
    return any(report.format == "cucumber" for report in run.record.reports)


def _identity(run: Run) -> object:
    record = run.record
    return run.source, record.argv, record.cwd, record.part, record.job
